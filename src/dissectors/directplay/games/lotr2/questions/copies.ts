import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { everyCase, judged } from '../../../../../analysis/questions/measures.js';
import type { Premise } from '../../../../../analysis/questions/premises.js';
import type { Question } from '../../../../../analysis/questions/question.js';
import { counted, hexNumber, listed } from '../../../../../core/text.js';
import type { Lotr2Model } from '../model.js';
import { COPY_BITS, HEADER_SIZE } from '../wire/header.js';
import { OPCODES } from '../wire/opcodes.js';
import { type CopyGroup, onCopyGroup } from './copy-groups.js';
import { MISSED, noGapIn } from './watching.js';

export const PLAY_A_GAME =
  'Start recording before the join, then play a few turns with two unmodified copies of the game.';

const [BATTLE_ORDER] = OPCODES.BATTLE_ORDER;
const RESENT = `opcode ${BATTLE_ORDER} has no copies, but each order is sent again under new sequence numbers`;
const DATAGRAMS = 'datagrams can be lost, repeated or reordered without a trace';
const UNFOLLOWED = "it is its sender's last message in the capture, which may lack a copy";

const timesSent = (copies: string | number): string =>
  copies === 1 ? 'once' : copies === 2 ? 'twice' : `${copies} times`;
const claimedCopies = (opcode: string | number | undefined): number => (opcode === 10 ? 1 : 3);
const opcodes = (numbers: readonly (string | number)[]): string =>
  `${numbers.length === 1 ? 'opcode' : 'opcodes'} ${listed(numbers, 12)}`;
const copyBitsOf = ({ copies }: CopyGroup): number[] => copies.map((bytes) => bytes.readUInt8(3) & COPY_BITS);

/** One part of the evidence for all the cases of a capture that rest on a premise, however many they are. */
function restingOnce(evidence: Evidence, premise: Premise): () => Evidence {
  let part: Evidence | undefined;
  return () => {
    part ??= evidence.restingOn(premise);
    return part;
  };
}

function watchTripleSend(model: Lotr2Model, evidence: Evidence): void {
  const atGap = restingOnce(evidence, MISSED);
  const orders = model.tables.create<number, Buffer>();
  let areOrdersResent = false;
  const asOrder = restingOnce(evidence, () => (areOrdersResent ? { reason: RESENT, kind: 'open' } : undefined));
  onCopyGroup(model, (group) => {
    const { first, opcode, size, touchesGap, isFollowed } = group;
    const { frame, bytes, stream, isOnTcp } = first;
    const claimed = claimedCopies(opcode);
    const holds = size === claimed;
    const isOrder = opcode === BATTLE_ORDER && size === 1;
    if (isOrder) {
      // The sends of one order differ in their last byte.
      const order = bytes.subarray(HEADER_SIZE, -1);
      areOrdersResent ||= orders.get(stream)?.equals(order) === true;
      if (areOrdersResent) evidence.facts.add(RESENT);
      orders.set(stream, order);
    }
    // Neither loss nor a repeated packet makes more different copies than were sent.
    const hasTooMany = new Set(copyBitsOf(group)).size > claimed;
    if (!hasTooMany && touchesGap) atGap().check(holds, frame);
    else if (!hasTooMany && !isFollowed && size < 3) evidence.setAside(frame, UNFOLLOWED, !holds);
    else if (!hasTooMany && !isOnTcp && !holds) evidence.setAside(frame, DATAGRAMS, true);
    else (isOrder ? asOrder() : evidence).check(holds, frame).count(frame, opcode, bytes.length - HEADER_SIZE, size);
  });
}

function describeCopies(evidence: Evidence): string {
  const odd = evidence
    .column(2, ({ cells }) => cells[2] !== claimedCopies(cells[0]))
    .map((copies) => {
      const sent = evidence.column(0, ({ cells }) => cells[2] === copies && copies !== claimedCopies(cells[0]));
      return `${opcodes(sent)} ${sent.length === 1 ? 'is' : 'are'} also sent ${timesSent(copies)}`;
    });
  const found = odd.join('; ') || `it holds for ${opcodes(evidence.column(0))}, and the others are undecided`;
  return evidence.facts.has(RESENT) ? `${found}; ${RESENT}` : found;
}

