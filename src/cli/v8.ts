import { createRequire } from 'node:module';
import { lazy } from '../core/lazy.js';
import type { Progress } from '../tasks/io.js';

export const v8 = lazy((): typeof import('node:v8') => createRequire(import.meta.url)('node:v8'));

/** Some flags have been measured only there, and V8 complains on standard error of one that it no longer has. */
export const IS_NODE_20 = process.versions.v8.startsWith('11.');

/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LONG_INPUT_BYTES = 1024 * 1024;

/** For work that is many short calls for each packet, and no long loop. */
const PACKET_WORK_FLAGS = [
  '--max-bytecode-size-for-early-opt=0',
  '--max-inlined-bytecode-size-small=80',
  '--no-use-osr',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-loop-peeling',
  '--no-turbo-store-elimination',
  '--no-turbo-move-optimization',
];

/** Larger functions take longer to compile, which only a run of some seconds repays. */
const MORE_INLINING = { flag: '--max-inlined-bytecode-size-cumulative=1800', fromBytes: 100 * 1024 * 1024 };

/** How much a function must run before it is optimised. `early` is V8's own figure. */
const BUDGET = { early: 67_584, late: 1_000_000 };
const EARLY_SHARE = 1 / 5;
let budget: number | undefined;

/** V8's optimising compiler takes up to a quarter of such a command's time. */
export function tuneCompilerForPackets(inputBytes = 0, passes = 1): void {
  if (!IS_NODE_20 || inputBytes < LONG_INPUT_BYTES) return;
  v8().setFlagsFromString(PACKET_WORK_FLAGS.join(' '));
  if (inputBytes * passes >= MORE_INLINING.fromBytes) v8().setFlagsFromString(MORE_INLINING.flag);
  budget = BUDGET.early;
}

/** A function that has not been hot early in a pass would not repay its compilation in the rest. */
export function spareCompilerLateInPass({ bytesRead, totalBytes = Number.POSITIVE_INFINITY }: Progress): void {
  const wanted = bytesRead < EARLY_SHARE * totalBytes ? BUDGET.early : BUDGET.late;
  if (budget === undefined || budget === wanted) return;
  budget = wanted;
  v8().setFlagsFromString(`--interrupt-budget=${budget}`);
}
