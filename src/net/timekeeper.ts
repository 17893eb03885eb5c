import type { Frame } from '../core/flow.js';
import type { NoticeKind, Notices } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import { counted, duration } from '../core/text.js';

/** Packets of several interfaces or queues are written out of order by less than this. */
const JITTER_SECONDS = 1;
/** A leap forward undoes a step back if the two agree to this share. */
const UNDO_TOLERANCE = 0.1;

const STEPPED_BACK: NoticeKind = {
  id: 'capture.clock_back',
  severity: 'note',
  describe: (count, seconds) =>
    `the capture's clock stepped back ${count === 1 ? `by ${duration(seconds)}` : counted(count, 'time')}; durations count a step as no time, so those across it are uncertain`,
  advice: 'The clock was set during the capture, or files were joined out of order; reordercap sorts those.',
};

/** Gives each packet a time that runs on where the capture's clock steps back. */
export class Timekeeper {
  private first: Packet | undefined;
  private latest = 0;
  /** What is added to a timestamp, now and before the last step. */
  private shift = 0;
  private earlierShift = 0;

  constructor(private readonly notices: Notices) {}

  frameOf(packet: Packet): Frame {
    const { number, seconds, nanoseconds } = packet;
    this.first ??= { ...packet, bytes: Buffer.alloc(0) };
    const stampedTime = ((seconds - this.first.seconds) * 1e9 + (nanoseconds - this.first.nanoseconds)) / 1e9;
    const leap = stampedTime + this.shift - this.latest;
    if (leap < -JITTER_SECONDS) {
      this.notices.add(STEPPED_BACK, packet, -leap);
      [this.earlierShift, this.shift] = [this.shift, this.shift - leap];
    } else if (leap > JITTER_SECONDS && Math.abs(leap - this.shift + this.earlierShift) < UNDO_TOLERANCE * leap) {
      // Only a few packets were stamped wrongly, and the first clock is back.
      this.shift = this.earlierShift;
    }
    const time = stampedTime + this.shift;
    if (time > this.latest) this.latest = time;
    return { number, seconds, nanoseconds, time, stampedTime: this.shift === 0 ? undefined : stampedTime };
  }
}
