import { type ByteSource, type ScratchStore, sourceOfScratch } from './io.js';

/** Gives every later pass the very bytes that the first one read, even from a pipe or a file that is growing. */
export class HeldSource implements ByteSource {
  readonly isRepeatable = true;
  private readonly copy: ScratchStore | undefined;
  private length: number | undefined;

  constructor(
    private readonly source: ByteSource,
    scratch: () => ScratchStore,
  ) {
    this.copy = source.isRepeatable ? undefined : scratch();
  }

  get size(): number | undefined {
    return this.length ?? this.source.size;
  }

  get wasInterrupted(): boolean {
    return this.source.wasInterrupted === true;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    if (this.length !== undefined) return yield* this.again(this.length);
    this.length = 0;
    for await (const chunk of this.source.chunks()) {
      this.length += chunk.length;
      this.copy?.append(chunk);
      yield chunk;
    }
  }

  private async *again(length: number): AsyncGenerator<Buffer> {
    let left = length;
    for await (const chunk of (this.copy ? sourceOfScratch(this.copy) : this.source).chunks()) {
      yield chunk.subarray(0, left);
      left -= chunk.length;
      if (left <= 0) return;
    }
  }
}
