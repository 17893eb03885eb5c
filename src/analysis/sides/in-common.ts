import { counted, duration, grouped, listed } from '../../core/text.js';
import { MARK } from './packet-log.js';
import type { Recording } from './recording.js';

/** A trait is named only if chance would give it to all the lost packets less often than this. */
const CHANCE = 0.01;
const MOST_PORTS = 3;

export type TraitKind = 'direction' | 'fragments' | 'size' | 'least_size' | 'port' | 'moment';

interface Trait {
  readonly kind: TraitKind;
  readonly words: string;
}

/** What sets the lost packets of a path apart from those that arrived. Both are rows, in the order of sending. */
export function traitsOfLost(recording: Recording, lost: readonly number[], arrived: readonly number[]): Trait[] {
  const { log } = recording;
  const [first, last] = [lost[0], lost.at(-1)];
  if (first === undefined || last === undefined) return [];
  if (arrived.length === 0) return [{ kind: 'direction', words: 'nothing arrived in this direction' }];
  const traits: Trait[] = [];
  const consider = (kind: TraitKind, has: (row: number) => boolean, words: string, freedom = 0): boolean => {
    if (!lost.every(has)) return false;
    const others = arrived.reduce((count, row) => count + Number(has(row)), 0);
    const share = (lost.length + others) / (lost.length + arrived.length);
    if (share ** (lost.length - freedom) > CHANCE) return false;
    traits.push({ kind, words: `${words} (${others === 0 ? 'none such' : `${grouped(others)} such`} arrived)` });
    return true;
  };

  consider('fragments', (row) => log.has(row, MARK.fragmented), 'all were split into IP fragments');
  const least = lost.reduce((size, row) => Math.min(size, log.lengthOf(row)), Number.POSITIVE_INFINITY);
  if (!consider('size', (row) => log.lengthOf(row) === least, `all have ${counted(least, 'byte')}`, 1))
    consider('least_size', (row) => log.lengthOf(row) >= least, `all have ${counted(least, 'byte')} or more`, 1);
  const portOf = (row: number): number => recording.route(log.routeOf(row)).dstport;
  const ports = [...new Set(lost.map(portOf))].sort((x, y) => x - y);
  if (ports.length <= MOST_PORTS) {
    const words = `all went to ${ports.length === 1 ? 'port' : 'ports'} ${listed(ports)}`;
    consider('port', (row) => ports.includes(portOf(row)), words, ports.length);
  }
  const [from, to] = [log.timeOf(first), log.timeOf(last)];
  const when =
    (arrived.at(-1) as number) < first
      ? `all were sent after frame ${log.frame[arrived.at(-1) as number]}, the last that arrived`
      : `all were sent within ${duration(to - from)}, from frame ${log.frame[first]}`;
  consider('moment', (row) => row >= first && row <= last, when, 2);
  return traits;
}
