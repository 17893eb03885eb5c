import type { Budget } from '../core/budget.js';
import type { Direction, FlowEvent, FlowOffset, Frame, StreamSink } from '../core/flow.js';
import type { NoticeKind } from '../core/notice.js';
import { type Sequenced, type SequenceListener, Sequencer } from '../core/sequencer.js';
import { BEFORE_START } from './notices.js';

export interface TcpHost {
  readonly budget: Budget;
  readonly provenance: boolean;
  /** The frame being processed. */
  readonly frame: Frame;
  report(event: FlowEvent): void;
  notice(kind: NoticeKind, frame: Frame, amount: number): void;
  /** A segment's payload is a copy of the stream's bytes at `flowOffset`. */
  carries(flowOffset: FlowOffset): void;
}

interface Segment extends Sequenced {
  readonly packet: Frame;
  readonly isPushed: boolean;
}

/** An acknowledgement further ahead than any window is noise, not proof of a loss. */
const LARGEST_WINDOW = 1 << 30;
const USUAL_WINDOW = 1 << 16;
/** A one-byte segment that is part of a longer write has its successor this close behind. */
const BURST_SECONDS = 0.05;

/** A closed flow stays in its table, to catch late repeats, but what decoded it need not. */
const ENDED: StreamSink = { data() {}, gap() {}, end() {} };

/** One direction of a TCP connection. Positions count from its first byte, so they never wrap. */
export class TcpHalf implements SequenceListener<Segment> {
  private readonly sequencer: Sequencer<Segment>;
  /** The sequence number of position 0, once a SYN or data has fixed it. */
  origin: number | undefined = undefined;
  /** The latest acknowledgement from the other end. */
  private acknowledged: number | undefined = undefined;
  private finPosition: number | undefined = undefined;
  /** A first lone byte, which may be a keep-alive probe's garbage. */
  private loneByte: Segment | undefined = undefined;
  private space: string | undefined = undefined;
  sawSyn = false;
  isEnded = false;

  constructor(
    private readonly direction: Direction,
    private sink: StreamSink,
    private readonly host: TcpHost,
  ) {
    this.sequencer = new Sequencer(0, this, host.budget);
  }

  positionOf(sequenceNumber: number): number {
    const { next } = this.sequencer;
    return next + ((sequenceNumber - (this.origin ?? sequenceNumber) - next) | 0);
  }

  /** Whether the other end has received bytes that the capture lacks, with later ones waiting. */
  get hasAcknowledgedHole(): boolean {
    return this.sequencer.isWaiting && (this.isAtUnsureStart || this.acknowledgedPosition > this.sequencer.next);
  }

  /** Whether a segment here could be a repeat of something that this half has sent. */
  covers(sequenceNumber: number): boolean {
    const position = this.positionOf(sequenceNumber);
    return position >= (this.sawSyn ? -1 : -USUAL_WINDOW) && position <= this.sequencer.next + 1;
  }

  /** A hole at the very start may be bytes that passed before the capture began, so it is not waited on for long. */
  private get isAtUnsureStart(): boolean {
    return !this.sawSyn && this.sequencer.next === 0;
  }

  private get acknowledgedPosition(): number {
    if (this.acknowledged === undefined || this.origin === undefined) return 0;
    const position = this.positionOf(this.acknowledged);
    return position - this.sequencer.next < LARGEST_WINDOW ? position : 0;
  }

  synchronise(firstByte: number): void {
    this.sawSyn ||= this.origin === undefined;
    this.origin ??= firstByte;
  }

  acknowledge(sequenceNumber: number): void {
    if (this.acknowledged === undefined || ((sequenceNumber - this.acknowledged) | 0) > 0)
      this.acknowledged = sequenceNumber;
    if (this.loneByte && this.acknowledgedPosition > 0) this.dismissLoneByte();
  }

