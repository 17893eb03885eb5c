import { appendFileSync, closeSync, createReadStream, openSync, readSync, type Stats, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Chunks } from '../capture/decompress.js';
import { CaptureError, systemReason, UsageError } from '../core/errors.js';
import { temporaryPath } from './temporary.js';

/** A larger chunk outlives two collections, and then waits for a full one. */
const READ_SIZE = 64 * 1024;
const CHUNKS_BETWEEN_TURNS = 32;

/** The one capture that a command was given, as `FILE`, `-r FILE` or `-`. */
export function chooseInput(file: string | undefined, read: string | undefined): string {
  if (file !== undefined && read !== undefined) {
    throw new UsageError(`both -r ${read} and "${file}" name a capture; a display filter goes after -Y`);
  }
  const path = file ?? read;
  if (path === undefined) throw new UsageError('name a capture file, or - for standard input; see playshark --help');
  return path;
}

/** A file or standard input. */
export class Input {
  readonly name: string;
  bytesRead = 0;
  wasInterrupted = false;
  private stream: Readable | undefined;

  /** A copy of a pipe's bytes, for a second pass. */
  private readonly spool: string | undefined;

  constructor(
    readonly path: string,
    isRereadable = false,
  ) {
    this.spool = isRereadable && !this.stats ? temporaryPath() : undefined;
    this.name = path === '-' ? 'standard input' : path;
  }

  /** Undefined for a pipe, or a file that cannot be read. */
  get stats(): Stats | undefined {
    try {
      const stats = this.path === '-' ? undefined : statSync(this.path);
      return stats?.isFile() ? stats : undefined;
    } catch {
      return undefined;
    }
  }

  /** Ends the input early, as if the capture ended there. */
  interrupt(): void {
    this.wasInterrupted = true;
    this.stream?.destroy();
  }

  async *chunks(): Chunks {
    try {
      for await (const chunk of this.stats ? this.fileChunks() : this.pipeChunks()) {
        this.bytesRead += chunk.length;
        if (this.spool) appendFileSync(this.spool, chunk);
        yield chunk;
      }
    } catch (error) {
      if (!this.wasInterrupted) throw new CaptureError(`cannot be read: ${systemReason(error)}`);
    }
  }

  private pipeChunks(): AsyncIterable<Buffer> {
    this.stream = this.path === '-' ? process.stdin : createReadStream(this.path);
    return this.stream;
  }

  /** A file never makes us wait, so it is read directly, with a turn now and then for Ctrl-C. */
  private async *fileChunks(): Chunks {
    const descriptor = openSync(this.path, 'r');
    try {
      for (let count = 1; !this.wasInterrupted; count++) {
        const chunk = Buffer.allocUnsafeSlow(READ_SIZE);
        const length = readSync(descriptor, chunk);
        if (length === 0) return;
        yield chunk.subarray(0, length);
        if (count % CHUNKS_BETWEEN_TURNS === 0) await setImmediate();
      }
    } finally {
      closeSync(descriptor);
    }
  }

  /** The same bytes again, once they have been read. */
  again(): Input {
    return new Input(this.spool ?? this.path);
  }

  close(): void {
    this.stream?.destroy();
  }
}
