import { type BufferOwner, UNCOUNTED_BYTES } from '../core/budget.js';
import { STREAM_EXPERTS, skippedBytes, TCP_EXPERTS } from '../core/experts.js';
import { type Chunk, type Direction, type Frame, type Gap, type GapKind, NO_PACKETS } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Message } from '../core/message.js';
import {
  type Decode,
  NEED_MORE,
  type StreamDecoder,
  type StreamDissector,
  UNFINISHED,
  UNTIL_CLOSE,
  type Unframed,
} from '../core/protocol.js';
import { counted } from '../core/text.js';
import { BoundaryFinder, StreamWindow } from './boundary.js';
import type { Context } from './context.js';
import { BUFFER_LIMIT, SKIPPED, TCP_GAP } from './notices.js';
import { StreamBuffer } from './stream-buffer.js';

const LONGEST_RUN = 64;

const runOf = (frame: Frame): number[] => frame.fragments?.slice(-LONGEST_RUN) ?? [frame.number];

const GAP_IN_TCP: GapKind = { notice: TCP_GAP, expert: TCP_EXPERTS.gap };

/** Why a message is shown without its end. */
const CUTS = {
  snapped: 'the snapshot length cut it',
  closed: 'the connection closed first',
  ended: 'the capture ends first',
  limit: 'holding it would pass the buffer limit',
  overlong: 'another message starts there, so its length is wrong',
} as const;
type Cut = keyof typeof CUTS;

/** The one framing loop, and the one recovery after a gap, for a direction of any stream protocol. */
export class Framer implements BufferOwner {
  private readonly buffer = new StreamBuffer();
  private readonly isFramed: boolean;
  private finder: BoundaryFinder | undefined = undefined;
  /** The length of the message at the front of the buffer. */
  private expected = NEED_MORE;
  /** What is still to come of a message that was given up. */
  private toDiscard = 0;
  /** With provenance: the packets since a message last started a segment. */
  private run = NO_PACKETS;
  /** Bytes skipped, and a gap met, since the last message. */
  private skipped = 0;
  private unreportedGap: Gap | undefined = undefined;
  private isCounted = false;
  private readonly decode: Decode = (message, cursor) => this.session.decode(message, cursor, this.fromClient);

  constructor(
    private readonly context: Context,
    private readonly dissector: StreamDissector,
    private readonly session: StreamDecoder,
    private readonly direction: Direction,
    private readonly fromClient: boolean,
    private isSynchronised: boolean,
  ) {
    this.isFramed = typeof dissector.recognise === 'function';
  }

  data(chunk: Chunk): void {
    if (!this.isFramed || this.isOneMessage(chunk)) {
      if (chunk.flowOffset) this.run = runOf(chunk.frame);
      this.buffer.pass(chunk);
      this.publish(this.context.decode(this.direction, chunk, this.decode));
      return;
    }
    this.buffer.append(chunk);
    this.splitMessages(undefined);
    if (this.buffer.length > LIMITS.messageBytes) this.flush();
    else this.settle();
  }

  whole(chunk: Chunk): void {
    const { session, fromClient } = this;
    if (session.decodeWhole)
      this.context.emit(this.direction, chunk, (message, cursor) => session.decodeWhole?.(message, cursor, fromClient));
  }

  gap(gap: Gap): void {
    if (gap.cause !== 'snapped') this.reportGap(gap);
    if (!this.isFramed) return;
    this.splitMessages(gap.length ?? 0);
    if (this.buffer.length > 0) this.abandonMessage(gap.cause === 'snapped' ? 'snapped' : undefined);
    // A hole of known size inside a message of known length leaves the next boundary known.
    if (gap.length !== undefined && gap.length <= this.toDiscard) this.toDiscard -= gap.length;
    else this.loseBoundary();
    this.settle();
  }

  end(isClosed: boolean): void {
    this.splitMessages(0);
    while (this.buffer.length > 0) {
      if (this.expected === UNTIL_CLOSE && isClosed) this.emit(this.buffer.length, 0);
      else if (!this.cutAtLaterMessage()) this.abandonMessage(isClosed ? 'closed' : 'ended');
      this.splitMessages(0);
    }
    this.settle();
  }

  flush(): void {
    if (this.buffer.length > 0) this.context.notice(BUFFER_LIMIT, this.frontFrame);
    this.splitMessages(0);
    if (this.buffer.length > 0) this.abandonMessage('limit');
    this.settle();
  }

