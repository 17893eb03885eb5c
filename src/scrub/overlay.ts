import { BoundedMap } from '../core/bounded-map.js';
import type { Place } from '../core/flow.js';

const PAGE = 256;
const PAGES_KEPT = 20_000;
const IS_KNOWN = 0x100;

/** What one pass tells the next about a packet: scrubbed bytes for a place, or a part of its payload that copies a place. */
export interface Note {
  readonly place: Place;
  readonly bytes: Buffer;
  readonly alias?: { readonly start: number; readonly end: number };
}

export const packNote = ({ bytes, ...head }: Note): Buffer =>
  Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), bytes]);

export function unpackNote(note: Buffer): Note {
  const end = note.indexOf('\n');
  return { ...JSON.parse(note.toString('latin1', 0, end)), bytes: note.subarray(end + 1) };
}

/** The latest scrubbed bytes by place, so that a retransmission gets the same as its original. */
export class Overlay {
  private readonly pages = new BoundedMap<string, Uint16Array>(undefined, PAGES_KEPT);

  write({ space, offset }: Place, bytes: Buffer): void {
    for (const [key, inPage, at, count] of pagesOf(space, offset, bytes.length)) {
      const page = this.pages.obtain(key, () => new Uint16Array(PAGE));
      for (let index = 0; index < count; index++) page[inPage + index] = IS_KNOWN | (bytes[at + index] as number);
    }
  }

  /** Fills in the bytes that are known, and marks them in `known`. */
  read({ space, offset }: Place, into: Buffer, known: Uint8Array): void {
    for (const [key, inPage, at, count] of pagesOf(space, offset, into.length)) {
      const page = this.pages.get(key);
      for (let index = 0; page && index < count; index++) {
        if (page[inPage + index] === 0) continue;
        into[at + index] = page[inPage + index] as number;
        known[at + index] = 1;
      }
    }
  }
}

function* pagesOf(
  space: string,
  offset: number,
  length: number,
): Generator<[key: string, inPage: number, at: number, count: number]> {
  for (let at = 0; at < length; ) {
    const page = Math.floor((offset + at) / PAGE);
    const inPage = offset + at - page * PAGE;
    const count = Math.min(PAGE - inPage, length - at);
    yield [`${space} ${page}`, inPage, at, count];
    at += count;
  }
}
