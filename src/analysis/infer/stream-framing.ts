// Finds how a byte stream is cut into messages. A wrong rule also cuts it somehow, so a rule must show more: that some
// byte lies at the same place in every message.
import { counted } from '../../core/text.js';
import type { Endian, Spot } from './samples.js';

/** A message's size is a number in it plus `plus`, or is fixed, or runs up to a byte that ends it. */
export type FramingRule =
  { readonly length: Spot; readonly plus: number } | { readonly size: number } | { readonly delimiter: number };

/** Bytes of one direction with no hole in them. */
export interface Run {
  readonly bytes: Buffer;
  /** Where its segments end. */
  readonly ends: readonly number[];
  /** Whether its first byte is the connection's first. */
  readonly isOpened: boolean;
}

/** A place in every message, counted from its start, that only ever holds these values. */
export interface Landmark {
  readonly offset: number;
  readonly values: ReadonlySet<number>;
}

export interface Framing {
  readonly rule: FramingRule;
  readonly landmark?: Landmark | undefined;
}

const LARGEST_MESSAGE = 65_536;
/** The stream's start is searched, and only if that fails a longer stretch, for larger messages. */
const PROBES = [4096, 65_536];
const STARTS_TRIED = 128;
const MOST_PLUS = 24;
const HEADER_BYTES = 16;
const LARGEST_FIXED = 1024;
const FEWEST_MESSAGES = 8;
const FINALISTS = 60;
/** Some 100,000 rules are tried, which takes 17 bits. */
const LEAST_BITS = 32;
const NUMBERS: readonly (readonly [number, Endian | undefined])[] = [
  [4, 'le'],
  [4, 'be'],
  [2, 'le'],
  [2, 'be'],
  [1, undefined],
];

/** The size of the message at `at`: 0 if the rule gives none that can be, and Infinity if the bytes end first. */
export function sizeAt(rule: FramingRule, bytes: Buffer, at: number): number {
  if ('size' in rule) return rule.size;
  if ('delimiter' in rule) {
    const end = bytes.indexOf(rule.delimiter, at);
    return end < 0 ? Number.POSITIVE_INFINITY : end + 1 - at;
  }
  const { offset, size, endian } = rule.length;
  if (at + offset + size > bytes.length) return Number.POSITIVE_INFINITY;
  const total =
    rule.plus + (endian === 'be' ? bytes.readUIntBE(at + offset, size) : bytes.readUIntLE(at + offset, size));
  return total < offset + size || total > LARGEST_MESSAGE ? 0 : total;
}

/** Where messages start, and last where the last whole one ends. Empty if the rule breaks. */
function chain(rule: FramingRule, bytes: Buffer, start: number): number[] {
  const starts = [start];
  for (let at = start; ; ) {
    const size = sizeAt(rule, bytes, at);
    if (size === 0) return [];
    at += size;
    if (at > bytes.length) return bytes.length - (starts.at(-1) as number) > bytes.length / 4 ? [] : starts;
    starts.push(at);
  }
}

/** The bytes that are searched, and how common each value is in them. */
class Probe {
  private readonly shares = new Float64Array(256);
  private readonly surprise: Float64Array;

  constructor(readonly bytes: Buffer) {
    for (const byte of bytes) this.shares[byte] = (this.shares[byte] as number) + 1 / bytes.length;
    this.surprise = this.shares.map((share) => -Math.log2(share));
  }

  /** A quick measure of how much each message's first bytes repeat the last one's. */
  likeness(starts: readonly number[]): number {
    const { bytes, surprise } = this;
    let bits = 0;
    for (let index = 2; index < starts.length; index++) {
      const [before, at] = [starts[index - 2] as number, starts[index - 1] as number];
      for (let column = Math.min(HEADER_BYTES, at - before) - 1; column >= -1; column--) {
        const byte = bytes[at + column] as number;
        bits += byte === bytes[before + column] ? (surprise[byte] as number) - 1 : -0.1;
      }
    }
    return bits;
  }

  /** The places that hold far fewer values than the stream at large, with the bits that each saves. The best is first. */
  landmarks(starts: readonly number[], columns: readonly number[]): (Landmark & { bits: number })[] {
    const count = starts.length - 1;
    return columns
      .flatMap((offset) => {
        const values = new Set(starts.slice(0, -1).flatMap((at) => this.bytes[at + offset] ?? []));
        const bitsEach = -Math.log2([...values].reduce((sum, value) => sum + (this.shares[value] as number), 0));
        const bits = count * bitsEach - 8 * values.size;
        return bitsEach >= 0.7 && bits > 0 ? { offset, values, bits } : [];
      })
      .sort((a, b) => b.bits - a.bits);
  }
}

const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);
const sizesOf = (starts: readonly number[]): number[] =>
  starts.slice(1).map((at, index) => at - (starts[index] as number));
const bitsOf = (landmarks: readonly { bits: number }[]): number => landmarks.reduce((sum, { bits }) => sum + bits, 0);

interface Chain {
  readonly rule: FramingRule;
  readonly starts: readonly number[];
}

/** Each length is taken to start its message; `placed` then finds what lies before it. */
function* chains(bytes: Buffer, isLong: boolean): Generator<Chain> {
  for (const [size, endian] of NUMBERS.filter(([size]) => size > 1 || !isLong))
    for (let start = 0; start < STARTS_TRIED; start++)
      for (let plus = 0; plus <= MOST_PLUS; plus++) {
        const rule = { length: { offset: 0, size, endian }, plus };
        const starts = chain(rule, bytes, start);
        // A constant byte also passes for a length, once a chain has strayed onto it.
        const varies = (): boolean => new Set(sizesOf(starts.slice(starts.length >> 1))).size > 1;
        if (starts.length > FEWEST_MESSAGES && varies()) yield { rule, starts };
      }
  for (const size of isLong ? range(LARGEST_FIXED / 2, LARGEST_FIXED + 1) : range(2, LARGEST_FIXED / 2)) {
    const starts = chain({ size }, bytes, 0);
    if (starts.length > FEWEST_MESSAGES) yield { rule: { size }, starts };
  }
}

