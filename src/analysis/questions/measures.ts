// The shared measures, each with its judge. The tolerances are this project's own.
//
//   everyCase, everyCaseOnce, onlyRefutable, answered      Judges for plain cases. For a guess, `guessed` in structure.ts.
//   checkLimit(evidence, value, limit, frame)              With `limited`.
//   checkTimeout(evidence, seconds, [claimed], frame, { restsOn: [nothingMissed(…)], rivals })
//       With `timed`. A lost packet can make a time-out look longer or shorter, so name in `restsOn` each direction
//       whose packets start, restart or end it. `rivals` are other programs' values, which it must not be nearer to.
//   new Periods(tables, evidence, claimed).tick(key, frame, { direction, claimed, evidence })
//       With `periodic`. Dropped packets do no harm, and several timers out of step are told from one. A period that is
//       a multiple of the claim refutes it only if nothing was missed in `direction`. `evidence` is for `evidence.on`.

import type { BoundedMap } from '../../core/bounded-map.js';
import type { Direction, Frame } from '../../core/flow.js';
import { counted, duration } from '../../core/text.js';
import type { Tables } from '../clock.js';
import type { Evidence } from './evidence.js';
import { fitsPeriod, isMultiple, rhythmOf } from './period.js';
import { nothingMissed, type Premise } from './premises.js';
import type { Judge, Ruling, Verdict } from './question.js';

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
  evidence.check(value <= limit, frame).measure(value);
}

export const latestFor = (timeout: number): number => timeout + Math.min(Math.max(0.2 * timeout, 1), timeout / 2);

export interface TimeoutTerms {
  readonly restsOn?: readonly Premise[];
  readonly rivals?: readonly number[];
}

export function checkTimeout(
  evidence: Evidence,
  measured: number | undefined,
  claimed: readonly number[],
  frame: Frame,
  { restsOn = [], rivals = [] }: TimeoutTerms = {},
): void {
  if (measured === undefined) return;
  const fits = (value: number): boolean =>
    measured >= 0.9 * value &&
    measured <= latestFor(value) &&
    rivals.every((rival) => Math.abs(measured - value) < Math.abs(measured - rival));
  const objection = `measured ${duration(measured)}, not ${claimed.map(duration).join(' or ')}`;
  evidence.check(claimed.some(fits), frame, objection, ...restsOn).measure(measured);
}

export const timed: Judge = everyCase((evidence) => `measured ${spread(evidence)}`);

/** The terms of a series, as its first tick gives them. */
export interface SeriesTerms {
  readonly claimed?: number | undefined;
  readonly direction?: Direction | undefined;
  readonly evidence?: Evidence;
}

interface Series extends SeriesTerms {
  readonly ticks: Frame[];
}

/** The period of each of several series, from at least five gaps. Each series is one case. */
export class Periods {
  private readonly series: BoundedMap<string | number, Series>;

  /** Without a `claimed`, here or with a series, the period is only reported. */
  constructor(
    tables: Tables,
    private readonly evidence: Evidence,
    private readonly claimed?: number,
  ) {
    this.series = tables.create((series) => this.conclude(series));
  }

  tick(key: string | number, frame: Frame, terms?: SeriesTerms): void {
    const { ticks } = this.series.obtain(key, () => ({ ...terms, ticks: [] }));
    const last = ticks.at(-1);
    // Two at once are one round: a copy for each peer, or for each of a sender's contexts.
    if (ticks.length <= MOST_GAPS && (!last || frame.time - last.time > SAME_ROUND_SECONDS)) ticks.push(frame);
  }

  /** Ends a series, so that the pause after it is no gap. */
  end(key: string | number): void {
    const series = this.series.get(key);
    if (series) this.conclude(series);
    this.series.delete(key);
  }

  private conclude({ ticks, direction, claimed = this.claimed, evidence = this.evidence }: Series): void {
    if (ticks.length <= FEWEST_GAPS) return;
    const times = ticks.map(({ time }) => time);
    const rhythm = rhythmOf(times, claimed);
    if (!rhythm) {
      evidence.setAside(ticks, 'the gaps have no steady period', claimed !== undefined);
      return;
    }
    const { period, timers } = rhythm;
    const several = timers > 1 ? `, with ${timers} timers out of step` : '';
    // Loss can make a multiple of the period; and of the gaps of several timers, almost any pattern.
    const mayBeLoss = claimed !== undefined && period > claimed && (timers > 1 || isMultiple(period, claimed));
    const { facts } = evidence
      .check(
        claimed === undefined || fitsPeriod(period, claimed),
        ticks,
        `the period is ${duration(period)}${several}, not ${duration(claimed ?? 0)}`,
        ...(mayBeLoss ? [nothingMissed(direction, ticks[0] as Frame, ticks.at(-1) as Frame)] : []),
      )
      .measure(period);
    if (timers > 1) facts.add('several timers');
    if (claimed !== undefined) facts.add('compared');
  }
}

const SAME_ROUND_SECONDS = 0.005;

/** A period whose value is the game's own argument can be reported, but not compared. */
export const periodic: Judge = judged(
  ({ facts }) => (facts.has('compared') ? 'confirmed' : 'consistent'),
  (evidence) =>
    `the period is ${spread(evidence)}${evidence.facts.has('several timers') ? ', with several timers out of step' : ''}${evidence.facts.has('compared') ? '' : "; the game's own argument is not on the wire"}`,
);
