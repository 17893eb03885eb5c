import type { Direction, Flow, Frame, IcmpError } from '../../core/flow.js';
import { extended, type Run } from '../clock.js';

const [FIN, SYN, RST, ACK] = [1, 2, 4, 16];
/** A capture can record an ACK just before its data. */
const REORDER_SECONDS = 0.05;
/** Numbers further apart than any window are noise. */
const LARGEST_WINDOW = 1 << 30;
const MOST_STRETCHES = 32;
/** A sender's IP ids count a flow's packets if this share of the steps is 1, in at least so many steps. */
const COUNTING = { share: 0.75, steps: 4 };

export interface Segment {
  readonly seq: number;
  readonly ack: number;
  readonly flags: number;
}

/** Something was missed after one frame and before another. */
export interface Stretch {
  readonly after: Frame;
  before: Frame;
}

/** The SYNs of one TCP connection, and what came of them. */
export interface Attempt {
  readonly direction: Direction;
  readonly syns: Run;
  /** The SYN-ACK or the reset, if the capture holds one. */
  answer: { readonly kind: 'accepted' | 'refused'; readonly frame: Frame } | undefined;
  /** Either end sent something that follows a handshake, so it was completed, whatever the capture holds of it. */
  wentOn: Frame | undefined;
  error: IcmpError | undefined;
}

const NO_STRETCHES: readonly Stretch[] = [];

const ahead = (one: number, other: number): number => (one - other) | 0;

/** When the list is full its last stretch grows, so that no loss is forgotten. */
function withStretch(stretches: readonly Stretch[], after: Frame, before: Frame): readonly Stretch[] {
  const last = stretches.at(-1);
  if (!last || stretches.length < MOST_STRETCHES) return stretches.concat({ after, before });
  last.before = before;
  return stretches;
}

const overlaps = (stretches: readonly Stretch[], from: Frame, to: Frame): boolean =>
  stretches.some(({ after, before }) => after.number < to.number && before.number > from.number);

/** What the capture holds of one direction of a flow. */
export class Side {
  packets: Run | undefined = undefined;
  hopLimit = 0;
  /** Its sender shows that it heard the other end: it completed a handshake, or its ACK numbers advanced. */
  hasHeard = false;
  /** Bytes that the other end acknowledged, and that the capture lacks. */
  losses = NO_STRETCHES;
  /** Resends since the other end last acknowledged anything new. */
  unacknowledged: Run | undefined = undefined;
  /** The shortest time that its sender took to acknowledge something. */
  quickestAnswer = Number.POSITIVE_INFINITY;
  answers = 0;
  hasAnsweredHandshake = false;
  /** The sequence number after the highest that was seen, and the frame that took it there. */
  private next: number | undefined = undefined;
  private advancedAt: Frame | undefined = undefined;
  private endsWithSyn = false;
  /** The highest number that the other end has acknowledged. */
  private acknowledged: number | undefined = undefined;
  /** The number of the latest frame in which it acknowledged all that was seen, and no more. */
  private settledAt = 0;
  /** Bytes that were skipped, and may yet be resent. */
  private hole: { from: number; to: number; readonly after: Frame; lostAt: Frame | undefined } | undefined = undefined;
  private id = 0;
  private idSteps = 0;
  /** The numbers of the frames before and after each. Most senders have gaps all the time, so no frame is kept. */
  private idGaps: number[] | undefined = undefined;
  private idGapCount = 0;

  count(frame: Frame, id: number, hopLimit: number): void {
    if (this.packets && id !== 0 && this.id !== 0) {
      this.idSteps++;
      if (((id - this.id) & 0xffff) !== 1) this.addIdGap(this.packets.last.number, frame.number);
    }
    this.id = id;
    this.hopLimit = hopLimit;
    this.packets = extended(this.packets, frame);
  }

  send({ seq, flags }: Segment, length: number, frame: Frame): void {
    // TCP's own numbers show what was missed, so no gaps between IP ids are kept.
    this.id = 0;
    const span = length + (flags & SYN ? 1 : 0) + (flags & FIN ? 1 : 0);
    const end = (seq + span) | 0;
    if (this.next !== undefined && ahead(seq, this.next) > 0) this.skipTo(seq);
    else if (span > 0) this.fill(seq, end, frame);
    if (this.next === undefined || ahead(end, this.next) > 0) {
      this.next = end;
      this.advancedAt = frame;
      this.endsWithSyn = (flags & SYN) !== 0;
    } else if (length > 0 && (this.acknowledged === undefined ? length > 1 : ahead(end, this.acknowledged) > 0)) {
      this.unacknowledged = extended(this.unacknowledged, frame);
    }
  }

