import { groupBy } from '../../core/group-by.js';
import { median } from '../median.js';
import { changesAt, pairsReaching } from './integers.js';
import type { Candidate } from './proposal.js';
import { distinct, FEWEST_SAMPLES, mostly, neighbours, type Pair, type Sample } from './samples.js';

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

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

const sizeEntropyWithin = (groups: readonly Sample[][]): number =>
  mean(groups.flatMap((group) => new Array<number>(group.length).fill(entropy(group, ({ size }) => size))));

/** The share of the sizes' variety that the groups explain, beyond what groups as small as these do by chance. */
function sizesExplained(samples: readonly Sample[], groups: readonly Sample[][]): number {
  const shuffled = samples
    .map((sample, index) => ({ sample, key: Math.imul(index + 1, 0x9e3779b1) }))
    .sort((a, b) => a.key - b.key)
    .map(({ sample }) => sample);
  const byChance = sizeEntropyWithin(groups.map(({ length }) => shuffled.splice(0, length)));
  return byChance === 0 ? 0 : 1 - sizeEntropyWithin(groups) / byChance;
}

const usualSize = (group: readonly Sample[]): number => median(group.map(({ size }) => size));
const hasOneSize = (group: readonly Sample[]): boolean => {
  const usual = usualSize(group);
  return group.length >= 3 && mostly(group, 0.9, ({ size }) => size === usual);
};

/** A count of items, or a size before compression, tells sizes apart too, but in the order of its values. */
function growsWithSize(groups: ReadonlyMap<number, Sample[]>): boolean {
  const sizes = [...groups].sort(([a], [b]) => a - b).map(([, group]) => usualSize(group));
  const inOrder = sizes.flatMap((size, index) => sizes.slice(index + 1).map((later) => later >= size));
  return new Set(sizes).size >= 4 && mostly(inOrder, 0.85, Boolean);
}

/** In a mask of the fields that are present, each bit adds the same bytes whatever the others are. */
function isPresenceMask(groups: ReadonlyMap<number, Sample[]>): boolean {
  const sizes = new Map([...groups].map(([value, group]) => [value, usualSize(group)]));
  const additions = [1, 2, 4, 8, 16, 32, 64, 128]
    .map((bit) =>
      [...sizes].flatMap(([value, size]) =>
        value & bit && sizes.has(value ^ bit) ? size - (sizes.get(value ^ bit) as number) : [],
      ),
    )
    .filter(({ length }) => length > 1);
  return additions.length >= 3 && additions.every((added) => new Set(added).size === 1);
}

/** How many bytes keep changing in one group and hardly ever in another. Units of one type all change alike. */
function unlikeBytes(groups: readonly Sample[][]): number {
  const rates = groups
    .map(neighbours)
    .filter(({ length }) => length >= 8)
    .map((pairs) =>
      Array.from({ length: BYTES_COMPARED }, (_, at) =>
        mean(pairsReaching(pairs, { offset: at, size: 1 }).map((pair) => Number(changesAt(pair, at)))),
      ),
    );
  return Array.from({ length: BYTES_COMPARED }, (_, at) => rates.map((each) => each[at] as number)).filter(
    (ofByte) => ofByte.some((rate) => rate > 0.6) && ofByte.some((rate) => rate < 0.05),
  ).length;
}

/**
 * After a change of type, how many more bytes a payload shares with the last of its own type than with the one just before.
 * For any other field the nearer payload is the more alike.
 */
function likenessGained(pairs: readonly Pair[], groups: readonly Sample[][], offset: number): number {
  const lastOfType = new Map(groups.flatMap(neighbours).map(([before, after]) => [after, before]));
  const shared = (a: Sample, b: Sample): number =>
    a.bytes.subarray(0, BYTES_COMPARED).filter((byte, at) => at !== offset && byte === b.bytes[at]).length;
  const gains = pairs
    .filter((pair) => changesAt(pair, offset))
    .flatMap(([before, after]) => {
      const last = lastOfType.get(after);
      return last ? shared(after, last) - shared(after, before) : [];
    });
  return gains.length < 6 ? 0 : mean(gains);
}

