import type { BoundedMap } from '../../../../core/bounded-map.js';
import type { Frame } from '../../../../core/flow.js';
import type { Message } from '../../../../core/message.js';
import type { DissectionContext } from '../../../../core/protocol.js';

export type Leg = 'direct' | 'to relay' | 'from relay';
const LEG_BITS: Readonly<Record<Leg, number>> = { direct: 1, 'to relay': 2, 'from relay': 4 };

/** The emulator sends this many earlier datagrams again when it turns to the relay. */
export const MOST_REPLAYED = 32;
/** Enough for a replay to each of four peers. */
const MOST_REMEMBERED = 4 * MOST_REPLAYED;
/** A replay comes after 2 s, or 10 s later if the peer was not registered. Other copies differ by a path's delay. */
const [REPLAY_SECONDS, DELAY_SECONDS] = [13, 2];

/** One datagram between two players, on however many legs it was seen. */
export interface Sent {
  readonly hash: number;
  readonly frame: Frame;
  readonly destination: string;
  readonly receiver: string | undefined;
  readonly requiredPackets: readonly number[];
  legs: number;
}

export interface Sighting {
  readonly leg: Leg;
  readonly sender: string;
  readonly destination: string;
  readonly receiver: string | undefined;
  /** Whether its bytes say whom it is for, so that the same bytes are for the same player. */
  readonly isAddressed: boolean;
}

function hashOf(bytes: Buffer, start: number): number {
  let hash = bytes.length - start;
  for (let at = start; at < bytes.length; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash;
}

/**
 * One datagram can be seen sent directly, going into the relay and coming out of it. A sender also repeats itself, so
 * the same bytes are a copy only on a leg that the earlier datagram has not taken yet.
 */
export class Copies {
  /** Until the relay shows, only the start of each flow is worth remembering. */
  isRelayInUse = false;
  private readonly bySender: BoundedMap<string, Sent[]>;

  constructor(context: DissectionContext) {
    this.bySender = context.table(2000);
  }

  /** The datagram of which the message, from `start` on, is a copy. If there is none, it is remembered. */
  originalOf(message: Message, start: number, sighting: Sighting): Sent | undefined {
    const { frame } = message;
    const { sender, destination, receiver, isAddressed } = sighting;
    const [hash, leg] = [hashOf(message.source.bytes, start), LEG_BITS[sighting.leg]];
    const recent = this.bySender.obtain(sender, () => []);
    const original = recent.findLast(
      (sent) =>
        sent.hash === hash &&
        (sent.legs & leg) === 0 &&
        frame.time - sent.frame.time <= (sent.legs & LEG_BITS.direct ? REPLAY_SECONDS : DELAY_SECONDS) &&
        (sent.receiver && receiver ? sent.receiver === receiver : isAddressed || sent.destination === destination),
    );
    if (original) original.legs |= leg;
    else {
      if (recent.length === MOST_REMEMBERED) recent.shift();
      recent.push({ hash, frame, destination, receiver, requiredPackets: message.requiredPackets, legs: leg });
    }
    return original;
  }
}
