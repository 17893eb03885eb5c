import type { Chunk, FlowOffset } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { slicePacketParts } from '../../../core/slice.js';
import { FrameStore, flowOffsetSize, readFlowOffset, writeFlowOffset } from '../../game-packets/frame-store.js';
import type { IndexedPacket } from '../../game-packets/packet-index.js';
import type { ScratchStore } from '../../io.js';
import { copyBytes, fillBytes } from '../bytes.js';
import type { ScrubbedMessage } from '../messages/message-scrubber.js';
import { ResendCache } from './resend-cache.js';

/**
 * An entry is one of these, a flow offset, and then either the scrubbed bytes for that offset, or the start and the
 * end of the part of the payload that duplicates it.
 */
const [BYTES, DUPLICATE] = [0, 1];

/** Carries scrubbed bytes from the messages of one pass to the packets of the next. */
export class Patches {
  private readonly store: FrameStore;
  private resends = new ResendCache();
  /** 1 for each byte of the packet in hand that a message supplied. */
  private known = Buffer.alloc(0);

  constructor(scratch: ScratchStore) {
    this.store = new FrameStore(scratch);
  }

  addMessage({ packetParts = [] }: Message, { bytes, ranges }: ScrubbedMessage): void {
    for (const range of ranges) {
      let at = range[0];
      const isWhole = at === 0 && packetParts.length === 1 && packetParts[0]?.length === range[1];
      for (const { packet, flowOffset, length } of isWhole
        ? packetParts
        : slicePacketParts(packetParts, at, range[1])) {
        const entry = this.store.add(packet.number, 1 + flowOffsetSize(flowOffset) + length);
        entry.bytes[entry.start] = BYTES;
        copyBytes(bytes, at, at + length, entry.bytes, writeFlowOffset(flowOffset, entry.bytes, entry.start + 1));
        at += length;
      }
    }
  }

  /** A chunk of a datagram is a copy of the bytes at `to`. */
  addDuplicate({ packet, flowOffset, bytes: { length } }: Chunk, to: FlowOffset): void {
    const { bytes, start } = this.store.add(packet.number, 1 + flowOffsetSize(to) + 8);
    const offset = flowOffset?.offset ?? 0;
    bytes[start] = DUPLICATE;
    bytes.writeUInt32LE(offset + length, bytes.writeUInt32LE(offset, writeFlowOffset(to, bytes, start + 1)));
  }

  /** After the last `apply`, frees the memory that it needs. */
  finish(): void {
    this.resends = new ResendCache();
  }

  /** Writes over a packet's payload, from `start` to `end`. Returns how many of its bytes no message supplied. */
  apply(
    { decodedAt, flowOffset: own }: IndexedPacket,
    isTcp: boolean,
    into: Buffer,
    start: number,
    end: number,
  ): number {
    if (start === end) return 0;
    if (this.known.length < end) this.known = Buffer.alloc(2 * end);
    const { known, resends } = this;
    fillBytes(known, 0, start, end);
    const entries = decodedAt === undefined ? [] : this.store.get(decodedAt);
    for (const { bytes, start: entryAt, end: entryEnd } of entries) {
      if (bytes[entryAt] !== BYTES) continue;
      const flowOffset = readFlowOffset(bytes, entryAt + 1);
      const from = entryAt + 1 + flowOffsetSize(flowOffset);
      if (isTcp || flowOffset.space !== own?.space) resends.write(flowOffset, bytes, from, entryEnd);
      else {
        // No other packet repeats a datagram's own bytes, so they need not be cached.
        const to = start + flowOffset.offset;
        const size = Math.min(entryEnd - from, end - to);
        copyBytes(bytes, from, from + size, into, to);
        fillBytes(known, 1, to, to + size);
      }
    }
    if (own && isTcp) resends.read(own, into, known, start, end);
    for (const { bytes, start: entryAt, end: entryEnd } of entries) {
      if (bytes[entryAt] !== DUPLICATE) continue;
      const [from, to] = [start + bytes.readUInt32LE(entryEnd - 8), start + bytes.readUInt32LE(entryEnd - 4)];
      resends.read(readFlowOffset(bytes, entryAt + 1), into, known, from, Math.min(to, end));
    }
    let blank = 0;
    for (let at = start; at < end; at++) blank += 1 - (known[at] as number);
    return blank;
  }
}
