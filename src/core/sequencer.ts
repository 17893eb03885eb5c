import TinyQueue from 'tinyqueue';
import { type Budget, type BufferOwner, CHUNK_OVERHEAD } from './budget.js';
import { LIMITS } from './limits.js';

/** A run of sequence space: bytes for TCP, one command for ENet. Positions are already unwrapped. */
export interface Sequenced {
  readonly position: number;
  readonly span: number;
  bytes: Buffer;
}

export interface SequenceListener<T> {
  /** `overlap` leading units were delivered before. `afterGap` items did not wait for a filler. */
  deliver(item: T, overlap: number, afterGap: boolean): void;
  skip(span: number, following: T | undefined, cause: 'lost' | 'limit'): void;
}

export type Arrival = 'in-order' | 'early' | 'filled' | 'repeat';

const byPosition = (a: Sequenced, b: Sequenced): number => a.position - b.position;

/** Puts items in order: holds the early ones, drops repeats, and skips holes when told to. */
export class Sequencer<T extends Sequenced> implements BufferOwner {
  /** A binary heap, so that a stream sent backwards costs n log n. */
  private early: TinyQueue<T> | undefined;
  private heldBytes = 0;

  constructor(
    public next: number,
    private readonly listener: SequenceListener<T>,
    private readonly budget: Budget,
  ) {}

  get isWaiting(): boolean {
    return this.early !== undefined;
  }

  add(item: T): Arrival {
    if (item.position + item.span <= this.next) return 'repeat';
    if (item.position > this.next) {
      this.holdEarly(item);
      return 'early';
    }
    this.deliver(item, false);
    if (!this.early) return 'in-order';
    this.drain(false);
    return 'filled';
  }

  /** Gives up on every hole before `position`. */
  skipTo(position: number, cause: 'lost' | 'limit' = 'lost'): void {
    while (this.next < position) {
      const following = this.early?.peek();
      const resume = Math.min(position, following?.position ?? position);
      const span = resume - this.next;
      this.next = resume;
      this.listener.skip(span, following, cause);
      this.drain(true);
    }
  }

  /** Gives up on the holes that have something waiting behind them and end by `position`. */
  release(position = Number.POSITIVE_INFINITY, cause: 'lost' | 'limit' = 'lost'): void {
    for (let first = this.early?.peek(); first && first.position <= position; first = this.early?.peek()) {
      this.skipTo(first.position, cause);
    }
  }

  flush(): void {
    this.release(undefined, 'limit');
  }

  private deliver(item: T, afterGap: boolean): void {
    const overlap = this.next - item.position;
    this.next = item.position + item.span;
    this.listener.deliver(item, overlap, afterGap);
  }

  private drain(afterGap: boolean): void {
    const heap = this.early;
    if (!heap) return;
    for (let item = heap.peek(); item && item.position <= this.next; item = heap.peek()) {
      heap.pop();
      this.heldBytes -= item.bytes.length + CHUNK_OVERHEAD;
      if (item.position + item.span > this.next) this.deliver(item, afterGap);
    }
    if (heap.length === 0) this.early = undefined;
    this.budget.hold(this, this.heldBytes);
  }

  private holdEarly(item: T): void {
    // A view would keep the whole read buffer alive.
    item.bytes = Buffer.from(item.bytes);
    this.early ??= new TinyQueue<T>([], byPosition);
    this.early.push(item);
    this.heldBytes += item.bytes.length + CHUNK_OVERHEAD;
    this.budget.hold(this, this.heldBytes);
    if (this.heldBytes > LIMITS.reorderBytesPerDirection) this.flush();
  }
}
