import { Decompress, deflateSync, Gunzip, gzipSync, Inflate, zlibSync } from 'fflate';
import { GzipError, type Platform } from './contract.js';

/** fflate inflates all that it is given at once, so it is given little: this much makes at most about 1 MB. */
const SLICE = 1024;
const UNEXPECTED_END = 0;

function* slices(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += SLICE) yield bytes.subarray(at, at + SLICE);
}

export const inflate: Platform['inflate'] = (packed, isRaw, limit) => {
  const parts: Buffer[] = [];
  let length = 0;
  const inflater = new (isRaw ? Inflate : Decompress)((part: Uint8Array) => {
    parts.push(Buffer.from(part));
    length += part.length;
  });
  for (const slice of slices(packed)) {
    inflater.push(slice);
    if (length > limit) return undefined;
  }
  inflater.push(new Uint8Array(0), true);
  return length > limit ? undefined : Buffer.concat(parts);
};

export const inflateStart: Platform['inflateStart'] = (packed) => {
  const parts: Buffer[] = [];
  new Gunzip((part) => parts.push(Buffer.from(part))).push(packed);
  return Buffer.concat(parts);
};

const DEFLATERS = { gzip: gzipSync, zlib: zlibSync, raw: deflateSync };

export const deflate: Platform['deflate'] = (bytes, wrapper, level) =>
  Buffer.from(DEFLATERS[wrapper](bytes, { level, mtime: 0 }));

export const gunzip: Platform['gunzip'] = async function* (input) {
  const parts: Buffer[] = [];
  const inflater = new Gunzip((part) => parts.push(Buffer.from(part)));
  function push(bytes: Uint8Array, isLast = false): Buffer[] {
    try {
      inflater.push(bytes, isLast);
    } catch (error) {
      const { message, code } = error as Error & { code: number };
      throw new GzipError(message, code === UNEXPECTED_END);
    }
    return parts.splice(0);
  }
  for await (const chunk of input) for (const slice of slices(chunk)) yield* push(slice);
  yield* push(new Uint8Array(0), true);
};
