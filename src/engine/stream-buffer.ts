import { CHUNK_OVERHEAD } from '../core/budget.js';
import { advance, type Chunk, type FlowOffset, type Frame } from '../core/flow.js';
import type { Layer, PacketPart } from '../core/message.js';

/** One chunk's extent in the buffer, in positions that count from the stream's start. */
export interface Mark {
  readonly start: number;
  /** Whether the sender may have begun a write here. */
  readonly isEdge: boolean;
  end: number;
  frame: Frame;
  readonly packet: Frame;
  readonly flowOffset: FlowOffset | undefined;
  carrier: Layer | undefined;
}

const EMPTY = Buffer.alloc(0);
/** Never added to: the first chunk brings a list of its own. */
const NO_MARKS: Mark[] = [];
/** Past this many chunks, a message that trickles in shares one mark for the rest. */
const MOST_MARKS = 4096;
const LONGEST_AWAITED = 512;

/**
 * The unread bytes of one direction, contiguous, with the segment boundaries among them. A chunk
 * that comes to an empty buffer is read where it lies. Bytes are never overwritten, so messages may
 * keep views of them.
 */
export class StreamBuffer {
  bytes: Buffer = EMPTY;
  at = 0;
  end = 0;
  /** The stream position of `bytes[0]`. */
  private origin = 0;
  private isBorrowed = false;
  private endsAtEdge = true;
  private marks = NO_MARKS;
  private firstMark = 0;

  get length(): number {
    return this.end - this.at;
  }

  get position(): number {
    return this.origin + this.at;
  }

  /** The memory that it holds. */
  get cost(): number {
    return this.length === 0 ? 0 : this.length + (this.marks.length - this.firstMark) * CHUNK_OVERHEAD;
  }

  append({ bytes, frame, packet, flowOffset, carrier, continues }: Chunk): void {
    const isEdge = this.endsAtEdge;
    this.endsAtEdge = !continues;
    const start = this.origin + this.end;
    if (this.length === 0) {
      this.bytes = bytes;
      this.origin = start;
      this.at = 0;
      this.end = bytes.length;
      this.isBorrowed = true;
      this.marks = [{ start, isEdge, end: start + bytes.length, frame, packet, flowOffset, carrier }];
      this.firstMark = 0;
      return;
    }
    if (this.isBorrowed || this.end + bytes.length > this.bytes.length) this.move(2 * this.length + bytes.length);
    this.bytes.set(bytes, this.end);
    this.end += bytes.length;
    const last = this.marks[this.marks.length - 1] as Mark;
    if (this.marks.length - this.firstMark < MOST_MARKS || flowOffset) {
      this.marks.push({ start, isEdge, end: start + bytes.length, frame, packet, flowOffset, carrier });
    } else Object.assign(last, { end: start + bytes.length, frame, carrier });
  }

  /** Steps over a chunk that came to an empty buffer, and was read without it. */
  pass({ bytes, continues }: Chunk): void {
    this.origin += bytes.length;
    this.endsAtEdge = !continues;
  }

  consume(count: number): void {
    this.at += count;
    while (this.firstMark < this.marks.length && (this.marks[this.firstMark] as Mark).end <= this.position)
      this.firstMark++;
  }

  /** Lets go of the caller's bytes, copying what is still unread. A short message of `expected` bytes gets its room at once. */
  retain(expected = 0): void {
    if (this.length === 0) {
      this.origin += this.end;
      this.bytes = EMPTY;
      this.marks = NO_MARKS;
      this.firstMark = 0;
      this.at = 0;
      this.end = 0;
    } else if (this.isBorrowed || this.at > 4 * this.length + 4096)
      this.move(expected > this.length && expected <= LONGEST_AWAITED ? expected : this.length);
  }

  /** The chunk that holds the byte at index `at`. */
  markAt(at: number): Mark {
    const position = this.origin + at;
    let low = this.firstMark;
    for (let high = this.marks.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.marks[middle] as Mark).end <= position) low = middle + 1;
      else high = middle;
    }
    return this.marks[low] as Mark;
  }

  segmentEnd(at: number): number {
    return this.markAt(at).end - this.origin;
  }

  isSegmentEdge(at: number): boolean {
    if (at === this.end) return this.endsAtEdge;
    const { start, isEdge } = this.markAt(at);
    return isEdge && start === this.origin + at;
  }

  /** Where the next `count` bytes came from. */
  packetParts(count: number): PacketPart[] {
    const packetParts: PacketPart[] = [];
    for (let index = this.firstMark; index < this.marks.length; index++) {
      const mark = this.marks[index] as Mark;
      const [start, end] = [Math.max(mark.start, this.position), Math.min(mark.end, this.position + count)];
      const flowOffset = advance(mark.flowOffset, start - mark.start);
      if (start >= end || !flowOffset) break;
      packetParts.push({ packet: mark.packet, flowOffset, length: end - start });
    }
    return packetParts;
  }

  private move(capacity: number): void {
    const bytes = Buffer.allocUnsafe(capacity);
    bytes.set(this.length === this.bytes.length ? this.bytes : this.bytes.subarray(this.at, this.end));
    this.end = this.length;
    this.origin += this.at;
    this.at = 0;
    this.bytes = bytes;
    this.isBorrowed = false;
    if (this.firstMark > 0) this.marks = this.marks.slice(this.firstMark);
    this.firstMark = 0;
  }
}
