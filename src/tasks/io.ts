import type { ScratchStore } from '../platform/contract.js';

export type { ScratchStore };

/** A capture's bytes. */
export interface ByteSource {
  /** What an error calls it. */
  readonly name?: string;
  /** In bytes, where it is known beforehand. */
  readonly size?: number | undefined;
  /** Whether `chunks` may be called again. If not, a task with several passes keeps a copy in a scratch store. */
  readonly isRepeatable: boolean;
  /** Set by a live source that its user has ended, so that half a last packet does not count as damage. */
  readonly wasInterrupted?: boolean;
  /** From the first byte. Throws CaptureError. */
  chunks(): AsyncIterable<Buffer>;
}

/** Takes a task's result, in order, and may keep the bytes that it is given. */
export interface ByteSink {
  write(bytes: Uint8Array): void;
  /** Awaited now and then, so that a slow reader holds the task back. */
  drain?(): Promise<void>;
}

export interface Progress {
  /** Counts a task's passes from 1. */
  readonly pass: number;
  readonly bytesRead: number;
  /** Undefined for a stream. */
  readonly totalBytes: number | undefined;
  /** True in the last call of a pass, however that pass ended. */
  readonly isDone: boolean;
}

const CHUNK_SIZE = 64 * 1024;

/** What has been appended to a store, as a source. */
export const sourceOfScratch = (store: ScratchStore, size?: number): ByteSource => ({
  size,
  isRepeatable: true,
  async *chunks() {
    for (let at = 0; ; at += CHUNK_SIZE) {
      const chunk = store.read(at, CHUNK_SIZE);
      if (chunk.length === 0) return;
      yield chunk;
    }
  },
});

/** Copies a store to a sink, at the sink's pace. */
export async function copyScratch(store: ScratchStore, sink: ByteSink): Promise<void> {
  for await (const chunk of sourceOfScratch(store).chunks()) {
    sink.write(chunk);
    await sink.drain?.();
  }
}
