import { createRequire } from 'node:module';
import { getSystemErrorMap } from 'node:util';
import type { Libraries, Platform } from './contract.js';

export { isUtf8 } from 'node:buffer';
export { EventEmitter } from 'node:events';
export { GzipError } from './contract.js';
export { fileSize, pageFile, readFile, scratchStore } from './node-files.js';
export { gunzip } from './node-gunzip.js';

/** Most runs need few of these modules, and each adds to the start-up time. */
function onFirstUse<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= createRequire(import.meta.url)(name) as T;
    return loaded;
  };
}

const crypto = onFirstUse<typeof import('node:crypto')>('node:crypto');
const http = onFirstUse<typeof import('node:http')>('node:http');
const net = onFirstUse<typeof import('node:net')>('node:net');
const vm = onFirstUse<typeof import('node:vm')>('node:vm');
const zlib = onFirstUse<typeof import('node:zlib')>('node:zlib');

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export const lazyLibrary = <Name extends keyof Libraries>(name: Name): (() => Libraries[Name]) => onFirstUse(name);

export const isIP: Platform['isIP'] = (text) => net().isIP(text);

export const randomBytes: Platform['randomBytes'] = (count) => crypto().randomBytes(count);

export const randomInt: Platform['randomInt'] = (limit) => crypto().randomInt(limit);

export const sha256: Platform['sha256'] = (data) => crypto().createHash('sha256').update(data).digest();

export const hmacSha256: Platform['hmacSha256'] = (key, data) =>
  crypto().createHmac('sha256', key).update(data).digest();

export const inflate: Platform['inflate'] = (packed, isRaw, limit) => {
  try {
    return zlib()[isRaw ? 'inflateRawSync' : 'unzipSync'](packed, { maxOutputLength: limit });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
};

export const inflateStart: Platform['inflateStart'] = (packed) =>
  zlib().unzipSync(packed, { finishFlush: zlib().constants.Z_SYNC_FLUSH });

const DEFLATERS = { gzip: 'gzipSync', zlib: 'deflateSync', raw: 'deflateRawSync' } as const;

export const deflate: Platform['deflate'] = (bytes, wrapper, level) =>
  zlib()[DEFLATERS[wrapper]](bytes, { level, memLevel: 9 });

export const httpReasons: Platform['httpReasons'] = () => Object.values(http().STATUS_CODES) as string[];

export const systemReason: Platform['systemReason'] = (error) => {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
};

let timed: { context: object; script: import('node:vm').Script } | undefined;

export const withinTime: Platform['withinTime'] = (milliseconds, work) => {
  timed ??= { context: vm().createContext(), script: new (vm().Script)('work()') };
  try {
    return timed.script.runInContext(Object.assign(timed.context, { work }), { timeout: milliseconds });
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
};