function watchRetryBits(model: Lotr2Model, evidence: Evidence): void {
  const atGap = restingOnce(evidence, MISSED);
  onCopyGroup(model, (group) => {
    const { first, copies, size, touchesGap } = group;
    const bits = copyBitsOf(group);
    const areAlike = copies.every((bytes) => bytes.subarray(0, 3).equals(first.bytes.subarray(0, 3)));
    const holds = areAlike && bits.every((each, index) => each === [0, 0x40, 0x80][index]);
    if (holds && size < 3) return;
    // A copy that differs in its payload or number is not grouped with the one before, so it begins a group.
    const objection =
      bits[0] === 0 && areAlike
        ? `the copies carry ${listed(bits.map((each) => hexNumber(each)))}`
        : 'a frame that is marked as a copy differs from the one before it';
    if (bits.includes(0xc0)) evidence.check(false, first.frame, 'a frame carries 0xc0');
    else if (!holds && !first.isOnTcp) evidence.setAside(first.frame, DATAGRAMS, true);
    else (!holds && touchesGap ? atGap() : evidence).check(holds, first.frame, objection);
  });
}

function watchSequence(model: Lotr2Model, evidence: Evidence): void {
  const senders = model.tables.create<string, { seq: number; highest: number }>();
  const atGap = restingOnce(evidence, MISSED);
  onCopyGroup(model, ({ first: { stream, from, frame, followsGap, isOnTcp, session, history }, seq }) => {
    const sender = `${history.number} ${stream} ${from}`;
    const before = senders.get(sender);
    senders.set(sender, { seq, highest: Math.max(seq, before?.highest ?? 0) });
    if (!before) return;
    const mayHaveThird = session.machines.length > 2 || session.playersPresent > 2 || !session.hasPlayerList;
    const doubt = !isOnTcp ? DATAGRAMS : mayHaveThird && 'a message to a third machine may have taken a number';
    const isWrap = seq < before.seq && seq <= 1 && before.seq === before.highest;
    const holds = isWrap || seq === before.seq + 1;
    if (followsGap) atGap().check(holds, frame);
    else if (!holds && doubt) evidence.setAside(frame, doubt, true);
    else {
      const step = holds
        ? evidence.check(true, frame)
        : evidence.check(false, frame, `${before.seq} is followed by ${seq}`, noGapIn(history));
      step.measure(seq);
      if (isWrap) step.count(frame, before.seq, seq, doubt ? 'maybe' : 'no');
    }
  });
}

function describeSequence({ rows, largest }: Evidence): string {
  const sure = rows.filter(({ cells }) => cells[2] === 'no');
  const wraps = listed(
    (sure.length > 0 ? sure : rows).map(
      ({ cells, count }) => `from ${cells[0]} to ${cells[1]} (${counted(count, 'time')})`,
    ),
  );
  if (rows.length === 0) return `it counts up by one, and reaches ${largest}; the wrap is undecided`;
  return `it counts up by one, and ${sure.length > 0 ? `wraps ${wraps}` : `seems to wrap ${wraps}, but numbers may be missing there`}`;
}

export const COPY_QUESTIONS: readonly Question<Lotr2Model>[] = [
  {
    id: 'lotr2.triple_send',
    status: 'needed',
    claim: 'Opcode 10 is sent once, and every other opcode three times.',
    needs: PLAY_A_GAME,
    columns: ['opcode', 'length', 'copies'],
    watch: watchTripleSend,
    // The claim has two halves, and each needs a case.
    judge: judged((evidence) => (evidence.column(2).length > 1 ? 'confirmed' : 'consistent'), describeCopies),
  },
  {
    id: 'lotr2.retry_bits',
    status: 'inferred',
    claim: 'The copies differ only in the top bits of byte 3: 0x00, then 0x40, then 0x80.',
    needs: PLAY_A_GAME,
    watch: watchRetryBits,
    judge: everyCase(({ cases }) => `so in all ${counted(cases, 'group')} of three`),
  },
  {
    id: 'lotr2.sequence',
    status: 'inferred',
    claim: "The low six bits of byte 3 count a sender's messages.",
    needs: PLAY_A_GAME,
    columns: ['wraps from', 'to', 'numbers missing'],
    watch: watchSequence,
    judge: everyCase(describeSequence),
  },
];
