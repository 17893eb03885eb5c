import type { Figures, Silence } from './result.js';

export interface Moment {
  readonly time: number;
  readonly frame: number;
}

const MOST_SILENCES = 3;
/** A rate over less time than this would say more about one burst than about the traffic. */
const SHORTEST_RATE_SECONDS = 0.5;

export const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;

/** Packets with a payload, in one direction. */
export class Outflow {
  packets = 0;
  bytes = 0;
  last: Moment | undefined = undefined;
  private start = 0;
  private readonly gaps: Silence[] = [];

  add(now: Moment, bytes: number): void {
    this.packets++;
    this.bytes += bytes;
    if (!this.last) this.start = now.time;
    else if (now.time < this.last.time) return;
    else this.noteGap(this.last, now, true);
    this.last = now;
  }

  get rate(): number | null {
    const seconds = (this.last?.time ?? 0) - this.start;
    return seconds < SHORTEST_RATE_SECONDS ? null : Math.round(this.bytes / seconds);
  }

  /** `back` is what went the other way. While that went on, a silence that never ended counts too. */
  finish(back: Outflow | undefined): Pick<Figures, 'longest_silence' | 'silences'> {
    if (this.last && back?.last) this.noteGap(this.last, back.last, false);
    return { longest_silence: this.gaps[0]?.seconds ?? null, silences: this.gaps };
  }

  private noteGap(from: Moment, to: Moment, hasEnded: boolean): void {
    const { gaps } = this;
    const seconds = rounded(to.time - from.time);
    if (seconds <= (gaps[MOST_SILENCES - 1]?.seconds ?? 0)) return;
    gaps.push({ start: rounded(from.time), seconds, frames: [from.frame, to.frame], has_ended: hasEnded });
    gaps.sort((a, b) => b.seconds - a.seconds).splice(MOST_SILENCES);
  }
}
