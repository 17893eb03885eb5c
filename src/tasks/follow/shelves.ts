import type { ScratchStore } from '../io.js';

const MOST_HELD = 2 * 1024 * 1024;
const COST_OF_A_BUFFER = 128;

/** Sorts bytes that come interleaved onto numbered shelves, in a scratch store once they are many. */
export class Shelves {
  private readonly held = new Map<number, Buffer[]>();
  private readonly stored = new Map<number, [at: number, length: number][]>();
  private heldBytes = 0;
  private storedBytes = 0;

  constructor(private readonly store: () => ScratchStore) {}

  add(shelf: number, bytes: Buffer): void {
    if (!this.held.get(shelf)?.push(bytes)) this.held.set(shelf, [bytes]);
    this.heldBytes += bytes.length + COST_OF_A_BUFFER;
    if (this.heldBytes < MOST_HELD) return;
    for (const [each, parts] of this.held) {
      const run = Buffer.concat(parts);
      const runs = this.stored.get(each) ?? [];
      runs.push([this.storedBytes, run.length]);
      this.stored.set(each, runs);
      this.store().append(run);
      this.storedBytes += run.length;
    }
    this.held.clear();
    this.heldBytes = 0;
  }

  *read(shelf: number): Generator<Buffer> {
    for (const [at, length] of this.stored.get(shelf) ?? []) yield this.store().read(at, length);
    yield Buffer.concat(this.held.get(shelf) ?? []);
  }
}
