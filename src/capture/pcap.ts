import { EventEmitter, lazyLibrary } from '#platform';
import { CaptureError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { grouped } from '../core/text.js';
import { afterPacket, type ContainerReader, type PacketListener } from './reader.js';

interface RecordHeader {
  timestampSeconds: number;
  timestampMicroseconds: number;
  capturedLength: number;
  originalLength: number;
}

type Emitter = InstanceType<typeof EventEmitter>;

const pcapParser = lazyLibrary('pcap-parser') as () => { parse(stream: Emitter): Emitter };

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

/**
 * The adapter around pcap-parser, which alone knows one magic number, trusts every length and ends
 * silently on a cut file.
 */
export class PcapReader implements ContainerReader {
  private readonly stream = Object.assign(new EventEmitter(), IDLE_STREAM);
  private fileHeader: Buffer = NOTHING;
  private dialect: { nanosecondsPerTick: number; extraHeader: number } | undefined;
  private header: RecordHeader | undefined;
  private linkType = 0;
  private count = 0;
  private received = 0;
  private consumed = 0;

  constructor(private readonly onPacket: PacketListener) {
    pcapParser()
      .parse(this.stream)
      .on('globalHeader', ({ linkLayerType }: { linkLayerType: number }) => {
        this.linkType = linkLayerType & LINK_TYPE_MASK;
        this.consumed = FILE_HEADER;
      })
      .on('packetHeader', (header: RecordHeader) => this.checkHeader(header))
      .on('packetData', (data: Buffer) => this.deliver(data))
      .on('error', () => {
        throw new CaptureError('the pcap header is damaged: its version is not 2.4');
      });
  }

  write(chunk: Buffer): void {
    this.received += chunk.length;
    if (this.consumed > 0) this.stream.emit('data', chunk);
    else {
      this.fileHeader = Buffer.concat([this.fileHeader, chunk]);
      if (this.fileHeader.length >= FILE_HEADER) this.stream.emit('data', this.withPlainMagic(this.fileHeader));
    }
  }

  end(): void {
    // The parser leaves the stream on the queue of ticks, from where it would keep the whole decoder alive.
    this.stream.removeAllListeners();
    if (this.consumed === 0) throw new CaptureError('the file is cut short inside its header');
    if (this.consumed < this.received) throw new CaptureError(`the file is cut short ${afterPacket(this.count)}`);
  }

  private withPlainMagic(first: Buffer): Buffer {
    const littleEndian = DIALECTS.get(first.readUInt32LE(0));
    this.dialect = littleEndian ?? DIALECTS.get(first.readUInt32BE(0));
    first[littleEndian ? 'writeUInt32LE' : 'writeUInt32BE'](PLAIN_MAGIC);
    return first;
  }

  private checkHeader(header: RecordHeader): void {
    if (header.capturedLength > LIMITS.packetBytes) {
      throw new CaptureError(
        `a record is damaged ${afterPacket(this.count)}: it claims ${grouped(header.capturedLength)} bytes, and the limit is ${grouped(LIMITS.packetBytes)}`,
      );
    }
    // The parser reads as many bytes as this event's header says.
    header.capturedLength += this.dialect?.extraHeader ?? 0;
    this.header = header;
  }

  private deliver(data: Buffer): void {
    const { timestampSeconds, timestampMicroseconds, originalLength } = this.header as RecordHeader;
    const { nanosecondsPerTick = 1000, extraHeader = 0 } = this.dialect ?? {};
    const nanoseconds = timestampMicroseconds * nanosecondsPerTick;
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
