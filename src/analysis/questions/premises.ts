import type { Direction, Frame, Transport } from '../../core/flow.js';
import type { Vantage } from '../vantage.js';

/** Why a case cannot be counted. */
export interface Doubt {
  /** It follows "set aside:", and is the same for all such cases. */
  readonly reason: string;
  /** `explained`: packets are known to be missing there. `irrelevant`: the claim is not about it. */
  readonly kind: 'open' | 'explained' | 'irrelevant';
}

/** What must be true of the capture for a case to count. It is asked once the capture has ended. */
export type Premise = (vantage: Vantage) => Doubt | undefined;

const MISSED: Doubt = { reason: 'the capture missed packets there', kind: 'explained' };
const MAY_HAVE_MISSED: Doubt = { reason: 'the capture may have missed packets there', kind: 'open' };
const OUT_OF_SIGHT: Doubt = { reason: 'the capture could not have seen the missing traffic', kind: 'open' };

/** The capture has all that was sent in this direction between two frames. `to` should be a packet of that flow. */
export const nothingMissed =
  (direction: Direction | undefined, from: Frame, to: Frame): Premise =>
  (vantage) => {
    const missed = direction && vantage.missedBetween(direction, from, to);
    return missed === false ? undefined : missed ? MISSED : MAY_HAVE_MISSED;
  };

/** The capture would hold a flow from `src` to `dst`, had there been one. This does not rule out a dropped packet. */
export const couldHear =
  (src: string, dst: string, transport: Transport, port?: number): Premise =>
  (vantage) =>
    vantage.couldHear(src, dst, transport, port) ? undefined : OUT_OF_SIGHT;

/** Any other condition. `reason` says what is wrong when it is not met. */
export const provided =
  (isMet: (vantage: Vantage) => boolean, reason: string): Premise =>
  (vantage) =>
    isMet(vantage) ? undefined : { reason, kind: 'open' };
