import type { Chunk, Direction, Frame, GapKind } from '../../../core/flow.js';
import type { CarriedStream, DissectionContext } from '../../../core/protocol.js';
import { type Arrival, type Sequenced, type SequenceListener, Sequencer } from '../../../core/sequencer.js';
import { counted } from '../../../core/text.js';
import { ENET } from './layouts.js';

const GAP: GapKind = {
  expert: ENET.experts.gap,
  notice: {
    id: 'enet.gap',
    severity: 'warning',
    describe: (count) => `the capture lacks reliable ENet data, in ${counted(count, 'gap')}`,
    advice: 'If the capture tool reported drops, give it a larger buffer or a narrower filter.',
  },
};

interface Command extends Sequenced {
  readonly chunk: Omit<Chunk, 'bytes'>;
}

/** The distance from one 16-bit number to another, the short way round. */
export const distance = (from: number, to: number): number => ((to - from) << 16) >> 16;

/** The reliable commands of channel 0 in one direction. In order, their data is one byte stream. */
export class ReliableChannel implements SequenceListener<Command> {
  private readonly sequencer: Sequencer<Command>;
  /** Acknowledged, yet not seen: the capture missed these, and nobody will send them again. */
  private readonly missed = new Set<number>();
  private frame: Frame | undefined = undefined;

  constructor(
    first: number,
    private readonly direction: Direction,
    private readonly stream: CarriedStream,
    private readonly context: DissectionContext,
    private readonly space: string,
  ) {
    this.sequencer = new Sequencer(first, this, context.budget);
  }

  add(seq: number, chunk: Chunk): Arrival {
    const position = this.positionOf(seq);
    const flowOffset = chunk.flowOffset && { space: `${this.space} ${position}`, offset: 0 };
    if (flowOffset) this.context.duplicate(chunk, flowOffset);
    this.frame = chunk.frame;
    this.missed.delete(position);
    const { bytes, missing, frame, packet, carrier } = chunk;
    const arrival = this.sequencer.add({
      position,
      span: 1,
      bytes,
      chunk: { missing, frame, packet, flowOffset, carrier },
    });
    this.skipMissed();
    return arrival;
  }

  /** An acknowledgement names one number; it is not cumulative. */
  acknowledge(seq: number): void {
    const position = this.positionOf(seq);
    if (position >= this.sequencer.next) this.missed.add(position);
    this.skipMissed();
  }

  finish(): void {
    this.sequencer.release();
    this.sequencer.skipTo([...this.missed].reduce((end, position) => Math.max(end, position + 1), 0));
  }

  deliver({ position, bytes, chunk }: Command, _: number, afterGap: boolean): void {
    const frame = afterGap ? chunk.packet : (this.frame ?? chunk.packet);
    const { missing, packet, flowOffset, carrier } = chunk;
    this.missed.delete(position);
    if (bytes.length > 0) this.stream.data(this.direction, { bytes, missing, frame, packet, flowOffset, carrier });
    if (missing > 0) this.stream.gap(this.direction, { kind: GAP, length: missing, cause: 'snapped', frame });
  }

  skip(span: number, following: Command | undefined, cause: 'lost' | 'limit'): void {
    for (let back = 1; back <= span && this.missed.size > 0; back++) this.missed.delete(this.sequencer.next - back);
    const frame = following?.chunk.packet ?? this.frame;
    if (frame) this.stream.gap(this.direction, { kind: GAP, length: undefined, cause, frame });
  }

  private positionOf(seq: number): number {
    return this.sequencer.next + distance(this.sequencer.next & 0xffff, seq);
  }

  private skipMissed(): void {
    const { sequencer, missed } = this;
    while (sequencer.isWaiting && missed.has(sequencer.next)) sequencer.skipTo(sequencer.next + 1);
  }
}
