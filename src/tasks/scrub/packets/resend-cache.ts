import { BoundedMap } from '../../../core/bounded-map.js';
import type { FlowOffset } from '../../../core/flow.js';

const PAGE = 512;
const PAGES_KEPT = 12_000;
const UNKNOWN_PAGE = Buffer.alloc(2 * PAGE);
const SPACES_AT_HAND = 64;

/** The latest scrubbed bytes by flow offset, so that a resend gets the same bytes as its original. */
export class ResendCache {
  /** A page's bytes, then a 1 for each of them that is known. */
  private readonly pages = new BoundedMap<string, Buffer>((forgotten) => this.recycle(forgotten), PAGES_KEPT);
  /** A space is mostly read and written where it last was. */
  private readonly latest = new Map<string, { readonly number: number; readonly page: Buffer }>();
  /** Forgotten pages would wait for a full collection, so they are used again. */
  private readonly spare: Buffer[] = [];

  write({ space, offset }: FlowOffset, from: Buffer, start: number, end: number): void {
    for (let at = start; at < end; ) {
      const number = Math.floor((offset + at - start) / PAGE);
      const page = this.find(space, number) ?? this.create(space, number);
      for (let index = (offset + at - start) & (PAGE - 1); index < PAGE && at < end; index++, at++) {
        page[index] = from[at] as number;
        page[PAGE + index] = 1;
      }
    }
  }

  /** Fills in the bytes from `start` to `end` that are known, and sets `known` to 1 at the same indexes. */
  read({ space, offset }: FlowOffset, into: Buffer, known: Uint8Array, start: number, end: number): void {
    for (let at = start; at < end; ) {
      const page = this.find(space, Math.floor((offset + at - start) / PAGE)) ?? UNKNOWN_PAGE;
      for (let index = (offset + at - start) & (PAGE - 1); index < PAGE && at < end; index++, at++) {
        if (page[PAGE + index] === 0) continue;
        into[at] = page[index] as number;
        known[at] = 1;
      }
    }
  }

  private find(space: string, number: number): Buffer | undefined {
    const latest = this.latest.get(space);
    if (latest?.number === number) return latest.page;
    const page = this.pages.get(`${space} ${number}`);
    if (page) this.keepAtHand(space, number, page);
    return page;
  }

  private create(space: string, number: number): Buffer {
    const page = (this.spare.pop() ?? Buffer.allocUnsafe(2 * PAGE)).fill(0);
    this.pages.set(`${space} ${number}`, page);
    this.keepAtHand(space, number, page);
    return page;
  }

  private keepAtHand(space: string, number: number, page: Buffer): void {
    if (this.latest.size === SPACES_AT_HAND) this.latest.clear();
    this.latest.set(space, { number, page });
  }

  private recycle(forgotten: ReadonlyMap<string, Buffer>): void {
    this.latest.clear();
    this.spare.push(...forgotten.values());
  }
}
