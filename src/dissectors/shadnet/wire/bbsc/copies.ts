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
/** A second more, for packets that are stamped out of order. */
const GENERATION_SECONDS = REPLAY_SECONDS + 1;
const MOST_SENDERS = 2000;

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
  /** By sender. Each generation lasts as long as a replay can take, so that quiet senders are soon forgotten. */
  private recent: BoundedMap<string, Sent[]>;
  private older: BoundedMap<string, Sent[]> | undefined = undefined;
  private recentSince = Number.NEGATIVE_INFINITY;

  constructor(private readonly context: DissectionContext) {
    this.recent = context.table(MOST_SENDERS);
  }

  /** The datagram of which the message, from `start` on, is a copy. If there is none, it is remembered. */
  originalOf(message: Message, start: number, sighting: Sighting): Sent | undefined {
    const { frame } = message;
    const { destination, receiver } = sighting;
    const hash = hashOf(message.source.bytes, start);
    const earlier = this.sentBy(sighting.sender, frame.time);
    // Without the relay there is only one leg.
    const original = this.isRelayInUse ? findOriginal(earlier, hash, frame, sighting) : undefined;
    const legs = LEG_BITS[sighting.leg];
    if (original) original.legs |= legs;
    else {
      if (earlier.length === MOST_REMEMBERED + MOST_REPLAYED) earlier.splice(0, MOST_REPLAYED);
      earlier.push({ hash, frame, destination, receiver, requiredPackets: message.requiredPackets, legs });
    }
    return original;
  }

  private sentBy(sender: string, time: number): Sent[] {
    if (time - this.recentSince > GENERATION_SECONDS) {
      this.older = time - this.recentSince > 2 * GENERATION_SECONDS ? undefined : this.recent;
      this.recent = this.context.table(MOST_SENDERS);
      this.recentSince = time;
    }
    let earlier = this.recent.get(sender);
    if (!earlier) {
      earlier = this.older?.get(sender) ?? [];
      this.recent.set(sender, earlier);
    }
    return earlier;
  }
}

function findOriginal(earlier: readonly Sent[], hash: number, frame: Frame, sighting: Sighting): Sent | undefined {
  const { leg, destination, receiver, isAddressed } = sighting;
  return earlier.findLast(
    (sent) =>
      sent.hash === hash &&
      (sent.legs & LEG_BITS[leg]) === 0 &&
      frame.time - sent.frame.time <= (sent.legs & LEG_BITS.direct ? REPLAY_SECONDS : DELAY_SECONDS) &&
      (sent.receiver && receiver ? sent.receiver === receiver : isAddressed || sent.destination === destination),
  );
}
