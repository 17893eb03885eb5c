import { groupBy } from '../../core/group-by.js';
import { grouped } from '../../core/text.js';
import { median } from '../median.js';
import {
  bytesOf,
  changesAt,
  type IntegerSpot,
  integerAt,
  moveOf,
  pairsReaching,
  rangeOf,
  riseOf,
  stillBytesScore,
  varintSpots,
} from './integers.js';
import { type Candidate, type Proposal, RANK, tidiness } from './proposal.js';
import { distinct, mostly, type Pair, reaches, type Sample, type Spot, spots, valueAt } from './samples.js';

const FEWEST_PAIRS = 6;
/** A step other than 1 needs more proof. */
const FEWEST_ODD_STEPS = 16;
/** Ticks a second of frame clocks, system clocks, and sound and video. */
const KNOWN_RATES = [30, 60, 100, 1000, 8000, 10_000, 16_000, 44_100, 48_000, 65_536, 90_000, 1e6, 1e7, 1e9];
/** How far a capture's time may stray from the sender's clock between two packets. */
const JITTER_SECONDS = 0.03;

interface Change {
  readonly pair: Pair;
  readonly rise: number;
  readonly seconds: number;
}

const total = (changes: readonly Change[], name: 'rise' | 'seconds'): number =>
  changes.reduce((sum, change) => sum + change[name], 0);
const rateOf = (changes: readonly Change[]): number => total(changes, 'rise') / total(changes, 'seconds');

/** In a sampled series a high byte may change only between two blocks. That counts if the number keeps rising there. */
function risesBetweenBlocks(changes: readonly Change[], spot: Spot): Pair[] {
  const streams = groupBy(
    changes.map(({ pair }) => pair[1]),
    ({ sender, receiver }) => `${sender} ${receiver}`,
  );
  const bridges = [...streams.values()].flatMap((stream) =>
    stream
      .slice(1)
      .map((after, index) => [stream[index] as Sample, after] as const)
      .filter(([before, after]) => before.block !== after.block),
  );
  return bridges.length >= FEWEST_PAIRS &&
    mostly(
      bridges,
      0.9,
      ([before, after]) => valueAt(after, spot) > valueAt(before, spot) && riseOf([before, after], spot) < 2 ** 24,
    )
    ? bridges
    : [];
}

/** How well the changes support this width, or undefined if they rule it out. */
function widthScore(changes: readonly Change[], spot: IntegerSpot, isClock: boolean): number | undefined {
  const pairs = [...changes.map(({ pair }) => pair), ...risesBetweenBlocks(changes, spot)];
  const bytes = bytesOf(spot);
  const changesByByte = bytes.map((at) => pairs.filter((pair) => changesAt(pair, at)).length);
  const moving = changesByByte.findLastIndex(Boolean) + 1;
  if ((changesByByte[0] ?? 0) < 4 || changesByByte.slice(0, moving).includes(0)) return undefined;
  // Only a carry at 128 tells a varint from a plain number.
  if (spot.varint) return moving > 1 ? 0.08 * spot.size + 0.1 : undefined;
  // A short capture may never show a carry into the rest of a word.
  const isWord = isClock && spot.size >= 4 && moving >= 2;
  const still = stillBytesScore(
    pairs,
    bytes.slice(moving),
    isWord ? Math.max(2, spot.size - 3) : spot.size === 3 ? 0 : moving % 2,
  );
  return still === undefined
    ? undefined
    : 0.08 * moving +
        tidiness(spot) +
        still +
        (isWord && spot.size === 4 ? 0.06 : 0) -
        (spot.size === 3 && spot.offset % 4 !== 0 ? 0.02 : 0);
}

/** The high part of a moving number also rises, but its uneven steps even out once the byte below is read with it. */
function isHighPart(changes: readonly Change[], step: number, { offset, size, endian }: Spot): boolean {
  const uneven = changes.filter(({ rise }) => rise !== step);
  const orders = endian ? [endian] : (['le', 'be'] as const);
  return (
    size <= 4 &&
    uneven.length >= 3 &&
    orders.some((order) => {
      const wider = { offset: order === 'le' ? offset - 1 : offset, size: size + 1, endian: order };
      if (wider.offset < 0 || !changes.every(({ pair }) => pair.every((sample) => reaches(sample, wider))))
        return false;
      const moves = new Map(changes.map(({ pair }) => [pair[1], moveOf(pair, wider)]));
      const isLikeTheLast = ({ pair }: Change): boolean =>
        Math.abs((moves.get(pair[1]) ?? 0) - (moves.get(pair[0]) ?? Number.NaN)) < 96;
      return mostly(uneven, 0.7, isLikeTheLast);
    })
  );
}

