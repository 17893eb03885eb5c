import {
  closeSync,
  createReadStream,
  createWriteStream,
  existsSync,
  fstatSync,
  openSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { OutputError, systemReason, UsageError } from '../core/errors.js';
import { removedAtExit, temporaryPath } from './temporary.js';

const FLUSH_AT = 256 * 1024;

export function statOf(path: string): Stats | undefined {
  try {
    return path === '-' ? fstatSync(0) : statSync(path);
  } catch {
    return undefined;
  }
}

/** A result that appears whole or not at all. It is drafted beside its place, and moved there by `commit`. */
export class OutputFile {
  readonly draft: string;
  private readonly descriptor: number;
  /** A pipe, a device or standard output cannot be replaced, only written to. */
  private readonly isStream: boolean;
  private readonly target: string;
  private pending: Buffer[] = [];
  private pendingBytes = 0;

  constructor(
    readonly path: string,
    inputs: readonly string[],
  ) {
    const existing = path === '-' ? undefined : statOf(path);
    if (existing?.isDirectory()) throw new UsageError(`${path} is a folder; name a file to write`);
    if (
      existing?.isFile() &&
      inputs.map(statOf).some((input) => input?.ino === existing.ino && input.dev === existing.dev)
    ) {
      throw new UsageError(`${path} is the input itself, and is never overwritten; name another file`);
    }
    this.isStream = path === '-' || (existing !== undefined && !existing.isFile());
    this.target = !this.isStream && existsSync(path) ? realpathSync(path) : path;
    this.draft = this.isStream ? temporaryPath() : `${this.target}.${process.pid}.part`;
    try {
      this.descriptor = openSync(this.draft, 'wx');
    } catch (error) {
      throw new UsageError(`${path} cannot be written: ${systemReason(error)}`);
    }
    if (!this.isStream) removedAtExit(this.draft);
  }

  readonly write = (bytes: Buffer): void => {
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    if (this.pendingBytes >= FLUSH_AT) this.flush();
  };

  flush(): void {
    try {
      writeFileSync(this.descriptor, Buffer.concat(this.pending));
    } catch (error) {
      throw new OutputError(`${this.path} cannot be written: ${systemReason(error)}`);
    }
    this.pending = [];
    this.pendingBytes = 0;
  }

  async commit(): Promise<void> {
    this.flush();
    closeSync(this.descriptor);
    try {
      if (!this.isStream) renameSync(this.draft, this.target);
      else
        await pipeline(
          createReadStream(this.draft),
          this.path === '-' ? process.stdout : createWriteStream(this.path),
          { end: this.path !== '-' },
        );
    } catch (error) {
      throw new OutputError(`${this.path} cannot be written: ${systemReason(error)}`);
    }
  }
}
