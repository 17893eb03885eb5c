import { LIMITS } from '../../core/limits.js';
import type { Message } from '../../core/message.js';

/** What a waiting record costs beside its bytes. */
const RECORD_OVERHEAD = 1024;

const sizeOf = ({ source }: Message): number => RECORD_OVERHEAD + source.bytes.length;

/** Hands records on by frame number. A flow that is recognised late gives its first messages after later frames' own. */
export class FrameOrder {
  /** In the order of the frames. */
  private readonly waiting = new Map<number, { due: number; readonly records: Message[] }>();
  private held = 0;

  constructor(private readonly deliver: (message: Message) => void) {}

  /** Says how many records the next frame will give. */
  expect(frame: number, due: number): void {
    if (due > 0) this.waiting.set(frame, { due, records: [] });
  }

  add(message: Message): void {
    const slot = this.waiting.get(message.frame.number);
    if (!slot) {
      this.deliver(message);
      return;
    }
    // The stream's buffer moves on while the message waits.
    Object.assign(message.source, { bytes: Buffer.from(message.source.bytes) });
    slot.records.push(message);
    slot.due--;
    this.held += sizeOf(message);
    for (const [frame, { due, records }] of this.waiting) {
      if (due > 0 && this.held < LIMITS.bufferedBytes) return;
      this.waiting.delete(frame);
      for (const record of records) {
        this.held -= sizeOf(record);
        this.deliver(record);
      }
    }
  }
}
