import type { Audition } from '../core/evidence.js';
import { type Chunk, type Direction, type Flow, type Frame, reverse } from '../core/flow.js';
import { isOpening, StreamWindow } from './boundary.js';
import { Candidate } from './candidate.js';
import { type Claim, FIRST_UNPRIVILEGED_PORT, type StreamProtocol } from './catalog.js';
import type { Context } from './context.js';
import { startsForeign, startsTls } from './foreign.js';
import { Servers } from './servers.js';
import { StreamBuffer } from './stream-buffer.js';

export interface Identity {
  readonly protocol: StreamProtocol;
  readonly client: Direction;
  /** The direction whose first bytes were seen to start a message. */
  readonly opened?: Direction | undefined;
  /** Whether the flow's own bytes so far are the evidence, so that later messages depend on them. */
  readonly isProved?: boolean;
  /** The packets of another flow that are the evidence. */
  readonly requiredPackets?: readonly number[];
}

/** On a game's port, nearly every flow is claimed within so many segments, so rarer readings can wait until then. */
export const FIRST_SEGMENTS = 4;
/** How far back an audition reads again, for a sign that a segment's end has cut. */
const OVERLAP_BYTES = 1100;

const proved = ({ protocol, client, opened }: Identity): Identity => ({ protocol, client, opened, isProved: true });

class Side {
  readonly buffer = new StreamBuffer();
  /** Whether the buffer starts with the first bytes seen, and they may still be an opening. */
  mayOpen = true;
  /** The stream position up to which the audition has read. */
  examined = 0;
}

/**
 * Decides a stream's protocol: a `-d` rule, then its content, then a server or an announcement that another flow
 * has shown. Its port only makes the content's test less strict.
 */
