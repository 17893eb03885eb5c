import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OutputError, systemReason } from '../core/errors.js';
import { lazy } from '../core/lazy.js';
import { atExit } from './signals.js';
import { say } from './terminal.js';

const OWNER_ONLY = 0o600;

const openDescriptors = new Set<number>();

/** Call it before making a file, so that no signal falls between the two. */
const leftovers = lazy(() => {
  const paths: string[] = [];
  atExit(() => {
    // Windows removes no folder while a file in it is open.
    for (const descriptor of openDescriptors) attempt('a temporary file', () => closeSync(descriptor));
    for (const path of paths) attempt(path, () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  });
  return paths;
});

function attempt(what: string, remove: () => void): void {
  try {
    remove();
  } catch (error) {
    say(`${what} may hold secrets, and cannot be removed: ${systemReason(error)}`, 'warning');
  }
}

/** A new file that only this user can read. It is removed when the process ends, if it is still there. */
export class PrivateFile {
  readonly descriptor: number;

  /** `explain` turns a failure of the system into the error that the user sees. */
  constructor(
    readonly path: string,
    private readonly explain: (error: unknown) => Error,
  ) {
    const paths = leftovers();
    this.descriptor = this.explained(() => openSync(path, 'wx+', OWNER_ONLY));
    paths.push(path);
    openDescriptors.add(this.descriptor);
  }

  append(bytes: Buffer): void {
    this.explained(() => writeFileSync(this.descriptor, bytes));
  }

  /** Fewer bytes at the end of the file. */
  read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    const count = this.explained(() => readSync(this.descriptor, bytes, 0, length, position));
    return bytes.subarray(0, count);
  }

  close(): void {
    if (openDescriptors.delete(this.descriptor)) this.explained(() => closeSync(this.descriptor));
  }

  private explained<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw this.explain(error);
    }
  }
}

const noTemporaryFile = (error: unknown): Error =>
  new OutputError(
    `a temporary file cannot be written in ${tmpdir()}: ${systemReason(error)}; set ${process.platform === 'win32' ? 'TEMP' : 'TMPDIR'} to another folder`,
  );

const folder = lazy(() => {
  const paths = leftovers();
  try {
    const path = mkdtempSync(join(tmpdir(), 'playshark-'));
    paths.push(path);
    return path;
  } catch (error) {
    throw noTemporaryFile(error);
  }
});
let count = 0;

export const temporaryFile = (): PrivateFile => new PrivateFile(join(folder(), String(++count)), noTemporaryFile);
