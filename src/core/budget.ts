import { LIMITS } from './limits.js';

export interface Holder {
  /** Gives up what it is waiting for, and reports the loss. */
  shed(): void;
}

/** What it costs to remember one chunk, beyond its bytes. */
export const CHUNK_OVERHEAD = 256;

/** The bytes that all flows together may hold while they wait for more. */
export class Budget {
  private used = 0;
  private readonly holders = new Map<Holder, number>();

  constructor(private readonly limit: number = LIMITS.bufferedBytes) {}

  hold(holder: Holder, bytes: number): void {
    this.used += bytes - (this.holders.get(holder) ?? 0);
    if (bytes === 0) this.holders.delete(holder);
    else this.holders.set(holder, bytes);
  }

  /** At the end of a capture, has whatever is still waiting report its loss. */
  finish(): void {
    for (const holder of [...this.holders.keys()]) holder.shed();
  }

  /** Sheds whoever has waited longest. Called between packets, so no holder is in mid-step. */
  enforce(): void {
    if (this.used <= this.limit) return;
    for (const holder of [...this.holders.keys()]) {
      holder.shed();
      if (this.used <= this.limit * 0.75) return;
    }
  }
}
