import { groupBy } from '../../core/group-by.js';
import { grouped } from '../../core/text.js';
import { median } from '../median.js';
import { type Candidate, type Proposal, RANK, tidiness } from './proposal.js';
import { distinct, mostly, type Pair, reaches, type Sample, type Spot, spots, valueAt } from './samples.js';

const FEWEST_PAIRS = 6;
const KNOWN_RATES = [1000, 1e6, 1e7, 1e9];
/** How far a capture's time may stray from the sender's clock between two packets. */
const JITTER_SECONDS = 0.03;
const ECHO_WINDOW = 64;

interface Change {
  readonly pair: Pair;
  readonly rise: number;
  readonly seconds: number;
}

const riseOf = ([before, after]: Pair, spot: Spot): number =>
  (valueAt(after, spot) - valueAt(before, spot) + 2 ** (8 * spot.size)) % 2 ** (8 * spot.size);

/** The offsets of an integer's bytes, least significant first. */
const bytesOf = ({ offset, size, endian }: Spot): number[] =>
  Array.from({ length: size }, (_, index) => offset + (endian === 'be' ? size - 1 - index : index));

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

/**
 * How well the changes support this width: each byte must have been seen to change, be always zero, or,
 * in a clock, complete an aligned word. Undefined if one is not.
 */
function widthScore(changes: readonly Change[], spot: Spot, isClock: boolean): number | undefined {
  const pairs = [...changes.map(({ pair }) => pair), ...risesBetweenBlocks(changes, spot)];
  const changesByByte = bytesOf(spot).map(
    (at) => pairs.filter(([before, after]) => before.bytes[at] !== after.bytes[at]).length,
  );
  const isZero = (at: number): boolean => changes.every(({ pair }) => pair[1].bytes[at] === 0);
  const isWord = isClock && spot.size === 4 && changesByByte.filter(Boolean).length >= 2;
  if ((changesByByte[0] ?? 0) < 4 || bytesOf(spot).some((at, index) => !changesByByte[index] && !isZero(at) && !isWord))
    return undefined;
  const isAligned = spot.offset % (spot.size === 3 ? 4 : spot.size) === 0;
  const changingBytes = changesByByte.filter(Boolean).length;
  const stillBytes = spot.size - changingBytes;
  // Bytes that never changed only break ties: they count for a width that aligns the number, and against any other.
  const worthOfStillByte = isWord ? 0.02 : isAligned ? 0.01 : -0.01;
  return 0.08 * changingBytes + tidiness(spot) + worthOfStillByte * stillBytes;
}

/** A width is wrong if the number breaks whenever its lower bytes wrap. */
function carriesProperly(all: readonly Change[], good: ReadonlySet<Change>, spot: Spot): boolean {
  const usual = median([...good].map(({ rise }) => rise));
  return Array.from({ length: spot.size - 1 }, (_, index) => index + 1).every((size) => {
    const lower = { size, endian: spot.endian, offset: spot.offset + (spot.endian === 'be' ? spot.size - size : 0) };
    const wraps = all.filter(
      ({ pair }) => valueAt(pair[1], lower) < valueAt(pair[0], lower) && riseOf(pair, lower) <= 2 * usual,
    );
    return wraps.length === 0 || mostly(wraps, 0.6, (change) => good.has(change));
  });
}

function wrapWords(all: readonly Change[], spot: Spot, largestRise: number): string {
  const falls = all.filter(({ pair }) => valueAt(pair[1], spot) < valueAt(pair[0], spot));
  if (falls.some(({ rise }) => rise <= largestRise)) return `, wraps at ${8 * spot.size} bits`;
  const [from, to] = [0, 1].map((side) => new Set(falls.map(({ pair }) => valueAt(pair[side] as Sample, spot))));
  if (falls.length > 1 && from?.size === 1 && to?.size === 1) return `, wraps from ${[...from]} to ${[...to]}`;
  return falls.length > 0 ? ', restarts at times' : '';
}

function asClock(changes: readonly Change[], spot: Spot): { rate: number; good: Change[] } | undefined {
  const forward = changes.filter(({ rise, seconds }) => seconds >= 0 && rise < 2 ** (8 * spot.size - 1));
  const isSlow = median(forward.map(({ rise }) => rise)) < 4;
  const total = (list: readonly Change[], name: 'rise' | 'seconds'): number =>
    list.reduce((sum, change) => sum + change[name], 0);
  const apart = forward.filter(({ seconds }) => seconds > JITTER_SECONDS / 10);
  const rough = isSlow
    ? total(forward, 'rise') / total(forward, 'seconds')
    : median(apart.map(({ rise, seconds }) => rise / seconds));
  const good = forward.filter(
    ({ rise, seconds }) =>
      Math.abs(rise - rough * seconds) <= Math.max(1, rough * Math.max(JITTER_SECONDS, 0.2 * seconds)),
  );
  const rate = total(good, 'rise') / total(good, 'seconds');
  return spot.size > 1 && good.length >= 0.85 * changes.length && rate > 0 && Number.isFinite(rate)
    ? { rate, good }
    : undefined;
}