/** A width is wrong if the number breaks whenever its lower bytes wrap. */
function carriesProperly(all: readonly Change[], good: ReadonlySet<Change>, spot: IntegerSpot): boolean {
  if (spot.varint) return true;
  const usual = median([...good].map(({ rise }) => rise));
  return Array.from({ length: Math.min(4, spot.size - 1) }, (_, index) => index + 1).every((size) => {
    const lower = { size, endian: spot.endian, offset: spot.offset + (spot.endian === 'be' ? spot.size - size : 0) };
    const wraps = all.filter(
      ({ pair }) => valueAt(pair[1], lower) < valueAt(pair[0], lower) && riseOf(pair, lower) <= 2 * usual,
    );
    return wraps.length === 0 || mostly(wraps, 0.6, (change) => good.has(change));
  });
}

function wrapWords(all: readonly Change[], spot: IntegerSpot, largestRise: number): string {
  const falls = all.filter(({ pair }) => integerAt(pair[1], spot) < integerAt(pair[0], spot));
  if (falls.some(({ rise }) => rise <= largestRise)) return `, wraps at ${8 * spot.size} bits`;
  const ways = groupBy(falls, ({ pair }) => `from ${integerAt(pair[0], spot)} to ${integerAt(pair[1], spot)}`);
  const usual = [...ways].find(([, { length }]) => length > 1 && length >= 0.8 * falls.length);
  if (usual) return `, wraps ${usual[0]}`;
  return falls.length > 0 ? ', restarts at times' : '';
}

interface Clock {
  readonly rate: number;
  readonly good: readonly Change[];
  readonly isKnownRate: boolean;
  /** It rises further over a longer pause, which a count of packets does not. */
  readonly followsPauses: boolean;
}

/** A stream holds messages back and delivers them in bursts, so its clock keeps time only over the long run. */
function asDelayedClock(changes: readonly Change[]): Clock | undefined {
  const senders = [...groupBy(changes, ({ pair }) => pair[0].sender).values()];
  const keepsTo = (rate: number, own: readonly Change[]): boolean =>
    total(own, 'seconds') > 3 && Math.abs(rateOf(own) / rate - 1) < Math.min(0.05, 0.01 + 0.25 / total(own, 'seconds'));
  const rate = [1000, 1e6].find((each) => senders.every((own) => keepsTo(each, own)));
  return rate ? { rate, good: changes, isKnownRate: true, followsPauses: false } : undefined;
}

function asClock(changes: readonly Change[], spot: IntegerSpot): Clock | undefined {
  const forward = changes.filter(({ rise, seconds }) => seconds >= 0 && rise < rangeOf(spot) / 2);
  const usual = median(forward.map(({ rise }) => rise));
  const apart = forward.filter(({ seconds }) => seconds > JITTER_SECONDS / 10);
  const rough = usual < 4 ? rateOf(forward) : median(apart.map(({ rise, seconds }) => rise / seconds));
  const good = forward.filter(
    ({ rise, seconds }) =>
      Math.abs(rise - rough * seconds) <= Math.max(1, rough * Math.max(JITTER_SECONDS, 0.2 * seconds)),
  );
  const rate = rateOf(good);
  if (spot.size === 1) return undefined;
  if (good.length < 0.85 * changes.length)
    return forward.length === changes.length ? asDelayedClock(changes) : undefined;
  if (!(rate > 0 && Number.isFinite(rate))) return undefined;
  const senders = [...groupBy(good, ({ pair }) => pair[0].sender).values()];
  const known = KNOWN_RATES.find(
    (each) =>
      Math.abs(rate / each - 1) < 0.05 &&
      senders.every(
        (own) => Math.abs(rateOf(own) / each - 1) < 0.015 + (JITTER_SECONDS + 1 / each) / total(own, 'seconds'),
      ),
  );
  const error = (expected: (change: Change) => number): number =>
    good.reduce((sum, change) => sum + Math.abs(change.rise - expected(change)), 0);
  const followsPauses = error(({ seconds }) => rate * seconds) < 0.4 * error(() => usual);
  return { rate: known ?? Number(rate.toPrecision(3)), good, isKnownRate: known !== undefined, followsPauses };
}

