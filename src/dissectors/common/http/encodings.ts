import { deflate, inflate } from '#platform';
import { Malformed, type Source } from '../../../core/cursor.js';
import { LIMITS } from '../../../core/limits.js';
import type { Range } from '../../../core/message.js';
import { grouped } from '../../../core/text.js';
import type { Extent } from './parser.js';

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
  const packed = ([9, 6] as const).map((level) => deflate(bytes, 'gzip', level)).find(({ length }) => length <= size);
  if (!packed || packed.length === size) return packed;
  const name = Buffer.alloc(size - packed.length, 'x');
  name[name.length - 1] = 0;
  packed[3] = HAS_NAME;
  return Buffer.concat([packed.subarray(0, GZIP_HEADER), name, packed.subarray(GZIP_HEADER)]);
}

/** Inflating stops at the stream's end, so the slack is zeros. */
function deflateInto(bytes: Buffer, size: number, isRaw: boolean): Buffer | undefined {
  const packed = deflate(bytes, isRaw ? 'raw' : 'zlib', 9);
  return packed.length <= size ? Buffer.concat([packed], size) : undefined;
}

const hasZlibHeader = (bytes: Buffer): boolean =>
  bytes.length >= 2 && (bytes.readUInt8(0) & 0x0f) === 8 && bytes.readUInt16BE(0) % 31 === 0;

export const isInflatable = (encoding: string): boolean => /^(x-)?gzip$|^deflate$/.test(encoding);

/** Deflate's highest possible compression ratio. */
const LARGEST_RATIO = 1032;
/** What each compressed byte adds to the allowance. */
const INFLATION_RATIO = 64;

/** Inflates a capture's bodies from one allowance, so that many small bombs cost no more than one. */
export class Inflater {
  private allowance: number = LIMITS.httpBodyBytes;

  inflate({ source, start, end }: Range, encoding: string): Range {
    const packed = source.bytes.subarray(start, end);
    const isGzip = packed[0] === GZIP_START;
    // Many servers send "deflate" without the zlib header that the standard asks for.
    const isRaw = encoding === 'deflate' && !isGzip && !hasZlibHeader(packed);
    const maxOutputLength = Math.min(LIMITS.httpBodyBytes, this.allowance + INFLATION_RATIO * packed.length);
    // Charged in advance, since a damaged stream may fail only at its very end.
    this.allowance = Math.max(0, maxOutputLength - LARGEST_RATIO * packed.length);
    let bytes: Buffer | undefined;
    try {
      bytes = inflate(packed, isRaw, maxOutputLength);
    } catch {
      throw new Malformed(`the body is not valid ${encoding}`);
    }
    if (!bytes) {
      throw new Malformed(
        maxOutputLength === LIMITS.httpBodyBytes
          ? `the body inflates past the limit of ${grouped(LIMITS.httpBodyBytes)} bytes`
          : `the body inflates past the limit of ${INFLATION_RATIO} times its size, as earlier ones did`,
      );
    }
    this.allowance = maxOutputLength - bytes.length;
    const repack = (edited: Buffer): Buffer | undefined =>
      isGzip ? gzipInto(edited, packed.length) : deflateInto(edited, packed.length, isRaw);
    return whole({ bytes, unpacked: { name: 'Inflated body', from: source, ranges: [[start, end]], repack } });
  }
}
