import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { nothingMissed, provided } from '../../../../../analysis/questions/premises.js';
import type { Direction, Frame } from '../../../../../core/flow.js';
import { counted } from '../../../../../core/text.js';
import { JOIN, type JoinStep, joinStepOf } from '../../../model/join-steps.js';
import type { Machine } from '../../../wire/session.js';
import type { Lotr2Model } from '../model.js';
import { LOTR2 } from '../wire/lotr2.js';
import { OPCODES } from '../wire/opcodes.js';
import { noKnownLoss, OVERTAKING_SECONDS, onMessage, opcodeOf } from './watching.js';

const [JOIN_OPCODE] = OPCODES.JOIN;
const REPLY_SECONDS = 2;

/** A message that begins something, and the direction in which the rest of it is due. */
interface Start {
  readonly frame: Frame;
  readonly direction: Direction;
}

/** Checks what a machine has sent between asking for its id and its first frame. */
export function watchJoinOrder(model: Lotr2Model, evidence: Evidence): void {
  const joins = new WeakMap<Machine, Start & { readonly wasOffered: boolean; readonly due: JoinStep[] }>();
  onMessage(model, (seen) => {
    const { dplay, message, frame, sender, from } = seen;
    const step = joinStepOf(dplay, undefined);
    if (step === JOIN.idRequested) {
      const due = [JOIN.requested, JOIN.playerCreated];
      joins.set(sender, { frame, direction: message.ends, wasOffered: from.reached.includes(JOIN.offered), due });
    }
    const join = joins.get(sender);
    if (!join) return;
    if (step === join.due[0]) join.due.shift();
    if (opcodeOf(seen) === undefined) return;
    joins.delete(sender);
    const [lacking] = join.due;
    if (lacking) {
      // Only one flow keeps its messages in order.
      const direction = message.ends === join.direction ? join.direction : undefined;
      const objection = `a frame came before the step "${lacking.name}"`;
      evidence.check(false, frame, objection, nothingMissed(direction, join.frame, frame));
    } else if (join.wasOffered) evidence.check(true, frame);
    else evidence.setAside(frame, 'the capture does not show the session being found', false);
  });
}

type Sent = Start & { readonly opcode: number };

/** The first message of each kind in a player's handshake. */
interface Handshake {
  created?: Start;
  asked?: Sent;
  /** The joiner's first frame that is not a JOIN. */
  other?: Sent;
  answer?: Sent;
  /** Where an answer would have come. */
  fromHost?: Direction | undefined;
}

function judgeHandshake(evidence: Evidence, { created, asked, other, answer, fromHost }: Handshake): void {
  if (!created) return;
  const isBefore = (one: Start | undefined, two: Start | undefined): boolean =>
    one !== undefined && (two === undefined || one.frame.number <= two.frame.number);
  if (other && !isBefore(asked, other)) {
    const objection = `the joiner's first frame is opcode ${other.opcode}`;
    evidence.check(false, other.frame, objection, nothingMissed(other.direction, created.frame, other.frame));
  } else if (other && !isBefore(answer, other)) {
    const { frame, opcode } = other;
    const isClear = !answer || answer.frame.time - frame.time > OVERTAKING_SECONDS;
    evidence.check(
      false,
      frame,
      `the joiner sends opcode ${opcode} before it is answered`,
      nothingMissed(fromHost, created.frame, frame),
      provided(() => isClear, 'the answer and the next frame are too close to tell their order'),
    );
  } else if (asked && answer) {
    const premises = [asked, answer].map(({ direction }) => noKnownLoss(direction, created.frame, answer.frame));
    evidence
      .restingOn(...premises)
      .check(true, answer.frame)
      .count(answer.frame, answer.opcode);
  } else evidence.setAside(created.frame, 'the capture does not have the whole handshake', false);
}

/**
 * Checks that a joiner sends nothing but JOIN until a frame is addressed to it. A flow that waits for missing bytes
 * is read late, so the order is judged at the end, by frame.
 */
export function watchHandshake(model: Lotr2Model, evidence: Evidence): void {
  const handshakes = model.tables.create<string, Handshake>((handshake) => judgeHandshake(evidence, handshake));
  const fromHost = new WeakMap<Machine, Direction>();
  onMessage(model, (seen) => {
    const { dplay, message, frame, history, sender, receiver, from, to } = seen;
    const of = (id: number): Handshake => handshakes.obtain(`${history.number} ${id}`, () => ({}));
    const [direction, opcode] = [message.ends, opcodeOf(seen)];
    if (from.isHost) fromHost.set(receiver, direction);
    if (dplay.type === 'CREATE_PLAYER' && to.isHost) of(dplay.player_id).created ??= { frame, direction };
    if (opcode === undefined || dplay.type !== 'PLAYER_MESSAGE') return;
    if (dplay.to_player) of(dplay.to_player).answer ??= { frame, direction, opcode };
    if (!to.isHost || !dplay.from_player) return;
    const handshake = of(dplay.from_player);
    handshake[opcode === JOIN_OPCODE ? 'asked' : 'other'] ??= { frame, direction, opcode };
    handshake.fromHost ??= fromHost.get(sender);
  });
}

/** The JOINs of one player, and the replies. Each set holds sequence numbers, so that copies count once. */
interface JoinExchange extends Start {
  copies: number;
  readonly requests: Set<number>;
  readonly replies: Set<number>;
  reply?: Sent;
}

/** Checks that the three copies of a JOIN draw one reply, not three. */
export function watchDedupe(model: Lotr2Model, evidence: Evidence): void {
  const joins = model.tables.create<string, JoinExchange>(({ frame, direction, copies, requests, replies, reply }) => {
    if (!reply) return;
    if (replies.size > requests.size) {
      const objection = `${counted(requests.size, 'join')} drew ${replies.size} replies`;
      evidence.check(false, frame, objection, nothingMissed(direction, frame, reply.frame));
    } else if (copies === requests.size) evidence.setAside(frame, 'the capture has one copy of the join', false);
    else if (model.clock.since(frame) < REPLY_SECONDS)
      evidence.setAside(frame, 'the capture ends while more replies may come', false);
    else evidence.restingOn(noKnownLoss(reply.direction, frame, reply.frame)).check(true, frame);
  });
  onMessage(model, ({ dplay, message, frame, history, from, to }) => {
    const { opcode, seq } = message.partOf(LOTR2) ?? {};
    if (dplay.type !== 'PLAYER_MESSAGE' || opcode === undefined || seq === undefined) return;
    const direction = message.ends;
    if (opcode === JOIN_OPCODE && to.isHost) {
      const join = joins.obtain(`${history.number} ${dplay.from_player}`, () => ({
        frame,
        direction,
        copies: 0,
        requests: new Set(),
        replies: new Set(),
      }));
      join.copies++;
      join.requests.add(seq);
    }
    const join = from.isHost ? joins.get(`${history.number} ${dplay.to_player}`) : undefined;
    if (!join || frame.time - join.frame.time > REPLY_SECONDS || opcode !== (join.reply?.opcode ?? opcode)) return;
    join.reply = { frame, direction, opcode };
    join.replies.add(seq);
  });
}
