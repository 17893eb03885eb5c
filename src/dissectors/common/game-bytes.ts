import type { Cursor } from '../../core/cursor.js';
import type { Field } from '../../core/field.js';
import type { Message } from '../../core/message.js';
import { record } from '../../schema/layout.js';
import { bytes, type Count, payload } from '../../schema/scalars.js';

/** Undecoded bytes among a message's fields. They are shown and blanked as a payload is, but `infer` does not study them. */
export const gameBytes = (size: Count): Field<string> => ({ ...bytes(size), privacy: 'payload' });

/** The rest of a message, where it is a game's own bytes. */
export const gameData = record({ data: payload() });

/** Reads `gameData`, and ends the description with its first bytes. */
export function readGameData(message: Message, cursor: Cursor): void {
  if (message.isBrief) message.markPayload(cursor.source, cursor.take(cursor.remaining), cursor.at);
  else message.read(cursor, gameData);
  message.previewPayload();
}
