import type { BoundedMap } from '../../core/bounded-map.js';
import type { Frame } from '../../core/flow.js';
import { counted, duration, listed } from '../../core/text.js';
import type { Tables } from '../clock.js';
import { median } from '../median.js';
import type { Evidence } from './evidence.js';
import type { Judge, Ruling, Verdict } from './question.js';

// The shared measures. The tolerances are this project's own.

type Words = (evidence: Evidence) => string;

const NO_EVIDENCE: Ruling = { verdict: 'inconclusive', answer: '' };
const FEWEST_GAPS = 5;
const MOST_GAPS = 64;

const tally: Words = ({ cases }) => (cases === 1 ? 'the one case fits' : 'every case fits');

/** A counter-example refutes; without one the verdict is `otherwise`; no cases is always inconclusive. */
export const judged =
  (otherwise: Verdict | ((evidence: Evidence) => Verdict), words: Words = tally): Judge =>
  (evidence) => {
    if (evidence.cases === 0) return NO_EVIDENCE;
    if (evidence.counterexamples > 0) return { verdict: 'refuted', answer: evidence.objection ?? words(evidence) };
    return { verdict: typeof otherwise === 'string' ? otherwise : otherwise(evidence), answer: words(evidence) };
  };

export const everyCase = (words?: Words): Judge => judged('confirmed', words);
export const onlyRefutable = (words?: Words): Judge => judged('consistent', words);
export const answered = (words: Words): Judge => judged('answered', words);

/** Confirmed only once the cases were varied enough to have refuted it. */
export const everyCaseOnce = (isEnough: (evidence: Evidence) => boolean, words?: Words): Judge =>
  judged((evidence) => (isEnough(evidence) ? 'confirmed' : 'inconclusive'), words);

export const spread: Words = (evidence) => {
  const [low, high] = [duration(evidence.smallest), duration(evidence.largest)];
  return low === high ? low : `${duration(evidence.median)} (from ${low} to ${high})`;
};

/** Traffic under a limit is only consistent with it; confirming it takes a case at the limit. */
export const limited = (limit: number, unit: string, canBeConfirmed: boolean): Judge =>
  judged(
    ({ largest }) => (canBeConfirmed && largest === limit ? 'confirmed' : 'consistent'),
    ({ largest }) => `the largest is ${counted(largest, unit)}`,
  );

export function checkLimit(evidence: Evidence, value: number, limit: number, frame: Frame): void {
  evidence.measure(value);
  evidence.check(value <= limit, frame);
}

const fitsPeriod = (measured: number, claimed: number): boolean =>
  Math.abs(measured - claimed) <= Math.max(0.2 * claimed, 0.05);
export const latestFor = (timeout: number): number => timeout + Math.max(0.2 * timeout, 1);
const fitsTimeout = (measured: number, claimed: number): boolean =>
  measured >= 0.9 * claimed && measured <= latestFor(claimed);

export function checkTimeout(
  evidence: Evidence,
  measured: number | undefined,
  claimed: readonly number[],
  frame: Frame,
): void {
  if (measured === undefined) return;
  evidence.measure(measured);
  evidence.check(
    claimed.some((value) => fitsTimeout(measured, value)),
    frame,
    `measured ${duration(measured)}, not ${listed(claimed.map(duration)).replace(' and ', ' or ')}`,
  );
}

export const timed: Judge = everyCase((evidence) => `measured ${spread(evidence)}`);

interface Series {
  last: Frame;
  readonly first: Frame;
  readonly gaps: number[];
  readonly claimed: number | undefined;
}

/** The period of each of several series: the median of at least five gaps. Each series is one case. */
export class Periods {
  private readonly series: BoundedMap<string | number, Series>;

  /** `claimed` may come with each tick. Without any, the period is only reported. */
  constructor(
    tables: Tables,
    private readonly evidence: Evidence,
    private readonly claimed?: number,
  ) {
    this.series = tables.create((series) => this.conclude(series));
  }

  tick(key: string | number, frame: Frame, claimed?: number): void {
    const series = this.series.get(key);
    if (!series) this.series.set(key, { first: frame, last: frame, gaps: [], claimed });
    // Two at once are one round: a copy for each peer, or for each of a sender's contexts.
    else if (frame.time - series.last.time > SAME_ROUND_SECONDS) {
      if (series.gaps.length < MOST_GAPS) series.gaps.push(frame.time - series.last.time);
      series.last = frame;
    }
  }

  /** Ends a series, so that the pause after it is no gap. */
  end(key: string | number): void {
    const series = this.series.get(key);
    if (series) this.conclude(series);
    this.series.delete(key);
  }

  private conclude({ gaps, first, claimed = this.claimed }: Series): void {
    if (gaps.length < FEWEST_GAPS) return;
    // Two timers of one period, out of step, give a short gap and a long one in turn.
    const overTwo = median(gaps.slice(1).map((gap, index) => gap + (gaps[index] as number)));
    const isPaired = claimed !== undefined && fitsPeriod(overTwo, claimed) && Math.min(...gaps) < claimed / 4;
    const period = isPaired ? overTwo : median(gaps);
    if (isPaired) this.evidence.facts.add('paired');
    this.evidence.measure(period);
    if (claimed !== undefined) this.evidence.facts.add('compared');
    this.evidence.check(
      claimed === undefined || fitsPeriod(period, claimed),
      first,
      `the period is ${duration(period)}, not ${duration(claimed ?? 0)}`,
    );
  }
}

const SAME_ROUND_SECONDS = 0.005;

/** A period whose value is the game's own argument can be reported, but not compared. */
export const periodic: Judge = judged(
  ({ facts }) => (facts.has('compared') ? 'confirmed' : 'consistent'),
  (evidence) =>
    `the period is ${spread(evidence)}${evidence.facts.has('paired') ? ', with two at a time' : ''}${evidence.facts.has('compared') ? '' : "; the game's own argument is not on the wire"}`,
);
