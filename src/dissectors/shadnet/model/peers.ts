import { extended, type Run } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { destinationOf, endpoint as endpointText, type Frame, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { Leg } from '../wire/bbsc/copies.js';
import { BBSCMOD } from '../wire/bbsc/mod-layouts.js';
import { BBSCRELAY, type RelayMessage } from '../wire/bbsc/relay.js';
import { type P2pMessage, SHADP2P } from '../wire/framings.js';
import { directEnds } from '../wire/peers.js';
import { peerNames, relayedEnds } from '../wire/published.js';
import { SHADSIG, type SignalingMessage } from '../wire/shadsig.js';
import { SHADSTUN, type StunMessage } from '../wire/shadstun.js';
import { Links } from './links.js';
import { Endpoint, Path, socketOf } from './paths.js';
import type { Players } from './players.js';
import type { ServerModel } from './server.js';

/** Bloodborne negotiates a summon on this virtual port, before the guest is in the room. */
const NEGOTIATION_VPORT = 40;
/** An emulator sends these only once a handshake has completed. */
const SHOWS_A_LINK = new Set<SignalingMessage['type']>(['CHECK_ACK', 'ESTABLISHED', 'ECHO_PING', 'ECHO_PONG']);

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

/** STUN is on the port after the server's own. */
function serverBehind(stunServer: string): string {
  const { ip, port = 1 } = socketOf(stunServer);
  return endpointText(ip, port - 1);
}

export class PeerModel extends Emitter<PeerEvents> {
  readonly links: Links;
  private readonly endpoints: BoundedMap<string, Endpoint>;
  private readonly byName: BoundedMap<string, Endpoint>;
  private readonly paths: BoundedMap<string, Path>;

  constructor(
    { tables }: AnalysisContext,
    private readonly players: Players,
    server: ServerModel,
  ) {
    super();
    this.endpoints = tables.create((endpoint) => this.emit('endpointEnded', endpoint));
    this.byName = tables.create();
    this.paths = tables.create((path) => this.settle(path, this.hasParted(path) ? 'parted' : 'capture ended'));
    this.links = new Links(tables, server);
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
      const [client, server, name] =
        stun.type === 'PING' ? [source, destination, sender] : [destination, source, receiver];
      this.stun(stun, this.endpoint(client, name, server), server, header, message);
    } else if (signal || message.builtIn?.key === SHADP2P.key || message.fieldsOf(BBSCMOD)) {
      const isRelayed = leg !== 'direct';
      const path = this.path(this.player(source, sender, isRelayed), this.player(destination, receiver, isRelayed));
      if (this.hasParted(path)) for (const each of [path, path.back]) this.settle(each, 'parted');
      if (isRelayed) {
        const count = leg === 'to relay' ? 'toRelay' : 'fromRelay';
        path[count] = extended(path[count], frame);
        if (leg === 'from relay') this.delivered(path, message);
        this.emit('relayed', path, leg, message);
      }
      if (message.isCopy) this.emit('copy', path, message);
      else this.datagram(header, signal, path, message, leg);
    }
  }

  private stun(m: StunMessage, client: Endpoint, server: string, { framing }: P2pMessage, message: Message): void {
    const { frame } = message;
    const player = client.player.self;
    if (m.type === 'REPLY') {
      client.replies = extended(client.replies, frame);
      client.unansweredPings = undefined;
      player.mapped = { ip: m.mapped_addr, port: m.mapped_port };
      this.players.locate(player, m.mapped_addr);
    } else {
      client.pings = extended(client.pings, frame);
      client.unansweredPings = extended(client.unansweredPings, frame);
      player.isPresent = true;
    }
    Object.assign(client, { framing, stunServer: server });
    Object.assign(player, { local: client.socket, address: client.socket.ip });
    this.emit('stun', m, client, message);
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
    const [{ link }, sender] = [path, path.from.player.self];
    path.lastSent = frame;
    link.sideOf(sender).lastSent = frame;
    sender.isPresent = true;
    if (leg !== 'from relay') sender.address ??= message.direction.src;
    // BBSC's packets show that their sender is there, but they ask for no answer.
    if (isMod) return;
    path.unanswered = extended(path.unanswered, frame);
    if (signal || (header.dst_vport === NEGOTIATION_VPORT && !link.isInRoom)) return;
    path.game = extended(path.game, frame);
    if (!link.sentGameData(sender, frame)) return;
    this.endAttempts(path, 'answered');
    this.endAttempts(path.back, 'answered');
  }

  private delivered({ link, from, to }: Path, message: Message): void {
    const relay = message.fieldsOf(BBSCRELAY);
    link.relayedAt ??= message.frame;
    to.player.self.address ??= message.direction.dst;
    if (relay?.type === 'DELIVER' && relay.mapped_port) from.player.self.address ??= relay.mapped_addr;
  }

  private relayControl(m: RelayMessage, message: Message): void {
    const { direction, frame } = message;
    if (m.type === 'REGISTER') this.endpoint(sourceOf(direction), m.online_id);
    else if (m.type === 'REGISTER_ACK') {
      const client = this.endpoint(destinationOf(direction), undefined);
      if (!client.registeredAt) this.emit('registered', client, message);
      client.registeredAt ??= frame;
      client.player.self.isPresent = true;
      client.player.self.address ??= direction.dst;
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

  private endpoint(address: string, name: string | undefined, stunServer?: string): Endpoint {
    const known = this.endpoints.get(address);
    if (known && (!name || known.name === name)) return known;
    const { ip, port } = socketOf(address);
    const whereabouts = { ip: port === undefined ? undefined : ip, server: stunServer && serverBehind(stunServer) };
    const player = name ? this.players.named(name, whereabouts) : this.players.nameless(address, ip);
    const endpoint = known ?? new Endpoint(address, player);
    this.endpoints.set(address, endpoint);
    if (!name) return endpoint;
    if (endpoint.name === undefined) endpoint.player.mergeInto(player);
    Object.assign(endpoint, { name, player });
    if (!this.byName.get(name)?.isRelayed) this.byName.set(name, endpoint);
    return endpoint;
  }

  private path(from: Endpoint, to: Endpoint): Path {
    return this.paths.obtain(`${from.address} ${to.address}`, () => {
      const [path, back] = [new Path(from, to, this.links), new Path(to, from, this.links)];
      [path.back, back.back] = [back, path];
      this.paths.set(`${to.address} ${from.address}`, back);
      return path;
    });
  }

  private signal(m: SignalingMessage, path: Path, message: Message): void {
    const { frame } = message;
    this.emit('signal', m, path, message);
    path.hasAnswered ||= m.type !== 'OFFER' && m.type !== 'ACTIVATION_REQUEST' && m.type !== 'CLOSE';
    if (SHOWS_A_LINK.has(m.type)) path.link.shookHands(frame);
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
