import { formatIpv4, formatMac, hexAt, isZero } from '../core/bytes.js';
import { type Cursor, Malformed } from '../core/cursor.js';
import type { Field, Fields, Kind } from '../core/field.js';

/** A number of bytes or elements: fixed, held by an earlier field of that name, or computed. */
export type Count = number | string | ((cursor: Cursor, fields: Fields) => number);

export function resolve(count: Count, cursor: Cursor, fields: Fields): number {
  if (typeof count === 'number') return count;
  if (typeof count === 'function') return count(cursor, fields);
  return Number((count[0] === '_' ? cursor.scratch : fields)[count] ?? 0);
}

/** All that remains, less a trailer. */
export const remaining =
  (less = 0): Count =>
  (cursor) =>
    cursor.remaining - less;

export function scalar<T>(kind: Kind, size: number, decode: (bytes: Buffer, at: number) => T): Field<T> {
  return { kind, size, read: (cursor) => decode(cursor.bytes, cursor.take(size)) };
}

export function sized<T>(kind: Kind, size: Count, decode: (bytes: Buffer, start: number, end: number) => T): Field<T> {
  return {
    kind,
    size: typeof size === 'number' ? size : undefined,
    read(cursor, into) {
      const start = cursor.take(resolve(size, cursor, into));
      return decode(cursor.bytes, start, cursor.at);
    },
  };
}

/** JSON has no NaN or infinity, and `null` would hide which it was. */
export const jsonFloat = (value: number): number | string => (Number.isFinite(value) ? value : String(value));

// Little-endian unless the name ends in `be`.
export const u8 = scalar('integer', 1, (bytes, at) => bytes[at] as number);
export const i8 = scalar('integer', 1, (bytes, at) => bytes.readInt8(at));
export const u16 = scalar('integer', 2, (bytes, at) => bytes.readUInt16LE(at));
export const i16 = scalar('integer', 2, (bytes, at) => bytes.readInt16LE(at));
export const u24 = scalar('integer', 3, (bytes, at) => bytes.readUIntLE(at, 3));
export const u32 = scalar('integer', 4, (bytes, at) => bytes.readUInt32LE(at));
export const i32 = scalar('integer', 4, (bytes, at) => bytes.readInt32LE(at));
export const u64 = scalar('int64', 8, (bytes, at) => bytes.readBigUInt64LE(at).toString());
export const f32 = scalar('float', 4, (bytes, at) => jsonFloat(bytes.readFloatLE(at)));
export const u16be = scalar('integer', 2, (bytes, at) => bytes.readUInt16BE(at));
export const u32be = scalar('integer', 4, (bytes, at) => bytes.readUInt32BE(at));

export { formatIpv4, formatMac, isZero };

export const mac = scalar('mac', 6, formatMac);
export const ipv4 = scalar('ip', 4, formatIpv4);

/** Microsoft's layout: the first three groups are little-endian. */
export const guid = scalar('guid', 16, (bytes, at) =>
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
  sized('bytes', size, (buffer, start, end) => buffer.toString('hex', start, end));

/** Bytes that mean nothing, and may hold stale memory. */
export const padding = (size: Count): Field<string> => ({ ...bytes(size), privacy: 'padding' });

/** A game's own bytes: what `infer` studies and a layout file describes. */
export function payload(size: Count = remaining()): Field<string> {
  const field = bytes(size);
  return {
    ...field,
    privacy: 'payload',
    read(cursor, into, name) {
      const start = cursor.at;
      const value = field.read(cursor, into, name);
      cursor.message.markPayload(cursor.source, start, cursor.at);
      return value;
    },
  };
}

function nulAt(buffer: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && buffer[at] !== 0) at++;
  return at;
}

/** UTF-8, cut at the first NUL. */
export const text = (size: Count): Field<string> =>
  sized('text', size, (buffer, start, end) => buffer.toString('utf8', start, nulAt(buffer, start, end)));

let windows1252: InstanceType<typeof TextDecoder> | undefined;

export function decodeWindows1252(buffer: Buffer, start: number, end: number): string {
  windows1252 ??= new TextDecoder('windows-1252');
  // Without `stream`, Node 20 and 22 decode this encoding as Latin-1.
  return windows1252.decode(buffer.subarray(start, nulAt(buffer, start, end)), { stream: true });
}

/** Windows-1252, cut at the first NUL. */
export const ansiText = (size: Count): Field<string> => sized('text', size, decodeWindows1252);

/** Latin-1 up to and including a NUL. */
export const terminatedText: Field<string> = {
  kind: 'text',
  read(cursor) {
    const end = nulAt(cursor.bytes, cursor.at, Math.min(cursor.end, cursor.bytes.length));
    if (end === cursor.end) throw new Malformed(`${cursor.reading} has no terminator`);
    return cursor.bytes.toString('latin1', cursor.take(end + 1 - cursor.at), end);
  },
};