function candidate(
  spot: Spot,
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
      proposal: { ...spot, ...fields },
    },
  ];
}

function judge(changes: readonly Change[], spot: Spot): Candidate[] {
  const [change = 0, regular = []] =
    [...groupBy(changes, ({ rise }) => rise)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  const small = changes.filter(
    ({ rise }) => rise > 0 && rise <= Math.max(16, 8 * change) && rise <= 2 ** (8 * spot.size - 4),
  );
  const isSteady = change > 0 && change <= 2 ** (8 * spot.size - 3) && regular.length >= 0.7 * changes.length;
  const clock = isSteady && change === 1 ? undefined : asClock(changes, spot);
  const known = clock && KNOWN_RATES.find((rate) => Math.abs(clock.rate / rate - 1) < 0.03);
  if (clock && (known || !isSteady)) {
    const rate = known ?? Number(clock.rate.toPrecision(3));
    return candidate(spot, known ? RANK.knownClock : RANK.clock, clock.good, changes, {
      kind: 'timestamp',
      rate,
      evidence: `rises with time, ${rate < 1000 ? rate : grouped(rate)} a second`,
    });
  }
  if (!isSteady && small.length < 0.9 * changes.length) return [];
  const good = [...new Set([...small, ...(isSteady ? regular : [])])];
  const pace = clock ? `, about ${Number(clock.rate.toPrecision(3))} a second` : '';
  const evidence = `${isSteady ? `rises by ${change}` : 'rises by small changes'} for each sender${pace}${wrapWords(changes, spot, Math.max(16, change))}`;
  const rank = !isSteady ? RANK.looseCounter : change === 1 ? RANK.sequence : RANK.steadyCounter;
  return candidate(spot, rank, good, changes, { kind: 'counter', ...(isSteady && { change }), evidence });
}

/** Counters and clocks, from each sender's neighbouring payloads. */
export function findCounters(pairs: readonly Pair[], width: number): Candidate[] {
  return [...spots(width, [1, 2, 3, 4])].flatMap((spot) => {
    const usable = pairs.filter((pair) => reaches(pair[0], spot) && reaches(pair[1], spot));
    const lowByte = spot.endian === 'be' ? spot.offset + spot.size - 1 : spot.offset;
    const rises = (pair: Pair): boolean => riseOf(pair, spot) <= 2 ** (8 * spot.size - 2);
    if (
      usable.length < FEWEST_PAIRS ||
      !mostly(usable, 0.8, rises) ||
      usable.every(([before, after]) => before.bytes[lowByte] === after.bytes[lowByte])
    )
      return [];
    return judge(
      usable.map((pair) => ({ pair, rise: riseOf(pair, spot), seconds: pair[1].time - pair[0].time })),
      spot,
    );
  });
}

/** Fields of `samples` that repeat a value which the other side lately had in `counter`. `everything` is in capture order. */
export function findEchoes(
  samples: readonly Sample[],
  everything: readonly Sample[],
  counter: Spot,
  width: number,
): Candidate[] {
  const recent = new Map<string, number[]>();
  const heard = new Map<Sample, readonly number[]>();
  for (const sample of everything) {
    const { block, sender, receiver } = sample;
    const theirs = recent.get(`${block} ${receiver} ${sender}`);
    if (theirs) heard.set(sample, theirs);
    const key = `${block} ${sender} ${receiver}`;
    if (reaches(sample, counter))
      recent.set(key, [...(recent.get(key) ?? []).slice(1 - ECHO_WINDOW), valueAt(sample, counter)]);
  }
  return Array.from({ length: Math.max(0, width - counter.size + 1) }, (_, offset) => ({
    offset,
    size: counter.size,
    endian: counter.endian,
  })).flatMap((spot): Candidate[] => {
    const able = samples.filter((sample) => heard.has(sample) && reaches(sample, spot));
    // One byte matches a wide window by chance.
    const isEcho = (sample: Sample): boolean =>
      heard
        .get(sample)
        ?.slice(spot.size === 1 ? -8 : 0)
        .includes(valueAt(sample, spot)) === true;
    if (
      spot.offset === counter.offset ||
      able.length < 5 ||
      !mostly(able, 0.85, isEcho) ||
      distinct(able, (sample) => valueAt(sample, spot)) < Math.min(16, able.length / 2)
    )
      return [];
    const evidence = `echoes the other side's field at ${counter.offset}`;
    return [
      {
        score: RANK.echo + tidiness(spot),
        supporters: new Set(able.filter(isEcho)),
        proposal: { ...spot, kind: 'counter', echoes: counter.offset, evidence },
      },
    ];
  });
}
