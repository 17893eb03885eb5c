import { extended, type Run } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { destinationOf, type Frame, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { type P2pMessage, SHADP2P } from '../wire/framings.js';
import { peerNames } from '../wire/published.js';
import { SHADSIG, type SignalingMessage } from '../wire/shadsig.js';
import { SHADSTUN, type StunMessage } from '../wire/shadstun.js';
import type { ServerModel } from './server.js';

/** An emulator's one UDP socket. */
export class Endpoint {
  /** As the dissector last gave it. */
  name: string | undefined = undefined;
  framing = '';
  stunServer = '';
  pings: Run | undefined = undefined;
  replies: Run | undefined = undefined;
  /** When its player last left a room. */
  leftAt: Frame | undefined = undefined;

  constructor(readonly address: string) {}

  get label(): string {
    return this.name ?? this.address;
  }
}

/** What one emulator sends straight to another. */
export class Path {
  back!: Path;
  lastSent: Frame | undefined = undefined;
  /** Everything sent since the other end was last heard. */
  unanswered: Run | undefined = undefined;
  /** OFFERs and CHECKs since the last CHECK_ACK either way. */
  attempts: Run | undefined = undefined;
  established: Frame | undefined = undefined;
  hasPlayed = false;

  constructor(
    readonly from: Endpoint,
    readonly to: Endpoint,
  ) {}

  /** When either player last left a room, which ends the link. */
  get partedAt(): Frame | undefined {
    const [first, second] = [this.from.leftAt, this.to.leftAt];
    return (first?.number ?? 0) > (second?.number ?? 0) ? first : second;
  }
}

/** Why a run of attempts or a silence ended. */
export type Outcome = 'answered' | 'parted' | 'capture ended';

interface PeerEvents {
  /** Every datagram whose header could be read. */
  header: [P2pMessage, Message];
  stun: [StunMessage, Endpoint, Message];
  /** Emitted before the path's state changes. */
  signal: [SignalingMessage, Path, Message];
  game: [P2pMessage, Path, Message];
  established: [Path, number | undefined, Frame];
  attemptsEnded: [Path, Run, Outcome];
  /** One end went on sending, and the other, heard before, said nothing. */
  silenceEnded: [Path, Run, Outcome];
  endpointEnded: [Endpoint];
}

export class PeerModel extends Emitter<PeerEvents> {
  private readonly endpoints: BoundedMap<string, Endpoint>;
  private readonly byName: BoundedMap<string, Endpoint>;
  private readonly paths: BoundedMap<string, Path>;

  constructor({ tables }: AnalysisContext, server: ServerModel) {
    super();
    this.endpoints = tables.create((endpoint) => this.emit('endpointEnded', endpoint));
    this.byName = tables.create();
    this.paths = tables.create((path) => this.settle(path, this.hasParted(path) ? 'parted' : 'capture ended'));
    server.on('departed', (_, name, __, frame) => Object.assign(this.byName.get(name) ?? {}, { leftAt: frame }));
  }

  message(message: Message): void {
    const header = message.fieldsOf(SHADP2P);
    if (!header) return;
    const [source, destination] = [sourceOf(message.direction), destinationOf(message.direction)];
    const [stun, signal] = [message.fieldsOf(SHADSTUN), message.fieldsOf(SHADSIG)];
    const { frame } = message;
    const [sender, receiver] = peerNames.get(message) ?? [header.src_online_id, header.dst_online_id];
    this.emit('header', header, message);
    if (stun?.type === 'PING' || stun?.type === 'REPLY') {
      const endpoint = stun.type === 'PING' ? this.endpoint(source, sender) : this.endpoint(destination, receiver);
      if (stun.type === 'REPLY') endpoint.replies = extended(endpoint.replies, frame);
      else
        Object.assign(endpoint, {
          pings: extended(endpoint.pings, frame),
          framing: header.framing,
          stunServer: destination,
        });
      this.emit('stun', stun, endpoint, message);
    } else if (signal || message.builtIn?.key === SHADP2P.key) {
      const from = this.endpoint(source, sender);
      const path = this.path(from, this.endpoint(destination, receiver));
      if (this.hasParted(path)) for (const each of [path, path.back]) this.settle(each, 'parted');
      if (signal) this.signal(signal, path, message);
      else this.emit('game', header, path, message);
      this.endSilence(path.back, 'answered');
      path.unanswered = extended(path.unanswered, frame);
      path.lastSent = frame;
      path.hasPlayed ||= !signal;
    }
  }

  private endpoint(address: string, name: string | undefined): Endpoint {
    const endpoint = this.endpoints.obtain(address, () => new Endpoint(address));
    if (name && endpoint.name !== name) {
      endpoint.name = name;
      this.byName.set(name, endpoint);
    }
    return endpoint;
  }

  private path(from: Endpoint, to: Endpoint): Path {
    return this.paths.obtain(`${from.address} ${to.address}`, () => {
      const [path, back] = [new Path(from, to), new Path(to, from)];
      [path.back, back.back] = [back, path];
      this.paths.set(`${to.address} ${from.address}`, back);
      return path;
    });
  }

  private signal(m: SignalingMessage, path: Path, message: Message): void {
    const { frame } = message;
    this.emit('signal', m, path, message);
    if (m.type === 'CHECK_ACK') {
      if (!path.established) this.emit('established', path.back, m.rtt, frame);
      for (const each of [path, path.back]) {
        each.established ??= frame;
        this.endAttempts(each, 'answered');
      }
    } else if (m.type === 'CLOSE') for (const each of [path, path.back]) this.endSilence(each, 'parted');
    else if (m.type === 'OFFER' || m.type === 'CHECK') path.attempts = extended(path.attempts, frame);
  }

  /** Whether a player has left a room since the link began. */
  private hasParted(path: Path): boolean {
    const start = path.established ?? path.attempts?.first ?? path.back.attempts?.first ?? path.unanswered?.first;
    return start !== undefined && (path.partedAt?.number ?? 0) > start.number;
  }

  private settle(path: Path, outcome: Outcome): void {
    this.endAttempts(path, outcome);
    this.endSilence(path, outcome);
    path.established = undefined;
    if (outcome === 'parted') path.back.lastSent = undefined;
  }

  private endAttempts(path: Path, outcome: Outcome): void {
    if (path.attempts) this.emit('attemptsEnded', path, path.attempts, outcome);
    path.attempts = undefined;
  }

  private endSilence(path: Path, outcome: Outcome): void {
    if (path.unanswered && path.back.lastSent) this.emit('silenceEnded', path, path.unanswered, outcome);
    path.unanswered = undefined;
  }
}
