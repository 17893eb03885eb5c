import { groupBy } from '../../core/group-by.js';
import type { Candidate } from './proposal.js';
import { distinct, FEWEST_SAMPLES, mostly, type Pair, type Sample } from './samples.js';

const TYPE_BYTE_WITHIN = 16;
const MOST_TYPES = 48;
const MOST_SIZES = 12;
const BYTES_COMPARED = 48;

function entropy(samples: readonly Sample[], keyOf: (sample: Sample) => unknown): number {
  return [...groupBy(samples, keyOf).values()].reduce(
    (sum, { length }) => sum - (length / samples.length) * Math.log2(length / samples.length),
    0,
  );
}

const weighted = (groups: readonly Sample[][], measure: (group: Sample[]) => number): number =>
  groups.reduce((sum, group) => sum + group.length * measure(group), 0) /
  groups.reduce((sum, { length }) => sum + length, 0);

/** How many bytes are the same in all of a sender's samples. */
const steadyBytes = (samples: Sample[]): number =>
  weighted([...groupBy(samples, ({ sender }) => sender).values()], (own) =>
    own.length < 4
      ? 0
      : [...(own[0] as Sample).bytes.subarray(0, BYTES_COMPARED).entries()].filter(([at, byte]) =>
          own.every(({ bytes }) => bytes[at] === byte),
        ).length,
  );

/** The offset of the byte that best explains the payloads' sizes or their shapes, if one does. */
export function findTypeByte(
  samples: readonly Sample[],
  pairs: readonly Pair[],
  claimed: readonly Candidate[],
): number | undefined {
  const sizeEntropy = entropy(samples, ({ size }) => size);
  const before = steadyBytes([...samples]);
  // A few stock phrases would otherwise each pass for a type.
  const isLetter = (at: number): boolean =>
    mostly(samples, 0.95, ({ bytes }) => /[a-z ]/i.test(String.fromCharCode(bytes[at] ?? 0))) &&
    distinct(samples, ({ bytes }) => bytes[at]) > 1;
  let best: { offset: number; score: number } | undefined;
  for (let offset = 0; offset < TYPE_BYTE_WITHIN; offset++) {
    if (claimed.some(({ proposal }) => offset >= proposal.offset && offset < proposal.offset + proposal.size)) continue;
    if (isLetter(offset) && (isLetter(offset - 1) || isLetter(offset + 1))) continue;
    const groups = [...groupBy(samples, ({ bytes }) => bytes[offset]).values()];
    const reaching = samples.filter(({ size }) => size > offset).length;
    if (
      groups.length < 2 ||
      groups.length > Math.min(MOST_TYPES, samples.length / 4) ||
      reaching < 0.9 * samples.length
    )
      continue;
    const explained =
      sizeEntropy === 0 ? 0 : 1 - weighted(groups, (group) => entropy(group, ({ size }) => size)) / sizeEntropy;
    // A type comes and goes; a slowly changing value, or a sender's id, stays for long.
    const alternates = pairs.filter(([a, b]) => a.bytes[offset] !== b.bytes[offset]).length >= 3 * groups.length;
    const gained = alternates ? weighted(groups, steadyBytes) - before - 1 : 0;
    const score =
      (explained >= 0.4 ? 10 * explained : 0) +
      (gained >= 1 ? Math.min(gained, 6) : 0) -
      0.3 * offset -
      groups.length / 10;
    if ((explained >= 0.4 || gained >= 1) && score > (best?.score ?? Number.NEGATIVE_INFINITY))
      best = { offset, score };
  }
  return best?.offset;
}

/** Without a type byte or a length field, a few distinct sizes are the best sign of different messages. */
export function isGroupedBySize(samples: readonly Sample[], claimed: readonly Candidate[]): boolean {
  const sizes = distinct(samples, ({ size }) => size);
  return (
    sizes > 1 &&
    sizes <= Math.min(MOST_SIZES, samples.length / FEWEST_SAMPLES) &&
    !claimed.some(({ proposal }) => proposal.kind === 'length')
  );
}
