import type { Datagram, Direction } from './flow.js';
import type { Boundary, DissectionContext, Window } from './protocol.js';

/** How strongly one message shows its protocol. A flow is claimed once consecutive messages add up to `PROOF`. */
export const [NO_SIGN, FAINT_SIGN, SIGN, STRONG_SIGN, PROOF] = [0, 3, 4, 8, 12];

/** Follows one connection of a protocol that other programs speak too, until it shows itself a game's. */
export interface Audition {
  /** `window` starts a little before the newest bytes. */
  passes(window: Window): boolean;
  /** Whether another connection to the same service has passed. */
  isAtKnownServer(): boolean;
}

/** How a stream shows that it is a game's. A port or a loose shape never does alone. */
export interface StreamEvidence {
  /** Every message proves the protocol by itself, so none depends on the first. */
  readonly isSelfEvident?: boolean;
  /**
   * What a message is worth; without this, one that starts a segment is proof.
   * `boundary` is undefined if the capture cut the message short. `window.isExpected` means its usual port.
   */
  weigh?(window: Window, boundary: Boundary | undefined): number;
  /** For a protocol whose framing says nothing of whose traffic it is. */
  audition?(client: Direction, context: DissectionContext): Audition;
}

export interface DatagramEvidence {
  /** For a protocol that holds or carries secrets: a looser test than `probe`, for masking a flow under `-d`. */
  resembles?(datagram: Datagram): boolean;
}
