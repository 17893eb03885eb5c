import { formatIpv4, formatMac, hexAt, isZero } from '../core/bytes.js';
import { Malformed } from '../core/cursor.js';
import type { Count, Decoder, Field, Kind } from '../core/field.js';
import { uint32LeAt } from '../core/words.js';
import { remaining } from './counts.js';

export type { Count } from '../core/field.js';
export { remaining, resolve } from './counts.js';

export type Endian = 'le' | 'be';

/** `format` names what `decode` does, for those who inspect the layout. */
export const sized = <T>(kind: Kind, format: string, length: Count, decode: Decoder<T>): Field<T> => ({
  kind,
  size: typeof length === 'number' ? length : undefined,
  wire: { node: 'sized', length, format, decode },
});

/** A whole number of 1 to 4 bytes. */
export const integer = (size: number, isSigned: boolean, endian: Endian): Field<number> => ({
  kind: 'integer',
  size,
  isSigned,
  wire: { node: 'integer', size, isSigned, isBigEndian: endian === 'be' },
});

/** Below this, a number holds the value, and is much quicker than a BigInt. */
const EXACT_HIGH_WORDS = 2 ** 21;

export function integer64(isSigned: boolean, endian: Endian): Field<string> {
  const read = `readBig${isSigned ? 'Int' : 'UInt'}64${endian === 'le' ? 'LE' : 'BE'}` as const;
  const decode: Decoder<string> = (bytes, at) =>
    endian === 'le' && uint32LeAt(bytes, at + 4) < EXACT_HIGH_WORDS
      ? `${uint32LeAt(bytes, at + 4) * 2 ** 32 + uint32LeAt(bytes, at)}`
      : String(bytes[read](at));
  return { ...sized('int64', `${isSigned ? 'i' : 'u'}64${endian}`, 8, decode), isSigned };
}

/** JSON has no NaN or infinity, and `null` would hide which it was. */
export const jsonFloat = (value: number): number | string => (Number.isFinite(value) ? value : String(value));

export function float(size: 4 | 8, endian: Endian): Field<number | string> {
  const read = `read${size === 4 ? 'Float' : 'Double'}${endian === 'le' ? 'LE' : 'BE'}` as const;
  return sized('float', `f${8 * size}${endian}`, size, (bytes, at) => jsonFloat(bytes[read](at)));
}

// Little-endian unless the name ends in `be`.
export const u8 = integer(1, false, 'le');
export const i8 = integer(1, true, 'le');
export const u16 = integer(2, false, 'le');
export const i16 = integer(2, true, 'le');
export const u24 = integer(3, false, 'le');
export const u32 = integer(4, false, 'le');
export const i32 = integer(4, true, 'le');
export const u64 = integer64(false, 'le');
export const f32 = float(4, 'le');
export const u16be = integer(2, false, 'be');
export const u32be = integer(4, false, 'be');

export const mac = sized('mac', 'mac', 6, formatMac);
export const ipv4 = sized('ip', 'ipv4', 4, formatIpv4);

/** Microsoft's layout: the first three groups are little-endian. */
export const guid = sized('guid', 'guid', 16, (bytes, at) =>
  [
    [3, 2, 1, 0],
    [5, 4],
    [7, 6],
    [8, 9],
    [10, 11, 12, 13, 14, 15],
  ]
    .map((group) => group.map((offset) => hexAt(bytes, at + offset)).join(''))
    .join('-'),
);

export const bytes = (size: Count): Field<string> =>
  sized('bytes', 'hex', size, (buffer, start, end) => buffer.toString('hex', start, end));

/** Bytes that mean nothing, and may hold stale memory. */
export const padding = (size: Count): Field<string> => ({
  ...sized('bytes', 'hex', size, (buffer, start, end) =>
    end <= buffer.length && isZero(buffer, start, end) ? '00'.repeat(end - start) : buffer.toString('hex', start, end),
  ),
  privacy: 'padding',
});

/** A game's own bytes: what `infer` studies and a layout file describes. */
export function payload(size: Count = remaining()): Field<string> {
  const field = bytes(size);
  return { ...field, privacy: 'payload', wire: { node: 'payload', inner: field.wire } };
}

function nulAt(buffer: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && buffer[at] !== 0) at++;
  return at;
}

/** UTF-8, cut at the first NUL. */
export const text = (size: Count): Field<string> =>
  sized('text', 'utf8', size, (buffer, start, end) => buffer.toString('utf8', start, nulAt(buffer, start, end)));

let windows1252: InstanceType<typeof TextDecoder> | undefined;

export function decodeWindows1252(buffer: Buffer, start: number, end: number): string {
  windows1252 ??= new TextDecoder('windows-1252');
  // Without `stream`, Node 20 and 22 decode this encoding as Latin-1.
  return windows1252.decode(buffer.subarray(start, nulAt(buffer, start, end)), { stream: true });
}

/** Windows-1252, cut at the first NUL. */
export const ansiText = (size: Count): Field<string> => sized('text', 'windows-1252', size, decodeWindows1252);

/** Latin-1 up to and including a NUL. */
export const terminatedText: Field<string> = {
  kind: 'text',
  wire: {
    node: 'custom',
    read(cursor) {
      const end = nulAt(cursor.bytes, cursor.at, Math.min(cursor.end, cursor.bytes.length));
      if (end === cursor.end) throw new Malformed(`${cursor.reading} has no terminator`);
      return cursor.bytes.toString('latin1', cursor.take(end + 1 - cursor.at), end);
    },
  },
};
