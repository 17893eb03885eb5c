import type { ScratchStore } from './io.js';

const FRAMES_PER_PAGE = 256;
const FLUSH_AT = 1024 * 1024;
const ENTRY_HEADER = 8;

/**
 * Notes about frames, kept in a scratch store between two passes so that memory stays flat. They may be added
 * in any order, and are cheapest to read in the order of their frames.
 */
export class FrameStore {
  private storedBytes = 0;
  private readonly pending = new Map<number, Buffer[]>();
  private pendingBytes = 0;
  /** For each page, the offset and length of each run of entries in the store. */
  private readonly runs = new Map<number, number[]>();
  private loaded = { page: -1, entries: new Map<number, Buffer[]>() };

  constructor(private readonly store: ScratchStore) {}

  add(frame: number, note: Buffer): void {
    const entry = Buffer.allocUnsafe(ENTRY_HEADER + note.length);
    entry.writeUInt32LE(frame % FRAMES_PER_PAGE);
    entry.writeUInt32LE(note.length, 4);
    note.copy(entry, ENTRY_HEADER);
    const page = Math.floor(frame / FRAMES_PER_PAGE);
    const entries = this.pending.get(page);
    if (entries) entries.push(entry);
    else this.pending.set(page, [entry]);
    this.pendingBytes += entry.length + 128;
    if (this.pendingBytes >= FLUSH_AT) this.flush();
  }

  get(frame: number): readonly Buffer[] {
    const page = Math.floor(frame / FRAMES_PER_PAGE);
    if (page !== this.loaded.page) this.load(page);
    return this.loaded.entries.get(frame % FRAMES_PER_PAGE) ?? [];
  }

  private flush(): void {
    for (const [page, entries] of this.pending) {
      const run = Buffer.concat(entries);
      this.store.append(run);
      this.runs.set(page, [...(this.runs.get(page) ?? []), this.storedBytes, run.length]);
      this.storedBytes += run.length;
    }
    this.pending.clear();
    this.pendingBytes = 0;
  }

  private load(page: number): void {
    this.flush();
    const entries = new Map<number, Buffer[]>();
    const runs = this.runs.get(page) ?? [];
    for (let index = 0; index < runs.length; index += 2) {
      const run = this.store.read(runs[index] as number, runs[index + 1] as number);
      for (let at = 0; at < run.length; ) {
        const [frame, end] = [run.readUInt32LE(at), at + ENTRY_HEADER + run.readUInt32LE(at + 4)];
        if (!entries.get(frame)?.push(run.subarray(at + ENTRY_HEADER, end)))
          entries.set(frame, [run.subarray(at + ENTRY_HEADER, end)]);
        at = end;
      }
    }
    this.loaded = { page, entries };
  }
}
