import {
  closeSync,
  createReadStream,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Platform } from './contract.js';

const OWNER_ONLY = 0o600;

export const readFile: Platform['readFile'] = (path) => createReadStream(path);

export const fileSize: Platform['fileSize'] = (path) => {
  const stats = statSync(path);
  return stats.isFile() ? stats.size : undefined;
};

export const pageFile: Platform['pageFile'] = async (name) =>
  readFileSync(new URL(`../page/${name}`, import.meta.url), 'utf8');

/** The file loses its name at once, so nothing is left behind however the process ends. */
export const scratchStore: Platform['scratchStore'] = () => {
  const folder = mkdtempSync(join(tmpdir(), 'playshark-'));
  let descriptor: number | undefined = openSync(join(folder, 'scratch'), 'wx+', OWNER_ONLY);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  // Windows removes no folder while a file in it is open.
  if (process.platform !== 'win32') remove();
  return {
    append: (bytes) => writeFileSync(descriptor as number, bytes),
    read(position, length) {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(descriptor as number, bytes, 0, length, position));
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
      remove();
    },
  };
};
