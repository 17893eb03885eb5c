import { Analysis } from '../analysis/analysis.js';
import type { Diagnosis } from '../analysis/diagnosis.js';
import { type LiveUpdate, News } from '../analysis/live/news.js';
import { Pace } from '../analysis/live/pace.js';
import { PacketWindow } from '../analysis/live/packet-window.js';
import { standingOf } from '../analysis/live/standing.js';
import type { Packet } from '../core/packet.js';
import { FAMILIES } from '../dissectors/index.js';
import type { Totals } from '../engine/engine.js';
import { type Analysed, withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, Reading } from './reading.js';

const TICK_MILLISECONDS = 250;
const SECONDS_BETWEEN_LOOKS = 0.5;
/** Looking rests this many times as long as it works, since the game may be running on this machine. */
const REST_FACTOR = 9;
const PACKETS_IN_A_TURN = 8192;
/** A capture program that buffers its output writes whole pages, and what it holds back is no silence. */
const PAGE_BYTES = 4096;

const wallClock = (): number => Date.now() / 1000;
const stampOf = ({ seconds, nanoseconds }: Pick<Packet, 'seconds' | 'nanoseconds'>): number =>
  seconds + nanoseconds / 1e9;

/** The totals of a capture that ran on for these seconds, and saw nothing. */
function runOn(totals: Totals, seconds: number): Totals {
  if (!(seconds > 0)) return totals;
  const { number, time } = totals.last;
  const stamp = stampOf(totals.last) + seconds;
  const last = { number, seconds: Math.floor(stamp), nanoseconds: Math.floor((stamp % 1) * 1e9), time: time + seconds };
  return { ...totals, last };
}

/**
 * Most faults are judged when a capture ends, and ending an analysis cannot be undone. So each look decodes the
 * latest packets afresh and ends there, while the analysis of the whole stream reads on.
 */
class Watch {
  readonly window = new PacketWindow();
  private latest: Packet | undefined;
  private firstStamp: number | undefined;
  private paced: Packet | undefined;
  private readonly pace = new Pace();
  private readonly news = new News();
  private nextLook = 0;
  private bytesRead = 0;
  private lookedAt = -1;

  constructor(
    private readonly job: Job,
    private readonly onUpdate: (update: LiveUpdate) => void | Promise<void>,
  ) {}

  get silence(): number {
    return this.bytesRead % PAGE_BYTES === 0 ? 0 : this.pace.silence;
  }

  /** The source's chunks. It looks at the packets so far between two chunks, and while it waits for one. */
  async *chunks(source: ByteSource): AsyncGenerator<Buffer, void> {
    const chunks = source.chunks()[Symbol.asyncIterator]();
    let isWaiting = false;
    try {
      for (;;) {
        this.notePace();
        const next = chunks.next();
        let wake = (): void => {};
        const settle = (): void => {
          isWaiting = false;
          wake();
        };
        isWaiting = true;
        next.then(settle, settle);
        while (isWaiting) {
          const since = wallClock();
          let timer: ReturnType<typeof setTimeout> | undefined;
          await new Promise<void>((resolve) => {
            wake = resolve;
            timer = setTimeout(resolve, TICK_MILLISECONDS);
          });
          clearTimeout(timer);
          // A longer wait means that this process was not running, which says nothing of the stream.
          this.pace.wait(Math.max(0, Math.min(wallClock() - since, TICK_MILLISECONDS / 1000)));
          await this.lookIfDue(isWaiting ? this.silence : 0);
        }
        const { done, value } = await next;
        if (done) return;
        this.bytesRead += value.length;
        yield value;
      }
    } finally {
      // Closing would wait for a read that is still under way.
      if (!isWaiting) await chunks.return?.();
    }
  }

  private notePace(): void {
    if (!this.latest || this.latest === this.paced) return;
    this.paced = this.latest;
    this.pace.arrived(stampOf(this.latest), wallClock());
  }

  private async lookIfDue(silence: number): Promise<void> {
    const { latest, news } = this;
    const start = wallClock();
    if (!latest || !this.pace.isOpenEnded || start < this.nextLook) return;
    if (latest.number === this.lookedAt && silence === 0 && !news.isUnsettled) return;
    this.lookedAt = latest.number;
    const now = stampOf(latest) + silence;
    const standing = await standingOf((frame) => this.judge(frame, now));
    this.nextLook = wallClock() + Math.max(SECONDS_BETWEEN_LOOKS, REST_FACTOR * (wallClock() - start));
    const update = news.tell(standing, Math.max(0, now - (this.firstStamp ?? now)), this.window.startsAt);
    if (update) await this.onUpdate(update);
  }

  readonly onPacket = (packet: Packet): void => {
    this.firstStamp ??= stampOf(packet);
    this.latest = packet;
  };

  /** The diagnosis of a capture that began after `frame` and ended at the timestamp `now`. */
  private async judge(frame: number, now: number): Promise<Diagnosis> {
    const analysis = new Analysis(FAMILIES);
    const engine = this.job.setup.engine({}, analysis);
    let count = 0;
    for (const packet of this.window.after(frame)) {
      engine.receive(packet);
      if (++count % PACKETS_IN_A_TURN === 0) await new Promise((resolve) => setTimeout(resolve));
    }
    const totals = engine.finish();
    return analysis.finish(runOn(totals, count === 0 ? 0 : now - stampOf(totals.last))).diagnosis;
  }
}

/** `analyseCapture` for a stream that may be live. One that ends without making its reader wait gives no update. */
export async function watchCapture(
  job: Job,
  source: ByteSource,
  onUpdate: (update: LiveUpdate) => void | Promise<void>,
): Promise<Analysed> {
  const watch = new Watch(job, onUpdate);
  const analysis = new Analysis(FAMILIES);
  const watched: ByteSource = {
    size: source.size,
    isRepeatable: false,
    get wasInterrupted() {
      return source.wasInterrupted === true;
    },
    chunks: () => watch.chunks(source),
  };
  const listener = withAnalysis(analysis, {
    message() {},
    sighted: ({ direction }, packet) => watch.window.add(packet, direction?.flow),
  });
  const outcome = await new Reading(job, watched, { onPacket: watch.onPacket }, listener).read();
  return { outcome, ...analysis.finish(runOn(outcome.totals, outcome.failure ? 0 : watch.silence)) };
}
