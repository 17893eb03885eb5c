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
const VERY_LARGE_PROCESS = 128 * MIB;
/** By how many percent the heap may grow between two collections. */
const GROWTH = { least: 8, usual: 20, afterGarbage: 50, roomy: 150 };
const MOST_GARBAGE = 6 * MIB;
let isTight = false;
let isEconomising = false;
let growth = 0;
let isRoomy = false;
let lookedAt = 0;
let bytesWritten = 0;

const space = (name: string): { space_size: number; space_used_size: number } | undefined =>
  v8()
    .getHeapSpaceStatistics()
    .find(({ space_name }) => space_name === name);

const oldBytes = (): number => space('old_space')?.space_used_size ?? 0;

/** Buffers, such as a comparison's logs and those that wait for a collection, are outside the heap. */
const peakBytes = (): number => process.resourceUsage().maxRSS * 1024;

function allowGrowth(percent: number): void {
  if (percent !== growth) v8().setFlagsFromString(`--heap-growing-percent=${percent}`);
  growth = percent;
}

/**
 * V8 marks in the background while garbage goes on growing, the more so on a busy machine. But each forced collection
 * throws away most of the optimised code, so where they would be frequent V8 is told to save memory by itself.
 */
function collectIfLarge(): void {
  const old = oldBytes();
  if (isEconomising) allowGrowth(old >= FULL_TABLES && peakBytes() >= VERY_LARGE_PROCESS ? GROWTH.least : GROWTH.usual);
  const isCrowded = old >= LARGE_TABLES && peakBytes() >= LARGE_PROCESS;
  if (isEconomising || (old < LARGE_HEAP && !isCrowded)) return;
  collector()();
  isEconomising = isCrowded || oldBytes() >= FULL_TABLES;
  if (isEconomising) v8().setFlagsFromString('--optimize-for-size');
  allowGrowth(isEconomising ? GROWTH.usual : GROWTH.afterGarbage);
}

function tighten(): void {
  isTight = true;
  // So small a nursery is collected sooner than other threads can be woken to help.
  v8().setFlagsFromString('--semi-space-growth-factor=1 --no-parallel-scavenge');
  allowGrowth(isRoomy ? GROWTH.roomy : GROWTH.usual);
  if (isRoomy) v8().setFlagsFromString('--incremental-marking-hard-trigger=100');
}

/**
 * For a command that keeps little. Node 20 marks a small heap again and again, long before it is full. This lets it
 * fill first, for as long as it stays small.
 */
export function leaveRoomWhileSmall(): void {
  isRoomy = IS_NODE_20;
}

function takeRoomBackIfLarge(bytesRead: number): void {
  if (Math.abs(bytesRead - lookedAt) < MIB) return;
  lookedAt = bytesRead;
  if (oldBytes() < LARGE_TABLES && peakBytes() < LARGE_PROCESS) return;
  isRoomy = false;
  allowGrowth(GROWTH.usual);
  v8().setFlagsFromString('--incremental-marking-hard-trigger=0');
  collector()();
}

/** By default V8 lets its nursery grow to tens of MB, and garbage to several times the live data. */
export function keepHeapTight(bytesRead: number): void {
  if (isTight && isRoomy) takeRoomBackIfLarge(bytesRead);
  else if (isTight) collectIfLarge();
  else if (bytesRead >= LARGE_INPUT && (space('new_space')?.space_size ?? 0) >= LARGEST_NURSERY) tighten();
}

/** V8 gives the pages that one collection has emptied back to the system only at the next. */
function collectAndRelease(): void {
  collector()();
  collector()();
}

/** Frees a long pass's tables before the next pass makes its own, if they are worth compiling its code again. */
export function collectAfterPass(): void {
  if (growth === GROWTH.least) allowGrowth(GROWTH.usual);
  if (isTight && oldBytes() >= LARGE_TABLES) collector()();
}

/** Frees the last pass's tables before a step that needs much memory. */
export function collectAfterReading(): void {
  if (isTight) collectAndRelease();
}

/** After full tables, what the engine has let go of makes room for the conclusions. */
export function collectBeforeConcluding(): void {
  if (!isTight || (oldBytes() < FULL_TABLES && !isEconomising)) return;
  allowGrowth(GROWTH.least);
  collectAndRelease();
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
