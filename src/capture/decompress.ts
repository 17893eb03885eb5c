import { GzipError, gunzip } from '#platform';
import { CaptureError } from '../core/errors.js';
import { grouped } from '../core/text.js';

export type Chunks = AsyncIterable<Buffer>;

const ZSTD_FRAME = 0xfd2fb528;
const ZSTD_SKIPPABLE = 0x184d2a50;
/** The decoder allocates the window that a frame asks for. This one is enough for `zstd -19`. */
const ZSTD_WINDOW_LIMIT = 32 * 1024 * 1024;
const ZSTD_LONGEST_HEADER = 18;

async function* ungzip(input: Chunks): Chunks {
  try {
    yield* gunzip(input);
  } catch (error) {
    if (!(error instanceof GzipError)) throw error;
    throw new CaptureError(
      error.isCutShort
        ? 'the file is cut short: its gzip stream ends early'
        : `the gzip stream is damaged: ${error.message}`,
    );
  }
}

/** The header's length, after checking the window that it asks for. */
function zstdHeaderLength(header: Buffer): number {
  const descriptor = header.readUInt8(4);
  const isSingleSegment = (descriptor & 0x20) !== 0;
  const sizeAt = (isSingleSegment ? 5 : 6) + ((1 << (descriptor & 3)) >> 1);
  const sizeLength = descriptor >> 6 === 0 ? Number(isSingleSegment) : 1 << (descriptor >> 6);
  const window = isSingleSegment
    ? header.readUIntLE(sizeAt, Math.min(sizeLength, 6))
    : 2 ** (10 + (header.readUInt8(5) >> 3));
  if (window > ZSTD_WINDOW_LIMIT) {
    throw new CaptureError(
      `the zstd window of ${grouped(window)} bytes is over the limit of ${grouped(ZSTD_WINDOW_LIMIT)}; use: zstd -dc --long=31 FILE | playshark -`,
    );
  }
  return sizeAt + sizeLength;
}

/** Walks the frames, so that the decoder gets one block at a time and cannot be made to inflate gigabytes at once. */
async function* unzstd(input: Chunks): Chunks {
  const { Decompress } = await import('fzstd');
  const inflated: Buffer[] = [];
  const chunks = input[Symbol.asyncIterator]();
  let pending: Buffer = Buffer.alloc(0);
  const fill = async (size: number): Promise<boolean> => {
    while (pending.length < size) {
      const next = await chunks.next();
      if (next.done) return false;
      pending = Buffer.concat([pending, next.value]);
    }
    return true;
  };
  const take = async (size: number): Promise<Buffer> => {
    if (!(await fill(size))) throw new CaptureError('the file is cut short: its zstd stream ends early');
    const taken = pending.subarray(0, size);
    pending = pending.subarray(size);
    return taken;
  };
  while (await fill(1)) {
    await fill(ZSTD_LONGEST_HEADER);
    const header = Buffer.concat([pending], ZSTD_LONGEST_HEADER);
    if ((header.readUInt32LE(0) & ~15) === ZSTD_SKIPPABLE) {
      for (let left = 8 + header.readUInt32LE(4); left > 0; left -= 65536) await take(Math.min(left, 65536));
      continue;
    }
    if (header.readUInt32LE(0) !== ZSTD_FRAME) throw new CaptureError('the zstd stream is damaged: a frame is missing');
    const decoder = new Decompress((block) => inflated.push(Buffer.from(block)));
    let before = await take(zstdHeaderLength(header));
    for (let isLast = false; !isLast; before = Buffer.alloc(0)) {
      const blockHeader = await take(3);
      const word = blockHeader.readUIntLE(0, 3);
      isLast = (word & 1) === 1;
      const checksum = isLast ? header.readUInt8(4) & 4 : 0;
      const body = await take(((word & 6) === 2 ? 1 : word >> 3) + checksum);
      try {
        decoder.push(Buffer.concat([before, blockHeader, body]), isLast);
      } catch (error) {
        throw new CaptureError(`the zstd stream is damaged: ${(error as Error).message}`);
      }
      yield* inflated.splice(0);
    }
  }
}

/** The decompressor for a file that starts so, if it is compressed. */
export function decompressorFor(head: Buffer): ((input: Chunks) => Chunks) | undefined {
  if (head.readUInt16BE(0) === 0x1f8b) return ungzip;
  const magic = head.readUInt32LE(0);
  return magic === ZSTD_FRAME || (magic & ~15) === ZSTD_SKIPPABLE ? unzstd : undefined;
}
