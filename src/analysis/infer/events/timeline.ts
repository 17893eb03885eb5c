import type { Sample } from '../samples.js';

export const WATCHED_BYTES = 128;
const MOST_PAYLOADS = 150_000;

/** The start of every payload, by series. A sample of them would miss the one message that an action sends. */
export class Timeline {
  /** The time of the first payload that there was no room for. */
  fullAt = Number.POSITIVE_INFINITY;
  private readonly bySeries = new Map<string, Sample[]>();
  private count = 0;

  add(series: string, sample: Sample): void {
    if (this.count++ >= MOST_PAYLOADS) this.fullAt = Math.min(this.fullAt, sample.time);
    else {
      const payloads = this.bySeries.get(series) ?? [];
      this.bySeries.set(series, payloads);
      payloads.push({ ...sample, bytes: Buffer.from(sample.bytes.subarray(0, WATCHED_BYTES)) });
    }
  }

  of(series: string): Sample[] {
    return (this.bySeries.get(series) ?? []).filter(({ time }) => time < this.fullAt).sort((a, b) => a.time - b.time);
  }
}
