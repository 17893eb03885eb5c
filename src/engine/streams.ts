import { CHUNK_OVERHEAD, type Holder } from '../core/budget.js';
import { type Chunk, type Direction, type Flow, type Frame, type Gap, packetsOf } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { CarriedStream } from '../core/protocol.js';
import type { StreamProtocol } from './catalog.js';
import type { Context } from './context.js';
import { Framer } from './framer.js';
import { Identifier, type Identity } from './identify.js';
import { SKIPPED } from './notices.js';

type Held = { readonly direction: Direction } & ({ readonly chunk: Chunk } | { readonly gap: Gap });

/** Holds a connection's first bytes until its protocol is known, then hands all of them to two framers. */
export class StreamDispatcher implements CarriedStream, Holder {
  private framers: readonly [Framer, Framer] | undefined = undefined;
  private identifier: Identifier | undefined = undefined;
  private backlog: Held[] | undefined = undefined;
  private backlogCost = 0;
  private droppedBytes = 0;
  private isIgnored = false;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
    private readonly protocols: readonly StreamProtocol[],
  ) {}

  data(direction: Direction, chunk: Chunk): void {
    if (!this.framers) {
      if (this.isIgnored) return;
      this.identifier ??= new Identifier(this.context, this.flow, this.protocols);
      const identity = this.identifier.add(direction, chunk);
      if (identity === 'never') this.ignore();
      else if (identity === 'more')
        this.hold({ direction, chunk: { ...chunk, bytes: Buffer.from(chunk.bytes) } }, chunk.bytes.length);
      else {
        if (identity.isByOpening && chunk.place) this.anchorToOpening(chunk);
        this.claim(identity, chunk.frame);
      }
    }
    this.framers?.[direction.index].data(chunk);
  }

  whole(direction: Direction, chunk: Chunk): void {
    if (!this.framers && !this.isIgnored) {
      const identity = new Identifier(this.context, this.flow, this.protocols).ofWhole(direction, chunk);
      if (identity) this.claim(identity, chunk.frame);
    }
    this.framers?.[direction.index].whole(chunk);
  }

  gap(direction: Direction, gap: Gap): void {
    if (!this.framers && !this.isIgnored) {
      this.identifier ??= new Identifier(this.context, this.flow, this.protocols);
      this.claimIfExpected(direction, gap.frame);
      this.identifier?.interrupt(direction);
      if (!this.framers) this.hold({ direction, gap }, 0);
    }
    this.framers?.[direction.index].gap(gap);
  }

  end(direction: Direction, frame: Frame, closed: boolean): void {
    if (this.backlog?.some((held) => held.direction === direction)) this.claimIfExpected(direction, frame);
    this.framers?.[direction.index].end(closed);
    if (!this.framers && !closed) this.ignore();
  }

  shed(): void {
    for (const held of this.backlog ?? []) this.droppedBytes += 'chunk' in held ? held.chunk.bytes.length : 0;
    for (const direction of this.flow.directions) this.identifier?.interrupt(direction);
    this.release();
    if (this.droppedBytes > LIMITS.unidentifiedGiveUpBytes || this.flow.opener) this.ignore();
  }

  private anchorToOpening(last: Chunk): void {
    const chunks = [...(this.backlog ?? []).flatMap((held) => ('chunk' in held ? [held.chunk] : [])), last];
    this.flow.needs = [...this.flow.needs, ...chunks.flatMap(({ packet }) => packetsOf(packet))];
  }

  private claimIfExpected(direction: Direction, frame: Frame): void {
    const identity = this.identifier?.expected(direction, frame);
    if (identity) this.claim(identity, frame);
  }

  private hold(held: Held, length: number): void {
    this.backlog ??= [];
    this.backlog.push(held);
    this.backlogCost += length + CHUNK_OVERHEAD;
    // The identifier has a second copy, in one piece.
    this.context.budget.hold(this, 3 * this.backlogCost);
    if (this.backlogCost > LIMITS.unidentifiedBacklogBytes) this.shed();
  }

  private release(): Held[] {
    const { backlog } = this;
    if (backlog) this.context.budget.hold(this, 0);
    this.backlog = undefined;
    this.backlogCost = 0;
    return backlog ?? [];
  }

  private ignore(): void {
    this.release();
    this.identifier = undefined;
    this.isIgnored = true;
  }

  private claim({ protocol, client, opened }: Identity, frame: Frame): void {
    const { context, flow } = this;
    const session = protocol.stream.connect(client, context);
    const framer = (direction: Direction): Framer => {
      const isAtStart = this.droppedBytes === 0 && (flow.opener !== undefined || direction === opened);
      return new Framer(context, protocol.stream, session, direction, direction === client, isAtStart);
    };
    flow.protocol = protocol.key;
    this.framers = [framer(flow.directions[0]), framer(flow.directions[1])];
    this.identifier = undefined;
    if (this.droppedBytes > 0) context.notice(SKIPPED, frame, this.droppedBytes);
    for (const held of this.release()) {
      if ('chunk' in held) this.framers[held.direction.index].data(held.chunk);
      else this.framers[held.direction.index].gap(held.gap);
    }
  }
}
