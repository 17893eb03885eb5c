import type { Frame } from '../../core/flow.js';
import type { ScratchStore } from '../io.js';

export const ENTRY = { packet: 0, resend: 1, relayed: 2, heldAnswer: 3, promptAnswer: 4 } as const;

export interface Entry {
  readonly kind: number;
  /** Ends of flows, or the negatives of parties' numbers. */
  readonly from: number;
  readonly to: number;
  readonly frame: number;
  readonly time: number;
  /** Bytes, or an answer's seconds. */
  readonly amount: number;
}

const AT = { from: 1, to: 5, frame: 9, time: 13, amount: 21, end: 29 };
const BLOCK_SIZE = 2048 * AT.end;

/** Keeps what passed outside memory until the capture's end, when it is known whose it was. */
export class Ledger {
  private block = Buffer.allocUnsafe(BLOCK_SIZE);
  private size = 0;

  constructor(private readonly store: ScratchStore) {}

  add(kind: number, from: number, to: number, { number, time }: Frame, amount: number): void {
    const { block, size } = this;
    block[size] = kind;
    block.writeInt32LE(from, size + AT.from);
    block.writeInt32LE(to, size + AT.to);
    block.writeUInt32LE(number, size + AT.frame);
    block.writeDoubleLE(time, size + AT.time);
    this.size = block.writeDoubleLE(amount, size + AT.amount);
    if (this.size < BLOCK_SIZE) return;
    this.store.append(block);
    this.block = Buffer.allocUnsafe(BLOCK_SIZE);
    this.size = 0;
  }

  replay(take: (entry: Entry) => void): void {
    for (let position = 0, isLast = false; !isLast; position += BLOCK_SIZE) {
      const stored = this.store.read(position, BLOCK_SIZE);
      isLast = stored.length === 0;
      const block = isLast ? this.block.subarray(0, this.size) : stored;
      for (let at = 0; at < block.length; at += AT.end)
        take({
          kind: block[at] as number,
          from: block.readInt32LE(at + AT.from),
          to: block.readInt32LE(at + AT.to),
          frame: block.readUInt32LE(at + AT.frame),
          time: block.readDoubleLE(at + AT.time),
          amount: block.readDoubleLE(at + AT.amount),
        });
    }
  }
}
