import { extended, type Run } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { destinationOf, type Frame, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { Leg } from '../wire/bbsc/copies.js';
import { BBSCMOD } from '../wire/bbsc/mod-layouts.js';
import { BBSCRELAY, type RelayMessage } from '../wire/bbsc/relay.js';
import { type P2pMessage, SHADP2P } from '../wire/framings.js';
import { directEnds } from '../wire/peers.js';
import { peerNames, relayedEnds } from '../wire/published.js';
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
  /** When BBSC's relay first answered its registration. */
  registeredAt: Frame | undefined = undefined;
  /** The relay has named its player, so it stands for that player at any address. */
  isRelayed = false;
  /** Its player has turned out to be a relayed one, whom another endpoint stands for. */
  isSuperseded = false;

  constructor(readonly address: string) {}

  get label(): string {
    return this.name ?? this.address;
  }
}

/** What one emulator sends to another, directly or through BBSC's relay. A datagram that took both ways counts once. */
export class Path {
  back!: Path;
  lastSent: Frame | undefined = undefined;
  /** Everything sent since the other end was last heard. */
  unanswered: Run | undefined = undefined;
  /** OFFERs and CHECKs since the last CHECK_ACK either way. */
  attempts: Run | undefined = undefined;
  established: Frame | undefined = undefined;
  hasPlayed = false;
  /** What was seen to go into the relay, and to come out of it. */
  toRelay: Run | undefined = undefined;
  fromRelay: Run | undefined = undefined;
  /** The relay's answers that the receiver is not registered. */
  refusedByRelay: Run | undefined = undefined;

  constructor(
    readonly from: Endpoint,
    readonly to: Endpoint,
  ) {}

  get isRelayed(): boolean {
    return this.toRelay !== undefined || this.fromRelay !== undefined;
  }

  /** When either player last left a room, which ends the link. */
  get partedAt(): Frame | undefined {
    const [first, second] = [this.from.leftAt, this.to.leftAt];
    return (first?.number ?? 0) > (second?.number ?? 0) ? first : second;
  }
}

/** Why a run of attempts or a silence ended. */
export type Outcome = 'answered' | 'parted' | 'capture ended';

interface PeerEvents {
  /** Every datagram whose header could be read, copies aside. */
  header: [P2pMessage, Message];
  stun: [StunMessage, Endpoint, Message];
  /** Emitted before the path's state changes. */
  signal: [SignalingMessage, Path, Message];
  game: [P2pMessage, Path, Message];
  /** One of BBSC's own packets, which are no sign of play. */
  mod: [P2pMessage, Path, Message, Leg];
  /** Every datagram on its way through the relay, copies too. */
  relayed: [Path, Leg, Message];
  copy: [Path, Message];
  registered: [Endpoint, Message];
  refusedByRelay: [Path, Message];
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
    if (!header) {
      const relay = message.fieldsOf(BBSCRELAY);
      if (relay) this.relayControl(relay, message);
      return;
    }
    const { leg, source, destination } = relayedEnds.get(message) ?? directEnds(message.direction);
    const [stun, signal] = [message.fieldsOf(SHADSTUN), message.fieldsOf(SHADSIG)];
    const { frame } = message;
    const [sender, receiver] = peerNames.get(message) ?? [header.src_online_id, header.dst_online_id];
    if (!message.isCopy) this.emit('header', header, message);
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
    } else if (signal || message.builtIn?.key === SHADP2P.key || message.fieldsOf(BBSCMOD)) {
      const isRelayed = leg !== 'direct';
      const path = this.path(this.player(source, sender, isRelayed), this.player(destination, receiver, isRelayed));
      if (this.hasParted(path)) for (const each of [path, path.back]) this.settle(each, 'parted');
      if (isRelayed) {
        const count = leg === 'to relay' ? 'toRelay' : 'fromRelay';
        path[count] = extended(path[count], frame);
        this.emit('relayed', path, leg, message);
      }
      if (message.isCopy) this.emit('copy', path, message);
      else this.datagram(header, signal, path, message, leg);
    }
  }

  private datagram(
    header: P2pMessage,
    signal: SignalingMessage | undefined,
    path: Path,
    message: Message,
    leg: Leg,
  ): void {
    const { frame } = message;
    const isMod = message.builtIn?.key === BBSCMOD.key;
    if (signal) this.signal(signal, path, message);
    else if (isMod) this.emit('mod', header, path, message, leg);
    else this.emit('game', header, path, message);
    this.endSilence(path.back, 'answered');
    path.lastSent = frame;
    // BBSC's packets show that their sender is there, but they ask for no answer.
    if (isMod) return;
    path.unanswered = extended(path.unanswered, frame);
    path.hasPlayed ||= !signal;
  }

  private relayControl(m: RelayMessage, message: Message): void {
    const { direction, frame } = message;
    if (m.type === 'REGISTER') this.endpoint(sourceOf(direction), m.online_id);
    else if (m.type === 'REGISTER_ACK') {
      const client = this.endpoint(destinationOf(direction), undefined);
      if (!client.registeredAt) this.emit('registered', client, message);
      client.registeredAt ??= frame;
    } else if (m.type === 'NOT_REGISTERED') {
      const { address, name } = this.endpoint(destinationOf(direction), undefined);
      const path = this.path(this.player(address, name, true), this.player(m.online_id_to, m.online_id_to, true));
      path.refusedByRelay = extended(path.refusedByRelay, frame);
      this.emit('refusedByRelay', path, message);
    }
  }

  /** The relay knows players by name, and the address that it gives for one need not be the one that the room gave. */
  private player(address: string, name: string | undefined, isRelayed: boolean): Endpoint {
    const named = name ? this.byName.get(name) : undefined;
    if (!named || !(isRelayed || named.isRelayed)) {
      const endpoint = this.endpoint(address, name);
      endpoint.isRelayed ||= isRelayed;
      return endpoint;
    }
    named.isRelayed = true;
    const other = this.endpoints.get(address);
    if (other && other !== named) other.isSuperseded = true;
    return named;
  }

  private endpoint(address: string, name: string | undefined): Endpoint {
    const endpoint = this.endpoints.obtain(address, () => new Endpoint(address));
    if (name && endpoint.name !== name) {
      endpoint.name = name;
      if (!this.byName.get(name)?.isRelayed) this.byName.set(name, endpoint);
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
    if (path.attempts && !path.to.isSuperseded) this.emit('attemptsEnded', path, path.attempts, outcome);
    path.attempts = undefined;
  }

  private endSilence(path: Path, outcome: Outcome): void {
    if (path.unanswered && path.back.lastSent && !path.to.isSuperseded)
      this.emit('silenceEnded', path, path.unanswered, outcome);
    path.unanswered = undefined;
  }
}
