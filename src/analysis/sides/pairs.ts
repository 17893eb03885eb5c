import { blend } from '../../core/blend.js';
import { MARK, type PacketLog } from './packet-log.js';
import { type Both, type Recording, SIDES, type SideIndex } from './recording.js';

export const NONE = -1;

/** What a pair rests on, strongest first. */
export const BASIS = { numbers: 1, idAndContent: 2, idAndLength: 3, content: 4, time: 5 } as const;

/** A hash of what a packet must have in the other file too, or 0 if it takes no part. */
export type Key = (log: PacketLog, row: number, side: SideIndex) => number;

const datagramKey =
  (column: 'content' | 'head' | 'length' | undefined, needsId: boolean): Key =>
  (log, row) => {
    const id = log.idOf(row);
    if (log.has(row, column === 'content' ? MARK.tcp | MARK.cut : MARK.tcp) || (needsId && id === 0)) return 0;
    return blend(blend(1, column ? (log[column][row] as number) : 0), needsId ? id : 0);
  };

export const KEYS = {
  numbers: (log, row) => (log.has(row, MARK.tcp) ? blend(log.head[row] as number, log.lengthOf(row)) : 0),
  idAndContent: datagramKey('content', true),
  idAndLength: datagramKey('length', true),
  id: datagramKey(undefined, true),
  content: datagramKey('content', false),
  head: datagramKey('head', false),
  length: datagramKey('length', false),
} satisfies Record<string, Key>;

/** Of packets that look alike, only so many in a row are weighed. */
const MOST_CANDIDATES = 64;

/** Which packet of one file is which of the other. */
export class Pairs {
  readonly logs: Both<PacketLog>;
  readonly partners: Both<Int32Array>;
  /** By the first file's row. */
  readonly basis: Uint8Array;
  /** False once something on the way is seen to rewrite IP ids. */
  trustsIds = true;
  private readonly keys: Both<Int32Array>;
  /** A chained hash table of one file's unpaired rows, each chain in the file's order. */
  private readonly buckets: Int32Array;
  private readonly next: Int32Array;
  private readonly repeated: Uint8Array;

  constructor(readonly recordings: Both<Recording>) {
    const [{ log: a }, { log: b }] = recordings;
    const most = Math.max(a.count, b.count, 1);
    this.logs = [a, b];
    this.partners = [new Int32Array(a.count).fill(NONE), new Int32Array(b.count).fill(NONE)];
    this.keys = [new Int32Array(a.count), new Int32Array(b.count)];
    this.basis = new Uint8Array(a.count);
    this.buckets = new Int32Array(2 ** Math.ceil(Math.log2(most)));
    this.next = new Int32Array(most);
    this.repeated = new Uint8Array(most);
  }

  partnerOf(side: SideIndex, row: number): number {
    return this.partners[side][row] as number;
  }

  /** How much later the second file has this row of the first, each counted from its own start. */
  gapOf(row: number): number {
    return this.logs[1].timeOf(this.partnerOf(0, row)) - this.logs[0].timeOf(row);
  }

  /** A number for each row, for any use until the next packets are paired. A new column would take megabytes. */
  spareColumn(side: SideIndex): Int32Array {
    return this.keys[side];
  }

  each(visit: (row: number, partner: number) => void): void {
    const [partners] = this.partners;
    for (let row = 0; row < partners.length; row++) if (partners[row] !== NONE) visit(row, partners[row] as number);
  }

  keepOnly(isGood: (row: number, partner: number) => boolean): void {
    this.each((row, partner) => {
      if (isGood(row, partner)) return;
      this.partners[0][row] = NONE;
      this.partners[1][partner] = NONE;
    });
  }

  /** Undefined where either file lacks some of the payload. */
  haveSameContent(row: number, partner: number): boolean | undefined {
    const [a, b] = this.logs;
    return a.has(row, MARK.cut) || b.has(partner, MARK.cut) ? undefined : a.content[row] === b.content[partner];
  }

