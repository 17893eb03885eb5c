import type { Frame } from '../../core/flow.js';

/** A number that a packet has in every capture that holds it. */
export type Identify = (frame: Frame) => number;

/** For each question. Past this, only the times of the cases are remembered. */
const MOST_MARKS = 16_384;
/** A file format may round a time to this. */
const ROUNDING_SECONDS = 0.001;

export type Entry = 'for' | 'against' | 'row';

interface Span {
  readonly entry: Entry;
  from: number;
  to: number;
}

/** What one capture has added to one tally: a mark for each entry, and the times of those that found no room. */
export class Marks {
  readonly marks: number[] = [];
  /** The first mark of each case. */
  readonly cases: { readonly mark: number; readonly holds: boolean }[] = [];
  readonly spans: Span[] = [];
}

const timeOf = ({ seconds, nanoseconds }: Frame): number => seconds + nanoseconds / 1e9;

function salted(identity: number, text: string): number {
  let hash = identity;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** How often earlier captures gave each mark. One packet may hold several cases that are alike. */
class EarlierMarks {
  private readonly counts = new Map<number, number>();
  private readonly used = new Map<number, number>();

  /** Whether an earlier capture gave this mark more often than this one has so far. */
  take(mark: number): boolean {
    const [count, used] = [this.counts.get(mark) ?? 0, this.used.get(mark) ?? 0];
    if (used < count) this.used.set(mark, used + 1);
    return used < count;
  }

  add(marks: readonly number[]): void {
    for (const mark of marks) this.counts.set(mark, (this.counts.get(mark) ?? 0) + 1);
    this.used.clear();
  }
}

/** Tells the cases of one question that an earlier capture has given already. */
export class CountedCases {
  /** Undefined if there is only one capture. */
  identify: Identify | undefined = undefined;
  private readonly counted = new EarlierMarks();
  private readonly uncounted = new EarlierMarks();
  private readonly spans: Span[] = [];
  private newlyUncounted: number[] = [];
  private room = MOST_MARKS;

  /** If it is new, it is noted in `into`. A case of many frames is a repeat if two of them are. */
  isRepeat(entry: Entry, frames: readonly Frame[], into: Marks, cells = ''): boolean {
    const { identify } = this;
    if (!identify) return false;
    const marks = frames.map((frame) => salted(identify(frame), entry + cells));
    if (marks.filter((mark) => this.counted.take(mark)).length >= Math.min(2, marks.length)) return true;
    const time = timeOf(frames[0] as Frame);
    const covers = ({ from, to }: Span): boolean => time >= from - ROUNDING_SECONDS && time <= to + ROUNDING_SECONDS;
    if (this.spans.some((span) => span.entry === entry && covers(span))) return true;
    if (this.room >= marks.length) {
      this.room -= marks.length;
      into.marks.push(...marks);
      if (entry !== 'row') into.cases.push({ mark: marks[0] as number, holds: entry === 'for' });
      return false;
    }
    const span = into.spans.find((each) => each.entry === entry);
    if (span) [span.from, span.to] = [Math.min(span.from, time), Math.max(span.to, time)];
    else into.spans.push({ entry, from: time, to: time });
    return false;
  }

  /** These cases are set aside. Returns those that an earlier capture set aside too. */
  setAside({ cases }: Marks): Marks['cases'] {
    return cases.filter(({ mark }) => {
      if (this.uncounted.take(mark)) return true;
      this.newlyUncounted.push(mark);
      return false;
    });
  }

  /** Only what was counted is a repeat later: a fuller capture may settle a case that this one set aside. */
  endCapture({ marks, spans }: Marks): void {
    this.counted.add(marks);
    this.spans.push(...spans);
    this.uncounted.add(this.newlyUncounted);
    this.newlyUncounted = [];
  }
}
