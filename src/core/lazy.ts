import { createRequire } from 'node:module';

/** Computes a value on first use. */
export function lazy<T>(create: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= create();
    return value;
  };
}

/** A library that is loaded on first use. `require` keeps the per-packet path synchronous. */
export const lazyLibrary = <T>(name: string): (() => T) => lazy(() => createRequire(import.meta.url)(name) as T);