  /** Pairs the packets whose key stands once in each file. It needs no clock. */
  pairUnique(key: Key, basis: number): void {
    if (!this.computeKeys(key)) return;
    for (const side of SIDES) this.forgetRepeats(side);
    const [mine, theirs] = this.keys;
    for (let row = 0; row < mine.length; row++) {
      const wanted = mine[row] as number;
      if (wanted === 0) continue;
      let other = this.buckets[this.bucketOf(wanted)] as number;
      while (other !== NONE && theirs[other] !== wanted) other = this.next[other] as number;
      if (other !== NONE && this.logs[0].lengthOf(row) === this.logs[1].lengthOf(other)) this.join(row, other, basis);
    }
  }

  /**
   * Pairs packets with equal keys by when they are due in the second file. The tolerances rise, so that a lost packet
   * does not take the partner of its identical neighbour.
   */
  pairNearest(key: Key, basis: number, dueAt: (row: number) => number, tolerances: readonly number[]): void {
    if (!this.computeKeys(key)) return;
    const { buckets, next } = this;
    const [mine, theirs] = this.keys;
    const log = this.logs[1];
    for (const tolerance of tolerances) {
      this.index(1);
      for (let row = 0; row < mine.length; row++) {
        const wanted = mine[row] as number;
        if (wanted === 0) continue;
        const bucket = this.bucketOf(wanted);
        const due = dueAt(row);
        let other = buckets[bucket] as number;
        while (
          other !== NONE &&
          (theirs[other] === 0 || (theirs[other] === wanted && log.timeOf(other) < due - tolerance))
        )
          other = next[other] as number;
        buckets[bucket] = other;
        let [best, least] = [NONE, tolerance];
        for (let tried = 0; other !== NONE && tried < MOST_CANDIDATES; tried++, other = next[other] as number) {
          const lateness = log.timeOf(other) - due;
          if (lateness > least) break;
          if (theirs[other] === wanted && Math.abs(lateness) < least) [best, least] = [other, Math.abs(lateness)];
        }
        if (best !== NONE) this.join(row, best, basis);
      }
    }
  }

  private join(row: number, partner: number, basis: number): void {
    this.partners[0][row] = partner;
    this.partners[1][partner] = row;
    this.basis[row] = basis;
    this.keys[0][row] = 0;
    this.keys[1][partner] = 0;
  }

  /** Returns whether both files have a packet left to pair. */
  private computeKeys(key: Key): boolean {
    return SIDES.every((side) => {
      const [keys, partners, log] = [this.keys[side], this.partners[side], this.logs[side]];
      let any = 0;
      for (let row = 0; row < keys.length; row++) {
        keys[row] = partners[row] === NONE ? key(log, row, side) : 0;
        any |= keys[row] as number;
      }
      return any !== 0;
    });
  }

  private bucketOf(key: number): number {
    return key & (this.buckets.length - 1);
  }

  private index(side: SideIndex): void {
    const keys = this.keys[side];
    this.buckets.fill(NONE);
    for (let row = keys.length - 1; row >= 0; row--) if (keys[row] !== 0) this.prepend(row, keys[row] as number);
  }

  private prepend(row: number, key: number): void {
    const bucket = this.bucketOf(key);
    this.next[row] = this.buckets[bucket] as number;
    this.buckets[bucket] = row;
  }

  /** Leaves this file's keys that stand once in the table. */
  private forgetRepeats(side: SideIndex): void {
    const keys = this.keys[side];
    const repeated = this.repeated.fill(0);
    this.buckets.fill(NONE);
    for (let row = 0; row < keys.length; row++) {
      const key = keys[row] as number;
      if (key === 0) continue;
      let other = this.buckets[this.bucketOf(key)] as number;
      // A chain this long was made on purpose, and its keys are given up.
      for (let tried = 0; other !== NONE && keys[other] !== key && tried < MOST_CANDIDATES; tried++)
        other = this.next[other] as number;
      if (other === NONE) this.prepend(row, key);
      else repeated[row] = repeated[other] = 1;
    }
    for (let row = 0; row < keys.length; row++) if (repeated[row]) keys[row] = 0;
  }
}
