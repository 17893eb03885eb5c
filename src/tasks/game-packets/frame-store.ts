import { BoundedMap } from '../../core/bounded-map.js';
import type { FlowOffset } from '../../core/flow.js';
import { putUint16, putUint32Le, uint16At, uint32LeAt } from '../../core/words.js';
import type { ScratchStore } from '../io.js';

const FRAMES_PER_PAGE = 256;
const FIRST_PAGE_SIZE = 16 * 1024;
const FLUSH_AT = 1024 * 1024;
/** A duplicate or a fragment leads back to an earlier page. */
const PAGES_LOADED = 4;
/** The frame's index in its page, and the entry's length. */
const ENTRY_HEADER = 1 + 4;
/** The offset, and the length of the space's name. */
const FLOW_OFFSET_HEADER = 8 + 2;
const NO_RUN = -1;
const NO_ENTRIES: readonly Entry[] = [];

/** A range of a buffer that many entries share. */
export interface Entry {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

/**
 * Binary entries by frame number, kept in a scratch store so that memory stays flat. One pass adds them, in any
 * order. A later pass reads them, which is cheapest in the order of the frames.
 */
export class FrameStore {
  private readonly pending = new Map<number, { bytes: Buffer; size: number }>();
  private pendingBytes = 0;
  /** A page is stored in one run or more. These are plain numbers, since they grow with the capture. */
  private readonly runStarts = [0];
  /** By run, the one before it of the same page, if any; and by page, its last. */
  private readonly earlierRuns: number[] = [];
  private readonly lastRuns = new Map<number, number>();
  private readonly loaded = new BoundedMap<number, Entry[][]>(undefined, PAGES_LOADED);
  private latest: { readonly number: number; readonly page: Entry[][] } | undefined = undefined;

  constructor(private readonly store: ScratchStore) {}

  /** Room for one entry, which the caller must fill before it adds another. */
  add(frame: number, size: number): Entry {
    if (this.pendingBytes >= FLUSH_AT) this.flush();
    const number = Math.floor(frame / FRAMES_PER_PAGE);
    let page = this.pending.get(number);
    if (!page) {
      page = { bytes: Buffer.allocUnsafe(FIRST_PAGE_SIZE), size: 0 };
      this.pending.set(number, page);
      this.pendingBytes += FIRST_PAGE_SIZE;
    }
    const start = page.size + ENTRY_HEADER;
    const end = start + size;
    if (end > page.bytes.length) page.bytes = Buffer.concat([page.bytes], 2 * end);
    page.bytes[page.size] = frame % FRAMES_PER_PAGE;
    putUint32Le(page.bytes, page.size + 1, size);
    page.size = end;
    this.pendingBytes += ENTRY_HEADER + size;
    return { bytes: page.bytes, start, end };
  }

  /** In the order in which they were added. */
  get(frame: number): readonly Entry[] {
    const number = Math.floor(frame / FRAMES_PER_PAGE);
    if (this.latest?.number !== number) this.latest = { number, page: this.loaded.get(number) ?? this.load(number) };
    return this.latest.page[frame % FRAMES_PER_PAGE] ?? NO_ENTRIES;
  }

  private flush(): void {
    for (const [number, { bytes, size }] of this.pending) {
      this.store.append(bytes.subarray(0, size));
      const run = this.earlierRuns.push(this.lastRuns.get(number) ?? NO_RUN) - 1;
      this.lastRuns.set(number, run);
      this.runStarts.push((this.runStarts[run] as number) + size);
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }

  private runsOf(page: number): number[] {
    const runs: number[] = [];
    for (let run = this.lastRuns.get(page) ?? NO_RUN; run !== NO_RUN; run = this.earlierRuns[run] as number)
      runs.push(run);
    return runs.reverse();
  }

  private load(number: number): Entry[][] {
    this.flush();
    const page = new Array<Entry[]>(FRAMES_PER_PAGE);
    for (const run of this.runsOf(number)) {
      const offset = this.runStarts[run] as number;
      const bytes = this.store.read(offset, (this.runStarts[run + 1] as number) - offset);
      for (let at = 0; at < bytes.length; ) {
        const index = bytes[at] as number;
        const entry = { bytes, start: at + ENTRY_HEADER, end: at + ENTRY_HEADER + uint32LeAt(bytes, at + 1) };
        if (page[index]) page[index].push(entry);
        else page[index] = [entry];
        at = entry.end;
      }
    }
    this.loaded.set(number, page);
    return page;
  }
}

export const flowOffsetSize = ({ space }: FlowOffset): number => FLOW_OFFSET_HEADER + space.length;

/** Returns where it ends. A space's name is short and ASCII, so a loop is faster than `Buffer.write`. */
export function writeFlowOffset({ space, offset }: FlowOffset, into: Buffer, at: number): number {
  const nameAt = at + FLOW_OFFSET_HEADER;
  putUint32Le(into, at, offset);
  putUint32Le(into, at + 4, Math.floor(offset / 2 ** 32));
  putUint16(into, at + 8, space.length);
  for (let index = 0; index < space.length; index++) into[nameAt + index] = space.charCodeAt(index);
  return nameAt + space.length;
}

/** Neighbouring entries mostly have the same few spaces, and making a string takes longer than comparing one. */
const recentSpaces = ['', '', '', ''];
let spacesRead = 0;

function readSpace(bytes: Buffer, start: number, length: number): string {
  for (const space of recentSpaces) {
    if (space.length !== length) continue;
    let last = length - 1;
    while (last >= 0 && space.charCodeAt(last) === bytes[start + last]) last--;
    if (last < 0) return space;
  }
  const space = bytes.toString('latin1', start, start + length);
  recentSpaces[spacesRead++ % recentSpaces.length] = space;
  return space;
}

export const readFlowOffset = (bytes: Buffer, at: number): FlowOffset => ({
  space: readSpace(bytes, at + FLOW_OFFSET_HEADER, uint16At(bytes, at + 8)),
  offset: uint32LeAt(bytes, at) + 2 ** 32 * (uint32LeAt(bytes, at + 4) | 0),
});
