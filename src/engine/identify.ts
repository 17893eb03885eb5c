import { type Chunk, type Direction, type Flow, type Frame, reverse } from '../core/flow.js';
import type { Verdict } from '../core/protocol.js';
import { BoundaryFinder } from './boundary.js';
import type { Claim, StreamProtocol } from './catalog.js';
import type { Context } from './context.js';
import { StreamBuffer } from './stream-buffer.js';

export interface Identity {
  readonly protocol: StreamProtocol;
  readonly client: Direction;
  /** The direction whose first bytes were seen to start a message. */
  readonly opened?: Direction;
  /** Whether only the connection's opening showed the protocol, so that later messages depend on it. */
  readonly isByOpening?: boolean;
}

class Side {
  readonly buffer = new StreamBuffer();
  /** Whether the buffer starts with the first bytes seen, and they may still be an opening. */
  mayOpen = true;
  /** For each protocol and role, the stream position of the first segment not yet ruled out. */
  readonly tried: number[] = [];
}

/** Decides a stream's protocol: the user's word, then its port, then its content, then an announcement. */
export class Identifier {
  private readonly sides = [new Side(), new Side()] as const;
  private hasGap = false;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
    private readonly protocols: readonly StreamProtocol[],
  ) {}

  /** `never` when no later bytes could change the answer. */
  add(direction: Direction, chunk: Chunk): Identity | 'more' | 'never' {
    const { buffer } = this.sides[direction.index];
    buffer.append(chunk);
    const found = this.identify(direction, chunk.frame);
    if (found === 'more') buffer.retain();
    return found;
  }

  /** The protocol of a message that came whole, beside the stream. */
  ofWhole(direction: Direction, chunk: Chunk): Identity | undefined {
    this.sides[direction.index].buffer.append(chunk);
    return this.expected(direction, chunk.frame) ?? this.findMidStream(direction);
  }

  /** Forgets a direction's bytes, as after a gap. */
  interrupt(direction: Direction): void {
    const side = this.sides[direction.index];
    side.buffer.consume(side.buffer.length);
    side.buffer.retain();
    side.mayOpen = false;
    this.hasGap = true;
  }

  /** The protocol that the flow gets if its content shows no other. */
  expected(direction: Direction, frame: Frame): Identity | undefined {
    const { context, flow, protocols } = this;
    const claim = context.catalog.forced(flow, protocols) ?? context.catalog.byPort(flow, protocols, 'stream');
    if (claim) return { protocol: claim.protocol, client: this.clientOf(claim) };
    const announced = protocols.find(({ stream }) => stream.isAnnounced?.(direction, frame, context));
    return announced && { protocol: announced, client: flow.opener ?? direction };
  }

  private clientOf({ serverPort }: Claim<unknown>): Direction {
    const first = this.flow.opener ?? this.flow.directions[0];
    return this.flow.opener || first.dstport === serverPort ? first : reverse(first);
  }

  private identify(direction: Direction, frame: Frame): Identity | 'more' | 'never' {
    const side = this.sides[direction.index];
    const expected = this.expected(direction, frame);
    const isForced = this.context.catalog.forced(this.flow, this.protocols) !== undefined;
    if (expected && isForced) this.protectSecrets(expected, direction);
    if (expected) {
      const verdict = this.opens(expected.protocol, direction, expected.client, true);
      if (verdict === 'yes') return { ...expected, opened: direction };
      // Another protocol may have the port, but only one that is sure at once can take it.
      const other = isForced ? 'no' : this.findOpening(direction);
      return typeof other === 'object' ? other : verdict === 'more' ? 'more' : expected;
    }
    const opening = this.findOpening(direction);
    if (typeof opening === 'object') return opening;
    side.mayOpen = opening === 'more';
    if (!this.flow.opener || this.hasGap) return this.findMidStream(direction) ?? 'more';
    return this.sides.some(({ mayOpen }) => mayOpen) ? 'more' : 'never';
  }

  private protectSecrets({ protocol }: Identity, direction: Direction): void {
    const guarded = this.protocols.filter((each) => each.holdsSecrets);
    const owner = this.context.catalog.byPort(this.flow, guarded, 'stream')?.protocol;
    const opening = this.findOpening(direction);
    const actual = owner ?? (typeof opening === 'object' ? opening.protocol : undefined);
    if (actual?.holdsSecrets && actual !== protocol) this.context.maskedFlows.add(this.flow);
  }

  private roles(direction: Direction): readonly Direction[] {
    return this.flow.opener ? [this.flow.opener] : [direction, reverse(direction)];
  }

  private finder(
    { stream }: StreamProtocol,
    direction: Direction,
    client: Direction,
    isExpected: boolean,
  ): BoundaryFinder {
    return new BoundaryFinder(
      stream,
      this.sides[direction.index].buffer,
      direction,
      direction === client,
      isExpected,
      this.context,
    );
  }

  private opens(protocol: StreamProtocol, direction: Direction, client: Direction, isExpected: boolean): Verdict {
    return this.sides[direction.index].mayOpen ? this.finder(protocol, direction, client, isExpected).opens() : 'no';
  }

  private findOpening(direction: Direction): Identity | 'more' | 'no' {
    let outcome: 'more' | 'no' = 'no';
    for (const protocol of this.protocols) {
      for (const client of this.roles(direction)) {
        const verdict = this.opens(protocol, direction, client, false);
        if (verdict === 'yes')
          return { protocol, client, opened: direction, isByOpening: protocol.stream.speaksFirst !== undefined };
        if (verdict === 'more') outcome = 'more';
      }
    }
    return outcome;
  }

  /** With nothing to vouch for a protocol, only segment starts are tried. */
  private findMidStream(direction: Direction): Identity | undefined {
    const { buffer, tried } = this.sides[direction.index];
    const origin = buffer.position - buffer.at;
    let trial = 0;
    for (const protocol of this.protocols) {
      for (const client of this.roles(direction)) {
        const finder = this.finder(protocol, direction, client, false);
        let at = Math.max(buffer.at, (tried[trial] ?? 0) - origin);
        for (; at < buffer.end; at = buffer.segmentEnd(at)) {
          const found = buffer.isSegmentEdge(at) ? finder.confirm(at, true) : undefined;
          if (found === 'more') break;
          if (found) return { protocol, client };
        }
        tried[trial++] = origin + at;
      }
    }
    return undefined;
  }
}
