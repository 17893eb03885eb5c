import { type Cursor, Malformed } from '../../../core/cursor.js';
import type { Fields, Layout } from '../../../core/field.js';
import { IPX_HEADER } from '../../../core/ipx.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext, Protocol } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { readGameData } from '../game-bytes.js';
import { IPX, maskedData } from './layouts.js';

/** A protocol that IPX may carry. */
export interface Passenger {
  readonly protocol: Protocol;
  /** Whether a payload that starts `at` proves it, with nothing else known. */
  isEvident(bytes: Buffer, at: number): boolean;
  /** A looser test: whether its secrets could be in these bytes. */
  resembles(bytes: Buffer): boolean;
  /** One for each run. It adds its layer and returns true if the payload is its own. */
  createDecoder(context: DissectionContext): (message: Message, cursor: Cursor) => boolean;
}

/** Begins the layer with `known`, and leaves the cursor at the payload. */
export function readHeader(message: Message, cursor: Cursor, layout: Layout<{ length: number }>, known: Fields): void {
  const size = cursor.remaining;
  message.begin(IPX, known);
  const { length } = message.read(cursor, layout);
  if (length < IPX_HEADER) throw new Malformed(`a length of ${length} cannot hold the header`);
  if (length !== size) message.addExpert(IPX.experts.bad_length, `the packet has ${counted(size, 'byte')}`, 'length');
}

/** Reads what follows the header: the passenger's message, or else a game's own bytes. */
export function payloadReader(
  passenger: Passenger,
  context: DissectionContext,
): (message: Message, cursor: Cursor) => void {
  const decodePassenger = passenger.createDecoder(context);
  return (message, cursor) => {
    if (cursor.remaining > 0 && decodePassenger(message, cursor)) return;
    message.info = counted(cursor.remaining, 'byte');
    if (passenger.resembles(cursor.bytes)) {
      message.remark(`it may hold ${passenger.protocol.title} behind an unknown header, so it is masked`);
      message.read(cursor, maskedData);
    } else readGameData(message, cursor);
  };
}
