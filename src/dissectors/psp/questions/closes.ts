import type { Connection } from '../../../analysis/connections.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import { nothingMissed, type Premise, provided } from '../../../analysis/questions/premises.js';
import { type Direction, type Frame, reverse } from '../../../core/flow.js';
import type { PspModel } from '../model/model.js';

export const NO_DROPS: Premise = provided(({ dropsPackets }) => !dropsPackets, 'the capture drops packets');

export const madeAt = (address: string, where: string): Premise =>
  provided((vantage) => vantage.isAt(address), `the capture was not shown to be made at ${where}`);

/** Nothing was missed in one direction of a connection, from its handshake until `frame`. */
export const wholeUntil = ({ accepted }: Connection, direction: Direction, frame: Frame): Premise =>
  nothingMissed(accepted && direction, accepted ?? frame, frame);

/** A case against a server that should have closed by `seconds` after `frame`. A close may have been missed. */
export function objectToStaying(
  model: PspModel,
  evidence: Evidence,
  connection: Connection,
  frame: Frame,
  seconds: number,
  objection: string,
): void {
  const { close, lastFromServer, lastFromClient, client } = connection;
  const isLate = (each: Frame | undefined): each is Frame => each !== undefined && each.time - frame.time > seconds;
  const inUse = close?.by === 'client' ? close.frame : lastFromClient;
  if (!isLate(close?.frame ?? model.clock.now)) return;
  if (isLate(lastFromServer)) evidence.check(false, frame, objection);
  else if (isLate(inUse)) evidence.check(false, frame, objection, nothingMissed(reverse(client), frame, inUse));
  else evidence.setAside(frame, 'no close was seen in time, but neither was the connection used', true);
}

/** Checks that the server closed within `seconds` of `frame`, if the capture ran long enough to tell. */
export function checkClosed(
  model: PspModel,
  evidence: Evidence,
  connection: Connection,
  frame: Frame,
  seconds: number,
  objection: string,
): void {
  const waited = connection.closedByServerAfter(frame);
  if (waited !== undefined && waited < 0) return;
  if (waited !== undefined && waited <= seconds) evidence.check(true, frame);
  else objectToStaying(model, evidence, connection, frame, seconds, objection);
}
