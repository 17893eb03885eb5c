import { createRequire } from 'node:module';
import { lazy } from '../core/lazy.js';
import { statOf } from './paths.js';
import { IS_NODE_20, v8 } from './v8.js';

const collector = lazy((): ((options?: { type: 'minor' }) => void) => {
  v8().setFlagsFromString('--expose-gc');
  return createRequire(import.meta.url)('node:vm').runInNewContext('gc');
});

const MIB = 1024 * 1024;
/** Changing a flag slows start-up, which is all that matters for a small capture. */
const LARGE_INPUT = MIB / 8;
const LARGEST_NURSERY = 8 * MIB;
const LARGE_LAYOUTS = 64 * 1024;
const LARGE_HEAP = 48 * MIB;
/** Only a capture that fills most tables keeps this much alive. */
const FULL_TABLES = 34 * MIB;
const LARGE_TABLES = 24 * MIB;
const LARGE_PROCESS = 118 * MIB;
const MOST_GARBAGE = 6 * MIB;
let isTight = false;
let isEconomising = false;
let isRoomy = false;
let bytesWritten = 0;

const space = (name: string): { space_size: number; space_used_size: number } | undefined =>
  v8()
    .getHeapSpaceStatistics()
    .find(({ space_name }) => space_name === name);

const oldBytes = (): number => space('old_space')?.space_used_size ?? 0;

/**
 * V8 marks in the background while garbage goes on growing, the more so on a busy machine. But each forced collection
 * throws away most of the optimised code, so where they would be frequent V8 is told to save memory by itself.
 */
function collectIfLarge(): void {
  if (isEconomising || oldBytes() < LARGE_HEAP) return;
  collector()();
  isEconomising = oldBytes() >= FULL_TABLES;
  v8().setFlagsFromString(
    isEconomising ? '--optimize-for-size --heap-growing-percent=20' : '--heap-growing-percent=50',
  );
}

function tighten(): void {
  isTight = true;
  // So small a nursery is collected sooner than other threads can be woken to help.
  for (const flag of ['--semi-space-growth-factor=1', '--heap-growing-percent=20', '--no-parallel-scavenge'])
    v8().setFlagsFromString(flag);
  if (isRoomy) v8().setFlagsFromString('--heap-growing-percent=150 --incremental-marking-hard-trigger=100');
}

/**
 * For a command that keeps little. Node 20 marks a small heap again and again, long before it is full. This lets it
 * fill first, for as long as it stays small.
 */
export function leaveRoomWhileSmall(): void {
  isRoomy = IS_NODE_20;
}

function takeRoomBackIfLarge(): void {
  // Buffers that wait for a collection are outside the heap.
  if (oldBytes() < LARGE_TABLES && process.memoryUsage.rss() < LARGE_PROCESS) return;
  isRoomy = false;
  v8().setFlagsFromString('--heap-growing-percent=20 --incremental-marking-hard-trigger=0');
  collector()();
}

/** By default V8 lets its nursery grow to tens of MB, and garbage to several times the live data. */
export function keepHeapTight(bytesRead: number): void {
  if (isTight && isRoomy) takeRoomBackIfLarge();
  else if (isTight) collectIfLarge();
  else if (bytesRead >= LARGE_INPUT && (space('new_space')?.space_size ?? 0) >= LARGEST_NURSERY) tighten();
}

/** Frees a long pass's tables before the next pass makes its own, if they are worth compiling its code again. */
export function collectAfterPass(): void {
  if (isTight && oldBytes() >= LARGE_TABLES) collector()();
}

/** Frees the last pass's tables before a step that needs much memory. */
export function collectAfterReading(): void {
  if (isTight) collector()();
}

/** After full tables, what the engine has let go of makes room for the conclusions. */
export function collectBeforeConcluding(): void {
  if (isTight && oldBytes() >= FULL_TABLES) collector()();
}

/** Copying a file makes buffers and little else, so V8 would let 60 MB of them pile up. */
export function collectAfterWriting(bytes: number): void {
  bytesWritten += bytes;
  if (bytesWritten < MOST_GARBAGE) return;
  bytesWritten = 0;
  collector()({ type: 'minor' });
}

/** Large layout files would grow the nursery to its full size before the first packet is read. */
export function prepareHeapFor(layouts: readonly string[] = []): void {
  if (layouts.reduce((sum, path) => sum + Number(statOf(path)?.size ?? 0), 0) > LARGE_LAYOUTS) tighten();
}
