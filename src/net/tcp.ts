import { type Direction, type Flow, type FlowEvent, reverse, type StreamSink } from '../core/flow.js';
import type { Tracked } from './flow-table.js';
import { TcpHalf, type TcpHost } from './tcp-half.js';

export const [FIN, SYN, RST] = [1, 2, 4];
const [PSH, ACK] = [8, 16];

/** A capture can record an ACK just before its data, so an acknowledged hole gets this much grace. */
const GRACE = { packets: 8, seconds: 0.05 };

export interface TcpSegment {
  /** Signed, like `ack`: only differences matter, and V8 allocates a number past 2^31. */
  readonly seq: number;
  readonly ack: number;
  readonly flags: number;
  readonly payload: Buffer | undefined;
  readonly missing: number;
}

/** Reassembles both directions of one connection into a sink. */
export class TcpConnection implements Tracked {
  private readonly halves: readonly [TcpHalf, TcpHalf];
  /** Bits by direction, so that a repeated FIN or RST is one event. */
  private closesReported = 0;
  private isReset = false;
  private isAccepted = false;
  private grace: { packets: number; readonly since: number } | undefined = undefined;

  constructor(
    private readonly flow: Flow,
    sink: StreamSink,
    private readonly host: TcpHost,
  ) {
    this.halves = [new TcpHalf(flow.directions[0], sink, host), new TcpHalf(flow.directions[1], sink, host)];
  }

  get isClosed(): boolean {
    return this.isReset || (this.halves[0].isEnded && this.halves[1].isEnded);
  }

  /** Whether `expireGrace` has something to do. */
  get isInGrace(): boolean {
    return this.grace !== undefined;
  }

  /** Whether the segment belongs to a new connection that reuses the ports. */
  isReusedBy(direction: Direction, { seq, ack, flags, payload }: TcpSegment): boolean {
    const half = this.halves[direction.index];
    if (!(flags & SYN))
      return half.isEnded && this.isClosed && payload !== undefined && half.origin !== undefined && !half.covers(seq);
    if (half.origin !== undefined) return half.origin !== ((seq + 1) | 0);
    const peer = this.halves[reverse(direction).index];
    return flags & ACK ? peer.sawSyn && !peer.covers(ack) : this.isClosed;
  }

  receive(direction: Direction, { seq, ack, flags, payload, missing }: TcpSegment): void {
    const half = this.halves[direction.index];
    const peer = this.halves[1 - direction.index] as TcpHalf;
    if (flags & RST) {
      this.isReset = true;
      half.finish(true);
      this.reportClose('reset', direction);
      return;
    }
    const first = flags & SYN ? (seq + 1) | 0 : seq;
    if (flags & SYN) this.handshake(direction, first, flags & ACK ? ack : undefined);
    if (flags & ACK) peer.acknowledge(ack);
    if (payload) {
      // An answer must not be decoded before what it answers.
      if (peer.hasAcknowledgedHole) peer.skipAcknowledgedHoles();
      half.data(first, payload, missing, (flags & (PSH | FIN)) !== 0);
    }
    if (flags & FIN) {
      half.fin((first + (payload?.length ?? 0) + missing) | 0);
      this.reportClose('close', direction);
    }
    if (!half.hasAcknowledgedHole && !peer.hasAcknowledgedHole) this.grace = undefined;
    else if (this.grace) this.grace.packets++;
    else this.grace = { packets: 0, since: this.host.frame.time };
  }

  /** Gives up on acknowledged holes whose grace is over. */
  expireGrace(): void {
    const { grace } = this;
    if (!grace || (grace.packets < GRACE.packets && Math.abs(this.host.frame.time - grace.since) < GRACE.seconds))
      return;
    this.grace = undefined;
    for (const half of this.halves) half.skipAcknowledgedHoles();
  }

  finish(): void {
    this.grace = undefined;
    const client = this.flow.opener?.index ?? 0;
    this.halves[client].finish(this.isReset);
    this.halves[client === 0 ? 1 : 0].finish(this.isReset);
  }

  private handshake(direction: Direction, firstByte: number, acknowledged: number | undefined): void {
    const half = this.halves[direction.index];
    const isLate = half.origin !== undefined && !half.sawSyn;
    half.synchronise(firstByte);
    if (isLate || this.isAccepted) return;
    this.flow.opener ??= acknowledged === undefined ? direction : reverse(direction);
    if (acknowledged !== undefined) {
      this.halves[reverse(direction).index].synchronise(acknowledged);
      this.isAccepted = true;
    }
    this.host.report({ kind: this.isAccepted ? 'accept' : 'connect', direction, frame: this.host.frame });
  }

  private reportClose(kind: FlowEvent['kind'], direction: Direction): void {
    const bit = 1 << direction.index;
    if (this.closesReported & bit) return;
    this.closesReported |= bit;
    this.host.report({ kind, direction, frame: this.host.frame });
  }
}