function candidate(
  spot: IntegerSpot,
  rank: number,
  good: readonly Change[],
  all: readonly Change[],
  fields: Omit<Proposal, keyof Spot>,
): Candidate[] {
  const width = widthScore(good, spot, fields.kind === 'timestamp');
  if (width === undefined || !carriesProperly(all, new Set(good), spot)) return [];
  return [
    {
      score: rank + width + (0.1 * good.length) / all.length,
      supporters: new Set(good.flatMap(({ pair }) => pair)),
      proposal: { ...spot, ...fields, evidence: `${spot.varint ? 'a varint that ' : ''}${fields.evidence}` },
    },
  ];
}

/** The steps of a counter that show only once flags in its top bits are left out. */
function underFlags(changes: readonly Change[], { size }: Spot): { bits: number; changes: Set<Change> } | undefined {
  const jumps = changes.filter(({ rise }) => rise > 16);
  const readings = [1, 2, 3]
    .map((flags) => 8 * size - flags)
    .map((bits) => ({ bits, changes: new Set(jumps.filter(({ rise }) => rise % 2 ** bits <= 1)) }));
  const [best] = readings.sort((a, b) => b.changes.size - a.changes.size);
  return best && best.changes.size >= Math.max(FEWEST_PAIRS, jumps.length / 2) ? best : undefined;
}

function judge(changes: readonly Change[], spot: IntegerSpot): Candidate[] {
  const [step = 0, regular = []] =
    [...groupBy(changes, ({ rise }) => rise)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  const small = changes.filter(({ rise }) => rise > 0 && rise <= Math.max(16, 8 * step) && rise <= rangeOf(spot) / 16);
  // A lost packet skips whole steps; a speed that wavers does not.
  const isSteady =
    step > 0 &&
    step <= rangeOf(spot) / 8 &&
    regular.length >= Math.max(0.7 * changes.length, step === 1 ? 0 : FEWEST_ODD_STEPS) &&
    mostly(changes, 0.95, ({ rise }) => rise % step === 0);
  const clock = isSteady && step === 1 ? undefined : asClock(changes, spot);
  // Steady motion rises with time too, so a clock needs a rate that clocks have, or to keep time through pauses.
  if (clock && (isSteady ? clock.isKnownRate && clock.rate >= 1000 : clock.isKnownRate || clock.followsPauses)) {
    const { rate, good, isKnownRate } = clock;
    return candidate(spot, isKnownRate ? RANK.knownClock : RANK.clock, good, changes, {
      kind: 'timestamp',
      rate,
      evidence: `rises with time, ${rate < 1000 ? rate : grouped(rate)} a second`,
    });
  }
  const skipsSome =
    small.length >= 0.9 * changes.length && small.filter(({ rise }) => rise === 1).length >= 0.15 * small.length;
  if (!(isSteady || skipsSome) || isHighPart(changes, step, spot)) return [];
  // A short cycle is more likely units that take turns.
  if (
    distinct(
      changes.flatMap(({ pair }) => pair),
      (sample) => integerAt(sample, spot),
    ) <= FEWEST_PAIRS
  )
    return [];
  const flagged = step === 1 ? underFlags(changes, spot) : undefined;
  const good = [...new Set([...small, ...(isSteady ? regular : []), ...(flagged?.changes ?? [])])];
  const wraps = wrapWords(
    changes.filter((change) => !flagged?.changes.has(change)),
    spot,
    Math.max(16, step),
  );
  const pace = clock ? `, about ${clock.rate} a second` : '';
  const evidence = `${isSteady ? `rises by ${step}` : 'rises by small steps'} for each sender${flagged ? ` in its low ${flagged.bits} bits` : ''}${pace}${wraps}`;
  const rank = !isSteady ? RANK.looseCounter : step === 1 ? RANK.sequence : RANK.steadyCounter;
  return candidate(spot, rank, good, changes, { kind: 'counter', ...(isSteady && { step }), evidence });
}

/** Counters and clocks, from each sender's neighbouring payloads. */
export function findCounters(pairs: readonly Pair[], width: number): Candidate[] {
  return [...spots(width, [1, 2, 3, 4, 8]), ...varintSpots(pairs, width)].flatMap((spot) => {
    const usable = pairsReaching(pairs, spot);
    const lowByte = bytesOf(spot)[0] as number;
    // Past 53 bits a number is not exact.
    const rises = (pair: Pair): boolean =>
      riseOf(pair, spot) <= rangeOf(spot) / 4 && (spot.size < 8 || valueAt(pair[1], spot) < 2 ** 53);
    if (usable.length < FEWEST_PAIRS || !usable.some((pair) => changesAt(pair, lowByte)) || !mostly(usable, 0.8, rises))
      return [];
    return judge(
      usable.map((pair) => ({ pair, rise: riseOf(pair, spot), seconds: pair[1].time - pair[0].time })),
      spot,
    );
  });
}