  /** `by` is the other side. */
  acknowledge(ack: number, by: Side, frame: Frame): void {
    if (ack === this.next) this.settledAt = frame.number;
    if (this.acknowledged !== undefined && ahead(ack, this.acknowledged) <= 0) return;
    by.hasHeard ||= this.acknowledged !== undefined;
    this.acknowledged = ack;
    this.unacknowledged = undefined;
    if (this.next === undefined || !this.advancedAt) return;
    if (ack === this.next) {
      by.quickestAnswer = Math.min(by.quickestAnswer, Math.abs(frame.time - this.advancedAt.time));
      by.answers++;
      by.hasAnsweredHandshake ||= this.endsWithSyn;
    } else if (ahead(ack, this.next) > 0) this.skipTo(ack);
    const { hole } = this;
    if (!hole || hole.lostAt || ahead(ack, hole.from) <= 0) return;
    hole.lostAt = frame;
    this.losses = withStretch(this.losses, hole.after, frame);
  }

  /** Whether the capture lacks something that was sent between two frames; undefined if nothing shows. */
  missedBetween(from: Frame, to: Frame, isTcp: boolean): boolean | undefined {
    const { packets, hole, idSteps } = this;
    if (overlaps(this.losses, from, to)) return true;
    if (!packets || packets.first.number > from.number) return undefined;
    if (isTcp) {
      const isOpen = hole !== undefined && !hole.lostAt && hole.after.number < to.number;
      return !isOpen && Math.max(packets.last.number, this.settledAt) >= to.number ? false : undefined;
    }
    const idsCount = idSteps >= COUNTING.steps && idSteps - this.idGapCount >= COUNTING.share * idSteps;
    // A gap may also be a packet of the sender's to someone else, so it proves no loss.
    return idsCount && packets.last.number >= to.number && !this.hasIdGap(from, to) ? false : undefined;
  }

  private addIdGap(after: number, before: number): void {
    const gaps = this.idGaps ?? [];
    this.idGapCount++;
    if (gaps.length < 2 * MOST_STRETCHES) this.idGaps = gaps.concat(after, before);
    else gaps[gaps.length - 1] = before;
  }

  private hasIdGap(from: Frame, to: Frame): boolean {
    const gaps = this.idGaps ?? [];
    return gaps.some((after, at) => at % 2 === 0 && after < to.number && (gaps[at + 1] as number) > from.number);
  }

  private skipTo(seq: number): void {
    const from = this.next as number;
    if (ahead(seq, from) >= LARGEST_WINDOW) return;
    if (this.hole && !this.hole.lostAt) this.hole.to = seq;
    else this.hole = { from, to: seq, after: this.advancedAt as Frame, lostAt: undefined };
    this.next = seq;
  }

  private fill(seq: number, end: number, frame: Frame): void {
    const { hole } = this;
    if (!hole || ahead(seq, hole.from) > 0 || ahead(end, hole.from) <= 0) return;
    hole.from = end;
    if (ahead(end, hole.to) < 0) return;
    const isReordered = hole.lostAt && Math.abs(frame.time - hole.lostAt.time) < REORDER_SECONDS;
    if (isReordered && this.losses.at(-1)?.after === hole.after) this.losses = this.losses.slice(0, -1);
    this.hole = undefined;
  }
}

/** What the packets of one flow show, whatever they carry. */
export class FlowWatch {
  readonly sides = [new Side(), new Side()] as const;
  attempt: Attempt | undefined = undefined;
  /** It is a game's flow, or a failed attempt at one. */
  isGames = false;

  constructor(readonly flow: Flow) {}

  segment(direction: Direction, segment: Segment, length: number, frame: Frame): void {
    const side = this.sides[direction.index];
    const other = this.sides[direction.index === 0 ? 1 : 0];
    this.followHandshake(direction, segment.flags, frame);
    if (segment.flags & RST) return;
    side.send(segment, length, frame);
    if (segment.flags & ACK) other.acknowledge(segment.ack, side, frame);
  }

  private followHandshake(direction: Direction, flags: number, frame: Frame): void {
    if ((flags & (SYN | ACK | RST)) === SYN) {
      const syns = extended(this.attempt?.syns, frame);
      this.attempt ??= { direction, syns, answer: undefined, wentOn: undefined, error: undefined };
      return;
    }
    const side = this.sides[direction.index];
    side.hasHeard ||= (flags & SYN) !== 0;
    const { attempt } = this;
    if (!attempt || attempt.wentOn) return;
    const isAnswer = direction !== attempt.direction;
    if (flags & (SYN | RST)) {
      if (isAnswer) attempt.answer ??= { kind: flags & RST ? 'refused' : 'accepted', frame };
      return;
    }
    attempt.wentOn = frame;
    side.hasHeard = true;
    const answering = this.sides[attempt.direction.index === 0 ? 1 : 0];
    if (!attempt.answer) answering.losses = withStretch(answering.losses, attempt.syns.last, frame);
  }
}
