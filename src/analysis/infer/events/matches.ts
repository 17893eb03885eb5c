import { groupBy } from '../../../core/group-by.js';
import type { Note } from './notes.js';
import { burstsOf, type Signal } from './signals.js';

/** A message or a change that goes with one kind of event. */
export interface Match extends Omit<Signal, 'times'> {
  /** How many of the events it came at. */
  readonly hits: number;
  /** How often it came at other times. */
  readonly elsewhere: number;
  /** Seconds between the least and the greatest delay. */
  readonly spread: number;
  /** The mean of the seconds from the noted time to the hit. */
  readonly delay: number;
  /** How likely unrelated times are to match this well, with anything that was tried. */
  readonly chance: number;
}

export interface EventResult {
  readonly label: string;
  readonly times: readonly number[];
  /** The likeliest first. */
  readonly matches: readonly Match[];
  readonly note?: string;
}

/** Seconds around a note: from a tool's exact times to a rough guess, and for notes that are all early or late. */
const WINDOWS = [
  ...[0.1, 0.4, 1, 2.5, 5].map((window) => ({ window, lag: 0 })),
  ...[1, -1, 2, -2, 3, -3, 4, -4].map((lag) => ({ window: 0.75, lag })),
];
const MOST_CHANCE = 0.01;
const LEAST_SHARE_HIT = 0.7;

/** The chance of `least` or more successes in `trials`. */
function binomialTail(trials: number, least: number, chance: number): number {
  if (chance >= 1) return 1;
  let [logTerm, sum] = [trials * Math.log(chance), 0];
  for (let count = trials; count >= least; count--) {
    sum += Math.exp(logTerm);
    logTerm += Math.log((count * (1 - chance)) / ((trials - count + 1) * chance));
  }
  return sum;
}

/** Each event takes the first free time within the window, so that one message cannot answer two. */
function delaysOf(events: readonly number[], times: readonly number[], window: number): number[] {
  let next = 0;
  return events.flatMap((event) => {
    while ((times[next] ?? Number.POSITIVE_INFINITY) < event - window) next++;
    return (times[next] ?? Number.POSITIVE_INFINITY) <= event + window ? (times[next++] as number) - event : [];
  });
}

const overlap = ({ field: a, group }: Match, { field: b, group: other }: Match): boolean =>
  group === other && (!a || !b || (a.offset < b.offset + b.size && b.offset < a.offset + a.size));

/** Weighs signals against the times of one kind of event. */
class Trial {
  private readonly found: Match[] = [];
  /** Of every test that could have passed: the share of the time that is near the signal. */
  private readonly tried: number[] = [];
  private readonly leastHits: number;

  constructor(
    readonly label: string,
    readonly events: readonly number[],
    private readonly seconds: number,
  ) {
    this.leastHits = Math.max(2, Math.ceil(LEAST_SHARE_HIT * events.length));
  }

  weigh({ times, ...signal }: Signal): void {
    const { events, leastHits } = this;
    if (times.length < leastHits || times.length > 1.5 * events.length) return;
    for (const { window, lag } of WINDOWS) {
      const near = times.reduce((sum, time, index) => sum + Math.min(2 * window, time - (times[index - 1] ?? -1e9)), 0);
      const share = Math.min(1, near / this.seconds);
      this.tried.push(share);
      const delays = delaysOf(
        events.map((time) => time + lag),
        times,
        window,
      ).map((delay) => delay + lag);
      const [hits, elsewhere] = [delays.length, times.length - delays.length];
      if (hits < leastHits || elsewhere > hits / 2) continue;
      const delay = Number((delays.reduce((sum, each) => sum + each) / hits).toFixed(3));
      const spread = Number((Math.max(...delays) - Math.min(...delays)).toFixed(2));
      this.found.push({ ...signal, hits, elsewhere, spread, delay, chance: binomialTail(events.length, hits, share) });
    }
  }

  result(): EventResult {
    const { label, events } = this;
    const matches: Match[] = [];
    const fit = ({ hits, elsewhere }: Match): number => hits - elsewhere;
    for (const match of this.found.toSorted(
      (a, b) => fit(b) - fit(a) || a.spread - b.spread || Number(!!a.field) - Number(!!b.field) || a.chance - b.chance,
    )) {
      if (match.chance > MOST_CHANCE || matches.some((better) => overlap(better, match))) continue;
      const chance = this.chanceAmongAll(match.chance);
      if (chance <= MOST_CHANCE) matches.push({ ...match, chance: Number(chance.toPrecision(2)) });
    }
    const note = this.remark(matches.length > 0);
    return { label, times: events, matches, ...(note && { note }) };
  }

  /** Trying many signals makes a lucky one likelier: each adds its own chance of doing as well. */
  private chanceAmongAll(chance: number): number {
    const { length } = this.events;
    let sum = 0;
    for (const [share, { length: tests }] of groupBy(this.tried, (each) => each)) {
      let asGood = 0;
      for (let hits = length; hits >= this.leastHits; hits--) {
        const tail = binomialTail(length, hits, share);
        if (tail > chance * (1 + 1e-9)) break;
        asGood = tail;
      }
      sum += tests * asGood;
    }
    return sum;
  }

  private remark(hasMatch: boolean): string | undefined {
    const { events } = this;
    if (events.length < 2) return 'once is too few to tell from chance; repeat it four times or more';
    if (!hasMatch)
      return events.length < 4
        ? 'nothing beats chance in so few; repeat it four times or more'
        : 'nothing came at these times and not otherwise, beyond what chance gives';
    const gaps = events.slice(1).map((time, index) => time - (events[index] as number));
    return gaps.length > 1 && Math.max(...gaps) < 1.05 * Math.min(...gaps)
      ? 'these times are evenly spaced, so a timer would match them too; repeat it at uneven times'
      : undefined;
  }
}

/** For each kind of note, the commonest first, the signals that go with it. The payloads span `seconds`. */
export function matchEvents(notes: readonly Note[], signals: Iterable<Signal>, seconds: number): EventResult[] {
  const trials = [...groupBy(notes, ({ label }) => label)]
    .map(([label, own]) => new Trial(label, burstsOf(own.map(({ time }) => time).sort((a, b) => a - b)), seconds))
    .sort((a, b) => b.events.length - a.events.length);
  const repeated = trials.filter(({ events }) => events.length > 1);
  for (const signal of signals) for (const trial of repeated) trial.weigh(signal);
  return trials.map((trial) => trial.result());
}
