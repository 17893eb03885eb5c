import type { Source } from '../../core/cursor.js';
import type { Range } from '../../core/message.js';

/** A digit as it may be written: JSON lets a slash be escaped, and any character be given by number. */
const DIGIT = /\\u00[0-9a-fA-F]{2}|\\\/|\\[nr]|[\w+/]/g;
const isDigit = (token: string): boolean => !/^\\([nr]|u00(3[dD]|0[aAdD]))$/.test(token);

/** Writes new digits over the old ones, keeping line breaks and the length. */
function rewrite(original: string, bytes: Buffer): Buffer {
  const digits = bytes.toString('base64');
  let next = 0;
  let spare = 0;
  const rewritten = original.replace(DIGIT, (token) => {
    if (!isDigit(token)) return token;
    const digit = digits[next++] ?? '';
    if (token.length === 6) return `\\u00${digit.charCodeAt(0).toString(16)}`;
    if (token.length === 2 && digit === '/') return token;
    spare += token.length - 1;
    return digit;
  });
  // Base64 decoders skip white space.
  return Buffer.from(rewritten + ' '.repeat(spare), 'latin1');
}

/** What the base64 in `range` decodes to. `text` is its value, where the range holds it escaped. */
export function base64Source(name: string, range: Range, text?: string): Source | undefined {
  const original = range.source.bytes.toString('latin1', range.start, range.end);
  const digits = (text ?? original).replace(/\s/g, '');
  if (!/^[A-Za-z0-9+/]*={0,2}$/.test(digits)) return undefined;
  return {
    bytes: Buffer.from(digits, 'base64'),
    unpacked: {
      name: `${name}, decoded from base64`,
      from: range.source,
      ranges: [[range.start, range.end]],
      repack: (bytes) => rewrite(original, bytes),
    },
  };
}
