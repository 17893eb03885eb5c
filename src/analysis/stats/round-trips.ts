import { median } from '../median.js';
import type { Figures } from './result.js';

/** TCP holds an ACK back for its own data or a timer, so only the quickest of several shows the network's delay. */
const WINDOW = { seconds: 0.5, answers: 4 };
/** No system's timer for a held ACK is shorter. */
const HELD_ACK_SECONDS = 0.03;
const MOST_SAMPLES = 512;

export const milliseconds = (seconds: number): number => Math.round(seconds * 1e4) / 10;

/** The round trips to one machine, in the order of their times. */
export class RoundTrips {
  private readonly samples: number[] = [];
  private count = 0;
  private stride = 1;
  private least: number | undefined = undefined;
  private window: { readonly start: number; quickest: number; answers: number } | undefined = undefined;

  constructor(private readonly onSample?: (time: number, seconds: number) => void) {}

  add(time: number, seconds: number, isPrompt: boolean): void {
    if (isPrompt) {
      this.keep(time, seconds);
      return;
    }
    if (this.window && time - this.window.start > WINDOW.seconds) this.closeWindow();
    this.window ??= { start: time, quickest: seconds, answers: 0 };
    this.window.quickest = Math.min(this.window.quickest, seconds);
    this.window.answers++;
  }

  finish(): Pick<Figures, 'rtt_ms' | 'rtt_min_ms' | 'rtt_p95_ms' | 'rtt_samples'> {
    this.closeWindow();
    if (this.least === undefined) return { rtt_ms: null, rtt_min_ms: null, rtt_p95_ms: null, rtt_samples: 0 };
    const sorted = this.samples.toSorted((a, b) => a - b);
    return {
      rtt_ms: milliseconds(median(sorted)),
      rtt_min_ms: milliseconds(this.least),
      rtt_p95_ms: milliseconds(sorted[Math.ceil(0.95 * sorted.length) - 1] as number),
      rtt_samples: this.count,
    };
  }

  private closeWindow(): void {
    const { window } = this;
    this.window = undefined;
    if (window && (window.answers >= WINDOW.answers || window.quickest < (this.least ?? 0) + HELD_ACK_SECONDS))
      this.keep(window.start, window.quickest);
  }

  /** Past the limit, an even share of the samples stands for all. */
  private keep(time: number, seconds: number): void {
    this.least = Math.min(this.least ?? seconds, seconds);
    this.onSample?.(time, seconds);
    if (this.count++ % this.stride !== 0 || this.samples.push(seconds) < MOST_SAMPLES) return;
    this.samples.splice(0, MOST_SAMPLES, ...this.samples.filter((_, index) => index % 2 === 0));
    this.stride *= 2;
  }
}
