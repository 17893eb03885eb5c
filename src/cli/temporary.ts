import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lazy } from '../core/lazy.js';

const leftovers = new Set<string>();

const installCleanup = lazy(() => {
  process.on('exit', () => {
    for (const path of leftovers) rmSync(path, { recursive: true, force: true });
  });
  // The default action would skip the handler above.
  for (const signal of ['SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => process.exit(signal === 'SIGTERM' ? 143 : 129));
  return true;
});

/** Has a path removed when the process ends, if it is still there. */
export function removedAtExit(path: string): string {
  installCleanup();
  leftovers.add(path);
  return path;
}

const folder = lazy(() => removedAtExit(mkdtempSync(join(tmpdir(), 'playshark-'))));
let count = 0;

/** A path in a folder that only this user can read, since it may hold a capture's secrets. */
export const temporaryPath = (): string => join(folder(), String(++count));