/** Moves the cuts back to where the stream starts, or else to where most segments do. */
function placed({ rule, starts }: Chain, { ends, isOpened }: Run): Chain | undefined {
  const cuts = new Set(ends);
  const smallest = sizesOf(starts).reduce((a, b) => Math.min(a, b));
  const hits = (back: number): number => starts.filter((at) => cuts.has(at - back)).length;
  const shifts = range(0, 'length' in rule ? Math.min(HEADER_BYTES, smallest - rule.length.size + 1) : smallest);
  const counts = shifts.map(hits);
  const [likeliest = 0] = shifts.toSorted((a, b) => (counts[b] as number) - (counts[a] as number));
  const isClear = hits(likeliest) >= 4 + 3 * ((starts.length * cuts.size) / (ends.at(-1) ?? 1));
  const back = isClear ? likeliest : isOpened ? shifts.find((each) => each === starts[0]) : 0;
  // With nothing to show where a message starts, a fixed size would shift every field.
  if (back === undefined || (!isClear && !isOpened && 'size' in rule)) return undefined;
  const moved = starts.map((at) => at - back).filter((at) => at >= 0);
  return { rule: 'length' in rule ? { ...rule, length: { ...rule.length, offset: back } } : rule, starts: moved };
}

function byDelimiter({ bytes }: Run): Framing | undefined {
  const head = bytes.subarray(0, PROBES[0]);
  const delimiter = [0x0a, 0].find(
    (end) =>
      head.filter((byte) => byte === end).length >= FEWEST_MESSAGES &&
      head.every((byte, at) =>
        byte === end ? end !== 0 || head[at - 1] !== 0 : byte >= 0x20 || byte === 9 || byte === 13,
      ),
  );
  return delimiter === undefined ? undefined : { rule: { delimiter } };
}

function search(whole: Run, size: number): Framing | undefined {
  const run = { bytes: whole.bytes, isOpened: whole.isOpened, ends: whole.ends.filter((end) => end <= size) };
  const probe = new Probe(run.bytes.subarray(0, size));
  let finalists: (Chain & { likeness: number })[] = [];
  const cull = (): void => {
    finalists = finalists.sort((a, b) => b.likeness - a.likeness).slice(0, 4 * FINALISTS);
  };
  for (const each of chains(probe.bytes, size !== PROBES[0]))
    if (finalists.push({ ...each, likeness: probe.likeness(each.starts) }) > 8 * FINALISTS) cull();
  cull();
  const landmarksOf = ({ starts }: Pick<Chain, 'starts'>): ReturnType<Probe['landmarks']> =>
    probe.landmarks(starts, range(-1, Math.min(HEADER_BYTES, sizesOf(starts).reduce((a, b) => Math.min(a, b)) - 1)));
  const judged = finalists
    .filter(
      ({ rule }, index) => index < FINALISTS || ('length' in rule && rule.length.size > 1 && index < 4 * FINALISTS),
    )
    .flatMap((each) => placed(each, run) ?? [])
    .filter(({ starts }) => starts.length > FEWEST_MESSAGES)
    .map((each) => ({ ...each, landmarks: landmarksOf(each) }));
  const most = Math.max(...judged.map(({ landmarks }) => bitsOf(landmarks)));
  // Zero bytes beside a length fit several widths, and the widest that is aligned is the likeliest.
  const tidiness = ({ rule }: Chain): number => {
    if (!('length' in rule)) return 0;
    const { offset, size } = rule.length;
    return (offset % size === 0 ? size : 3 / size) - offset / 100;
  };
  const sizes = (each: Chain | undefined): string => String(sizesOf(each?.starts ?? []));
  const strongest = sizes(judged.find(({ landmarks }) => bitsOf(landmarks) === most));
  const [best] = judged.filter((each) => sizes(each) === strongest).sort((a, b) => tidiness(b) - tidiness(a));
  if (!best || most < LEAST_BITS) return undefined;
  // Segments that have landmarks of their own are messages already, and a true rule would not cut across them.
  const segments = [0, ...run.ends.filter((end) => end <= (best.starts.at(-1) as number))];
  const cuts = new Set(best.starts);
  const isAcross = segments.filter((at) => cuts.has(at)).length < 0.9 * segments.length;
  if (isAcross && segments.length > FEWEST_MESSAGES && bitsOf(landmarksOf({ starts: segments })) >= most / 2)
    return undefined;
  return { rule: best.rule, landmark: best.landmarks.find(({ offset }) => offset >= 0) };
}

export function findFraming(run: Run): Framing | undefined {
  const [short, long] = PROBES as [number, number];
  return byDelimiter(run) ?? search(run, short) ?? (run.bytes.length > short ? search(run, long) : undefined);
}

export function ruleText(rule: FramingRule): string {
  if ('size' in rule) return `every message has ${counted(rule.size, 'byte')}`;
  if ('delimiter' in rule) return `every message ends with ${rule.delimiter === 0 ? 'a NUL' : 'a line feed'}`;
  const { offset, size, endian = '' } = rule.length;
  return `a message's size is the u${8 * size}${endian} at ${offset}${rule.plus === 0 ? '' : ` plus ${rule.plus}`}`;
}
