import { LIMITS } from './limits.js';

export interface BufferOwner {
  /** Gives up what it is waiting for, and reports the loss. */
  flush(): void;
}

/** What it costs to remember one chunk, beyond its bytes. */
export const CHUNK_OVERHEAD = 256;

/** A header that waits for its body takes less room than the flow's own state, so a stream need not count it. */
export const UNCOUNTED_BYTES = CHUNK_OVERHEAD + 64;

/** The bytes that all flows together may hold while they wait for more. */
export class Budget {
  private used = 0;
  private readonly owners = new Map<BufferOwner, number>();

  constructor(private readonly limit: number = LIMITS.bufferedBytes) {}

  hold(owner: BufferOwner, bytes: number): void {
    this.used += bytes - (this.owners.get(owner) ?? 0);
    if (bytes === 0) this.owners.delete(owner);
    else this.owners.set(owner, bytes);
  }

  /** At the end of a capture, everything that still waits reports its loss. */
  finish(): void {
    for (const owner of [...this.owners.keys()]) owner.flush();
  }

  /** Flushes the owners that have waited longest. Called between packets, when none is busy. */
  enforce(): void {
    if (this.used <= this.limit) return;
    for (const owner of [...this.owners.keys()]) {
      owner.flush();
      if (this.used <= this.limit * 0.75) return;
    }
  }
}
