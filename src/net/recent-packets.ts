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

const BUCKETS = 2 * LIMITS.rememberedPackets;
const [HASH, SOURCE, DESTINATION, PORTS, PLACE, NUMBER, WORDS] = [0, 1, 2, 3, 4, 5, 8];
const LONGEST_CHAIN = 32;

/** Packets in their order, in slots that count from 1. Those of one bucket are chained, and 0 ends a chain. */
class Generation {
  readonly words = new Int32Array((LIMITS.rememberedPackets + 1) * WORDS);
  /** A slot's time is its last two words. */
  readonly times = new Float64Array(this.words.buffer);
  readonly first = new Int32Array(BUCKETS);
  readonly next = new Int32Array(LIMITS.rememberedPackets + 1);
  size = 0;
}

const bucketOf = (hash: number): number => (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 8) & (BUCKETS - 1);
const placeOf = ({ link, hopLimit }: Remembered): number => (link << 8) | hopLimit;
const hasEnds = (words: Int32Array, at: number, { source, destination, ports }: Ends): boolean =>
  words[at + SOURCE] === source && words[at + DESTINATION] === destination && words[at + PORTS] === ports;

/** The latest packets by a hash, in a table of fixed size that allocates nothing for a packet. */
export class RecentPackets {
  private recent = new Generation();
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
      const emptied = this.older ?? new Generation();
      emptied.first.fill(0);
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
    const { words, first, next } = this.recent;
    const bucket = bucketOf(packet.hash);
    let last = 0;
    for (let slot = first[bucket] as number, length = 1; slot !== 0; slot = next[slot] as number, length++) {
      if (words[slot * WORDS + HASH] === packet.hash && hasEnds(words, slot * WORDS, packet)) return slot;
      if (length === LONGEST_CHAIN) return 0;
      last = slot;
    }
    const slot = ++this.recent.size;
    next[slot] = 0;
    if (last === 0) first[bucket] = slot;
    else next[last] = slot;
    return slot;
  }

  private search(
    generation: Generation,
    packet: Remembered,
    matches: (earlier: Remembered) => boolean,
  ): Remembered | undefined {
    const { words, first, next } = generation;
    const { hash } = packet;
    const place = placeOf(packet);
    for (let slot = first[bucketOf(hash)] as number; slot !== 0; slot = next[slot] as number) {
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
