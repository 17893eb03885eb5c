import { BufferView } from '../core/bytes.js';
import { CaptureError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { grouped } from '../core/text.js';
import { afterPacket, type BlockListener, type ContainerReader, type PacketListener } from './reader.js';

export const BLOCK = { section: 0x0a0d0d0a, interface: 1, obsoletePacket: 2, simplePacket: 3, packet: 6 } as const;
export const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
export const OPTION = { end: 0, comment: 1, timeResolution: 9, timeOffset: 14 } as const;

/** Blocks that hold no packet but take a frame number in Wireshark: custom, journal and Sysdig. */
const NUMBERED_BLOCKS = new Set([0xbad, 0x40000bad, 9, 0x204, 0x216, 0x221]);
const SMALLEST_BLOCK = 12;
const SMALLEST: Readonly<Record<number, number>> = {
  [BLOCK.section]: 28,
  [BLOCK.interface]: 20,
  [BLOCK.obsoletePacket]: 32,
  [BLOCK.simplePacket]: 16,
  [BLOCK.packet]: 32,
};

interface Interface {
  readonly linkType: number;
  readonly snapLength: number;
  ticksPerSecond: bigint;
  /** Zero unless a tick is a whole number of nanoseconds. */
  nanosecondsPerTick: number;
  offsetSeconds: number;
}

export const isPcapng = (head: Buffer): boolean => head.readUInt32LE(0) === BLOCK.section;

export class PcapngReader implements ContainerReader {
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  private needed = SMALLEST_BLOCK;
  private isLittleEndian = true;
  /** Over the bytes whose blocks are being read. */
  private view: DataView = new DataView(new ArrayBuffer(0));
  private memory: ArrayBufferLike = this.view.buffer;
  private memoryAt = 0;
  private interfaces: Interface[] = [];
  private frames = 0;
  private blocks = 0;

  constructor(
    private readonly onPacket: PacketListener,
    private readonly onBlock?: BlockListener,
  ) {}

  write(chunk: Buffer): void {
    let rest = chunk;
    // Only a block that lies across two chunks is copied.
    while (this.pendingBytes > 0 && rest.length > 0) {
      const part = rest.subarray(0, this.needed - this.pendingBytes);
      rest = rest.subarray(part.length);
      this.pending.push(part);
      this.pendingBytes += part.length;
      if (this.pendingBytes === this.needed) this.readBlocks(Buffer.concat(this.pending));
    }
    if (rest.length > 0) this.readBlocks(rest);
  }

  private readBlocks(bytes: Buffer): void {
    this.memory = bytes.buffer;
    this.memoryAt = bytes.byteOffset;
    this.view = new DataView(this.memory, this.memoryAt, bytes.length);
    let at = 0;
    for (;;) {
      this.needed = bytes.length - at < SMALLEST_BLOCK ? SMALLEST_BLOCK : this.blockLength(bytes, at);
      if (bytes.length - at < this.needed) break;
      this.readBlock(bytes, at, at + this.needed);
      at += this.needed;
    }
    this.pendingBytes = bytes.length - at;
    this.pending = this.pendingBytes === 0 ? [] : [bytes.subarray(at)];
  }

  end(): void {
    if (this.blocks === 0) throw new CaptureError('the file is cut short inside its header');
    if (this.pendingBytes > 0) throw new CaptureError(`the file is cut short ${afterPacket(this.frames)}`);
  }

  private u16(at: number): number {
    return this.view.getUint16(at, this.isLittleEndian);
  }

  private u32(at: number): number {
    return this.view.getUint32(at, this.isLittleEndian);
  }

  private damaged(reason: string): CaptureError {
    return new CaptureError(`a block is damaged ${afterPacket(this.frames)}: ${reason}`);
  }

  private blockLength(bytes: Buffer, at: number): number {
    const type = this.u32(at);
    if (type === BLOCK.section) {
      this.isLittleEndian = bytes.readUInt32LE(at + 8) === BYTE_ORDER_MAGIC;
      if (this.u32(at + 8) !== BYTE_ORDER_MAGIC) throw this.damaged('its byte-order mark is wrong');
    }
    const length = this.u32(at + 4);
    if (length > LIMITS.blockBytes) {
      throw this.damaged(`it claims ${grouped(length)} bytes, and the limit is ${grouped(LIMITS.blockBytes)}`);
    }
    if (length % 4 !== 0 || length < (type === BLOCK.packet ? 32 : (SMALLEST[type] ?? SMALLEST_BLOCK))) {
      throw this.damaged(`it claims an impossible length of ${length}`);
    }
    return length;
  }

  private readBlock(bytes: Buffer, at: number, end: number): void {
    if (this.u32(end - 4) !== end - at) throw this.damaged('its two lengths differ');
    this.blocks++;
    const type = this.u32(at);
    if (type === BLOCK.packet) this.readPacket(at, end, this.u32(at + 8));
    else if (type === BLOCK.obsoletePacket) this.readPacket(at, end, this.u16(at + 8));
    else if (type === BLOCK.simplePacket) this.readSimplePacket(bytes, at, end);
    else if (type === BLOCK.interface) this.readInterface(bytes, at, end);
    else if (type === BLOCK.section) this.interfaces = [];
    else if (NUMBERED_BLOCKS.has(type)) this.frames++;
    this.onBlock?.(bytes.subarray(at, end), this.isLittleEndian);
  }

  private readInterface(bytes: Buffer, at: number, end: number): void {
    if (this.interfaces.length === LIMITS.interfaces) {
      throw new CaptureError(`the file describes more than the limit of ${grouped(LIMITS.interfaces)} interfaces`);
    }
    const described: Interface = {
      linkType: this.u16(at + 8),
      snapLength: this.u32(at + 12),
      ticksPerSecond: 1_000_000n,
      nanosecondsPerTick: 1000,
      offsetSeconds: 0,
    };
    for (let option = at + 16; option + 4 <= end - 4; ) {
      const [code, length, value] = [this.u16(option), this.u16(option + 2), option + 4];
      if (code === OPTION.end || value + length > end - 4) break;
      if (code === OPTION.timeResolution && length === 1) {
        const resolution = bytes.readUInt8(value);
        described.ticksPerSecond = (resolution & 0x80 ? 2n : 10n) ** BigInt(resolution & 0x7f);
        const isWhole = 1_000_000_000n % described.ticksPerSecond === 0n;
        described.nanosecondsPerTick = isWhole ? 1e9 / Number(described.ticksPerSecond) : 0;
      } else if (code === OPTION.timeOffset && length === 8) {
        described.offsetSeconds = Number(
          this.isLittleEndian ? bytes.readBigInt64LE(value) : bytes.readBigInt64BE(value),
        );
      }
      option = value + ((length + 3) & ~3);
    }
    this.interfaces.push(described);
  }

  private interface(id: number): Interface {
    const found = this.interfaces[id];
    if (!found) throw this.damaged(`it names interface ${id}, which the file does not describe`);
    return found;
  }

  private readPacket(at: number, end: number, interfaceId: number): void {
    const { linkType, ticksPerSecond, nanosecondsPerTick, offsetSeconds } = this.interface(interfaceId);
    const captured = this.u32(at + 20);
    if (captured > end - at - 32)
      throw this.damaged(`its packet claims ${grouped(captured)} bytes, more than it holds`);
    const high = this.u32(at + 12);
    const low = this.u32(at + 16);
    let seconds: number;
    let nanoseconds: number;
    if (nanosecondsPerTick > 0) {
      // Long division in two steps, each exact in a double: BigInt is many times slower.
      const divisor = 1e9 / nanosecondsPerTick;
      const upper = high * 0x10000 + (low >>> 16);
      const upperQuotient = Math.floor(upper / divisor);
      const lower = (upper - upperQuotient * divisor) * 0x10000 + (low & 0xffff);
      const lowerQuotient = Math.floor(lower / divisor);
      seconds = upperQuotient * 0x10000 + lowerQuotient;
      nanoseconds = ((lower - lowerQuotient * divisor) * nanosecondsPerTick) | 0;
    } else {
      const ticks = (BigInt(high) << 32n) + BigInt(low);
      seconds = Number(ticks / ticksPerSecond);
      nanoseconds = Number(((ticks % ticksPerSecond) * 1_000_000_000n) / ticksPerSecond);
    }
    this.onPacket({
      number: ++this.frames,
      seconds: seconds + offsetSeconds,
      nanoseconds,
      linkType,
      interfaceId,
      bytes: new BufferView(this.memory, this.memoryAt + at + 28, captured),
      originalLength: this.u32(at + 24),
    });
  }

  private readSimplePacket(bytes: Buffer, at: number, end: number): void {
    const { linkType, snapLength } = this.interface(0);
    const originalLength = this.u32(at + 8);
    const captured = Math.min(originalLength, snapLength || originalLength, end - at - 16);
    this.onPacket({
      number: ++this.frames,
      seconds: 0,
      nanoseconds: 0,
      linkType,
      interfaceId: 0,
      bytes: bytes.subarray(at + 12, at + 12 + captured),
      originalLength,
    });
  }
}