  private get frontFrame(): Frame {
    return this.buffer.markAt(this.buffer.at).frame;
  }

  /** Most segments are, and then need not pass through the buffer. */
  private isOneMessage({ bytes, missing, frame, packet, flowOffset }: Chunk): boolean {
    const isAtBoundary = this.isSynchronised && this.toDiscard === 0 && this.buffer.length === 0;
    if (!isAtBoundary || missing > 0 || bytes.length === 0) return false;
    const standsAlone = flowOffset !== undefined && packet === frame && this.buffer.isSegmentEdge(this.buffer.end);
    if (this.context.options.provenance && !standsAlone) return false;
    return this.session.measure(bytes, 0, bytes.length, this.fromClient) === bytes.length;
  }

  /** `cutBy` is given when no more bytes will join these: it is how many the last segment lacks. */
  private splitMessages(cutBy: number | undefined): void {
    const { buffer } = this;
    while (buffer.length > 0) {
      if (this.toDiscard > 0) {
        const count = Math.min(this.toDiscard, buffer.length);
        this.toDiscard -= count;
        this.skip(count);
      } else if (this.isSynchronised) {
        const measured = this.session.measure(buffer.bytes, buffer.at, buffer.end, this.fromClient);
        const length = typeof measured === 'number' ? measured : this.measureByLayout(measured);
        if (typeof length === 'number') {
          this.expected = length;
          if (length === NEED_MORE || length > buffer.length) return;
          this.emit(length, 0);
        } else {
          if (length.shown > 0) this.emit(length.shown, 0);
          else this.skip(1);
          this.loseBoundary();
        }
      } else if (!this.findBoundary(cutBy === undefined ? undefined : buffer.end + cutBy)) return;
    }
  }

  private measureByLayout(unframed: Unframed): number | Unframed {
    const { buffer, context } = this;
    const { measureBody } = context.options;
    if (!measureBody || !unframed.isUnknownCommand) return unframed;
    const bodyAt = buffer.at + unframed.shown;
    const { frame, packet, carrier } = buffer.markAt(buffer.at);
    const bytes = buffer.bytes.subarray(buffer.at, bodyAt);
    const header = context.decode(
      this.direction,
      { bytes, missing: 0, frame, packet, flowOffset: undefined, carrier },
      this.decode,
    );
    const size = measureBody(header, buffer.bytes.subarray(bodyAt, buffer.end));
    return size === undefined ? unframed : size === 'more' ? NEED_MORE : unframed.shown + size;
  }

  private get search(): BoundaryFinder {
    this.finder ??= new BoundaryFinder(
      this.dissector,
      this.buffer,
      new StreamWindow(this.buffer, this.direction, this.fromClient, true, this.context),
      (boundary) => this.session.allows?.(boundary, this.fromClient) ?? true,
    );
    return this.finder;
  }

  private findBoundary(cutAt: number | undefined): boolean {
    const { buffer, search } = this;
    let at = buffer.at;
    let found: ReturnType<BoundaryFinder['confirm']>;
    while (at < buffer.end && !found) {
      const segmentEnd = buffer.segmentEnd(at);
      found = search.confirm(at, buffer.isSegmentEdge(at), cutAt);
      while (!found && ++at < segmentEnd) found = search.confirm(at, false, cutAt);
    }
    this.skip(at - buffer.at);
    if (!found || found === 'more') return false;
    this.session.resume?.(found, this.fromClient);
    this.isSynchronised = true;
    this.finder = undefined;
    return true;
  }

  /** A false length would swallow all that follows it, so at the end look for a segment that starts a message. */
  private cutAtLaterMessage(): boolean {
    const { buffer } = this;
    if (this.expected === NEED_MORE || this.expected >= UNFINISHED) return false;
    for (let at = buffer.segmentEnd(buffer.at); at < buffer.end; at = buffer.segmentEnd(at)) {
      const found = this.search.confirm(at, true, buffer.end);
      if (!found || found === 'more' || found.evidence === 'weak') continue;
      this.emit(at - buffer.at, this.expected - (at - buffer.at), 'overlong');
      this.loseBoundary();
      return true;
    }
    return false;
  }

