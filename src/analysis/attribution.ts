import type { Direction, Frame } from '../core/flow.js';
import type { Party } from './people.js';

/** One end of a flow, named by the direction that it sends in, or else a player wherever they are. */
export type Sender = Party | Direction;

/**
 * What a family tells `stats`, `--player` and `--session` about its traffic. A connection's `owner` and its server
 * are known to them already.
 */
export interface Attribution {
  /** The end that sends in this direction is this player's own machine, or a server. */
  sentBy(direction: Direction, who: Party | 'server'): void;
  /** A game's datagram, on one leg of its way through a relay. The relay's copy of one already told is left out. */
  relayed(from: Party, to: Party, frame: Frame, bytes: number): void;
  /** The flow is UDP, but its protocol resends and its dissector reports that. */
  isReliable(direction: Direction): void;
  /** Something that is answered at once, such as a ping. Its answer has the same `token`. */
  asked(token: string, frame: Frame): void;
  answered(token: string, frame: Frame, by: Sender, to: Sender): void;
}
