// A pair's gap is the clocks' offset, plus the delay one way or minus it the other. The offset lies between the two.
import { median } from '../median.js';
import type { Leg, Links } from './links.js';
import type { Pairs } from './pairs.js';

const WINDOW = { leastSeconds: 4, most: 256 };
/** Less than this, over the whole of the files, may be the network's doing. */
const LEAST_DRIFT_SECONDS = 0.005;
/** Further from a straight line than this, a clock was set. */
const STEP_SECONDS = 0.05;
/** Below what a file's timestamps can tell apart. */
const SAME_INSTANT = 2e-6;

/** The extreme gaps of one leg in one window. */
interface Extremes {
  least: number;
  leastAt: number;
  most: number;
  mostAt: number;
}

interface Point {
  readonly time: number;
  readonly offset: number;
}

/** The median slope between far points, which a few bad ones do not move. */
function slopeOf(points: readonly Point[]): number {
  const half = Math.ceil(points.length / 2);
  const slopes = points.slice(half).map(({ time, offset }, at) => {
    const earlier = points[at] as Point;
    return (offset - earlier.offset) / (time - earlier.time);
  });
  return median(slopes.filter(Number.isFinite)) || 0;
}

/** How the second file's clock runs against the first's, and so which file each leg starts at. */
export class Clocks {
  /** Half the quickest round trip. Undefined if packets passed only one way, so that the offset includes their delay. */
  readonly error: number | undefined;
  /** Seconds gained in a second. */
  readonly drift: number = 0;
  readonly wasSet: boolean;
  /** Every packet has the same gap, so both files come from one recording. */
  readonly isOneRecording: boolean;
  private readonly base: number;
  private readonly width: number;
  /** By window, for a clock that was set. */
  private readonly steps = new Map<number, number>();
  private readonly windows = new Map<Leg, Map<number, Extremes>>();

  /** `guessSender` decides for a leg whose times cannot. */
  constructor(pairs: Pairs, links: Links, guessSender: (leg: Leg) => 0 | 1) {
    this.width = Math.max(WINDOW.leastSeconds, pairs.recordings[0].span / WINDOW.most);
    const [log] = pairs.logs;
    let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    pairs.each((row) => {
      const gap = pairs.gapOf(row);
      least = Math.min(least, gap);
      most = Math.max(most, gap);
      this.add(links.of(0, log.routeOf(row))?.leg as Leg, log.timeOf(row), gap);
    });
    this.isOneRecording = pairs.trustsIds && most - least < SAME_INSTANT;
    const undecided = [...links.legs.values()].filter((leg) => !this.orient(leg));
    for (const leg of undecided) {
      leg.sender = guessSender(leg);
      leg.back.sender = leg.sender ? 0 : 1;
    }
    const twoWay = this.twoWayPoints();
    const points = twoWay.length > 0 ? twoWay : this.oneWayPoints();
    this.error = twoWay.length > 0 ? Math.max(0, Math.min(...twoWay.map(({ error }) => error))) : undefined;
    const slope = points.length > 2 ? slopeOf(points) : 0;
    const span = (points.at(-1)?.time ?? 0) - (points[0]?.time ?? 0);
    if (Math.abs(slope * span) >= LEAST_DRIFT_SECONDS) this.drift = slope;
    const levelled = points.map(({ time, offset }) => offset - this.drift * time);
    this.base = median(levelled) || 0;
    this.wasSet = twoWay.some(
      ({ error }, at) => Math.abs((levelled[at] as number) - this.base) > STEP_SECONDS + Math.abs(error),
    );
    if (this.wasSet) {
      this.drift = 0;
      const byWindow = new Map(twoWay.map(({ time, offset }) => [this.windowOf(time), offset]));
      for (let window = 0; window <= WINDOW.most; window++)
        this.steps.set(window, byWindow.get(window) ?? this.steps.get(window - 1) ?? (points[0] as Point).offset);
    }
    this.learnUsualGaps();
  }

  /** What to add to a time of the first file, to get the same instant in the second. */
  offsetAt(time: number): number {
    return (this.wasSet ? this.steps.get(this.windowOf(time)) : undefined) ?? this.base + this.drift * time;
  }

  isNearStep(time: number): boolean {
    const offsets = this.wasSet ? [-1, 0, 1].map((by) => this.offsetAt(Math.max(0, time + by * this.width))) : [0];
    return Math.max(...offsets) - Math.min(...offsets) > STEP_SECONDS;
  }

  private windowOf(time: number): number {
    return Math.floor(time / this.width);
  }

  private add(leg: Leg, time: number, gap: number): void {
    if (!this.windows.has(leg)) this.windows.set(leg, new Map());
    const windows = this.windows.get(leg) as Map<number, Extremes>;
    const known = windows.get(this.windowOf(time));
    if (!known) windows.set(this.windowOf(time), { least: gap, leastAt: time, most: gap, mostAt: time });
    else if (gap < known.least) [known.least, known.leastAt] = [gap, time];
    else if (gap > known.most) [known.most, known.mostAt] = [gap, time];
  }

  /** Of a leg and its way back, the one with the larger gaps starts at the first file. */
  private orient(leg: Leg): boolean {
    const back = this.windows.get(leg.back);
    const leads = [...(this.windows.get(leg) ?? [])].flatMap(([window, { least, most }]) => {
      const other = back?.get(window);
      return other ? (least + most - other.least - other.most) / 2 : [];
    });
    const lead = median(leads);
    leg.sender = lead > 0 ? 0 : 1;
    return Math.abs(lead) >= SAME_INSTANT;
  }

  /** For each window, the middle of the quickest round trip. */
  private twoWayPoints(): (Point & { readonly error: number })[] {
    const best = new Map<number, Point & { readonly error: number }>();
    for (const [leg, windows] of this.windows)
      for (const [window, { least, leastAt }] of leg.sender === 0 && leg.back !== leg ? windows : []) {
        const back = this.windows.get(leg.back)?.get(window);
        if (!back) continue;
        const error = (least - back.most) / 2;
        // A clock that was set within the window makes the round trip negative.
        if (error < -STEP_SECONDS / 2 || error >= (best.get(window)?.error ?? Number.POSITIVE_INFINITY)) continue;
        best.set(window, { time: (leastAt + back.mostAt) / 2, offset: (least + back.most) / 2, error });
      }
    return [...best.values()].sort((x, y) => x.time - y.time);
  }

  private oneWayPoints(): Point[] {
    const [longest] = [...this.windows].sort(([, x], [, y]) => y.size - x.size);
    return [...(longest?.[1].values() ?? [])].map(({ least, leastAt, most, mostAt }) =>
      longest?.[0].sender === 0 ? { time: leastAt, offset: least } : { time: mostAt, offset: most },
    );
  }

  private learnUsualGaps(): void {
    for (const [leg, windows] of this.windows) {
      leg.usualGap = median(
        [...windows.values()].map(
          ({ least, leastAt, most, mostAt }) => (least - this.offsetAt(leastAt) + most - this.offsetAt(mostAt)) / 2,
        ),
      );
      if (!this.windows.has(leg.back)) leg.back.usualGap = -leg.usualGap;
    }
  }
}
