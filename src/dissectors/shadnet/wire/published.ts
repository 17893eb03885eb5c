import { Published } from '../../../core/published.js';
import type { Ends } from './peers.js';
import type { SearchTest } from './search-tests.js';

// What the dissectors track and the model needs, beyond the fields of a record.

/** The player on a shadNet connection, at each message with a body, once it is known. */
export const clientNames = new Published<string>();

/** The players at the two ends of a STUN or signaling packet. A game datagram has them as fields. */
export const peerNames = new Published<readonly [sender: string | undefined, receiver: string | undefined]>();

/** For a datagram inside a relay's, the emulators at its ends. */
export const relayedEnds = new Published<Ends>();

/** For an element of `summon.unmatched`, the tests that its `failed_tests` put in words. */
export const failedSearchTests = new WeakMap<object, readonly SearchTest[]>();

/** What the dissector knows of a broker's message, with which the story can describe it in its own names. */
export interface SummonContext {
  readonly status: number | undefined;
  /** The name on the sign of each user whom the message may mention, where the broker holds one. */
  readonly signNames: ReadonlyMap<number | undefined, string | undefined>;
}

export const summonContexts = new Published<SummonContext>();
