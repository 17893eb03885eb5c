import type { Cursor } from '../../../../../core/cursor.js';
import type { Field, Value } from '../../../../../core/field.js';
import { layerKind } from '../../../../../core/layer-kind.js';
import type { Message } from '../../../../../core/message.js';
import type { Protocol } from '../../../../../core/protocol.js';
import { bits, computed, derived, record, tag } from '../../../../../schema/layout.js';
import { remaining, u8 } from '../../../../../schema/scalars.js';
import { measured } from '../../../../../schema/traits.js';
import { gameBytes } from '../../../../common/game-bytes.js';
import type { GameDecoder } from '../../../wire/games.js';
import type { Session } from '../../../wire/session.js';
import { BattleOrders } from './battle-orders.js';
import { describeMessage } from './describe.js';
import { COPY_BITS, checksumOf, HEADER_SIZE, SEQ_BITS } from './header.js';
import { IDENTITY } from './identity.js';
import { MEANINGS } from './meanings.js';
import { learnNames } from './names.js';
import { body, expectedLength, HIGHEST_OPCODE, OPCODES, SEEN_ON_THE_WIRE } from './opcodes.js';

const HIGHEST_SEQ = 39;
/** The game's own duplicate filter remembers this many of a sender's messages. */
const COPY_WINDOW = 10;

const WIRE_OPCODES = new Set<number>(Object.values(SEEN_ON_THE_WIRE).map(([opcode]) => opcode));

const checksum: Field<number> = { ...u8, checksum: (buffer, at) => checksumOf(buffer, at + 2, buffer.length) };

const header = record({
  opcode: tag(u8, OPCODES),
  length: measured(u8, 'bytes'),
  checksum,
  checksum_ok: computed('boolean', (fields, { bytes: buffer, at, end }) =>
    end > buffer.length ? undefined : fields.checksum === checksumOf(buffer, at + 1, end),
  ),
  sequence: bits(u8, { seq: [SEQ_BITS], copy: [COPY_BITS, { from: 1 }] }),
  first_copy_frame: derived<number>('integer'),
});
const repeatedOrder = record({ first_send_frame: derived<number>('integer') });
const opaque = record({ data: gameBytes(remaining()) });
const excess = record({ excess: gameBytes(remaining()) });

export type Lotr2Message = Value<typeof header> & Value<typeof body> & Value<typeof repeatedOrder>;

export const LOTR2 = layerKind<Lotr2Message>()('lotr2', {
  bad_checksum: ['warning', 'The checksum is not the sum of the payload, so the game discards the message'],
  bad_length: ['error', 'The length in the header is not that of the payload'],
  unexpected_length: [
    'warning',
    'The opcode always has another length; a note, if its layout has not been seen on the wire',
  ],
  undefined_opcode: ['warning', 'The game has no such opcode, and discards the message'],
  bad_sequence: ['warning', 'The sequence or copy number is higher than any that the game sends'],
});

/** Whether an earlier message of the capture said the same. */
export const isRepeat = (read: Partial<Lotr2Message> | undefined): boolean =>
  read?.first_copy_frame !== undefined || read?.first_send_frame !== undefined;

/** The test for a capture that starts after the join. Random bytes pass about 3 times in a million. */
export function looksLikeMessage({ bytes: buffer, at, end }: Cursor): boolean {
  if (buffer.length - at < HEADER_SIZE || buffer[at + 1] !== end - at - HEADER_SIZE) return false;
  const [opcode, sequence] = [buffer.readUInt8(at), buffer.readUInt8(at + 3)];
  if (opcode === 0 || opcode > HIGHEST_OPCODE || (sequence & SEQ_BITS) > HIGHEST_SEQ || sequence >= COPY_BITS)
    return false;
  const length = end - at - HEADER_SIZE;
  if (end > buffer.length) return WIRE_OPCODES.has(opcode) && expectedLength(opcode, length) === length;
  return buffer[at + 2] === checksumOf(buffer, at + HEADER_SIZE, end);
}

/** What is kept of a message, as so many numbers in a row. */
const [SEQ, OPCODE, FROM, FRAME, SENT_SIZE] = [0, 1, 2, 3, 4];
const RECENT_SIZE = (COPY_WINDOW + 1) * SENT_SIZE;

export class Lotr2Decoder implements GameDecoder {
  /** A ring of the latest messages that were no copies. */
  private recent: number[] | undefined = undefined;
  private nextAt = 0;
  private readonly battleOrders = new BattleOrders();

