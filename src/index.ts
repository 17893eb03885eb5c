import { createReadStream } from 'node:fs';
import { CaptureError, systemReason } from './core/errors.js';
import type { Notice } from './core/notice.js';
import type { Layers } from './dissectors/types.js';
import { type RecordEnvelope, toRecord } from './output/messages/json.js';
import { run } from './tasks/run.js';
import { Setup, type SetupOptions } from './tasks/setup.js';

export { CaptureError, UsageError } from './core/errors.js';
export type { Expert } from './core/message.js';
export type { DecodeAs } from './engine/catalog.js';
export type { Layers, Notice };

/** One message, as `-T ndjson` prints it. A layer of a message with an expert error may lack fields. */
export type CaptureRecord = RecordEnvelope & Partial<Layers> & Record<string, unknown>;

/** A path, a capture's bytes, or a stream of them. */
export type CaptureSource = string | URL | Uint8Array | AsyncIterable<Uint8Array>;

export interface ReadOptions extends SetupOptions {
  /** A display filter, as with `-Y`. */
  readonly filter?: string;
  /** Hears at the end what was lost or left undecoded. */
  readonly onNotice?: (notice: Notice) => void;
}

const CHUNK_SIZE = 64 * 1024;

async function* chunksOf(source: CaptureSource): AsyncGenerator<Buffer> {
  const isPath = typeof source === 'string' || source instanceof URL;
  try {
    for await (const chunk of isPath ? createReadStream(source) : source instanceof Uint8Array ? [source] : source) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      for (let at = 0; at < bytes.length; at += CHUNK_SIZE) yield bytes.subarray(at, at + CHUNK_SIZE);
    }
  } catch (error) {
    throw new CaptureError(`the capture cannot be read: ${systemReason(error)}`, { cause: error });
  }
}

/**
 * A capture's records, read as they are asked for. Throws UsageError for a wrong filter or layout,
 * and CaptureError for a damaged capture, after the records that came before the damage.
 */
export async function* readRecords(
  source: CaptureSource,
  options: ReadOptions = {},
): AsyncGenerator<CaptureRecord, void> {
  const setup = await Setup.from(options);
  const filter = await setup.filter(options.filter ?? '', 'filter');
  const ready: CaptureRecord[] = [];
  const engine = setup.engine({}, { message: (message) => filter.matches(message) && ready.push(toRecord(message)) });
  const chunks = chunksOf(source);
  const steps = run(chunks, engine);
  try {
    let step = await steps.next();
    for (; !step.done; step = await steps.next()) yield* ready.splice(0);
    yield* ready;
    for (const notice of step.value.totals.notices) options.onNotice?.(notice);
    if (step.value.failure) throw step.value.failure;
  } finally {
    await chunks.return(undefined);
  }
}
