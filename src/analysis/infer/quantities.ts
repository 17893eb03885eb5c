import { median } from '../median.js';
import {
  bytesOf,
  changesAt,
  moveOf,
  pairsReaching,
  rangeOf,
  roughnessOf,
  SMOOTH,
  stillBytesScore,
} from './integers.js';
import { type Candidate, RANK, tidiness } from './proposal.js';
import { mostly, type Pair, type Sample, type Spot, spots, valueAt } from './samples.js';

/** A byte whose usual move is this large wraps too often for its carries to be followed. */
const FAST_BYTE = 24;

/** Whether the byte at `high` changes as it would if the one at `low` carried into it. */
function carriesInto(pairs: readonly Pair[], low: number, high: number): boolean {
  const moving = pairs.filter((pair) => changesAt(pair, low));
  const carries = pairs.filter((pair) => changesAt(pair, high));
  if (median(moving.map((pair) => Math.abs(moveOf(pair, { offset: low, size: 1 })))) >= FAST_BYTE)
    return carries.length >= 0.08 * moving.length;
  const both: Spot = { offset: Math.min(low, high), size: 2, endian: low < high ? 'le' : 'be' };
  return carries.length === 0
    ? moving.every(([before, after]) => Math.abs((after.bytes[low] as number) - (before.bytes[low] as number)) < 200)
    : mostly(carries, 0.6, (pair) => Math.abs(moveOf(pair, both)) < 128);
}

function describe(pairs: readonly Pair[], spot: Spot, read: (sample: Sample) => number): string {
  const values = pairs.flat().map(read);
  const moves = pairs.map((pair) => moveOf(pair, spot));
  const trend = moves.every((move) => move <= 0)
    ? 'never rising'
    : moves.every((move) => move >= 0)
      ? 'never falling'
      : 'in small steps';
  return `a number from ${Math.min(...values)} to ${Math.max(...values)}, ${trend}`;
}

/**
 * Integers that move a little at a time, such as health or a position. What they mean is unknown,
 * but they keep their bytes from passing for an id or a type.
 */
export function findQuantities(all: readonly Pair[], width: number): Candidate[] {
  const changing = Array.from(
    { length: width },
    (_, at) => pairsReaching(all, { offset: at, size: 1 }).filter((pair) => changesAt(pair, at)).length,
  );
  const links = new Map<string, boolean>();
  function isLinked(low: number, high: number): boolean {
    const key = `${low} ${high}`;
    if (!links.has(key))
      links.set(key, carriesInto(pairsReaching(all, { offset: Math.max(low, high), size: 1 }), low, high));
    return links.get(key) === true;
  }
  return [...spots(width, [1, 2, 4])].flatMap((spot): Candidate[] => {
    const bytes = bytesOf(spot);
    const moving = bytes.findLastIndex((at) => changing[at]) + 1;
    const lowest = changing[bytes[0] as number] as number;
    if (lowest < 4 || bytes.some((at) => 0.75 * (changing[at] as number) > lowest)) return [];
    if (
      !bytes
        .slice(1, moving + 1)
        .every((high, index) => changing[bytes[index] as number] && isLinked(bytes[index] as number, high))
    )
      return [];
    const pairs = pairsReaching(all, spot);
    const still = stillBytesScore(pairs, bytes.slice(moving), moving === 1 ? 1 : 2);
    if (still === undefined) return [];
    const unsigned = (sample: Sample): number => valueAt(sample, spot);
    const signed = (sample: Sample): number =>
      unsigned(sample) - (unsigned(sample) >= rangeOf(spot) / 2 ? rangeOf(spot) : 0);
    const spread = (read: (sample: Sample) => number): number => {
      const values = pairs.map(([sample]) => read(sample));
      return Math.max(...values) - Math.min(...values);
    };
    const read = spread(signed) < spread(unsigned) ? signed : unsigned;
    // A few values are better listed.
    if (
      new Set(pairs.map(([sample]) => read(sample))).size <= 6 ||
      roughnessOf(pairs, read) > (moving === 1 && lowest < pairs.length / 4 ? 2 * SMOOTH : SMOOTH)
    )
      return [];
    return [
      {
        score: RANK.quantity + 0.05 * moving + still + tidiness(spot),
        proposal: { ...spot, kind: 'unknown', evidence: describe(pairs, spot, read) },
      },
    ];
  });
}
