import { Published } from '../../../core/published.js';
import type { Identity } from './directory.js';
import type { AdhocSession, Member } from './session.js';

// What the dissector has tracked, for the model to read. It is kept beside the message, so it is in no record.

/** A session as a message has left it, and what the message changed. */
export interface SessionUpdate {
  readonly session: AdhocSession;
  /** For a LOGIN or an announcement: the player whom it names. */
  readonly named?: Identity;
  /** The member whom a DISCONNECT removed, or an announcement of the same MAC replaced. */
  readonly removed?: Member | undefined;
}

/** A game socket on the relay, as the opening of its connection describes it. */
export interface RelaySocket {
  /** One of `OPEN`, unless the client is newer than playshark. */
  readonly type: number;
  readonly identity: Identity;
  readonly port: number;
  /** The other end of a PTP stream. */
  readonly peerMac: string | undefined;
  readonly peerPort: number | undefined;
}

/** Has each adhocctl message that was read whole. */
export const sessionUpdates = new Published<SessionUpdate>();
/** Has each OPEN that was read whole. */
export const openedSockets = new Published<RelaySocket>();
