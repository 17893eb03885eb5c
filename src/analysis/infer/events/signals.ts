import { groupBy } from '../../../core/group-by.js';
import { hexNumber } from '../../../core/text.js';
import type { Group } from '../infer.js';
import type { Proposal } from '../proposal.js';
import { reaches, type Sample, type Spot, valueAt } from '../samples.js';
import { WATCHED_BYTES } from './timeline.js';

/** Something that happens in the payloads now and then. */
export interface Signal {
  readonly group: string;
  /** Absent when it is the sending of the message itself. */
  readonly field?: Spot & { readonly name?: string };
  readonly sender?: string;
  readonly what: string;
  /** When each burst of it began. */
  readonly times: readonly number[];
}

/** What follows within this time belongs to the same action. */
export const BURST_SECONDS = 0.3;
const MOST_VALUES = 32;
const MOST_SENDERS = 16;
/** They change whatever the player does. */
const BOOKKEEPING: readonly string[] = ['checksum', 'timestamp', 'length'];

export const burstsOf = (times: readonly number[]): number[] =>
  times.filter((time, index) => index === 0 || time - (times[index - 1] as number) > BURST_SECONDS);

/** Whole numbers and floats as they are, and anything else a byte at a time. */
function watchedIn({ fields }: Group): Proposal[] {
  return fields
    .filter(({ kind, offset }) => offset >= 0 && offset < WATCHED_BYTES && !BOOKKEEPING.includes(kind))
    .flatMap((field) => {
      const { offset, size, endian, kind, name, variable } = field;
      if (!variable && (size === 1 || (endian && kind !== 'unknown' && (size <= 4 || size === 8)))) return field;
      const bytes = Array.from({ length: Math.min(size, WATCHED_BYTES - offset) }, (_, index) => ({
        offset: offset + index,
        size: 1,
        kind,
        evidence: '',
        ...(name && { name }),
      }));
      return endian && size <= 4 && !variable ? [field, ...bytes] : bytes;
    });
}

/** By what happens, the times at which it does. The plainest come first, since the first of equals is shown. */
function happenings(payloads: readonly Sample[], field: Proposal): Map<string, number[]> {
  const reaching = payloads.filter((sample) => reaches(sample, field));
  const values = reaching.map((sample) => valueAt(sample, field));
  const different = new Set(values).size;
  const found = new Map<string, number[]>();
  if (different < 2) return found;
  const isFloat = field.kind === 'float' || field.size === 8;
  const record = (what: string, time: number): void => {
    if (!found.get(what)?.push(time)) found.set(what, [time]);
  };
  const last = new Map<string, number>();
  for (const [index, { time, sender, receiver }] of reaching.entries()) {
    const value = values[index] as number;
    const before = last.get(sender + receiver) ?? value;
    last.set(sender + receiver, value);
    const isNamed = different <= MOST_VALUES && !isFloat;
    if (isNamed && value !== before) record(`becomes ${value}`, time);
    if (isNamed) record(`is ${value}`, time);
    if (value === before) continue;
    if (!isFloat) record(value > before ? 'rises' : 'falls', time);
    record('changes', time);
    if (isFloat || (field.size > 1 && !isNamed)) continue;
    for (let bit = 0; bit < 8 * field.size; bit++)
      if (((value ^ before) >>> bit) & 1)
        record(`${(value >>> bit) & 1 ? 'sets' : 'clears'} bit ${hexNumber(1 << bit)}`, time);
  }
  return found;
}

/** All that could go with an action in one group's payloads: from each sender, and from anyone. */
export function* signalsOf(group: Group, payloads: readonly Sample[]): Generator<Signal> {
  const bySender = [...groupBy(payloads, ({ sender }) => sender)].slice(0, MOST_SENDERS);
  const fields = watchedIn(group);
  for (const [sender, own] of [...bySender, ...(bySender.length > 1 ? [[undefined, payloads] as const] : [])]) {
    const origin = { group: group.name, ...(sender !== undefined && { sender }) };
    yield { ...origin, what: 'is sent', times: burstsOf(own.map(({ time }) => time)) };
    for (const proposal of fields) {
      const { offset, size, endian, name } = proposal;
      const field = { offset, size, ...(endian && { endian }), ...(name && { name }) };
      for (const [what, times] of happenings(own, proposal)) yield { ...origin, field, what, times: burstsOf(times) };
    }
  }
}
