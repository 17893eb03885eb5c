import { accessSync, constants, fchmodSync, fchownSync, promises, realpathSync, renameSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname } from 'node:path';
import { randomBytes } from '#platform';
import { OutputError, systemReason, UsageError } from '../core/errors.js';
import { collectAfterWriting } from './heap.js';
import { isSameFile, isStandardOutput, isWindowsPipe, refuseOverwriting, statOf } from './paths.js';
import { heedSignals, mayWait } from './signals.js';
import { PrivateFile, temporaryFile } from './temporary.js';
import { standardOutput } from './terminal.js';

export { statOf };

const READABLE_BY_ALL = 0o644;
const FLUSH_AT = 256 * 1024;
const STANDARD_ERROR = 2;
/** A file that the shell has opened for us, perhaps to append to. */
const DESCRIPTOR_PATH = /^\/(dev|proc\/self)\/fd\/\d+$/;
const DISK_TROUBLE = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO'];
const [PERMISSIONS, GROUP_PERMISSIONS] = [0o777, 0o070];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** A result that appears whole or not at all. It is drafted beside its place, and moved there by `commit`. */
export class OutputFile {
  /** If so, nothing else may be printed there. */
  readonly isStandardOutput: boolean;
  private opened: PrivateFile | undefined;
  /** A pipe, a device or a file that is open already cannot be replaced, only written to. */
  private readonly isStream: boolean;
  private readonly target: string;
  /** It holds nothing of a capture, so everyone may read a new one, as a web server must. */
  private readonly isPublic: boolean;
  private pending: Uint8Array[] = [];
  private pendingBytes = 0;

  /** Until a draft exists a signal needs no handler, and so ends even a long computation. `isDraftedLate` waits with it. */
  constructor(
    readonly path: string,
    inputs: readonly string[],
    { isDraftedLate = false, isPublic = false } = {},
  ) {
    this.isPublic = isPublic;
    const isNul = process.platform === 'win32' && /^nul:?$/i.test(path);
    const existing = path === '-' || isNul ? undefined : statOf(path);
    if (existing?.isDirectory() || /[/]$|^$/.test(path))
      throw new UsageError(`${path || '""'} is a folder; name a file to write`);
    refuseOverwriting(path, inputs);
    this.isStandardOutput = isStandardOutput(path);
    this.isStream =
      this.isStandardOutput ||
      isNul ||
      isWindowsPipe(path) ||
      (existing !== undefined &&
        (!existing.isFile() || DESCRIPTOR_PATH.test(path) || isSameFile(path, STANDARD_ERROR)));
    this.target = isNul ? devNull : existing && !this.isStream ? this.writable(path) : path;
    if (!isDraftedLate) this.opened = this.file;
    else if (!this.isStream) this.writable(`${dirname(this.target)}/`);
  }

  private get file(): PrivateFile {
    this.opened ??= this.isStream
      ? temporaryFile()
      : new PrivateFile(`${this.target}.${randomBytes(4).toString('hex')}.part`, (error) => this.failure(error));
    return this.opened;
  }

  /** Where the bytes are until `commit`. */
  get draft(): string {
    return this.file.path;
  }

  readonly write = (bytes: Uint8Array): void => {
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    if (this.pendingBytes >= FLUSH_AT) this.flush();
  };

  flush(): void {
    this.file.append(Buffer.concat(this.pending));
    this.pending = [];
    collectAfterWriting(this.pendingBytes);
    this.pendingBytes = 0;
  }

  async commit(): Promise<void> {
    this.flush();
    await heedSignals();
    try {
      if (this.isStandardOutput) await this.print();
      else if (this.isStream) await mayWait(this.pour());
      else this.replace();
    } catch (error) {
      if (error instanceof OutputError) throw error;
      const isHeld = process.platform === 'win32' && ['EPERM', 'EBUSY'].includes(codeOf(error));
      throw new OutputError(
        `${this.failure(error).message}${isHeld ? '; close it in any program that has it open' : ''}`,
      );
    }
  }

  /** A path that cannot be opened is a mistake on the command line; a failing disk is not. */
  private failure(error: unknown): Error {
    const isMistake = this.opened === undefined && !DISK_TROUBLE.includes(codeOf(error));
    return new (isMistake ? UsageError : OutputError)(`${this.path} cannot be written: ${systemReason(error)}`);
  }

  /** The real path. Renaming would take no notice of a file's being read-only, and would replace a link. */
  private writable(path: string): string {
    try {
      accessSync(path, constants.W_OK);
      return realpathSync(path);
    } catch (error) {
      throw this.failure(error);
    }
  }

  private *chunks(): Generator<Buffer> {
    for (let at = 0; ; at += FLUSH_AT) {
      const chunk = this.file.read(at, FLUSH_AT);
      if (chunk.length === 0) return;
      yield chunk;
      collectAfterWriting(chunk.length);
    }
  }

  private async print(): Promise<void> {
    standardOutput.exitWhenClosed();
    for (const chunk of this.chunks()) {
      standardOutput.write(chunk);
      await standardOutput.drain();
      await heedSignals();
    }
  }

  private async pour(): Promise<void> {
    const handle = await promises.open(
      this.target,
      constants.O_WRONLY | (statOf(this.target)?.isFile() ? constants.O_APPEND : 0),
    );
    try {
      for (const chunk of this.chunks()) await handle.writeFile(chunk);
    } finally {
      await handle.close();
    }
  }

  private replace(): void {
    const { descriptor } = this.file;
    const existing = statOf(this.target);
    if (existing) {
      // The old file's permissions are meant for its own group, not for ours.
      const hasOwners = succeeds(() => fchownSync(descriptor, Number(existing.uid), Number(existing.gid)));
      const hasGroup = hasOwners || statOf(descriptor)?.gid === existing.gid;
      // A memory card's file system has no modes to set.
      succeeds(() => fchmodSync(descriptor, Number(existing.mode) & PERMISSIONS & ~(hasGroup ? 0 : GROUP_PERMISSIONS)));
    } else if (this.isPublic) succeeds(() => fchmodSync(descriptor, READABLE_BY_ALL));
    this.file.close();
    renameSync(this.draft, this.target);
  }
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
