import { isUtf8 } from '#platform';
import { REDACTED } from '../../core/field.js';
import type { Message } from '../../core/message.js';
import { shortened } from '../../core/text.js';

const [SHORTEST_TEXT, LONGEST_TEXT] = [3, 64];
const MOST_BYTES_PER_CHARACTER = 4;
const [SPACE, DELETE] = [0x20, 0x7f];

/** Ends the description with the payload, whose field is `value`: in quotes where it is plain text, as a lobby's often is. */
export function previewText(message: Message, value: string | undefined): void {
  if (!value || value === REDACTED || !message.payload) return;
  const { source, start, end } = message.payload;
  let at = start;
  while (at < end && (source.bytes[at] as number) >= SPACE && source.bytes[at] !== DELETE) at++;
  const isShort = end - start >= SHORTEST_TEXT && end - start <= MOST_BYTES_PER_CHARACTER * LONGEST_TEXT;
  const bytes = at === end && isShort ? source.bytes.subarray(start, end) : undefined;
  if (bytes && isUtf8(bytes)) message.quote = `: "${shortened(bytes.toString(), LONGEST_TEXT)}"`;
  else message.previewPayload();
}
