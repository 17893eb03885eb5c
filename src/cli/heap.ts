import { lazyLibrary } from '../core/lazy.js';

const v8 = lazyLibrary<typeof import('node:v8')>('node:v8');

const MIB = 1024 * 1024;
/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LARGE_INPUT = MIB / 4;
const LARGEST_NURSERY = 8 * MIB;
let isTight = false;

/** By default V8 lets its nursery grow to tens of MB, and garbage to several times the live data. */
export function keepHeapTight(bytesRead: number): void {
  if (isTight || bytesRead < LARGE_INPUT) return;
  const nursery = v8()
    .getHeapSpaceStatistics()
    .find(({ space_name }) => space_name === 'new_space');
  isTight = (nursery?.space_size ?? 0) >= LARGEST_NURSERY;
  if (isTight)
    for (const flag of ['--semi-space-growth-factor=1', '--heap-growing-percent=20']) v8().setFlagsFromString(flag);
}
