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
 * A bucket has the ends of a chain of slots. It also has their one place, or `MANY_PLACES`, and two bits for each one's ends,
 * so that most searches need not read the slots, which are seldom in the processor's cache.
 */
const [CHAIN, ONE_PLACE, ENDS_BITS, MORE_ENDS_BITS, BUCKET_WORDS] = [0, 1, 2, 3, 4];
/** `CHAIN` is the last slot in its upper half, and the first in its lower. */
const FIRST_MASK = 0xffff;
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
const hashOfEnds = ({ source, destination, ports }: Ends): number => blend(blend(blend(1, source), destination), ports);
const endsBit = (ends: number): number => 1 << (ends >>> 27);
const moreEndsBit = (ends: number): number => 1 << ((ends >>> 22) & 31);
const mayHaveEnds = (buckets: Int32Array, bucket: number, ends: number): boolean =>
  ((buckets[bucket + ENDS_BITS] as number) & endsBit(ends)) !== 0 &&
  ((buckets[bucket + MORE_ENDS_BITS] as number) & moreEndsBit(ends)) !== 0;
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
        this.buckets[at + CHAIN] = this.buckets[at + ENDS_BITS] = this.buckets[at + MORE_ENDS_BITS] = 0;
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
    const chain = buckets[bucket + CHAIN] as number;
    const first = chain & FIRST_MASK;
    const ends = hashOfEnds(packet);
    const mayBeThere = mayHaveEnds(buckets, bucket, ends);
    const place = placeOf(packet);
    buckets[bucket + ONE_PLACE] = first === 0 || buckets[bucket + ONE_PLACE] === place ? place : MANY_PLACES;
    buckets[bucket + ENDS_BITS] = (buckets[bucket + ENDS_BITS] as number) | endsBit(ends);
    buckets[bucket + MORE_ENDS_BITS] = (buckets[bucket + MORE_ENDS_BITS] as number) | moreEndsBit(ends);
    for (let slot = mayBeThere ? first : 0, length = 1; slot !== 0; slot = next[slot] as number, length++) {
      if (words[slot * WORDS + HASH] === packet.hash && hasEnds(words, slot * WORDS, packet)) return slot;
      if (length === LONGEST_CHAIN) return 0;
    }
    const slot = ++this.recent.size;
    next[slot] = 0;
    if (first !== 0) next[chain >>> 16] = slot;
    buckets[bucket + CHAIN] = (slot << 16) | (first || slot);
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
    if (buckets[bucket + ONE_PLACE] === place && !mayHaveEnds(buckets, bucket, hashOfEnds(packet))) return undefined;
    for (let slot = (buckets[bucket + CHAIN] as number) & FIRST_MASK; slot !== 0; slot = next[slot] as number) {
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
