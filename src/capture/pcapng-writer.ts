import type { Packet } from '../core/packet.js';
import { BLOCK, BYTE_ORDER_MAGIC, OPTION } from './pcapng.js';

const NANOSECONDS = 9;
const LONGEST_OPTION = 0xffff;

const padded = (length: number): number => (length + 3) & ~3;

function option(code: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(4 + padded(Math.min(value.length, LONGEST_OPTION)));
  bytes.writeUInt16LE(code);
  bytes.writeUInt16LE(value.copy(bytes, 4, 0, LONGEST_OPTION), 2);
  return bytes;
}

function block(type: number, words: readonly number[], data: Buffer | undefined, options: readonly Buffer[]): Buffer {
  const optionsAt = 8 + 4 * words.length + padded(data?.length ?? 0);
  const length = optionsAt + options.reduce((sum, each) => sum + each.length, options.length > 0 ? 4 : 0) + 4;
  const bytes = Buffer.allocUnsafe(length).fill(0);
  let at = 0;
  for (const word of [type, length, ...words]) at = bytes.writeUInt32LE(word, at);
  data?.copy(bytes, at);
  at = optionsAt;
  for (const each of options) at += each.copy(bytes, at);
  bytes.writeUInt32LE(length, length - 4);
  return bytes;
}

/** Writes packets as little-endian pcapng. It carries over no metadata: no names, comments or secrets blocks. */
export class PcapngWriter {
  private readonly interfaces = new Map<number, number>();

  constructor(private readonly write: (bytes: Buffer) => void) {
    const UNKNOWN_LENGTH = [0xffffffff, 0xffffffff];
    write(block(BLOCK.section, [BYTE_ORDER_MAGIC, 1, ...UNKNOWN_LENGTH], undefined, []));
  }

  packet(
    { seconds, nanoseconds, linkType, interfaceId, bytes, originalLength }: Packet,
    comments: readonly string[] = [],
  ): void {
    const ticks = BigInt.asUintN(64, BigInt(Math.max(0, seconds)) * 1_000_000_000n + BigInt(nanoseconds));
    const words = [
      this.interfaceFor(interfaceId, linkType),
      Number(ticks >> 32n),
      Number(ticks & 0xffffffffn),
      bytes.length,
      Math.max(originalLength, bytes.length),
    ];
    this.write(
      block(
        BLOCK.packet,
        words,
        bytes,
        comments.map((text) => option(OPTION.comment, Buffer.from(text))),
      ),
    );
  }

  /** Other readers want an interface even in a file with no packet. */
  end(): void {
    if (this.interfaces.size === 0) this.interfaceFor(0, 1);
  }

  private interfaceFor(id: number, linkType: number): number {
    const key = id * 0x10000 + (linkType & 0xffff);
    if (!this.interfaces.has(key)) {
      this.interfaces.set(key, this.interfaces.size);
      this.write(
        block(BLOCK.interface, [linkType & 0xffff, 0], undefined, [
          option(OPTION.timeResolution, Buffer.of(NANOSECONDS)),
        ]),
      );
    }
    return this.interfaces.get(key) as number;
  }
}
