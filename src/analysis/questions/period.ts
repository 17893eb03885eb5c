import { median } from '../median.js';

/** What the times of a repeated message show. */
export interface Rhythm {
  readonly period: number;
  /** More than one if several timers of this period run out of step. */
  readonly timers: number;
}

const MOST_TIMERS = 4;
/** The share of the gaps that must be one period. The rest may be loss, or a pause. */
const MOST_GAPS = 0.6;
/** With heavy loss: at least this many gaps are one period, and this share is a whole number of periods. */
const DESPITE_LOSS = { singles: 3, multiples: 0.8 };
/** Gaps in turn that differ by less are one timer's jitter. */
const JITTER_SECONDS = 0.02;

export const toleranceOf = (period: number): number => Math.min(Math.max(0.2 * period, 0.05), period / 3);
export const fitsPeriod = (measured: number, period: number): boolean =>
  Math.abs(measured - period) <= toleranceOf(period);

/** Whether dropped packets could turn gaps of `period` into this one. */
export function isMultiple(gap: number, period: number): boolean {
  const times = Math.round(gap / period);
  return times >= 2 && Math.abs(gap - times * period) <= Math.max(toleranceOf(period), 0.05 * gap);
}

/** Each value less the one that is `step` places before it. */
const differences = (values: readonly number[], step: number): number[] =>
  values.slice(step).map((value, index) => value - (values[index] as number));

/** Several timers give gaps that differ from their neighbours, in a pattern that repeats. */
function severalTimers(times: readonly number[], gaps: readonly number[]): Rhythm | undefined {
  const unevenness = (step: number): number => median(differences(gaps, step).map(Math.abs));
  if (unevenness(1) <= Math.max(JITTER_SECONDS, 0.02 * median(gaps))) return undefined;
  const last = times.at(-1) as number;
  const slack = Math.min(unevenness(1), median(gaps)) / 4;
  for (let timers = 2; timers <= MOST_TIMERS && 2 * timers < gaps.length; timers++) {
    // Loss only lengthens a span, so the period is among the shorter ones.
    const spans = differences(times, timers).sort((a, b) => a - b);
    const period = spans[spans.length >> 2] as number;
    const due = times.filter((time) => time + period <= last + slack);
    const recurring = due.filter((time) => times.some((later) => Math.abs(later - time - period) <= slack));
    if (recurring.length >= 0.75 * due.length) return { period, timers };
  }
  return undefined;
}

/** `times` are in order. Undefined if they have no steady period. */
export function rhythmOf(times: readonly number[], claimed?: number): Rhythm | undefined {
  const gaps = differences(times, 1);
  const near = (period: number): number[] => gaps.filter((gap) => fitsPeriod(gap, period));
  const one = (period: number): Rhythm => ({ period: median(near(period)), timers: 1 });
  if (claimed !== undefined) {
    // A timer that is polled gives gaps a little short and a little long in turn, and loss gives multiples.
    const slack = Math.min(Math.max(0.1 * claimed, 0.06), toleranceOf(claimed));
    const singles = gaps.filter((gap) => Math.abs(gap - claimed) <= slack).length;
    const multiples = gaps.filter((gap) => isMultiple(gap, claimed)).length;
    if (singles >= DESPITE_LOSS.singles && singles + multiples >= DESPITE_LOSS.multiples * gaps.length)
      return one(claimed);
  }
  const several = severalTimers(times, gaps);
  if (several) return several;
  const usual = gaps.toSorted((a, b) => a - b)[gaps.length >> 1] as number;
  return near(usual).length >= MOST_GAPS * gaps.length ? one(usual) : undefined;
}
