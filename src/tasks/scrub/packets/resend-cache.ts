import { BoundedMap } from '../../../core/bounded-map.js';
import type { FlowOffset } from '../../../core/flow.js';

const PAGE = 512;
const PAGES_KEPT = 12_000;

/** The latest scrubbed bytes by flow offset, so that a resend gets the same bytes as its original. */
export class ResendCache {
  /** A page's bytes, then a 1 for each of them that is known. */
  private readonly pages = new BoundedMap<string, Buffer>(undefined, PAGES_KEPT);
  /** Most reads are of the page that was just written. */
  private latest: { space: string; number: number; page: Buffer } | undefined;

  write({ space, offset }: FlowOffset, from: Buffer, start: number, end: number): void {
    for (let at = start; at < end; ) {
      const number = Math.floor((offset + at - start) / PAGE);
      const page = this.find(space, number) ?? this.create(space, number);
      for (let index = offset + at - start - number * PAGE; index < PAGE && at < end; index++, at++) {
        page[index] = from[at] as number;
        page[PAGE + index] = 1;
      }
    }
  }

  /** Fills in the bytes from `start` to `end` that are known, and sets `known` to 1 at the same indexes. */
  read({ space, offset }: FlowOffset, into: Buffer, known: Uint8Array, start: number, end: number): void {
    for (let at = start; at < end; ) {
      const number = Math.floor((offset + at - start) / PAGE);
      const page = this.find(space, number);
      for (let index = offset + at - start - number * PAGE; index < PAGE && at < end; index++, at++) {
        if (!page?.[PAGE + index]) continue;
        into[at] = page[index] as number;
        known[at] = 1;
      }
    }
  }

  private find(space: string, number: number): Buffer | undefined {
    if (this.latest?.number === number && this.latest.space === space) return this.latest.page;
    const page = this.pages.get(`${space} ${number}`);
    if (page) this.latest = { space, number, page };
    return page;
  }

  private create(space: string, number: number): Buffer {
    const page = Buffer.allocUnsafe(2 * PAGE).fill(0);
    this.pages.set(`${space} ${number}`, page);
    this.latest = { space, number, page };
    return page;
  }
}
