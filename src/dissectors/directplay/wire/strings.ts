import { type Cursor, Malformed, NOT_CAPTURED } from '../../../core/cursor.js';
import { custom } from '../../../schema/layout.js';
import { decodeWindows1252 } from '../../../schema/scalars.js';

/** DirectPlay's strings are UTF-16, but some games hand it 8-bit text, which it copies as it is. */
export type TextForm = '8-bit' | 'utf16';

export function setTextForm(cursor: Cursor, form: TextForm | undefined): void {
  if (form) cursor.scratch._text_form = form;
}

/** The index of the zero 16-bit unit that ends the string at `start`, or -1. */
export function terminatorOf(bytes: Buffer, start: number, end: number): number {
  for (let at = start; at + 2 <= end; at += 2) if (bytes[at] === 0 && bytes[at + 1] === 0) return at;
  return -1;
}

/** Latin UTF-16 never passes, as its second byte is zero. A few CJK names do, so a known game decides first. */
function looks8Bit(text: Buffer): boolean {
  const zero = text.indexOf(0);
  const beforeZero = zero < 0 ? text : text.subarray(0, zero);
  return beforeZero.length >= 2 && beforeZero.every((byte) => byte >= 0x20 && byte < 0x7f);
}

/** 8-bit text has no zero after each letter. */
const isLatinUtf16 = (text: Buffer): boolean => text.every((byte, at) => at % 2 === 0 || byte === 0);

function formOf(text: Buffer, ofGame: unknown): TextForm {
  if (ofGame === 'utf16' || (text.length > 2 && isLatinUtf16(text))) return 'utf16';
  return ofGame === '8-bit' || looks8Bit(text) ? '8-bit' : 'utf16';
}

export const string = custom('text', (cursor) => {
  const { bytes, at: start } = cursor;
  const end = terminatorOf(bytes, start, Math.min(cursor.end, bytes.length));
  if (end < 0) throw cursor.end > bytes.length ? NOT_CAPTURED : new Malformed(`${cursor.reading} has no terminator`);
  cursor.take(end + 2 - start);
  const form = formOf(bytes.subarray(start, end), cursor.scratch._text_form);
  return form === '8-bit' ? decodeWindows1252(bytes, start, end) : bytes.toString('utf16le', start, end);
});