export class Identifier {
  private readonly sides = [new Side(), new Side()] as const;
  private readonly owner: Candidate | undefined;
  private otherReadings: readonly Candidate[] | undefined = undefined;
  private segments = 0;
  private readonly port: Claim<StreamProtocol> | undefined;
  private hasGap = false;
  private isForeign = false;
  /** A flow that is framed as this protocol, but has yet to show whose it is. */
  private trial: { readonly identity: Identity; readonly audition: Audition } | undefined = undefined;
  isTls = false;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
    private readonly protocols: readonly StreamProtocol[],
  ) {
    const port = context.catalog.byPort(flow, protocols, 'stream');
    this.port = port;
    this.owner = port && new Candidate(port.protocol, this.clientOf(port), true, context);
  }

  /** Every reading of the stream but its port's. */
  private get others(): readonly Candidate[] {
    const { owner, roles, context } = this;
    this.otherReadings ??= this.protocols.flatMap((protocol) =>
      roles
        .filter((client) => protocol.stream.opens && (protocol !== owner?.protocol || client !== owner.client))
        .map((client) => new Candidate(protocol, client, false, context)),
    );
    return this.otherReadings;
  }

  /** `never` when no later bytes could change the answer. */
  add(direction: Direction, chunk: Chunk): Identity | 'more' | 'never' {
    const { buffer } = this.sides[direction.index];
    if (buffer.position === 0 && buffer.length === 0) {
      this.isTls ||= startsTls(chunk.bytes);
      this.isForeign ||= this.isTls || startsForeign(chunk.bytes);
    }
    buffer.append(chunk);
    const found = this.identify(direction, chunk.frame);
    if (found === 'more') buffer.retain();
    return found;
  }

  /** The protocol of a message that came whole, beside the stream. */
  ofWhole(direction: Direction, chunk: Chunk): Identity | undefined {
    this.sides[direction.index].buffer.append(chunk);
    return this.forced() ?? this.weigh(direction) ?? this.knownFromOtherFlows(direction, chunk.frame);
  }

  /** A last try, when no more bytes will join those of this direction. The last segment lacks `cutBy`. */
  conclude(direction: Direction, frame: Frame, cutBy: number): Identity | undefined {
    const { buffer } = this.sides[direction.index];
    return this.forced() ?? this.weigh(direction, buffer.end + cutBy) ?? this.knownFromOtherFlows(direction, frame);
  }

  /** Forgets a direction's bytes, as after a gap. */
  interrupt(direction: Direction): void {
    const side = this.sides[direction.index];
    side.buffer.consume(side.buffer.length);
    side.buffer.retain();
    side.mayOpen = false;
    this.hasGap = true;
  }

  /** What the flow's shape or port points at. A port that the whole web uses points at nothing. */
  get hint(): Claim<StreamProtocol> | undefined {
    const shape = this.trial?.identity ?? [this.owner, ...(this.otherReadings ?? [])].find((each) => each?.hasSign);
    if (shape) return { protocol: shape.protocol, serverPort: shape.client.dstport };
    return this.isOnGamePort ? this.port : undefined;
  }

  get isOnGamePort(): boolean {
    return this.port !== undefined && this.port.serverPort >= FIRST_UNPRIVILEGED_PORT;
  }

  private get roles(): readonly Direction[] {
    return this.flow.opener ? [this.flow.opener] : this.flow.directions;
  }

  private clientOf({ serverPort }: Claim<unknown>): Direction {
    const first = this.flow.opener ?? this.flow.directions[0];
    return this.flow.opener || first.dstport === serverPort ? first : reverse(first);
  }

  private forced(): Identity | undefined {
    const claim = this.context.catalog.forced(this.flow, this.protocols);
    return claim && { protocol: claim.protocol, client: this.clientOf(claim) };
  }

  private identify(direction: Direction, frame: Frame): Identity | 'more' | 'never' {
    const side = this.sides[direction.index];
    const forced = this.forced();
    if (forced) return this.withOpening(forced, direction);
    if (this.isForeign && this.flow.opener && !this.hasGap) return 'never';
    if (this.trial) return this.continueTrial() ?? 'more';
    const opening = this.findOpening(direction);
    if (typeof opening === 'object') return this.admit(opening) ?? 'more';
    const triesAll = !this.isOnGamePort || ++this.segments > FIRST_SEGMENTS;
    const found = this.weigh(direction, undefined, triesAll);
    if (found || this.trial) return found ?? 'more';
    const known = this.knownFromOtherFlows(direction, frame);
    if (known?.requiredPackets) return this.withOpening(known, direction);
    // An announcement is the weakest evidence, so every reading gets its try first.
    if (known) return this.weigh(direction) ?? (this.trial ? 'more' : known);
    side.mayOpen = opening === 'more';
    return this.mayStartLater || this.port || this.sides.some(({ mayOpen }) => mayOpen) ? 'more' : 'never';
  }

  /** Whether the opening may be missing from the capture, so that any segment may be the first to show a protocol. */
  private get mayStartLater(): boolean {
    return !this.flow.opener || this.hasGap;
  }

  private withOpening(identity: Identity, direction: Direction): Identity | 'more' {
    const { buffer, mayOpen } = this.sides[direction.index];
    const candidate = new Candidate(identity.protocol, identity.client, true, this.context);
    const verdict = mayOpen ? candidate.opens(direction, buffer) : 'no';
    return verdict === 'more' ? verdict : verdict === 'yes' ? { ...identity, opened: direction } : identity;
  }

  private findOpening(direction: Direction): Identity | 'more' | 'no' {
    const { buffer, mayOpen } = this.sides[direction.index];
    if (!mayOpen) return 'no';
    const { owner, roles, context } = this;
    if (owner?.opens(direction, buffer, false) === 'yes')
      return { protocol: owner.protocol, client: owner.client, opened: direction };
    let outcome: 'more' | 'no' = 'no';
    const windows = roles.map((client) => new StreamWindow(buffer, direction, direction === client, false, context));
    for (const protocol of this.protocols) {
      if (!protocol.stream.opens) continue;
      for (const window of windows) {
        const verdict = isOpening(protocol.stream, window);
        if (verdict === 'yes')
          return { protocol, client: window.fromClient ? direction : reverse(direction), opened: direction };
        if (verdict === 'more') outcome = 'more';
      }
    }
    return outcome;
  }

  /** `triesAll` is false where only the protocol of the port is to be weighed yet. */
  private weigh(direction: Direction, cutAt?: number, triesAll = true): Identity | undefined {
    if (this.trial) return this.continueTrial();
    const { buffer, mayOpen } = this.sides[direction.index];
    const { owner, mayStartLater } = this;
    const found = owner?.isProved(direction, buffer, mayStartLater, cutAt)
      ? owner
      : triesAll && mayStartLater
        ? this.others.find((each) => each.isProved(direction, buffer, true, cutAt))
        : undefined;
    if (!found) return undefined;
    const isAtOpening = mayOpen && found.opens(direction, buffer) === 'yes';
    return this.admit({ protocol: found.protocol, client: found.client, opened: isAtOpening ? direction : undefined });
  }

  /** Accepts the identity, unless its protocol is a common one whose flows must first pass an audition. */
  private admit(identity: Identity): Identity | undefined {
    const audition = identity.protocol.stream.audition?.(identity.client, this.context);
    if (!audition) return proved(identity);
    this.trial = { identity, audition };
    return this.continueTrial();
  }

  private continueTrial(): Identity | undefined {
    if (!this.trial) return undefined;
    const { identity, audition } = this.trial;
    const { protocol, client } = identity;
    const candidate = new Candidate(protocol, client, false, this.context);
    for (const direction of [client, reverse(client)]) {
      const side = this.sides[direction.index];
      const { buffer } = side;
      const origin = buffer.position - buffer.at;
      if (buffer.length === 0 || side.examined === origin + buffer.end) continue;
      const from = Math.max(buffer.at, side.examined - origin - OVERLAP_BYTES);
      side.examined = origin + buffer.end;
      if (audition.passes(candidate.window(direction, buffer).moveTo(from, false))) return proved(identity);
    }
    const server = audition.isAtKnownServer() ? this.context.shared(Servers).of(client) : undefined;
    return server && { ...identity, requiredPackets: server.requiredPackets };
  }

  /** The protocol that other flows give this one, if its own content shows none. */
  private knownFromOtherFlows(direction: Direction, frame: Frame): Identity | undefined {
    const { context, flow, protocols } = this;
    if (this.isForeign || this.trial) return undefined;
    for (const client of this.roles) {
      const server = context.shared(Servers).of(client);
      const protocol = server && protocols.find(({ key }) => key === server.protocol);
      if (protocol && (protocol.stream.audition?.(client, context).isAtKnownServer() ?? true))
        return { protocol, client, requiredPackets: server.requiredPackets };
    }
    const announced = protocols.find(({ stream }) => stream.isAnnounced?.(direction, frame, context));
    return announced && { protocol: announced, client: flow.opener ?? direction };
  }
}
