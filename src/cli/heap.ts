import { lazyLibrary } from '../core/lazy.js';
import { statOf } from './paths.js';

const v8 = lazyLibrary<typeof import('node:v8')>('node:v8');

const MIB = 1024 * 1024;
/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LARGE_INPUT = MIB / 4;
const LARGEST_NURSERY = 8 * MIB;
const LARGE_LAYOUTS = 64 * 1024;
let isTight = false;

function tighten(): void {
  isTight = true;
  for (const flag of ['--semi-space-growth-factor=1', '--heap-growing-percent=20']) v8().setFlagsFromString(flag);
}

/** By default V8 lets its nursery grow to tens of MB, and garbage to several times the live data. */
export function keepHeapTight(bytesRead: number): void {
  if (isTight || bytesRead < LARGE_INPUT) return;
  const nursery = v8()
    .getHeapSpaceStatistics()
    .find(({ space_name }) => space_name === 'new_space');
  if ((nursery?.space_size ?? 0) >= LARGEST_NURSERY) tighten();
}

/** Large layout files would grow the nursery to its full size before the first packet is read. */
export function prepareHeapFor(layouts: readonly string[] = []): void {
  if (layouts.reduce((sum, path) => sum + Number(statOf(path)?.size ?? 0), 0) > LARGE_LAYOUTS) tighten();
}