  /** Shows what there is of the message at the front, if its length was known. */
  private abandonMessage(cut: Cut | undefined): void {
    const { length } = this.buffer;
    const { expected } = this;
    const isLengthKnown = expected !== NEED_MORE && expected < UNFINISHED;
    if (expected === NEED_MORE) this.skip(length);
    else this.emit(length, isLengthKnown ? expected - length : 1, cut);
    if (isLengthKnown) this.toDiscard = expected - length;
    else this.loseBoundary();
  }

  private loseBoundary(): void {
    this.isSynchronised = false;
    this.toDiscard = 0;
    this.session.interrupt?.(this.fromClient);
  }

  private skip(count: number): void {
    if (count === 0) return;
    this.context.notice(SKIPPED, this.frontFrame, count);
    this.skipped += count;
    this.buffer.consume(count);
  }

  private emit(length: number, missing: number, cut?: Cut): void {
    const { buffer, context } = this;
    const { frame, packet, carrier } = buffer.markAt(buffer.at + length - 1);
    const bytes = length === buffer.bytes.length ? buffer.bytes : buffer.bytes.subarray(buffer.at, buffer.at + length);
    const packetParts = context.options.provenance ? buffer.packetParts(length) : undefined;
    const chunk = { bytes, missing, frame, packet, flowOffset: undefined, packetParts, carrier };
    const message = context.decode(this.direction, chunk, this.decode);
    if (cut) {
      const size = this.expected >= UNFINISHED ? ' bytes' : ` of its ${counted(length + missing, 'byte')}`;
      const text = `the message stops after ${length}${size}: ${CUTS[cut]}`;
      message.addLayerExpert('incomplete', text, cut === 'snapped' ? 'warning' : 'error');
      message.isCutExplained = true;
    }
    if (packetParts) this.traceRun(message);
    buffer.consume(length);
    this.expected = NEED_MORE;
    this.publish(message);
  }

  /** A message that starts inside a segment, or came out of order, can be found again only from an earlier one. */
  private traceRun(message: Message): void {
    const { packetParts = [], frame } = message;
    const isAligned = this.buffer.isSegmentEdge(this.buffer.at);
    if (isAligned && packetParts.length === 1 && packetParts[0]?.packet === frame) {
      this.run = runOf(frame);
      return;
    }
    const isInOrder = packetParts.every(
      ({ packet }, index) => packet.number >= (packetParts[index - 1]?.packet.number ?? 0),
    );
    if (!isAligned || !isInOrder) message.dependOn(this.run);
    this.run = [...new Set([...(isAligned ? [] : this.run), ...message.ownPackets])].slice(-LONGEST_RUN);
  }

  private publish(message: Message): void {
    const gap = this.unreportedGap;
    if (gap) {
      const lost = gap.length === undefined ? 'some reliable packets' : counted(gap.length, 'byte');
      const where = message.missing > 0 ? 'from this message on' : 'before this message';
      const also = this.skipped > 0 ? `, and ${counted(this.skipped, 'byte')} around them had to be skipped` : '';
      message.addExpert((gap.kind ?? GAP_IN_TCP).expert, `the capture lacks ${lost} ${where}${also}`);
      message.isCutExplained = true;
    } else if (this.skipped > 0) {
      skippedBytes.set(message, this.skipped);
      message.addExpert(
        STREAM_EXPERTS.skipped,
        `${counted(this.skipped, 'byte')} before this message belonged to no whole message`,
      );
    }
    this.unreportedGap = undefined;
    this.skipped = 0;
    this.context.publish(message);
  }

  private reportGap(gap: Gap): void {
    // Whole messages that were only waiting for confirmation lie before the gap.
    if (this.isFramed) this.splitMessages(gap.length ?? 0);
    const earlier = this.unreportedGap?.length ?? 0;
    this.unreportedGap = { ...gap, length: gap.length === undefined ? undefined : gap.length + earlier };
    this.context.notice(gap.cause === 'limit' ? BUFFER_LIMIT : (gap.kind ?? GAP_IN_TCP).notice, gap.frame, gap.length);
    this.context.report({ kind: 'gap', direction: this.direction, frame: gap.frame });
  }

  private settle(): void {
    this.buffer.retain(this.expected);
    const cost = this.buffer.cost > UNCOUNTED_BYTES ? this.buffer.cost : 0;
    if (cost > 0 || this.isCounted) this.context.budget.hold(this, cost);
    this.isCounted = cost > 0;
  }
}
