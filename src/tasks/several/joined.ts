import { PcapngWriter } from '../../capture/pcapng-writer.js';
import { readPackets } from '../../capture/read.js';
import { CaptureError } from '../../core/errors.js';
import type { FileFrame } from '../../core/file-frame.js';
import type { Packet } from '../../core/packet.js';
import { listed } from '../../core/text.js';
import type { ByteSource, ScratchStore } from '../io.js';
import type { Survey } from './survey.js';

/** A packet with its own file's number for it. */
export interface FilePacket {
  readonly file: Survey;
  readonly packet: Packet;
}

/** Packets, a chunk's worth at a time. Damage is noted, so that it does not hide the files after it. */
export type Batches = (damage: Set<string>) => AsyncGenerator<readonly FilePacket[], void>;

export const inTurn = (parts: readonly Batches[]): Batches =>
  async function* (damage) {
    for (const part of parts) yield* part(damage);
  };

/** The packets that the survey saw, even if the file has grown since. */
export const batchesOf = (file: Survey): Batches =>
  async function* (damage) {
    const batch: FilePacket[] = [];
    let count = 0;
    try {
      const take = (packet: Packet): unknown => ++count <= file.packets && batch.push({ file, packet });
      for await (const _ of readPackets(file.source.chunks(), take)) yield batch.splice(0);
    } catch (error) {
      if (!(error instanceof CaptureError)) throw error;
      damage.add(`${file.name}: ${error.message}`);
    }
    yield batch;
  };

const ORIGIN_BYTES = 8;

/** Several files as one capture, whose frames are numbered through. Any task can read it. */
export class JoinedSource implements ByteSource {
  readonly isRepeatable = true;
  readonly name: string;
  readonly size: number;
  private readonly indexes: ReadonlyMap<Survey, number>;
  private origins: ScratchStore | undefined;
  /** How many frames have been read, in the longest pass. */
  frames = 0;

  constructor(
    private readonly files: readonly Survey[],
    readonly batches: Batches,
    private readonly scratch: () => ScratchStore,
  ) {
    this.indexes = new Map(files.map((file, index) => [file, index]));
    this.name = listed(
      files.map(({ name }) => name),
      3,
    );
    this.size = files.reduce((sum, { joinedSize }) => sum + joinedSize, 0);
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const ready: Buffer[] = [];
    const writer = new PcapngWriter((bytes) => ready.push(bytes));
    const damage = new Set<string>();
    let count = 0;
    for await (const batch of this.batches(damage)) {
      for (const { packet } of batch) writer.packet(packet);
      this.remember(batch.slice(this.frames - count));
      count += batch.length;
      yield* ready.splice(0);
    }
    writer.end();
    yield* ready;
    if (damage.size > 0) throw new CaptureError([...damage].join('; '));
  }

  /** Where a frame that has been read came from. */
  originOf(frame: number): FileFrame | undefined {
    if (!this.origins || !(frame >= 1 && frame <= this.frames)) return undefined;
    const origin = this.origins.read((frame - 1) * ORIGIN_BYTES, ORIGIN_BYTES);
    return { file: (this.files[origin.readUInt32LE(0)] as Survey).name, frame: origin.readUInt32LE(4) };
  }

  private remember(packets: readonly FilePacket[]): void {
    if (packets.length === 0) return;
    const origins = Buffer.alloc(packets.length * ORIGIN_BYTES);
    for (const [index, { file, packet }] of packets.entries()) {
      origins.writeUInt32LE(this.indexes.get(file) as number, index * ORIGIN_BYTES);
      origins.writeUInt32LE(packet.number, index * ORIGIN_BYTES + 4);
    }
    this.origins ??= this.scratch();
    this.origins.append(origins);
    this.frames += packets.length;
  }
}
