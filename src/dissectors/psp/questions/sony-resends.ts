import { median } from '../../../analysis/median.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import { judged, onlyRefutable, spread } from '../../../analysis/questions/measures.js';
import { fitsPeriod } from '../../../analysis/questions/period.js';
import { nothingMissed, provided } from '../../../analysis/questions/premises.js';
import type { Direction, Frame } from '../../../core/flow.js';
import { duration, listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { onMatching } from './matching-packets.js';

const MOST_SENDINGS = 64;
const GAPS_OF_A_BACK_OFF = 3;
/** A later repeat may be the player trying again. */
const QUICKER_THAN_A_PLAYER_SECONDS = 1;
const ACK_DUE_SECONDS = 2;
const FOLLOWED = 'followed by new data';

interface Run {
  readonly name: string;
  readonly type: string;
  readonly direction: Direction | undefined;
  readonly frames: Frame[];
}

/** Each packet of these types that is sent more than once is a case. The rival of a fixed interval is a back-off. */
export function watchResends(model: PspModel, evidence: Evidence, types: readonly string[]): void {
  const conclude = ({ type, direction, frames }: Run): void => {
    const gaps = frames.slice(1).map(({ time }, index) => time - (frames[index] as Frame).time);
    if (gaps.length === 0) return;
    const [first, last] = [frames[0] as Frame, frames.at(-1) as Frame];
    const usual = median(gaps);
    const backsOff =
      gaps.length >= GAPS_OF_A_BACK_OFF &&
      (gaps[0] as number) < QUICKER_THAN_A_PLAYER_SECONDS &&
      gaps.slice(1).every((gap, index) => gap > (gaps[index] as number) && !fitsPeriod(gap, gaps[index] as number));
    if (!backsOff && 2 * gaps.filter((gap) => fitsPeriod(gap, usual)).length <= gaps.length) {
      evidence.setAside(frames, 'the gaps are uneven, as from loss or a player who tries again', true);
      return;
    }
    const objection = `the gaps between sendings of one ${type} grow: ${listed(gaps.map(duration))}`;
    evidence
      .check(!backsOff, frames, objection, nothingMissed(direction, first, last))
      .count(first, frames.length, type)
      .measure(usual);
  };
  const runs = model.tables.create<string, Run>(conclude);
  const end = (key: string): void => {
    const run = runs.get(key);
    if (run) conclude(run);
    runs.delete(key);
  };
  onMatching(model, 'sony', (m, { key, back, frame, direction }) => {
    // A later join after a refusal is a new one.
    if (m.type === 'CANCEL' || m.type === 'BYE') for (const each of [key, back]) end(each);
    if (!types.includes(m.type) || !('session_id' in m)) return;
    const name = `${m.type} ${m.session_id} ${'seq' in m ? m.seq : ''}`;
    if (runs.get(key)?.name !== name) end(key);
    const { frames } = runs.obtain(key, () => ({ name, type: m.type, direction, frames: [] }));
    if (frames.length < MOST_SENDINGS) frames.push(frame);
  });
}

export const resent = onlyRefutable(
  (evidence) =>
    `up to ${evidence.column(0).at(-1)} sendings were seen, ${spread(evidence)} apart; the game's own arguments are not on the wire`,
);

interface Piece {
  readonly seq: number;
  readonly first: Frame;
  readonly back: string;
  isRepeated: boolean;
  isAcknowledged: boolean;
  /** The new data that went out while this was outstanding. */
  next?: Frame;
}

export function watchDataAcks(model: PspModel, evidence: Evidence): void {
  const EARLY = 'new data went out before the last was acknowledged';
  const directions = model.tables.create<string, Direction | undefined>();
  const conclude = ({ first, back, next, isRepeated, isAcknowledged }: Piece): void => {
    if (isAcknowledged) return;
    if (isRepeated) evidence.setAside(first, 'the data was repeated, and its sender may have given up', false);
    else if (next) evidence.check(false, next, EARLY, nothingMissed(directions.get(back), first, next));
    else evidence.setAside(first, 'no acknowledgement was captured', model.clock.since(first) > ACK_DUE_SECONDS);
  };
  const latest = model.tables.create<string, Piece>(conclude);
  const overtaken = model.tables.create<string, Piece>(conclude);
  onMatching(model, 'sony', (m, { key, back, frame, direction }) => {
    directions.set(key, direction);
    if (m.type === 'DATA') {
      const before = latest.get(key);
      const again = before?.seq === m.seq ? before : overtaken.get(`${key} ${m.seq}`);
      if (again) again.isRepeated = true;
      // The network may deliver a repeat after the next piece.
      if (again || (before && m.seq === before.seq - 1)) return;
      if (before?.isAcknowledged) evidence.facts.add(FOLLOWED);
      else if (before) overtaken.set(`${key} ${before.seq}`, { ...before, next: frame });
      latest.set(key, { seq: m.seq, first: frame, back, isRepeated: false, isAcknowledged: false });
    } else if (m.type === 'DATA_ACK') {
      const [piece, late] = [latest.get(back), overtaken.get(`${back} ${m.seq}`)];
      // Data that was sent once draws one acknowledgement, so this is no second one whose first the capture missed.
      if (late?.next && !late.isRepeated) {
        const isWhole = provided(({ dropsPackets }) => !dropsPackets, 'the capture drops packets');
        evidence.check(false, late.next, EARLY, isWhole);
        overtaken.delete(`${back} ${m.seq}`);
      } else if (piece?.seq === m.seq && !piece.isAcknowledged) {
        piece.isAcknowledged = true;
        evidence.check(true, frame);
      }
    } else if (m.type === 'JOIN' || m.type === 'CANCEL' || m.type === 'BYE') {
      // The membership is over or new, so nobody owes an acknowledgement.
      for (const each of [key, back]) latest.delete(each);
    }
  });
}

export const acknowledged = judged(
  ({ facts }) => (facts.has(FOLLOWED) ? 'confirmed' : 'consistent'),
  ({ facts }) =>
    facts.has(FOLLOWED)
      ? 'data was acknowledged before the next went out'
      : 'data was acknowledged, but no sender had a second piece to hold back',
);
