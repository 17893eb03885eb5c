import { fileSize, readFile } from '#platform';
import { CaptureError, systemReason } from '../core/errors.js';
import type { ByteSource } from './io.js';

/** A path, a capture's bytes, a `File` or `Blob`, or a stream of bytes. */
export type CaptureSource = string | URL | Uint8Array | BlobLike | AsyncIterable<Uint8Array>;

/** As much of a `Blob` as is used. */
interface BlobLike {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const CHUNK_SIZE = 64 * 1024;
/** Each read of a blob is a round trip to another process of the browser. */
const BLOB_READ_SIZE = 32 * CHUNK_SIZE;

const unreadable = (error: unknown): CaptureError =>
  new CaptureError(`the capture cannot be read: ${systemReason(error)}`, { cause: error });

async function* blobChunks(blob: BlobLike): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < blob.size; at += BLOB_READ_SIZE)
    yield new Uint8Array(await blob.slice(at, at + BLOB_READ_SIZE).arrayBuffer());
}

/** Ends as soon as the signal is aborted, even while a live stream has nothing to give. */
async function* untilAborted(chunks: Chunks, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const iterator = (async function* () {
    yield* chunks;
  })();
  let stopWaiting = (): void => {};
  const onAbort = (): void => stopWaiting();
  signal.addEventListener('abort', onAbort);
  try {
    while (!signal.aborted) {
      const next = await new Promise<IteratorResult<Uint8Array> | undefined>((resolve, reject) => {
        stopWaiting = () => resolve(undefined);
        iterator.next().then(resolve, reject);
      });
      if (!next || next.done) return;
      yield next.value;
    }
  } finally {
    signal.removeEventListener('abort', onAbort);
    // Closing waits for a read that is still under way.
    const closing = iterator.return().catch(() => {});
    if (!signal.aborted) await closing;
  }
}

function opener(source: CaptureSource): { size: number | undefined; open(): Chunks } {
  if (typeof source === 'string' || source instanceof URL)
    return { size: fileSize(source), open: () => readFile(source) };
  if (Symbol.asyncIterator in source) return { size: undefined, open: () => source };
  if (ArrayBuffer.isView(source)) return { size: source.byteLength, open: () => [source] };
  return { size: source.size, open: () => blobChunks(source) };
}

/** Throws CaptureError for a path that leads nowhere. */
export function byteSourceOf(source: CaptureSource, signal: AbortSignal | undefined): ByteSource {
  try {
    const { size, open } = opener(source);
    async function* chunks(): AsyncGenerator<Buffer> {
      try {
        for await (const chunk of signal ? untilAborted(open(), signal) : open()) {
          const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
          for (let at = 0; at < bytes.length; at += CHUNK_SIZE) yield bytes.subarray(at, at + CHUNK_SIZE);
        }
      } catch (error) {
        throw unreadable(error);
      }
    }
    return { size, isRepeatable: size !== undefined, chunks };
  } catch (error) {
    throw unreadable(error);
  }
}
