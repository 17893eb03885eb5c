import type { Reader } from 'protobufjs';
import { type Cursor, Malformed, NOT_CAPTURED } from '../../core/cursor.js';

const LONGEST_VARINT = 10;

export const readUint32 = (reader: Reader): number => reader.uint32();

/** Runs a read that must stay before `end`, turning the library's errors into ours. */
export function attempt<T>(reader: Reader, end: number, cursor: Cursor, read: (reader: Reader) => T): T {
  let value: T;
  try {
    value = read(reader);
  } catch (error) {
    if (!(error instanceof RangeError)) throw new Malformed(`the protobuf is invalid: ${(error as Error).message}`);
    throw end > cursor.bytes.length ? NOT_CAPTURED : new Malformed('a protobuf value runs past the end of its message');
  }
  if (reader.pos > end) throw new Malformed('a protobuf value runs past the end of its message');
  return value;
}

/** Most are one byte. */
export function readVarint(reader: Reader, end: number, cursor: Cursor): number {
  const { bytes } = cursor;
  const { pos } = reader;
  if (pos >= end || pos >= bytes.length || (bytes[pos] as number) >= 0x80)
    return attempt(reader, end, cursor, readUint32);
  reader.pos = pos + 1;
  return bytes[pos] as number;
}

/** Reads a length and returns where the value ends. */
export function delimit(reader: Reader, end: number, cursor: Cursor): number {
  const start = reader.pos;
  const length = readVarint(reader, end, cursor);
  if (reader.pos + length > end)
    throw new Malformed(`a protobuf field claims ${length} bytes, but ${end - reader.pos} remain`);
  if (cursor.message.isTraced) cursor.message.markSyntax(cursor.source, start, reader.pos);
  return reader.pos + length;
}

/** Steps over a varint, unless something is wrong with it. */
export function skipVarint(reader: Reader, end: number, { bytes }: Cursor): boolean {
  const limit = Math.min(end, bytes.length, reader.pos + LONGEST_VARINT);
  let at = reader.pos;
  while (at < limit && (bytes[at] as number) >= 0x80) at++;
  if (at < limit) reader.pos = at + 1;
  return at < limit;
}
