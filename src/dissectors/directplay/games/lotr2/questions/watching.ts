import type { Premise } from '../../../../../analysis/questions/premises.js';
import type { Direction, Frame } from '../../../../../core/flow.js';
import type { SessionHistory } from '../../../model/history.js';
import type { SessionMessage } from '../../../model/model.js';
import type { Lotr2Model, RawMessage } from '../model.js';
import { LOTR2 } from '../wire/lotr2.js';

/** Messages of different flows that are this close may have been captured in either order. */
export const OVERTAKING_SECONDS = 1;

// A session that was captured on both sides of a router or a proxy is watched on the first side only.

export function onFrame(model: Lotr2Model, handler: (raw: RawMessage) => void): void {
  model.on('rawMessage', (raw) => raw.history.original || handler(raw));
}

export function onMessage(model: Lotr2Model, handler: (seen: SessionMessage) => void): void {
  model.on('message', (seen) => seen.history.original || handler(seen));
}

/** Undefined for DirectPlay's own messages. */
export const opcodeOf = ({ message }: SessionMessage): number | undefined => message.partOf(LOTR2)?.opcode;

/** A premise that is never met, because packets are known to be missing. */
export const MISSED: Premise = () => ({ reason: 'the capture missed packets there', kind: 'explained' });

/** A premise that is never met, for a case that says nothing either way. */
export const besideThePoint =
  (reason: string): Premise =>
  () => ({ reason, kind: 'irrelevant' });

/** For a case that holds, but whose counter-example a gap could have hidden. */
export const noKnownLoss =
  (direction: Direction, from: Frame, to: Frame): Premise =>
  (vantage) =>
    vantage.missedBetween(direction, from, to) ? MISSED(vantage) : undefined;

/** For a case that rests on who was in the session: any gap may have held an arrival or a departure. */
export const noGapIn =
  (history: SessionHistory): Premise =>
  (vantage) =>
    history.hasGap ? MISSED(vantage) : undefined;
