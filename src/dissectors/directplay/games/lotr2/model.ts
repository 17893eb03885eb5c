import type { Clock, Tables } from '../../../../analysis/clock.js';
import { Emitter } from '../../../../analysis/emitter.js';
import type { BoundedMap } from '../../../../core/bounded-map.js';
import { type Direction, type Frame, flowKey } from '../../../../core/flow.js';
import type { Message } from '../../../../core/message.js';
import type { SessionHistory } from '../../model/history.js';
import type { JoinStep } from '../../model/join-steps.js';
import type { DirectPlayModel, SessionMessage } from '../../model/model.js';
import { descriptionIn } from '../../wire/commands.js';
import { PASSES_TO_TRUST } from '../../wire/game-streams.js';
import type { Machine, Session } from '../../wire/session.js';
import { HEADER_SIZE } from './wire/header.js';
import { IDENTITY } from './wire/identity.js';
import { isRepeat, LOTR2, type Lotr2Message } from './wire/lotr2.js';

/** The game's part of a join, in order. */
export const LOBBY_STEPS = {
  due: { name: 'entry due', awaits: { step: 'lobby', ifLast: 'created its player, and never entered the lobby' } },
  firstMessage: { name: 'first frame' },
  asked: { name: 'entry requested', awaits: { step: 'lobby', ifLast: 'sent JOIN, and the host never sent WELCOME' } },
  welcomed: { name: 'welcomed', completes: 'lobby' },
} as const satisfies Record<string, JoinStep>;

/** One of the game's messages as bytes, so that a claim about the format is not tested on our own decoding. */
export interface RawMessage {
  readonly history: SessionHistory;
  readonly session: Session;
  readonly sender: Machine;
  /** Player ids. */
  readonly from: number;
  readonly to: number;
  /** With the header. */
  readonly bytes: Buffer;
  readonly frame: Frame;
  /** Identifies its flow and direction. */
  readonly stream: number;
  readonly isOnTcp: boolean;
  /** The message before it in its stream may be missing from the capture. */
  readonly followsGap: boolean;
  /** It was taken for the game's only because its length and checksum fit, so it is no evidence for either. */
  readonly wasRecognisedByContent: boolean;
}

/** How far one session's game has come. */
interface Progress {
  isDescribed: boolean;
  isInLobby: boolean;
  isSingleBattle: boolean;
  turnsPlayed: number;
}

interface Lotr2Events {
  /** Every DirectPlay message of one of the game's sessions. */
  message: [SessionMessage];
  rawMessage: [RawMessage];
  /** Each of the game's messages that has a right checksum, without its copies and the further sends of a battle order. */
  order: [Lotr2Message, SessionMessage];
  ended: [SessionHistory];
}

interface Stream {
  messageCount: number;
  isContinuous: boolean;
}

export const isLotr2 = (session: Session): boolean => session.game?.guid === IDENTITY.guid;

const streamKey = ({ flow, index }: Direction): number => 2 * flowKey(flow) + index;

function bytesOf({ source: { bytes }, payload }: Message, { opcode, length, checksum }: Partial<Lotr2Message>): Buffer {
  if (payload) return bytes.subarray(payload.start - HEADER_SIZE);
  // The message ends inside its header, so it has one byte for each field that could be read.
  return bytes.subarray(bytes.length - [opcode, length, checksum].filter((byte) => byte !== undefined).length);
}

export class Lotr2Model extends Emitter<Lotr2Events> {
  readonly clock: Clock;
  readonly tables: Tables;
  private readonly streams: BoundedMap<number, Stream>;
  private readonly progress = new WeakMap<Session, Progress>();

  constructor(readonly directPlay: DirectPlayModel) {
    super();
    this.clock = directPlay.context.clock;
    this.tables = directPlay.context.tables;
    this.streams = this.tables.create();
    directPlay.on('message', (seen) => isLotr2(seen.session) && this.receive(seen));
    directPlay.on('ended', (history) => isLotr2(history.session) && this.emit('ended', history));
    directPlay.on('gap', (direction) => {
      const stream = this.streams.get(streamKey(direction));
      if (stream) stream.isContinuous = false;
    });
  }

  progressOf(session: Session): Progress {
    let progress = this.progress.get(session);
    if (!progress) {
      progress = { isDescribed: false, isInLobby: false, isSingleBattle: false, turnsPlayed: 0 };
      this.progress.set(session, progress);
    }
    return progress;
  }

  private receive(seen: SessionMessage): void {
    const { dplay, message, session } = seen;
    const part = message.partOf(LOTR2);
    // A session is first described when someone finds it, which is in the lobby.
    if (descriptionIn(dplay) && !this.progressOf(session).isDescribed)
      Object.assign(this.progressOf(session), { isDescribed: true, isInLobby: true });
    if (dplay.type === 'CREATE_PLAYER' && seen.to.isHost) seen.from.reach(LOBBY_STEPS.due, message);
    if (part && dplay.type === 'PLAYER_MESSAGE') {
      if (this.isFollowed('rawMessage')) this.emitRaw(seen, part, dplay.from_player ?? 0, dplay.to_player ?? 0);
      if (message.missing === 0) this.receiveOwn(seen);
    }
    if (part?.type === 'JOIN_REFUSED') this.directPlay.refuse(seen);
    this.emit('message', seen);
  }

  private emitRaw(seen: SessionMessage, part: Partial<Lotr2Message>, from: number, to: number): void {
    const { message, frame, history, session, sender } = seen;
    const { flow } = message.ends;
    const key = streamKey(message.ends);
    const stream = this.streams.obtain(key, () => ({
      messageCount: 0,
      isContinuous: flow.opener !== undefined && !history.hasGap,
    }));
    if (message.missing > 0) return;
    this.emit('rawMessage', {
      history,
      session,
      sender,
      from,
      to,
      bytes: bytesOf(message, part),
      frame,
      stream: key,
      isOnTcp: flow.transport === 'tcp',
      followsGap: !stream.isContinuous,
      wasRecognisedByContent: session.instanceGuid === undefined && ++stream.messageCount <= PASSES_TO_TRUST,
    });
    stream.isContinuous = true;
  }

  private receiveOwn(seen: SessionMessage): void {
    const { message, from } = seen;
    if (!from.reached.includes(LOBBY_STEPS.firstMessage)) from.reach(LOBBY_STEPS.firstMessage, message);
    const order = message.fieldsOf(LOTR2);
    if (!order?.checksum_ok || isRepeat(order)) return;
    this.follow(order, seen);
    this.emit('order', order, seen);
  }

  private follow(order: Lotr2Message, { session, message, from, to }: SessionMessage): void {
    // A newcomer sends nothing else until it is welcomed, so anything else shows that it was.
    if (order.type === 'JOIN' && to.isHost) from.reach(LOBBY_STEPS.asked, message);
    else if (order.type !== 'JOIN' && from.waiting?.step === 'lobby') from.reach(LOBBY_STEPS.welcomed, message);
    if (order.type === 'WELCOME') to.reach(LOBBY_STEPS.welcomed, message);
    else if (order.type === 'LEAVE') from.left ??= message.frame;
    else if (order.type === 'ROSTER_HEARTBEAT') this.progressOf(session).isInLobby = true;
    else if (order.type === 'GAME_TYPE') this.progressOf(session).isSingleBattle = order.game_type !== 0;
    else if (order.type === 'START_GAME' || order.type === 'TICK') this.progressOf(session).isInLobby = false;
    else if (order.type === 'TURN_RESULT' && order.proceed) this.progressOf(session).turnsPlayed++;
  }
}
