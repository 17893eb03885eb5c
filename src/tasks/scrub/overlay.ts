import { BoundedMap } from '../../core/bounded-map.js';
import type { FlowOffset } from '../../core/flow.js';

const PAGE = 512;
const PAGES_KEPT = 12_000;
/** A place's offset, an alias's start and end, and the length of the space's name. */
const NOTE_HEADER = 8 + 4 + 4 + 2;

/** What one pass tells the next about a packet: scrubbed bytes for a place, or a part of its payload that copies a place. */
export interface Note {
  readonly flowOffset: FlowOffset;
  readonly bytes: Buffer;
  readonly duplicate?: { readonly start: number; readonly end: number };
}

export function packNote({ flowOffset: { space, offset }, bytes, duplicate }: Note): Buffer {
  const note = Buffer.allocUnsafe(NOTE_HEADER + space.length + bytes.length);
  note.writeDoubleLE(offset);
  note.writeInt32LE(duplicate?.start ?? -1, 8);
  note.writeInt32LE(duplicate?.end ?? -1, 12);
  note.writeUInt16LE(space.length, 16);
  note.set(bytes, NOTE_HEADER + note.write(space, NOTE_HEADER, 'latin1'));
  return note;
}

export function unpackNote(note: Buffer): Note {
  const [start, bytesAt] = [note.readInt32LE(8), NOTE_HEADER + note.readUInt16LE(16)];
  return {
    flowOffset: { space: note.toString('latin1', NOTE_HEADER, bytesAt), offset: note.readDoubleLE() },
    bytes: note.subarray(bytesAt),
    duplicate: start < 0 ? undefined : { start, end: note.readInt32LE(12) },
  };
}

/** The latest scrubbed bytes by place, so that a retransmission gets the same as its original. */
export class Overlay {
  /** A page's bytes, then a 1 for each of them that is known. */
  private readonly pages = new BoundedMap<string, Buffer>(undefined, PAGES_KEPT);

  write({ space, offset }: FlowOffset, bytes: Buffer): void {
    eachPage(space, offset, bytes.length, (key, inPage, at, count) => {
      const page = this.pages.obtain(key, () => Buffer.allocUnsafe(2 * PAGE).fill(0));
      bytes.copy(page, inPage, at, at + count);
      page.fill(1, PAGE + inPage, PAGE + inPage + count);
    });
  }

  /** Fills in the bytes that are known, and marks them in `known`. */
  read({ space, offset }: FlowOffset, into: Buffer, known: Uint8Array): void {
    eachPage(space, offset, into.length, (key, inPage, at, count) => {
      const page = this.pages.get(key);
      for (let index = 0; page && index < count; index++) {
        if (page[PAGE + inPage + index] === 0) continue;
        into[at + index] = page[inPage + index] as number;
        known[at + index] = 1;
      }
    });
  }
}

function eachPage(
  space: string,
  offset: number,
  length: number,
  visit: (key: string, inPage: number, at: number, count: number) => void,
): void {
  for (let at = 0; at < length; ) {
    const page = Math.floor((offset + at) / PAGE);
    const inPage = offset + at - page * PAGE;
    const count = Math.min(PAGE - inPage, length - at);
    visit(`${space} ${page}`, inPage, at, count);
    at += count;
  }
}
