import { EventEmitter } from 'node:events';
import { CaptureError } from '../core/errors.js';
import { lazyLibrary } from '../core/lazy.js';
import { LIMITS } from '../core/limits.js';
import { grouped } from '../core/text.js';
import { afterPacket, type ContainerReader, type PacketListener } from './reader.js';

interface RecordHeader {
  timestampSeconds: number;
  timestampMicroseconds: number;
  capturedLength: number;
  originalLength: number;
}

/** The parser, with the members that `PcapReader` sets. The package's version is pinned. */
interface Parser extends EventEmitter {
  buffer: Window | Buffer | null;
  endianness: string | null;
}

const pcapParser = lazyLibrary<{ parse(input: EventEmitter): Parser }>('pcap-parser');

const IDLE_STREAM = { pause(): void {}, resume(): void {} };

const NOTHING = Buffer.alloc(0);
const FILE_HEADER = 24;
const RECORD_HEADER = 16;
const PLAIN_MAGIC = 0xa1b2c3d4;
/** The upper bits of the link type field describe the frame check sequence. */
const LINK_TYPE_MASK = 0x03ffffff;

const DIALECTS = new Map([
  [PLAIN_MAGIC, { nanosecondsPerTick: 1000, extraHeader: 0 }],
  [0xa1b23c4d, { nanosecondsPerTick: 1, extraHeader: 0 }],
  // Kuznetzov's format, which FRITZ!Box routers write.
  [0xa1b2cd34, { nanosecondsPerTick: 1000, extraHeader: 8 }],
]);

export const isPcap = (head: Buffer): boolean =>
  DIALECTS.has(head.readUInt32LE(0)) || DIALECTS.has(head.readUInt32BE(0));

/** As much of a Buffer as the parser needs for records. It slices three times a packet, which is slow on a real one. */
class Window {
  constructor(
    private readonly memory: { buffer: ArrayBufferLike; view: DataView; isLittleEndian: boolean },
    private readonly start: number,
    readonly length: number,
  ) {}

  readUInt32(at: number): number {
    return this.memory.view.getUint32(this.start + at, this.memory.isLittleEndian);
  }

  slice(from: number, to = this.length): Window {
    return new Window(this.memory, this.start + from, to - from);
  }

  get bytes(): Buffer {
    return Buffer.from(this.memory.buffer, this.start, this.length);
  }
}

/**
 * The adapter around pcap-parser, which alone knows one magic number, trusts every length and ends
 * silently on a cut file.
 */
export class PcapReader implements ContainerReader {
  private readonly parser: Parser;
  private readonly feed: (bytes: Buffer | Window) => void;
  private unread: Buffer = NOTHING;
  private isLittleEndian = true;
  private dialect: { nanosecondsPerTick: number; extraHeader: number } | undefined;
  private header: RecordHeader | undefined;
  private linkType = 0;
  private count = 0;
  private received = 0;
  private consumed = 0;

  constructor(private readonly onPacket: PacketListener) {
    const stream = Object.assign(new EventEmitter(), IDLE_STREAM);
    this.parser = pcapParser().parse(stream);
    this.feed = stream.listeners('data')[0] as typeof this.feed;
    // The parser queues a call on the stream, which would keep this whole run alive until the next tick.
    stream.removeAllListeners();
    // One function in place of a listener for each event: there are three events for every packet.
    this.parser.emit = (event: string, value: unknown): boolean => {
      if (event === 'packetHeader') this.checkHeader(value as RecordHeader);
      else if (event === 'packetData') this.deliver((value as Window).bytes);
      else if (event === 'globalHeader') {
        this.linkType = (value as { linkLayerType: number }).linkLayerType & LINK_TYPE_MASK;
        this.consumed = FILE_HEADER;
      } else if (event === 'error') throw new CaptureError('the pcap header is damaged: its version is not 2.4');
      return true;
    };
  }

  write(chunk: Buffer): void {
    this.received += chunk.length;
    let rest = chunk;
    // Only what straddles two chunks is copied.
    while (rest.length > 0 && (this.unread.length > 0 || this.consumed === 0)) {
      const awaited = this.consumed === 0 ? FILE_HEADER : (this.header?.capturedLength ?? RECORD_HEADER);
      const lacking = awaited - this.unread.length;
      this.unread = Buffer.concat([this.unread, rest.subarray(0, lacking)]);
      rest = rest.subarray(lacking);
      if (this.unread.length < awaited) return;
      if (this.consumed > 0) this.parseRecords(this.unread);
      else {
        this.feed(this.withPlainMagic(this.unread));
        this.unread = NOTHING;
      }
    }
    if (rest.length > 0) this.parseRecords(rest);
  }

  end(): void {
    if (this.consumed === 0) throw new CaptureError('the file is cut short inside its header');
    if (this.consumed < this.received) throw new CaptureError(`the file is cut short ${afterPacket(this.count)}`);
  }

  private parseRecords({ buffer, byteOffset, length }: Buffer): void {
    // The parser appends `endianness` to the name of the method that it calls, for every field.
    Object.assign(this.parser, { buffer: null, endianness: '' });
    const memory = { buffer, view: new DataView(buffer), isLittleEndian: this.isLittleEndian };
    this.feed(new Window(memory, byteOffset, length));
    this.unread = (this.parser.buffer as Window).bytes;
  }

  private withPlainMagic(first: Buffer): Buffer {
    const copy = Buffer.from(first);
    const littleEndian = DIALECTS.get(first.readUInt32LE(0));
    this.isLittleEndian = littleEndian !== undefined;
    this.dialect = littleEndian ?? DIALECTS.get(first.readUInt32BE(0));
    copy[littleEndian ? 'writeUInt32LE' : 'writeUInt32BE'](PLAIN_MAGIC);
    return copy;
  }

  private checkHeader(header: RecordHeader): void {
    if (header.capturedLength > LIMITS.packetBytes) {
      throw new CaptureError(
        `a record is damaged ${afterPacket(this.count)}: it claims ${grouped(header.capturedLength)} bytes, and the limit is ${grouped(LIMITS.packetBytes)}`,
      );
    }
    header.capturedLength += this.dialect?.extraHeader ?? 0;
    this.header = header;
  }

  private deliver(data: Buffer): void {
    const { timestampSeconds, timestampMicroseconds, originalLength } = this.header as RecordHeader;
    const { nanosecondsPerTick = 1000, extraHeader = 0 } = this.dialect ?? {};
    const nanoseconds = timestampMicroseconds * nanosecondsPerTick;
    this.header = undefined;
    this.consumed += RECORD_HEADER + data.length;
    this.onPacket({
      number: ++this.count,
      seconds: timestampSeconds + Math.floor(nanoseconds / 1e9),
      nanoseconds: nanoseconds % 1e9,
      linkType: this.linkType,
      interfaceId: 0,
      bytes: extraHeader === 0 ? data : data.subarray(extraHeader),
      originalLength,
    });
  }
}
