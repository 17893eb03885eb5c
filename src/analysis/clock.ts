import { BoundedMap } from '../core/bounded-map.js';
import type { Frame } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { NoticeKind, Notices } from '../core/notice.js';
import { TableShare } from '../core/table-share.js';
import { counted, grouped } from '../core/text.js';

const judgedEarly = (share: TableShare): NoticeKind => ({
  id: 'limit.analysis',
  severity: 'note',
  describe: (_, entries) =>
    `the analysis follows at most ${grouped(share.of(LIMITS.flows))} connections and ${grouped(share.of(LIMITS.analysisEntries))} of anything else at once: ${counted(entries, 'idle one')} judged as they stood`,
});

/** How far the capture has run, and what is to be done when it ends. */
export class Clock {
  now: Frame = { number: 0, seconds: 0, nanoseconds: 0, time: 0 };
  hasEnded = false;
  private readonly endings: (() => void)[] = [];

  since(frame: Frame): number {
    return Math.max(0, this.now.time - frame.time);
  }

  /** These run in the order in which they were given. */
  atEnd(conclude: () => void): void {
    this.endings.push(conclude);
  }

  finish(last: Frame): void {
    this.now = last;
    this.hasEnded = true;
    for (const conclude of this.endings) conclude();
  }
}

/** Makes the bounded tables of an analysis. */
export class Tables {
  readonly share = new TableShare();
  private readonly judgedEarly = judgedEarly(this.share);
  private readonly caps = new Map<string, NoticeKind>();

  constructor(
    private readonly clock: Clock,
    private readonly notices: Notices,
  ) {}

  /** `conclude` sees each entry once: when the table must forget it, or at the end of the capture. */
  create<K, V>(conclude?: (value: V) => void, limit: number = LIMITS.analysisEntries): BoundedMap<K, V> {
    const table = new BoundedMap<K, V>(
      (forgotten) => {
        this.notices.add(this.judgedEarly, undefined, forgotten.size);
        if (conclude) for (const value of forgotten.values()) conclude(value);
      },
      limit,
      this.share,
    );
    if (conclude) this.clock.atEnd(() => table.values().forEach(conclude));
    return table;
  }

  /** Gives the note that something was left out, since no more than `most` of `what` are kept. */
  capped(what: string, most: number): void {
    const kind = this.caps.get(what) ?? {
      id: 'limit.analysis',
      severity: 'note',
      describe: () => `the analysis keeps at most ${grouped(most)} ${what}, and this capture has more`,
    };
    this.caps.set(what, kind);
    this.notices.add(kind, this.clock.now);
  }
}

/** How often something happened, and when first and last. */
export class Run {
  count = 0;
  last: Frame;

  constructor(readonly first: Frame) {
    this.last = first;
  }

  get seconds(): number {
    return Math.max(0, this.last.time - this.first.time);
  }

  get frames(): Frame[] {
    return [this.first, this.last];
  }
}

export function extended(run: Run | undefined, frame: Frame): Run {
  const longer = run ?? new Run(frame);
  longer.count++;
  longer.last = frame;
  return longer;
}
