import type { Flow } from '../../core/flow.js';
import type { Packet } from '../../core/packet.js';

const BLOCK_BYTES = 1024 * 1024;
const MOST_BLOCKS = 32;
/** A download beside the game would soon push the game's packets out. */
const MOST_BYTES_OF_A_FOREIGN_FLOW = 256 * 1024;
/** The number, the seconds, and then five words. */
const HEADER_BYTES = 36;

interface Block {
  readonly bytes: Buffer;
  readonly firstNumber: number;
  size: number;
}

/** The latest packets of a stream, in memory, so that they can be judged afresh. */
export class PacketWindow {
  /** The first frame that is kept, once earlier ones have been dropped. */
  startsAt: number | undefined = undefined;
  private readonly blocks: Block[] = [];
  private readonly foreignBytes = new WeakMap<Flow, number>();

  add(packet: Packet, flow: Flow | undefined): void {
    const { length } = packet.bytes;
    if (flow && flow.protocol === undefined) {
      const kept = this.foreignBytes.get(flow) ?? 0;
      if (kept > MOST_BYTES_OF_A_FOREIGN_FLOW) return;
      this.foreignBytes.set(flow, kept + length);
    }
    if (HEADER_BYTES + length > BLOCK_BYTES) return;
    const block = this.blockFor(packet);
    const { bytes } = block;
    let at = bytes.writeDoubleLE(packet.seconds, bytes.writeDoubleLE(packet.number, block.size));
    for (const word of [packet.nanoseconds, packet.linkType, packet.interfaceId, packet.originalLength, length])
      at = bytes.writeUInt32LE(word >>> 0, at);
    block.size = at + packet.bytes.copy(bytes, at);
  }

  /** They are valid until the next `add`. */
  *after(frame: number): Generator<Packet> {
    for (const { bytes, size } of this.blocks) {
      for (let at = 0; at < size; ) {
        const end = at + HEADER_BYTES + bytes.readUInt32LE(at + 32);
        const number = bytes.readDoubleLE(at);
        if (number > frame)
          yield {
            number,
            seconds: bytes.readDoubleLE(at + 8),
            nanoseconds: bytes.readUInt32LE(at + 16),
            linkType: bytes.readUInt32LE(at + 20),
            interfaceId: bytes.readUInt32LE(at + 24),
            originalLength: bytes.readUInt32LE(at + 28),
            bytes: bytes.subarray(at + HEADER_BYTES, end),
          };
        at = end;
      }
    }
  }

  private blockFor({ bytes, number }: Packet): Block {
    const last = this.blocks.at(-1);
    if (last && last.size + HEADER_BYTES + bytes.length <= BLOCK_BYTES) return last;
    const dropped = this.blocks.length === MOST_BLOCKS ? this.blocks.shift() : undefined;
    const block = { bytes: dropped?.bytes ?? Buffer.allocUnsafeSlow(BLOCK_BYTES), firstNumber: number, size: 0 };
    this.blocks.push(block);
    if (dropped) this.startsAt = this.blocks[0]?.firstNumber;
    return block;
  }
}
