import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DplayMessage } from '../wire/layers.js';
import type { SessionHistory } from './history.js';
import type { Member } from './member.js';

/** A game sends steadily once it has left no longer gap than this, for this long. */
const STEADY = { gap: 0.6, seconds: 3 };
/** A gap this long is a pause if the other side sent this many messages in it. */
const PAUSE = { seconds: 2, messages: 4 };
const MOST_PAUSES = 32;

export interface Pause {
  readonly from: Frame;
  readonly to: Frame;
}

/** What one machine sends to another. */
export class Channel {
  last: Frame | undefined = undefined;
  /** Of its latest message on TCP, and of its latest datagram in any carrier. */
  tcp: Direction | undefined = undefined;
  udp: Direction | undefined = undefined;
  lastOnTcp: Frame | undefined = undefined;
  datagrams: Run | undefined = undefined;
  gameMessages: Run | undefined = undefined;
  gameDatagrams = 0;
  /** The latest reply to one of its pings, and the pings since. */
  pingAnswered: Frame | undefined = undefined;
  unansweredPings: Run | undefined = undefined;
  /** What it has sent since the other machine last sent anything. */
  pingsIntoSilence: Run | undefined = undefined;
  datagramsIntoSilence: Run | undefined = undefined;
  readonly pauses: Pause[] = [];
  pauseCount = 0;
  private steadySince: Frame | undefined = undefined;
  private othersCountAtLast = 0;
  private lastTick: number | undefined = undefined;

  constructor(
    readonly from: Member,
    readonly to: Member,
  ) {}

  /** Whether its game was sending steadily up to its last message. */
  get wasSteady(): boolean {
    const { steadySince, gameMessages } = this;
    return !!steadySince && !!gameMessages && gameMessages.last.time - steadySince.time >= STEADY.seconds;
  }

  send(dplay: DplayMessage, { frame, direction, expert }: Message, back: Channel): void {
    this.last = frame;
    back.pingsIntoSilence = back.datagramsIntoSilence = undefined;
    const isDatagram = direction.flow.transport !== 'tcp';
    if (isDatagram) {
      this.udp = direction;
      this.datagrams = extended(this.datagrams, frame);
    } else {
      this.tcp = direction;
      this.lastOnTcp = frame;
    }
    // Nothing is due from a machine that has gone.
    if (this.from.hasGone || this.to.hasGone) return;
    if (dplay.type === 'PING_REPLY') {
      back.pingAnswered = frame;
      back.unansweredPings = undefined;
    } else if (dplay.type === 'PING' && dplay.tick_count !== this.lastTick) {
      this.lastTick = dplay.tick_count;
      this.unansweredPings = extended(this.unansweredPings, frame);
      this.pingsIntoSilence = extended(this.pingsIntoSilence, frame);
    } else if (dplay.type === 'PLAYER_MESSAGE' && !expert?.some(({ severity }) => severity !== 'note')) {
      this.timeGameMessage(frame, back.gameMessages?.count ?? 0);
      if (!isDatagram) return;
      this.gameDatagrams++;
      this.datagramsIntoSilence = extended(this.datagramsIntoSilence, frame);
    }
  }

  private timeGameMessage(frame: Frame, othersCount: number): void {
    const previous = this.gameMessages?.last;
    const gap = previous ? frame.time - previous.time : Number.POSITIVE_INFINITY;
    if (previous && gap >= PAUSE.seconds && this.wasSteady && othersCount - this.othersCountAtLast >= PAUSE.messages) {
      if (++this.pauseCount <= MOST_PAUSES) this.pauses.push({ from: previous, to: frame });
    }
    if (gap > STEADY.gap) this.steadySince = frame;
    this.othersCountAtLast = othersCount;
    this.gameMessages = extended(this.gameMessages, frame);
  }
}

/** Two machines of one session, from one's join until it joins again. */
export class Pair {
  readonly channels: readonly [Channel, Channel];
  /** The first close of one of their TCP connections, unless the machine that closed it has spoken since. */
  close: { readonly by: Member; readonly frame: Frame; readonly isReset: boolean } | undefined = undefined;
  /** Where one of them said to the other that it leaves, or was deleted or told to leave. */
  parting:
    | { readonly kind: 'left' | 'removed' | 'thrown out'; readonly who: Member; readonly frame: Frame }
    | undefined = undefined;
  /** Where one of them began to join again. */
  rejoined: Frame | undefined = undefined;

  constructor(
    readonly history: SessionHistory,
    one: Member,
    other: Member,
  ) {
    this.channels = [new Channel(one, other), new Channel(other, one)];
  }

  get members(): [Member, Member] {
    return [this.channels[0].from, this.channels[0].to];
  }

  from(member: Member): Channel {
    return this.channels[this.channels[0].from === member ? 0 : 1];
  }

  send(from: Member, to: Member, dplay: DplayMessage, message: Message): void {
    if (this.close?.by === from) this.close = undefined;
    this.from(from).send(dplay, message, this.from(to));
  }

  noteClose(by: Member, frame: Frame, isReset: boolean): void {
    if (!this.close || (this.close.by === by && isReset && !this.close.isReset)) this.close = { by, frame, isReset };
  }
}

/** Counts through all pairs, so that keys stay small. */
function keyOf({ number: one }: Member, { number: other }: Member): number {
  const higher = Math.max(one, other);
  return (higher * (higher + 1)) / 2 + Math.min(one, other);
}

export class Pairs extends Emitter<{ ended: [Pair] }> {
  private readonly pairs: BoundedMap<number, Pair>;
  private retiredCount = 0;

  constructor(tables: Tables) {
    super();
    this.pairs = tables.create((pair) => this.emit('ended', pair));
  }

  get(one: Member, other: Member): Pair | undefined {
    return this.pairs.get(keyOf(one, other));
  }

  obtain(history: SessionHistory, one: Member, other: Member): Pair {
    const key = keyOf(one, other);
    return (
      this.pairs.get(key) ??
      this.pairs.obtain(key, () => (other.isHost ? new Pair(history, other, one) : new Pair(history, one, other)))
    );
  }

  /** Sets aside what a member had with the others, so that joining again does not hide how that ended. */
  retire(history: SessionHistory, member: Member, frame: Frame): void {
    for (const other of history.members) {
      const pair = this.get(member, other);
      if (!pair) continue;
      pair.rejoined = frame;
      this.pairs.delete(keyOf(member, other));
      this.pairs.set(-++this.retiredCount, pair);
    }
  }
}
