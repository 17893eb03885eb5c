import { type Cursor, Malformed } from '../../../core/cursor.js';
import type { Fields, Value } from '../../../core/field.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { Slice } from '../../../core/slice.js';
import { custom, record, struct, when } from '../../../schema/layout.js';
import { u8, u32 } from '../../../schema/scalars.js';
import { flags, measured } from '../../../schema/traits.js';
import { Reassembly } from '../../common/reassembly.js';
import { startsSystemMessage } from './envelope.js';

// All of this is from Microsoft's specification. No capture of it is known.

const [RELIABLE, ACKNOWLEDGEMENT, LAST, FIRST, DATA, NEVER_SENT] = [0x01, 0x02, 0x08, 0x10, 0x20, 0xc0];
const FLAG_NAMES = {
  1: 'RELIABLE',
  2: 'ACK',
  4: 'ACK_AT_ONCE',
  8: 'LAST',
  0x10: 'FIRST',
  0x20: 'DATA',
  0x40: 'BIG',
  0x80: 'EXTENDED',
};
/** At most 24 messages are outstanding, so one this far behind is finished and its id may come again. */
const MESSAGES_REMEMBERED = 64;
/** A retry has a new serial. The same one after this long is no second sight of the packet either. */
const RENUMBERED_AFTER_SECONDS = 1;

/** Seven bits a byte, low bits first. */
const playerIndex = custom('integer', (cursor) => {
  let index = 0;
  for (let shift = 0; shift < 21; shift += 7) {
    const byte = cursor.bytes.readUInt8(cursor.take(1));
    index |= (byte & 0x7f) << shift;
    if (byte < 0x80) return index;
  }
  throw new Malformed(`${cursor.reading} is longer than three bytes`);
});

const isAcknowledgement = (fields: Fields): boolean =>
  (Number(fields.flags) & (ACKNOWLEDGEMENT | DATA)) === ACKNOWLEDGEMENT;

export const reliableHeader = record({
  reliable: struct({
    from_index: playerIndex,
    to_index: playerIndex,
    flags: flags(u8, FLAG_NAMES),
    message_id: u8,
    sequence: u8,
    serial: u8,
    acknowledgement: when(isAcknowledgement, { bytes_received: u32, tick_count: measured(u32, 'ms') }),
  }),
});

/** Whether a header and the start of a system message stand at `at`. A join opens so, before any player is known. */
export function wrapsSystemMessage(bytes: Buffer, at: number): boolean {
  let flagsAt = at;
  for (let indexes = 0; indexes < 2; flagsAt++) {
    if (flagsAt - at === 6 || flagsAt >= bytes.length) return false;
    if (bytes.readUInt8(flagsAt) < 0x80) indexes++;
  }
  return (
    startsSystemMessage(bytes, flagsAt + 4) &&
    (bytes.readUInt8(flagsAt) & (FIRST | DATA | NEVER_SENT)) === (FIRST | DATA)
  );
}

interface Outstanding {
  readonly fragments: Reassembly;
  /** Of the first of its packets that was captured. */
  readonly opening: { readonly sequence: number; readonly serial: number; readonly time: number };
  first?: number;
  last?: number;
}

/** One direction of DirectPlay's reliable protocol. */
export class ReliableStream {
  private readonly messages = new Map<string, Outstanding>();

  constructor(private readonly context: DissectionContext) {}

  /** Reads the header. Returns `here` if a whole message follows at the cursor, or the fragments if this one completes them. */
  decode(message: Message, cursor: Cursor): 'here' | Slice[] | undefined {
    const fields: Value<typeof reliableHeader> & Fields = message.read(cursor, reliableHeader);
    const { flags: bits, message_id, sequence, serial, from_index, to_index } = fields.reliable;
    message.remark('the reliable protocol is read by its specification; it has not been seen on the wire');
    if (bits & NEVER_SENT)
      throw new Malformed('the big and extended formats are never sent by Windows, and are not decoded');
    if (isAcknowledgement(fields.reliable)) {
      fields.type = 'RELIABLE_ACK';
      message.info = `acknowledges message ${message_id} up to fragment ${sequence}`;
      return undefined;
    }
    const state = this.outstanding(
      `${from_index} ${to_index} ${bits & RELIABLE} ${message_id}`,
      message,
      sequence,
      serial,
    );
    const isNew = state.fragments.add(sequence, message.slice(cursor.at, cursor.end));
    if (bits & FIRST) state.first = sequence;
    if (bits & LAST) state.last = sequence;
    const { first, last } = state;
    const isSized = isNew && first !== undefined && last !== undefined;
    const parts = isSized
      ? state.fragments.take(((last - first) & 0xff) + 1, (nth) => (first + nth) & 0xff)
      : undefined;
    if (parts?.length === 1) return 'here';
    fields.type = 'RELIABLE_FRAGMENT';
    message.mask('_fragment', cursor.source, cursor.at, cursor.end, 'carried');
    message.info = `fragment ${sequence} of message ${message_id}${isNew ? '' : `, sent again (serial ${serial})`}`;
    return parts;
  }

  private outstanding(key: string, { frame }: Message, sequence: number, serial: number): Outstanding {
    const earlier = this.messages.get(key);
    if (earlier) {
      const { opening } = earlier;
      const isSamePacket = opening.sequence === sequence && opening.serial === serial;
      if (!isSamePacket || frame.time - opening.time < RENUMBERED_AFTER_SECONDS) return earlier;
      // A machine that joins again numbers its messages from the start.
      earlier.fragments.flush();
      this.messages.delete(key);
    }
    const state = { fragments: new Reassembly(this.context, frame), opening: { sequence, serial, time: frame.time } };
    this.messages.set(key, state);
    for (const [oldest, { fragments }] of this.messages) {
      if (this.messages.size <= MESSAGES_REMEMBERED) break;
      fragments.flush();
      this.messages.delete(oldest);
    }
    return state;
  }
}