/** Groups that each have one value of an earlier byte only repeat what that byte says. */
const repeats = (groups: readonly Sample[][], earlier: number): boolean =>
  groups.every((group) => distinct(group, ({ bytes }) => bytes[earlier]) === 1);

export interface TypeByte {
  readonly offset: number;
  readonly evidence: string;
}

/** The byte that decides the payloads' sizes or their shapes, if one does. A false one splits every finding, so doubt means none. */
export function findTypeByte(
  all: readonly Sample[],
  pairs: readonly Pair[],
  claimed: readonly Candidate[],
): TypeByte | undefined {
  // A few stock phrases would otherwise each pass for a type.
  const isLetter = (at: number): boolean =>
    mostly(all, 0.95, ({ bytes }) => /[a-z ]/i.test(String.fromCharCode(bytes[at] ?? 0))) &&
    distinct(all, ({ bytes }) => bytes[at]) > 1;
  const isInWord = (at: number): boolean => isLetter(at) && (isLetter(at - 1) || isLetter(at + 1));
  let best: (TypeByte & { score: number }) | undefined;
  let firstToVary: number | undefined;
  for (let offset = 0; offset < TYPE_BYTE_WITHIN; offset++) {
    if (claimed.some(({ proposal }) => proposal.unit && offset >= proposal.offset)) break;
    if (claimed.some(({ proposal }) => offset >= proposal.offset && offset < proposal.offset + proposal.size)) continue;
    const samples = all.filter(({ size }) => size > offset);
    const byValue = groupBy(samples, ({ bytes }) => bytes[offset] as number);
    const groups = [...byValue.values()];
    if (samples.length < 0.9 * all.length || groups.length < 2 || !pairs.some((pair) => changesAt(pair, offset)))
      continue;
    firstToVary ??= offset;
    const leads = firstToVary === offset;
    if (groups.length > Math.min(MOST_TYPES, samples.length / 4) || isInWord(offset)) continue;
    // What follows a mask has no fixed place.
    if (isPresenceMask(byValue)) break;
    const explained = sizesExplained(samples, groups);
    if (groups.length >= (explained < 0.95 ? 5 : 6) && growsWithSize(byValue)) break;
    const inOneSize = groups.filter(hasOneSize).flat().length / samples.length;
    const decidesSize = explained >= (leads ? 0.4 : 0.7) && inOneSize >= 0.25;
    // Further in, among sizes that it does not explain, it would be the type of the first of several records.
    const mayDecideShape = leads || ((explained >= 0.4 || hasOneSize(samples)) && !repeats(groups, firstToVary));
    const decidesShape = mayDecideShape && unlikeBytes(groups) >= 2 && likenessGained(pairs, groups, offset) >= 1;
    const score =
      (decidesSize ? 10 * explained : 0) + (decidesShape ? 2 : 0) + (leads ? 3 : 0) - 0.3 * offset - groups.length / 10;
    if ((decidesSize || decidesShape) && score > (best?.score ?? Number.NEGATIVE_INFINITY))
      best = { offset, score, evidence: decidesSize ? 'sizes follow it' : 'which bytes change follows it' };
  }
  return best;
}

/** Without a type byte or a length field, a few distinct sizes are the best sign of different messages. */
export function isGroupedBySize(samples: readonly Sample[], claimed: readonly Candidate[]): boolean {
  const sizes = distinct(samples, ({ size }) => size);
  return (
    sizes > 1 &&
    sizes <= Math.min(MOST_SIZES, samples.length / FEWEST_SAMPLES) &&
    !claimed.some(({ proposal }) => proposal.kind === 'length' || proposal.variable)
  );
}
