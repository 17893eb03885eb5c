import { createRequire } from 'node:module';
import { lazy } from '../core/lazy.js';

export const v8 = lazy((): typeof import('node:v8') => createRequire(import.meta.url)('node:v8'));

/** Some flags have been measured only there, and V8 complains on standard error of one that it no longer has. */
export const IS_NODE_20 = process.versions.v8.startsWith('11.');

/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LONG_LISTING_BYTES = 1024 * 1024;

/** Steps of V8's optimising compiler that cost a listing more time than they save it. */
const SPARED_STEPS = [
  '--max-bytecode-size-for-early-opt=0',
  '--no-use-osr',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-loop-peeling',
  '--no-turbo-store-elimination',
  '--no-turbo-move-optimization',
];

/** The compiler takes a quarter of a long listing's time. */
export function tuneCompilerForListing(inputBytes = 0): void {
  if (IS_NODE_20 && inputBytes >= LONG_LISTING_BYTES) v8().setFlagsFromString(SPARED_STEPS.join(' '));
}
