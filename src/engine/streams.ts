import { type BufferOwner, CHUNK_OVERHEAD, UNCOUNTED_BYTES } from '../core/budget.js';
import {
  type Chunk,
  copyOf,
  type Direction,
  type Flow,
  type Frame,
  type Gap,
  NO_PACKETS,
  packetsOf,
} from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { CarriedStream } from '../core/protocol.js';
import type { StreamProtocol } from './catalog.js';
import type { Context } from './context.js';
import { Framer } from './framer.js';
import { FIRST_SEGMENTS, Identifier, type Identity } from './identify.js';
import { SKIPPED } from './notices.js';
import { StreamWatch } from './secret-watch.js';
import { Servers } from './servers.js';
import { TUNNEL_PAYLOADS_TRIED } from './tunnels.js';
import { Unclaimed } from './unclaimed.js';

type Held = { readonly direction: Direction } & ({ readonly chunk: Chunk } | { readonly gap: Gap });

/** Holds a connection's first bytes until its protocol is known, then hands all of them to two framers. */
export class StreamDispatcher implements CarriedStream, BufferOwner {
  private framers: readonly [Framer, Framer] | undefined = undefined;
  private identifier: Identifier | undefined = undefined;
  private backlog: Held[] | undefined = undefined;
  private backlogCost = 0;
  private droppedBytes = 0;
  private closedEnds = 0;
  private passedOver = 0;
  /** How many segments at the start of the backlog have not been tried as a tunnel yet. */
  private deferred = 0;
  private endedFramers = 0;
  private isIgnored = false;
  private firstFrame: Frame | undefined = undefined;
  private watch: StreamWatch | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
    private readonly protocols: readonly StreamProtocol[],
  ) {}

  data(direction: Direction, chunk: Chunk): void {
    if (!this.firstFrame) this.begin(chunk.frame);
    this.watch?.add(direction, chunk);
    if (!this.framers && !this.isIgnored) {
      this.identifier ??= new Identifier(this.context, this.flow, this.protocols);
      const identity = this.identifier.add(direction, chunk);
      if (identity === 'never') this.ignore();
      else if (identity === 'more' || this.watch?.isUndecided) {
        const isDeferred = this.mayDefer && this.identifier.isOnGamePort;
        if (isDeferred) this.deferred++;
        this.hold({ direction, chunk: copyOf(chunk) }, chunk.bytes.length);
        if (isDeferred) return;
      } else this.claim(identity, chunk.frame, chunk);
    }
    if (this.framers) this.framers[direction.index].data(chunk);
    else if (this.wasTunnel() || this.isTunnel(direction, chunk)) this.ignore();
  }

  whole(direction: Direction, chunk: Chunk): void {
    if (!this.framers && !this.isIgnored) {
      const identity = new Identifier(this.context, this.flow, this.protocols).ofWhole(direction, chunk);
      if (identity) this.claim(identity, chunk.frame, chunk);
    }
    this.framers?.[direction.index].whole(chunk);
  }

  gap(direction: Direction, gap: Gap): void {
    if (!this.framers && !this.isIgnored) {
      this.identifier ??= new Identifier(this.context, this.flow, this.protocols);
      if (!this.watch?.isUndecided) this.conclude(direction, gap.frame, gap.length ?? 0);
      this.identifier?.interrupt(direction);
      if (!this.framers) this.hold({ direction, gap }, 0);
    }
    if (this.framers) this.framers[direction.index].gap(gap);
    else if (this.wasTunnel()) this.ignore();
    else if (this.mayBeTunnel) this.context.tunnels.addGap(direction, gap.length);
  }

  end(direction: Direction, frame: Frame, closed: boolean): void {
    if (this.backlog?.some((held) => held.direction === direction)) this.conclude(direction, frame, 0);
    if (this.framers) {
      this.endFramer(this.framers[direction.index], closed);
      return;
    }
    if (closed) this.closedEnds++;
    if (!closed || this.closedEnds === 2) this.giveUp(frame);
  }

  flush(): void {
    // A flow that `-d` names needs no evidence: its bytes were held only to be searched for secrets.
    if (this.watch && this.firstFrame) this.conclude(this.flow.directions[0], this.firstFrame, 0);
    if (this.framers) return;
    if (this.wasTunnel()) this.ignore();
    for (const held of this.backlog ?? []) this.droppedBytes += 'chunk' in held ? held.chunk.bytes.length : 0;
    for (const direction of this.flow.directions) this.identifier?.interrupt(direction);
    this.release();
    if (this.droppedBytes > LIMITS.unidentifiedGiveUpBytes || this.flow.opener) this.ignore();
  }

  private get mayDefer(): boolean {
    return this.passedOver === 0 && this.deferred < FIRST_SEGMENTS && this.deferred === (this.backlog?.length ?? 0);
  }

  private get mayBeTunnel(): boolean {
    return this.passedOver < TUNNEL_PAYLOADS_TRIED && this.flow.protocol === undefined && !this.watch;
  }

  private isTunnel(direction: Direction, chunk: Chunk): boolean {
    return this.mayBeTunnel && this.context.tunnels.addSegment(direction, chunk, this.passedOver++ === 0);
  }

  /** The same for the deferred segments. */
  private wasTunnel(): boolean {
    if (this.deferred === 0) return false;
    const deferred = this.backlog?.slice(0, this.deferred) ?? [];
    this.deferred = 0;
    return deferred.some((held) => 'chunk' in held && this.isTunnel(held.direction, held.chunk));
  }

  /** A closed flow stays in its table, to catch late repeats, but its decoder need not. */
  private endFramer(framer: Framer, closed: boolean): void {
    framer.end(closed);
    if (++this.endedFramers < 2) return;
    this.framers = undefined;
    this.isIgnored = true;
  }

  private begin(frame: Frame): void {
    const { context, flow, protocols } = this;
    const forced = context.catalog.forced(flow, protocols);
    this.firstFrame = frame;
    if (forced) this.watch = new StreamWatch(context, flow, protocols, forced.protocol);
  }

  private packetsSoFar(last: Chunk | undefined): readonly number[] {
    if (!this.context.options.provenance) return NO_PACKETS;
    const chunks = [
      ...(this.backlog ?? []).flatMap((held) => ('chunk' in held ? [held.chunk] : [])),
      ...(last ? [last] : []),
    ];
    return chunks.flatMap(({ packet }) => packetsOf(packet));
  }

  private conclude(direction: Direction, frame: Frame, cutBy: number): void {
    const identity = this.identifier?.conclude(direction, frame, cutBy);
    if (identity) this.claim(identity, frame);
  }

  private hold(held: Held, length: number): void {
    this.backlog ??= [];
    this.backlog.push(held);
    this.backlogCost += length + CHUNK_OVERHEAD;
    // The identifier has a second copy, in one piece.
    if (this.backlogCost > UNCOUNTED_BYTES) this.context.budget.hold(this, 3 * this.backlogCost);
    if (this.backlogCost > LIMITS.unidentifiedBacklogBytes) this.flush();
  }

  private release(): Held[] {
    const { backlog } = this;
    if (this.backlogCost > UNCOUNTED_BYTES) this.context.budget.hold(this, 0);
    this.backlog = undefined;
    this.backlogCost = 0;
    this.deferred = 0;
    return backlog ?? [];
  }

  /** The other direction may hold bytes that have not had their last try. */
  private giveUp(frame: Frame): void {
    for (const direction of this.flow.directions) if (this.backlog) this.conclude(direction, frame, 0);
    if (!this.framers) this.ignore();
    for (const framer of this.framers ?? []) framer.end(false);
  }

  private ignore(): void {
    const { context, flow, firstFrame, identifier } = this;
    this.wasTunnel();
    // If a carrier has claimed the flow, it shows these bytes itself, so nothing was left out.
    if (identifier && firstFrame && flow.protocol === undefined)
      context.shared(Unclaimed).addStream(flow, identifier, firstFrame);
    this.release();
    this.identifier = undefined;
    this.isIgnored = true;
  }

  private claim({ protocol, client, opened, isProved, requiredPackets }: Identity, frame: Frame, last?: Chunk): void {
    const { context, flow } = this;
    const evidence = isProved ? this.packetsSoFar(last) : (requiredPackets ?? []);
    if (isProved) context.shared(Servers).learn(client, protocol.key, evidence);
    if (evidence.length > 0 && !protocol.stream.isSelfEvident) flow.dependencies = [...flow.dependencies, ...evidence];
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
