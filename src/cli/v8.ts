import { createRequire } from 'node:module';
import { lazy } from '../core/lazy.js';

export const v8 = lazy((): typeof import('node:v8') => createRequire(import.meta.url)('node:v8'));

/** Some flags have been measured only there, and V8 complains on standard error of one that it no longer has. */
export const IS_NODE_20 = process.versions.v8.startsWith('11.');

/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LONG_LISTING_BYTES = 1024 * 1024;

/** These spare steps of V8's optimising compiler that cost a listing more time than they save it, and calls. */
const LISTING_FLAGS = [
  '--max-bytecode-size-for-early-opt=0',
  '--max-inlined-bytecode-size-small=80',
  '--no-use-osr',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-loop-peeling',
  '--no-turbo-store-elimination',
  '--no-turbo-move-optimization',
];

/** How much a function must run before it is optimised: 15 times V8's own figure. */
const LATE_BUDGET = '--interrupt-budget=1000000';
const EARLY_SHARE = 1 / 5;
let lateFrom = Number.POSITIVE_INFINITY;

/** The compiler takes a quarter of a long listing's time. */
export function tuneCompilerForListing(inputBytes = 0): void {
  if (!IS_NODE_20 || inputBytes < LONG_LISTING_BYTES) return;
  v8().setFlagsFromString(LISTING_FLAGS.join(' '));
  lateFrom = EARLY_SHARE * inputBytes;
}

/** A function that has not been hot early in a file would not repay its compilation in the rest. */
export function spareCompilerLateInListing(bytesRead: number): void {
  if (bytesRead < lateFrom) return;
  lateFrom = Number.POSITIVE_INFINITY;
  v8().setFlagsFromString(LATE_BUDGET);
}
