import { closeSync, openSync, promises, readSync } from 'node:fs';
import type { Chunks } from '../capture/decompress.js';
import { CaptureError, systemReason, UsageError } from '../core/errors.js';
import { listed } from '../core/text.js';
import type { ByteSource } from '../tasks/io.js';
import { statOf } from './paths.js';
import { heedSignalsNowAndThen, mayWait } from './signals.js';

/** With much work for each packet, a larger chunk outlives two collections, and then waits for a full one. */
const READ_SIZE = 64 * 1024;
const QUICK_READ_SIZE = 256 * 1024;

/** The captures that a command was given, as `FILE`, `-r FILE` or `-`. */
export function chooseInputs(files: readonly string[], read: readonly string[] = []): string[] {
  // tshark takes a filter after its options.
  const stray = read.length > 0 ? files.find((file) => !statOf(file)) : undefined;
  if (stray !== undefined)
    throw new UsageError(`both -r ${read[0]} and "${stray}" name a capture; a display filter goes after -Y`);
  const paths = [...read, ...files];
  if (paths.length === 0) throw new UsageError('name a capture file, or - for standard input; see playshark --help');
  // A pipe or standard input can be read only once.
  return paths.filter((path, index) => paths.indexOf(path) === index || (path !== '-' && statOf(path)?.isFile()));
}

/** The capture of a command that takes only one. */
export function chooseInput(files: readonly string[], read: readonly string[] | undefined): string {
  const paths = [...new Set(chooseInputs(files, read))];
  if (paths.length > 1)
    throw new UsageError(
      `this command reads one capture, and was given ${listed(paths)}; join them first, with playshark FILE... -w joined.pcapng`,
    );
  return paths[0] as string;
}

/** A file, a named pipe or standard input. */
export class Input implements ByteSource {
  readonly name: string;
  /** Undefined for standard input, a pipe, or a file that cannot be read. */
  readonly size: number | undefined;
  /** Whether bytes arrive as they are captured, so that Ctrl-C is the way to end them. */
  readonly isLive: boolean;
  wasInterrupted = false;
  /** So little is done with each packet that a file is best read in larger pieces. */
  isSkimmed = false;
  private stopWaiting = (): void => {};

  constructor(readonly path: string) {
    const stats = statOf(path);
    this.isLive = !stats?.isFile();
    this.size = this.isLive || path === '-' ? undefined : Number(stats?.size);
    this.name = path === '-' ? 'standard input' : path;
  }

  get isRepeatable(): boolean {
    return this.size !== undefined;
  }

  /** Ends the input early, as if the capture ended there. */
  interrupt(): void {
    this.wasInterrupted = true;
    this.stopWaiting();
  }

  async *chunks(): Chunks {
    for await (const chunk of this.source()) {
      yield chunk;
      await heedSignalsNowAndThen();
    }
  }

  private async *source(): Chunks {
    // Ctrl-C can come before the first read, with no wait to end yet.
    if (this.wasInterrupted) return;
    try {
      if (this.path === '-') {
        this.stopWaiting = () => process.stdin.destroy();
        yield* process.stdin;
      } else yield* this.isLive ? this.pipeChunks() : this.fileChunks();
    } catch (error) {
      if (!this.wasInterrupted) throw new CaptureError(`cannot be read: ${systemReason(error)}`);
    }
  }

  /** Nothing is read ahead, since a read that waits would keep the process alive. */
  private async *pipeChunks(): Chunks {
    const handle = await this.unlessInterrupted(promises.open(this.path));
    try {
      while (handle && !this.wasInterrupted) {
        const read = await this.unlessInterrupted(handle.read(Buffer.allocUnsafeSlow(READ_SIZE), 0, READ_SIZE, null));
        if (!read?.bytesRead) return;
        yield read.buffer.subarray(0, read.bytesRead);
      }
    } finally {
      if (!this.wasInterrupted) await handle?.close();
    }
  }

  private unlessInterrupted<T>(call: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.stopWaiting = () => resolve(undefined);
      mayWait(call).then(resolve, reject);
    });
  }

  /** A file never makes us wait, so it is read directly. */
  private *fileChunks(): Generator<Buffer> {
    const descriptor = openSync(this.path, 'r');
    try {
      while (!this.wasInterrupted) {
        const chunk = Buffer.allocUnsafeSlow(this.isSkimmed ? QUICK_READ_SIZE : READ_SIZE);
        const length = readSync(descriptor, chunk);
        if (length === 0) return;
        yield chunk.subarray(0, length);
      }
    } finally {
      closeSync(descriptor);
    }
  }

  close(): void {
    this.stopWaiting();
  }
}
