import { blend } from '../core/blend.js';
import { LIMITS } from '../core/limits.js';

/** A packet's addresses, as numbers, and its two ports as one. */
export interface Ends {
  source: number;
  destination: number;
  ports: number;
}

export interface Remembered extends Ends {
  hash: number;
  hopLimit: number;
  /** The interface and direction in which it was recorded. */
  link: number;
  number: number;
  time: number;
}

export const blankRemembered = (): Remembered => ({
  source: 0,
  destination: 0,
  ports: 0,
  hash: 0,
  hopLimit: 0,
  link: 0,
  number: 0,
  time: 0.5,
});

export const haveSameEnds = (one: Ends, other: Ends): boolean =>
  one.source === other.source && one.destination === other.destination && one.ports === other.ports;

const BUCKETS = LIMITS.rememberedPackets;
const [HASH, SOURCE, DESTINATION, PORTS, PLACE, NUMBER, WORDS] = [0, 1, 2, 3, 4, 5, 8];
/**
 * A bucket has the ends of a chain of slots. It also has their one place, or `MANY_PLACES`, and the `endsBit` of each,
 * so that most searches need not read the slots, which are seldom in the processor's cache.
 */
const [FIRST, LAST, ONE_PLACE, ENDS_BITS, BUCKET_WORDS] = [0, 1, 2, 3, 4];
const MANY_PLACES = -1;
const LONGEST_CHAIN = 32;

/** Packets in their order, in slots that count from 1. */
class Generation {
  readonly words = new Int32Array((LIMITS.rememberedPackets + 1) * WORDS);
  /** A slot's time is its last two words. */
  readonly times = new Float64Array(this.words.buffer);
  /** The next slot of the same bucket, or 0. */
  readonly next = new Int32Array(LIMITS.rememberedPackets + 1);
  size = 0;

  /** `bucketsAt` is its place in each pair of buckets. */
  constructor(readonly bucketsAt: number) {}
}

const bucketOf = (hash: number): number =>
  ((Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 8) & (BUCKETS - 1)) * 2 * BUCKET_WORDS;
const endsBit = ({ source, destination, ports }: Ends): number =>
  1 << (blend(blend(blend(1, source), destination), ports) >>> 27);
const placeOf = ({ link, hopLimit }: Remembered): number => (link << 8) | hopLimit;
const hasEnds = (words: Int32Array, at: number, { source, destination, ports }: Ends): boolean =>
  words[at + SOURCE] === source && words[at + DESTINATION] === destination && words[at + PORTS] === ports;

/** The latest packets by a hash, in a table of fixed size that allocates nothing for a packet. */
export class RecentPackets {
  /** The two generations' buckets lie side by side, so that a packet touches one cache line. */
  private readonly buckets = new Int32Array(2 * BUCKETS * BUCKET_WORDS);
  private recent = new Generation(0);
  private older: Generation | undefined = undefined;
  private readonly found = blankRemembered();

  /**
   * The first with this packet's hash that `matches`, among those with its ends or from another place. The result is
   * overwritten by the next search.
   */
  find(packet: Remembered, matches: (earlier: Remembered) => boolean): Remembered | undefined {
    return this.search(this.recent, packet, matches) ?? (this.older && this.search(this.older, packet, matches));
  }

  /** It takes the place of one with the same hash and ends. */
  add(packet: Remembered): void {
    if (this.recent.size >= LIMITS.rememberedPackets) {
      const emptied = this.older ?? new Generation(BUCKET_WORDS);
      for (let at = emptied.bucketsAt; at < this.buckets.length; at += 2 * BUCKET_WORDS)
        this.buckets[at + FIRST] = this.buckets[at + ENDS_BITS] = 0;
      emptied.size = 0;
      [this.older, this.recent] = [this.recent, emptied];
    }
    const { words, times } = this.recent;
    const at = this.slotFor(packet) * WORDS;
    words[at + HASH] = packet.hash;
    words[at + SOURCE] = packet.source;
    words[at + DESTINATION] = packet.destination;
    words[at + PORTS] = packet.ports;
    words[at + PLACE] = placeOf(packet);
    words[at + NUMBER] = packet.number;
    times[(at + WORDS) / 2 - 1] = packet.time;
  }

  /** 0, which is never read, if its chain is full. */
  private slotFor(packet: Remembered): number {
    const { buckets } = this;
    const { words, next, bucketsAt } = this.recent;
    const bucket = bucketOf(packet.hash) + bucketsAt;
    const first = buckets[bucket + FIRST] as number;
    const bits = buckets[bucket + ENDS_BITS] as number;
    const bit = endsBit(packet);
    const place = placeOf(packet);
    buckets[bucket + ONE_PLACE] = first === 0 || buckets[bucket + ONE_PLACE] === place ? place : MANY_PLACES;
    buckets[bucket + ENDS_BITS] = bits | bit;
    for (let slot = bits & bit ? first : 0, length = 1; slot !== 0; slot = next[slot] as number, length++) {
      if (words[slot * WORDS + HASH] === packet.hash && hasEnds(words, slot * WORDS, packet)) return slot;
      if (length === LONGEST_CHAIN) return 0;
    }
    const slot = ++this.recent.size;
    next[slot] = 0;
    if (first === 0) buckets[bucket + FIRST] = slot;
    else next[buckets[bucket + LAST] as number] = slot;
    buckets[bucket + LAST] = slot;
    return slot;
  }

  private search(
    generation: Generation,
    packet: Remembered,
    matches: (earlier: Remembered) => boolean,
  ): Remembered | undefined {
    const { buckets } = this;
    const { words, next, bucketsAt } = generation;
    const { hash } = packet;
    const place = placeOf(packet);
    const bucket = bucketOf(hash) + bucketsAt;
    if (buckets[bucket + ONE_PLACE] === place && !((buckets[bucket + ENDS_BITS] as number) & endsBit(packet)))
      return undefined;
    for (let slot = buckets[bucket + FIRST] as number; slot !== 0; slot = next[slot] as number) {
      const at = slot * WORDS;
      if (words[at + HASH] !== hash) continue;
      if ((words[at + PLACE] !== place || hasEnds(words, at, packet)) && matches(this.read(generation, at)))
        return this.found;
    }
    return undefined;
  }

  private read({ words, times }: Generation, at: number): Remembered {
    const { found } = this;
    found.hash = words[at + HASH] as number;
    found.source = words[at + SOURCE] as number;
    found.destination = words[at + DESTINATION] as number;
    found.ports = words[at + PORTS] as number;
    found.hopLimit = (words[at + PLACE] as number) & 0xff;
    found.link = (words[at + PLACE] as number) >>> 8;
    found.number = words[at + NUMBER] as number;
    found.time = times[(at + WORDS) / 2 - 1] as number;
    return found;
  }
}
