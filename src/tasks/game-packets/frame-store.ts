import { BoundedMap } from '../../core/bounded-map.js';
import type { FlowOffset } from '../../core/flow.js';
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
  private storedBytes = 0;
  private readonly pending = new Map<number, { bytes: Buffer; size: number }>();
  private pendingBytes = 0;
  /** For each page, the offset and the length of each of its runs in the store. */
  private readonly runs = new Map<number, [offset: number, length: number][]>();
  private readonly loaded = new BoundedMap<number, Entry[][]>(undefined, PAGES_LOADED);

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
    page.bytes.writeUInt32LE(size, page.size + 1);
    page.size = end;
    this.pendingBytes += ENTRY_HEADER + size;
    return { bytes: page.bytes, start, end };
  }

  /** In the order in which they were added. */
  get(frame: number): readonly Entry[] {
    const number = Math.floor(frame / FRAMES_PER_PAGE);
    const page = this.loaded.get(number) ?? this.load(number);
    return page[frame % FRAMES_PER_PAGE] ?? NO_ENTRIES;
  }

  private flush(): void {
    for (const [number, { bytes, size }] of this.pending) {
      this.store.append(bytes.subarray(0, size));
      this.runs.set(number, [...(this.runs.get(number) ?? []), [this.storedBytes, size]]);
      this.storedBytes += size;
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }

  private load(number: number): Entry[][] {
    this.flush();
    const page = new Array<Entry[]>(FRAMES_PER_PAGE);
    for (const [offset, length] of this.runs.get(number) ?? []) {
      const bytes = this.store.read(offset, length);
      for (let at = 0; at < bytes.length; ) {
        const index = bytes[at] as number;
        const entry = { bytes, start: at + ENTRY_HEADER, end: at + ENTRY_HEADER + bytes.readUInt32LE(at + 1) };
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
  const nameAt = into.writeUInt16LE(space.length, into.writeDoubleLE(offset, at));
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
  space: readSpace(bytes, at + FLOW_OFFSET_HEADER, bytes.readUInt16LE(at + 8)),
  offset: bytes.readDoubleLE(at),
});
