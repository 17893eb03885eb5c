import { type Cursor, Malformed } from '../../../../core/cursor.js';
import type { Message } from '../../../../core/message.js';

/** Whether the bytes from `at` to `end` agree with `magic`, as far as they go. */
export function mayStartWith(magic: string, bytes: Buffer, at: number, end = bytes.length): boolean {
  for (let index = 0; index < magic.length && at + index < end; index++)
    if (bytes[at + index] !== magic.charCodeAt(index)) return false;
  return true;
}

export const startsWith = (magic: string, bytes: Buffer, at: number, end = bytes.length): boolean =>
  end - at >= magic.length && mayStartWith(magic, bytes, at, end);

/** Bytes without the magic are another program's, so they are masked. */
export function expectMagic(magic: string, message: Message, { source, bytes, at, end }: Cursor): void {
  if (mayStartWith(magic, bytes, at)) return;
  message.mask('_unknown', source, at, end);
  throw new Malformed(`it does not start with ${magic}`);
}
