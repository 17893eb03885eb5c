import type { Packet } from '../core/packet.js';
import { BLOCK, BYTE_ORDER_MAGIC, OPTION } from './pcapng.js';

const NANOSECONDS = 9;
const LONGEST_OPTION = 0xffff;
const CHUNK_SIZE = 64 * 1024;
/** The type, and the length before and after the body. */
const BLOCK_FRAME = 12;
const UNKNOWN_LENGTH = [0xffffffff, 0xffffffff];
const NO_OPTIONS: readonly Buffer[] = [];

export const padded = (length: number): number => (length + 3) & ~3;

function option(code: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(4 + padded(Math.min(value.length, LONGEST_OPTION)));
  bytes.writeUInt16LE(code);
  bytes.writeUInt16LE(value.copy(bytes, 4, 0, LONGEST_OPTION), 2);
  return bytes;
}

/**
 * Writes packets as little-endian pcapng, in chunks: the last comes with `end`. It carries over no metadata: no
 * names, comments or secrets blocks.
 */
export class PcapngWriter {
  private readonly interfaces = new Map<number, number>();
  private chunk = Buffer.alloc(CHUNK_SIZE);
  private view = new DataView(this.chunk.buffer);
  private size = 0;

  constructor(private readonly write: (bytes: Buffer) => void) {
    this.block(BLOCK.section, [BYTE_ORDER_MAGIC, 1, ...UNKNOWN_LENGTH], undefined, NO_OPTIONS);
  }

  packet(
    { seconds, nanoseconds, linkType, interfaceId, bytes, originalLength }: Packet,
    comments?: readonly string[],
  ): void {
    // A double lacks the low bits of 64, so they are worked out apart.
    const whole = Math.max(0, seconds);
    const low = (Math.imul(whole, 1e9) + nanoseconds) >>> 0;
    const words = [
      this.interfaceFor(interfaceId, linkType),
      Math.round((whole * 1e9 + nanoseconds - low) / 2 ** 32) >>> 0,
      low,
      bytes.length,
      Math.max(originalLength, bytes.length),
    ];
    this.block(
      BLOCK.packet,
      words,
      bytes,
      comments?.map((text) => option(OPTION.comment, Buffer.from(text))) ?? NO_OPTIONS,
    );
  }

  /** Other readers want an interface even in a file with no packet. */
  end(): void {
    if (this.interfaces.size === 0) this.interfaceFor(0, 1);
    this.flush(0);
  }

  private block(type: number, words: readonly number[], data: Buffer | undefined, options: readonly Buffer[]): void {
    const dataSize = padded(data?.length ?? 0);
    let length = BLOCK_FRAME + 4 * words.length + dataSize + (options.length > 0 ? 4 : 0);
    for (const each of options) length += each.length;
    if (this.size + length > this.chunk.length) this.flush(Math.max(CHUNK_SIZE, length));
    const { chunk, view } = this;
    view.setUint32(this.size, type, true);
    view.setUint32(this.size + 4, length, true);
    let at = this.size + 8;
    for (let index = 0; index < words.length; index++, at += 4) view.setUint32(at, words[index] as number, true);
    if (data) chunk.set(data, at);
    at += dataSize;
    for (const each of options) at += each.copy(chunk, at);
    this.size += length;
    view.setUint32(this.size - 4, length, true);
  }

  /** The next chunk is a new one, since the sink may keep this one, and all zeros, which serve as padding. */
  private flush(nextSize: number): void {
    if (this.size > 0) this.write(this.chunk.subarray(0, this.size));
    this.chunk = Buffer.alloc(nextSize);
    this.view = new DataView(this.chunk.buffer);
    this.size = 0;
  }

  private interfaceFor(id: number, linkType: number): number {
    const key = id * 0x10000 + (linkType & 0xffff);
    const known = this.interfaces.get(key);
    if (known !== undefined) return known;
    this.block(BLOCK.interface, [linkType & 0xffff, 0], undefined, [
      option(OPTION.timeResolution, Buffer.of(NANOSECONDS)),
    ]);
    return this.interfaces.set(key, this.interfaces.size).size - 1;
  }
}
