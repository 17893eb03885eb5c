import { LIMITS } from '../core/limits.js';
import type { Packet } from '../core/packet.js';
import { BLOCK, OPTION } from './pcapng.js';
import { PcapngWriter, padded } from './pcapng-writer.js';

/** Up to the packet's bytes: the type, the length, the interface, the time and the packet's two lengths. */
const PACKET_HEADER = 28;
/** The end of the options, and the block's second length. */
const PACKET_TRAILER = 8;
const SECTION_LENGTH = [16, 24] as const;

export interface CommentEditor {
  /** What stays of a comment that a packet has. */
  keep(comment: Buffer): Buffer | undefined;
  /** The packet's new comments, which may take `room` bytes. */
  add(packet: Packet, room: number): readonly string[];
}

/**
 * Copies a capture as pcapng, changing only its packets' comments. Every other block of a pcapng file is copied as it
 * is, so frame numbers, interface names and the file's own comments stay.
 */
export class CommentedCopy {
  private converter: PcapngWriter | undefined;
  private isPcapng = false;
  private isLittleEndian = true;
  /** A pcapng reader tells of a packet, and then of its block. */
  private pending: Packet | undefined;

  constructor(
    private readonly write: (bytes: Buffer) => void,
    private readonly editor: CommentEditor,
  ) {}

  readonly addPacket = (packet: Packet): void => {
    if (this.isPcapng) this.pending = packet;
    else this.writer.packet(packet, this.editor.add(packet, roomBeside(packet.bytes.length)));
  };

  readonly addBlock = (block: Buffer, isLittleEndian: boolean): void => {
    const packet = this.pending;
    [this.isPcapng, this.isLittleEndian, this.pending] = [true, isLittleEndian, undefined];
    if (packet) this.write(this.edited(block, packet));
    // The section's length no longer holds, and may be given as unknown.
    else if (this.u32(block, 0) === BLOCK.section) this.write(Buffer.from(block).fill(0xff, ...SECTION_LENGTH));
    else this.write(Buffer.from(block));
  };

  end(): void {
    if (!this.isPcapng) this.writer.end();
  }

  private get writer(): PcapngWriter {
    this.converter ??= new PcapngWriter(this.write);
    return this.converter;
  }

  private edited(block: Buffer, packet: Packet): Buffer {
    const { bytes, originalLength } = packet;
    // A simple packet block has no room for options, so it becomes an enhanced one.
    const isSimple = this.u32(block, 0) === BLOCK.simplePacket;
    const header = isSimple
      ? this.numbers(4, BLOCK.packet, 0, 0, 0, 0, bytes.length, originalLength)
      : block.subarray(0, PACKET_HEADER);
    const kept = isSimple ? [] : this.keptOptions(block, PACKET_HEADER + padded(bytes.length));
    const room = roomBeside(kept.reduce((sum, option) => sum + option.length, bytes.length));
    const added = this.editor.add(packet, room).map((text) => this.option(OPTION.comment, Buffer.from(text)));
    if (isSimple && added.length === 0) return Buffer.from(block);
    const options = [...kept, ...added];
    const padding = padded(bytes.length) - bytes.length;
    const trailer = Buffer.alloc(options.length > 0 ? PACKET_TRAILER : 4);
    const edited = Buffer.concat([header, bytes, Buffer.alloc(padding), ...options, trailer]);
    const length = this.numbers(4, edited.length);
    edited.set(length, 4);
    edited.set(length, edited.length - 4);
    return edited;
  }

  private keptOptions(block: Buffer, start: number): Buffer[] {
    const kept: Buffer[] = [];
    const end = block.length - 4;
    for (let at = start; at + 4 <= end; ) {
      const [code, length] = [this.u16(block, at), this.u16(block, at + 2)];
      if (code === OPTION.end || at + 4 + length > end) break;
      const value = block.subarray(at + 4, at + 4 + length);
      const staying = code === OPTION.comment ? this.editor.keep(value) : value;
      if (staying) kept.push(this.option(code, staying));
      at += 4 + padded(length);
    }
    return kept;
  }

  private option(code: number, value: Buffer): Buffer {
    return Buffer.concat([this.numbers(2, code, value.length), value], 4 + padded(value.length));
  }

  private numbers(size: 2 | 4, ...values: number[]): Buffer {
    const bytes = Buffer.alloc(size * values.length);
    for (const [index, value] of values.entries())
      bytes[this.isLittleEndian ? 'writeUIntLE' : 'writeUIntBE'](value, size * index, size);
    return bytes;
  }

  private u16(bytes: Buffer, at: number): number {
    return this.isLittleEndian ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at);
  }

  private u32(bytes: Buffer, at: number): number {
    return this.isLittleEndian ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
  }
}

/** playshark must be able to read the block again. */
const roomBeside = (used: number): number => LIMITS.blockBytes - PACKET_HEADER - padded(used) - PACKET_TRAILER;