  data(sequenceNumber: number, bytes: Buffer, missing: number, isPushed: boolean): void {
    const packet = this.host.frame;
    const span = bytes.length + missing;
    if (this.origin === undefined) {
      const isProbe = span === 1 && this.acknowledged === ((sequenceNumber + 1) | 0);
      if (isProbe) return;
      // Bytes that the other end has yet to acknowledge may still come, out of order.
      const inFlight = (sequenceNumber - (this.acknowledged ?? sequenceNumber)) | 0;
      this.origin = inFlight > 0 && inFlight < USUAL_WINDOW ? this.acknowledged : sequenceNumber;
      if (span === 1 && !isPushed && this.origin === sequenceNumber) {
        this.loneByte = { position: 0, span, bytes: Buffer.from(bytes), packet, isPushed };
        this.noteCarried(0);
        return;
      }
    }
    const position = this.positionOf(sequenceNumber);
    this.noteCarried(position);
    if (this.loneByte) {
      if (position === 0 && span === 1) return;
      if (position === 0 || Math.abs(packet.time - this.loneByte.packet.time) < BURST_SECONDS)
        this.admitLoneByte(position);
      else this.dismissLoneByte();
    }
    if (this.isEnded) return;
    if (position < 0 && span > 1 && !this.sawSyn) this.host.notice(BEFORE_START, packet, Math.min(span, -position));
    const isKeepAlive = span === 1 && position === this.sequencer.next - 1 && !isPushed;
    const arrival = this.sequencer.add({ position, span, bytes, packet, isPushed });
    if (arrival === 'filled' || (arrival === 'repeat' && !isKeepAlive)) {
      this.host.report({ kind: 'resend', direction: this.direction, frame: packet });
    }
    this.endIfComplete();
  }

  fin(sequenceNumber: number): void {
    this.origin ??= sequenceNumber;
    if (this.loneByte) this.dismissLoneByte();
    this.finPosition ??= this.positionOf(sequenceNumber);
    this.endIfComplete();
  }

  /** Stops waiting for bytes that the other end has acknowledged. */
  skipAcknowledgedHoles(): void {
    this.sequencer.release(this.isAtUnsureStart ? USUAL_WINDOW : this.acknowledgedPosition);
    this.endIfComplete();
  }

  /** Delivers all that is held, with its holes, and ends the direction. */
  finish(isClosed: boolean): void {
    if (this.isEnded) return;
    this.sequencer.release();
    // An acknowledgement one past the data may be for a FIN that was not captured.
    const acknowledged = this.acknowledgedPosition > this.sequencer.next + 1 ? this.acknowledgedPosition : 0;
    const end = this.finPosition ?? acknowledged;
    if (end - this.sequencer.next < LARGEST_WINDOW) this.sequencer.skipTo(end);
    this.end(isClosed || this.finPosition !== undefined);
  }

  deliver(segment: Segment, overlap: number, afterGap: boolean): void {
    const frame = afterGap ? segment.packet : this.host.frame;
    const bytes = overlap === 0 ? segment.bytes : segment.bytes.subarray(overlap);
    const snapped = segment.span - overlap - bytes.length;
    if (bytes.length > 0) {
      const flowOffset = this.host.provenance ? this.flowOffsetAt(segment.position + overlap) : undefined;
      this.sink.data(this.direction, {
        bytes,
        missing: snapped,
        frame,
        packet: segment.packet,
        flowOffset,
        carrier: undefined,
        continues: segment.span === 1 && !segment.isPushed,
      });
    }
    if (snapped > 0) this.sink.gap(this.direction, { length: snapped, cause: 'snapped', frame });
  }

  skip(length: number, following: Segment | undefined, cause: 'lost' | 'limit'): void {
    const precededCapture = !this.sawSyn && this.sequencer.next === length;
    if (precededCapture) return;
    this.sink.gap(this.direction, { length, cause, frame: following?.packet ?? this.host.frame });
  }

  private flowOffsetAt(offset: number): FlowOffset {
    this.space ??= `tcp ${this.direction.flow.stream} ${this.direction.index}`;
    return { space: this.space, offset };
  }

  private noteCarried(position: number): void {
    if (this.host.provenance) this.host.carries(this.flowOffsetAt(position));
  }

  private admitLoneByte(nextPosition: number): void {
    const loneByte = this.loneByte as Segment;
    this.loneByte = undefined;
    if (nextPosition !== 0) this.sequencer.add(loneByte);
  }

  private dismissLoneByte(): void {
    this.loneByte = undefined;
    this.sequencer.next = 1;
  }

  private endIfComplete(): void {
    if (this.finPosition !== undefined && this.sequencer.next >= this.finPosition && !this.isEnded) {
      this.sequencer.release();
      this.end(true);
    }
  }

  private end(isClosed: boolean): void {
    this.isEnded = true;
    this.sink.end(this.direction, this.host.frame, isClosed);
    this.sink = ENDED;
  }
}
