import { groupBy } from '../../core/group-by.js';
import { median } from '../median.js';
import { distinct, mostly, type Pair, reaches, type Sample, type Spot, valueAt } from './samples.js';

/** A way to read an integer. A varint has 7 bits a byte, and the top bit set in all but its last. */
export interface IntegerSpot extends Spot {
  readonly varint?: boolean;
}

export const rangeOf = ({ size, varint }: IntegerSpot): number => 2 ** ((varint ? 7 : 8) * size);

export const integerAt = (sample: Sample, spot: IntegerSpot): number =>
  spot.varint
    ? sample.bytes
        .subarray(spot.offset, spot.offset + spot.size)
        .reduceRight((sum, byte) => sum * 128 + (byte & 127), 0)
    : valueAt(sample, spot);

/** How far the number rose, if it may have wrapped. */
export function riseOf([before, after]: Pair, spot: IntegerSpot): number {
  const change = integerAt(after, spot) - integerAt(before, spot);
  return change < 0 ? change + rangeOf(spot) : change;
}

/** The shorter way from one value to the next, with its sign. */
export function moveOf([before, after]: Pair, spot: IntegerSpot): number {
  const change = integerAt(after, spot) - integerAt(before, spot);
  return change - rangeOf(spot) * Math.round(change / rangeOf(spot));
}

/** The offsets of an integer's bytes, least significant first. */
export const bytesOf = ({ offset, size, endian }: Spot): number[] =>
  Array.from({ length: size }, (_, index) => offset + (endian === 'be' ? size - 1 - index : index));

export const changesAt = ([before, after]: Pair, at: number): boolean => before.bytes[at] !== after.bytes[at];

export const pairsReaching = (pairs: readonly Pair[], spot: Spot): Pair[] =>
  pairs.filter(([before, after]) => reaches(before, spot) && reaches(after, spot));

const byStream = (pairs: readonly Pair[]): Pair[][] => [
  ...groupBy(pairs, ([{ sender, receiver }]) => `${sender} ${receiver}`).values(),
];

/** Places where nearly every payload has a varint of one size, from 2 to 5 bytes. */
export function varintSpots(pairs: readonly Pair[], width: number): IntegerSpot[] {
  const continues = Array.from({ length: width }, (_, at) =>
    mostly(pairs, 0.98, ([{ bytes }]) => (bytes[at] ?? 0) > 127),
  );
  return continues.flatMap((_, offset) => {
    const last = continues.indexOf(false, offset);
    const size = last - offset + 1;
    const ends = ([{ bytes }]: Pair): boolean => (bytes[last] ?? 0) > 0 && (bytes[last] ?? 0) < 128;
    return size >= 2 && size <= 5 && mostly(pairs, 0.98, ends) ? [{ offset, size, endian: 'le', varint: true }] : [];
  });
}

/**
 * How much speaks for taking the `still` bytes, which never changed, as a number's high ones; undefined if they cannot be.
 * `mostSignificant` of them may be other than padding.
 */
export function stillBytesScore(
  pairs: readonly Pair[],
  still: readonly number[],
  mostSignificant: number,
): number | undefined {
  const isPadding = (at: number): boolean => pairs.every(([{ bytes }]) => bytes[at] === 0 || bytes[at] === 0xff);
  const significant = still.slice(0, still.findLastIndex((at) => !isPadding(at)) + 1);
  if (significant.length > mostSignificant || significant.some(isPadding)) return undefined;
  // Senders' numbers seldom start alike, so a byte that they all share is more likely a constant of its own.
  const isShared = (at: number): boolean => distinct(pairs, ([{ bytes }]) => bytes[at]) === 1;
  const [lowest] = significant;
  return 0.004 * still.length + (lowest === undefined ? 0 : isShared(lowest) ? -0.03 : 0.02);
}

/**
 * The usual move of a value among all those that its sender used: about 0.3 for noise, and more where few moves leave a doubt.
 * It goes by rank, since a few huge values would make any noise look smooth.
 */
export function roughnessOf(pairs: readonly Pair[], read: (sample: Sample) => number): number {
  const shares = byStream(pairs).flatMap((stream) => {
    const values = Float64Array.from(new Set(stream.flat().map(read))).sort();
    const ranks = new Map([...values].map((value, rank) => [value, rank / values.length]));
    const rankOf = (sample: Sample): number => ranks.get(read(sample)) as number;
    return stream.map(([before, after]) => Math.abs(rankOf(after) - rankOf(before))).filter((share) => share > 0);
  });
  return shares.length < 4 ? 1 : median(shares) + 0.3 / Math.sqrt(shares.length);
}

/** A roughness that noise does not reach. */
export const SMOOTH = 0.2;
