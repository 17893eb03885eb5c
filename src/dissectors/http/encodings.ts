import { Malformed, type Source } from '../../core/cursor.js';
import { lazyLibrary } from '../../core/lazy.js';
import { LIMITS } from '../../core/limits.js';
import type { Range } from '../../core/message.js';
import { grouped } from '../../core/text.js';
import type { Extent } from './parser.js';

const zlib = lazyLibrary<typeof import('node:zlib')>('node:zlib');

const whole = (source: Source): Range => ({ source, start: 0, end: source.bytes.length });

export function dechunk(from: Source, ranges: readonly Extent[]): Range {
  const bytes = Buffer.concat(ranges.map(([start, end]) => from.bytes.subarray(start, end)));
  return whole({ bytes, unpacked: { name: 'Body without chunking', from, ranges, repack: (edited) => edited } });
}

const GZIP_START = 0x1f;
const GZIP_HEADER = 10;
const HAS_NAME = 8;

/** Compresses into exactly `size` bytes, taking up the slack with the header's file name. */
function gzipInto(bytes: Buffer, size: number): Buffer | undefined {
  const packed = [9, 6]
    .map((level) => zlib().gzipSync(bytes, { level, memLevel: 9 }))
    .find(({ length }) => length <= size);
  if (!packed || packed.length === size) return packed;
  const name = Buffer.alloc(size - packed.length, 'x');
  name[name.length - 1] = 0;
  packed[3] = HAS_NAME;
  return Buffer.concat([packed.subarray(0, GZIP_HEADER), name, packed.subarray(GZIP_HEADER)]);
}

/** Inflating stops at the stream's end, so the slack is zeros. */
function deflateInto(bytes: Buffer, size: number): Buffer | undefined {
  const packed = zlib().deflateSync(bytes, { level: 9, memLevel: 9 });
  return packed.length <= size ? Buffer.concat([packed], size) : undefined;
}

export const isInflatable = (encoding: string): boolean => /^(x-)?gzip$|^deflate$/.test(encoding);

export function inflate({ source, start, end }: Range, encoding: string): Range {
  let bytes: Buffer;
  try {
    bytes = zlib().unzipSync(source.bytes.subarray(start, end), { maxOutputLength: LIMITS.httpBodyBytes });
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw new Malformed(
      isTooLarge
        ? `the body inflates past the limit of ${grouped(LIMITS.httpBodyBytes)} bytes`
        : `the body is not valid ${encoding}`,
    );
  }
  const repack = (edited: Buffer): Buffer | undefined =>
    (source.bytes[start] === GZIP_START ? gzipInto : deflateInto)(edited, end - start);
  return whole({ bytes, unpacked: { name: 'Inflated body', from: source, ranges: [[start, end]], repack } });
}