  decode(message: Message, cursor: Cursor, session: Session, from: number, to: number): void {
    const head = message.readLayer(LOTR2, cursor, header);
    message.markPayload(cursor.source, cursor.at, cursor.end);
    const expected = expectedLength(head.opcode, head.length);
    if (message.isTraced && expected !== undefined && !WIRE_OPCODES.has(head.opcode))
      message.remark('this layout is from analyses of the executable; it has not been seen on the wire');
    this.check(message, head, cursor, expected);
    this.linkCopies(message, head, from);
    // A short message is malformed only if its layout has been seen on the wire; otherwise the layout may be wrong.
    if (expected !== undefined && expected > cursor.remaining && !WIRE_OPCODES.has(head.opcode)) {
      message.read(cursor, opaque);
      message.info = `${session.nameOf(from)}: ${(head as Lotr2Message).type} of an unforeseen length`;
      return;
    }
    const read = message.read(cursor, body) as Lotr2Message;
    if (cursor.remaining > 0) message.read(cursor, excess);
    if (head.checksum_ok) learnNames(read, session, from);
    let text = describeMessage(read, session, from, to);
    if (read.type === 'BATTLE_ORDER' && head.checksum_ok) {
      const first = this.battleOrders.earlierSend(from, read.order_number, read.repeat !== 0, message.frame);
      if (first !== undefined) {
        read.first_send_frame = first;
        text += ' (sent again)';
      }
    }
    message.info = head.copy === 1 ? text : `${text} (copy ${head.copy})`;
  }

  private check(message: Message, head: Value<typeof header>, cursor: Cursor, expected = head.length): void {
    const { opcode, length } = head;
    if (head.checksum_ok === false) {
      const actual = checksumOf(cursor.bytes, cursor.at, cursor.end);
      message.addExpert(
        LOTR2.experts.bad_checksum,
        `the checksum is ${head.checksum}, but the payload sums to ${actual}; the game discards the frame`,
        'checksum',
      );
    }
    if (length !== cursor.remaining) {
      message.addExpert(
        LOTR2.experts.bad_length,
        `the length says ${length}, but the payload has ${cursor.remaining} bytes`,
        'length',
      );
    }
    if (length !== expected) {
      const isSure = WIRE_OPCODES.has(opcode);
      const verb = isSure ? 'always has' : 'should have, by a layout not yet seen on the wire,';
      const kind = LOTR2.experts.unexpected_length;
      message.addExpert(
        isSure ? kind : { ...kind, severity: 'note' },
        `opcode ${opcode} ${verb} ${expected} bytes`,
        'length',
      );
    }
    if (opcode === 0 || opcode > HIGHEST_OPCODE) {
      message.addExpert(
        LOTR2.experts.undefined_opcode,
        `opcode ${opcode} is undefined; the game discards the frame`,
        'opcode',
      );
    }
    if (head.copy > 3 || head.seq > HIGHEST_SEQ) {
      message.addExpert(
        LOTR2.experts.bad_sequence,
        `the game numbers frames up to ${HIGHEST_SEQ} and copies up to 3`,
        'seq',
      );
    }
  }

  private linkCopies(message: Message, head: Value<typeof header>, from: number): void {
    const { opcode, seq } = head;
    this.recent ??= new Array<number>(RECENT_SIZE).fill(-1);
    const { recent, nextAt } = this;
    for (let back = SENT_SIZE; head.copy > 1 && back <= RECENT_SIZE; back += SENT_SIZE) {
      const at = (nextAt + RECENT_SIZE - back) % RECENT_SIZE;
      if (recent[at + SEQ] !== seq) continue;
      if (recent[at + OPCODE] !== opcode || recent[at + FROM] !== from) break;
      head.first_copy_frame = recent[at + FRAME] as number;
      return;
    }
    recent[nextAt + SEQ] = seq;
    recent[nextAt + OPCODE] = opcode;
    recent[nextAt + FROM] = from;
    recent[nextAt + FRAME] = message.frame.number;
    this.nextAt = (nextAt + SENT_SIZE) % RECENT_SIZE;
  }
}

export const lotr2 = {
  ...LOTR2,
  title: IDENTITY.title,
  holdsSecrets: false,
  layouts: () => [header, body, repeatedOrder, excess],
  meanings: MEANINGS,
  gameHeaderBytes: 4,
  payloadFacts: (message) => ({ seriesFields: ['opcode'], isCopy: isRepeat(message.partOf(LOTR2)) }),
} satisfies Protocol;
