import type { Tables } from '../../../analysis/clock.js';
import { type Clock, extended } from '../../../analysis/clock.js';
import type { Connection, Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { Vantage } from '../../../analysis/vantage.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, FlowEvent, Frame, IcmpError } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ENET } from '../../common/enet/layouts.js';
import { ADHOC_SERVER, RELAY_SERVER } from '../services.js';
import { ADHOCCTL } from '../wire/adhocctl-layouts.js';
import { ADHOCSTATUS } from '../wire/adhocstatus.js';
import { MATCHING } from '../wire/matching-layouts.js';
import { openedSockets, type RelaySocket } from '../wire/published.js';
import { isPdp, OPEN, RELAY } from '../wire/relay-layouts.js';
import { PDP, PTP } from '../wire/route-layouts.js';
import { Clients } from './clients.js';
import { type Client, MOST_IN_A_SET, type Player, remember, type Socket } from './entities.js';
import type { Datagram, PspEvents } from './events.js';
import { Link, MOST_CHANNELS } from './link.js';
import { Meetings } from './meetings.js';
import { RelayEnds } from './relay-ends.js';
import { Roster } from './roster.js';
import { StrayUdp } from './stray-udp.js';

export type { Datagram };

export class PspModel extends Emitter<PspEvents> {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  readonly vantage: Vantage;
  readonly roster: Roster;
  readonly meetings: Meetings;
  readonly strays: StrayUdp;
  private readonly relayEnds: RelayEnds;
  private readonly clients: Clients;
  private readonly sockets: BoundedMap<number, Socket>;
  /** PTP connects by their own MAC and port, which the request to the listener names. */
  private readonly connects: BoundedMap<string, Socket>;
  private readonly linksByPair: BoundedMap<string, Link>;
  /** Addresses with a relay connection whose opening was not captured. */
  private readonly relayUsers: BoundedMap<string, true>;
  /** Addresses with an attempt to connect to a relay that brought no message. */
  private readonly relayCallers: BoundedMap<string, true>;

  constructor(context: AnalysisContext) {
    super();
    const { clock, tables, connections, vantage } = context;
    [this.clock, this.tables, this.connections, this.vantage] = [clock, tables, connections, vantage];
    this.roster = new Roster(tables);
    this.meetings = new Meetings(tables, clock);
    this.strays = new StrayUdp(tables);
    clock.atEnd(() => {
      this.roster.mergeReconnections();
      this.relayEnds.eliminate(this.links);
    });
    this.relayEnds = new RelayEnds(this.roster, tables);
    this.clients = new Clients(context, this.roster, this.meetings, (name, ...details) => this.emit(name, ...details));
    this.sockets = tables.create((socket) => this.emit('socketEnded', socket));
    this.linksByPair = tables.create((link) => this.emit('linkEnded', link));
    this.connects = tables.create();
    this.relayUsers = tables.create();
    this.relayCallers = tables.create();
    connections.on('ended', ({ service, messages, address }) => {
      if (service === RELAY_SERVER && messages === 0) this.relayCallers.set(address, true);
    });
    connections.on('closed', (connection, { frame }) => this.closed(connection, frame));
  }

  /** Of several with one MAC: the one at `address`, or else the latest who is not `other`. */
  player(mac: string, address?: string, other?: Player): Player {
    return this.roster.withMac(mac, address, other);
  }

  /** The sender and the receiver of a peer-to-peer datagram or segment. */
  endsOf({ src_mac, dst_mac }: Datagram['route'], { src, dst }: Pick<Direction, 'src' | 'dst'>): [Player, Player] {
    const from = src_mac ? this.player(src_mac, src) : this.roster.withAddress(src, dst_mac);
    return [from, dst_mac ? this.player(dst_mac, dst, from) : this.roster.withAddress(dst, src_mac)];
  }

  /** Whose a connection to the relay is, even if its opening was not captured. */
  ownerOf(connection: Connection): Player {
    return this.sockets.get(connection.key)?.owner ?? this.relayEnds.ownerOf(connection);
  }

  /** Whose a connection to the adhoc server is, even if its login was not captured. `otherMac` is not theirs. */
  playerOf(client: Client, otherMac?: string): Player {
    return this.clients.playerOf(client, otherMac);
  }

  get links(): Link[] {
    return this.linksByPair.values();
  }

  link(from: Player, to: Player): Link | undefined {
    return this.linksByPair.get(`${from.key} ${to.key}`);
  }

  /** The logged-in connections from an address. */
  clientsAt(address: string): readonly Client[] {
    return this.clients.at(address);
  }

  hasUsedRelay(player: Player): boolean {
    return player.hasUsedRelay || this.relayUsers.get(player.ownAddress ?? '') === true;
  }

  /** Refused attempts count too. */
  hasTriedRelay(player: Player): boolean {
    return this.hasUsedRelay(player) || this.relayCallers.get(player.ownAddress ?? '') === true;
  }

  /** The players at the two ends of a packet that has no message, such as a SYN, if both are known. */
  playersAt({ src, dst }: Pick<Direction, 'src' | 'dst'>): [Player, Player] | undefined {
    // Where the capture lacks the logins, players are known only by the addresses of their datagrams.
    const nameless = (address: string): Player | undefined => this.roster.holdersOf(address)[0]?.self;
    const from = this.roster.seenAt(src) ?? nameless(src);
    const to = from && (this.roster.seenAt(dst, from) ?? nameless(dst));
    return from && to && from !== to ? [from, to] : undefined;
  }

  event(event: FlowEvent): void {
    if (event.error && event.direction.flow.transport === 'udp') this.refused(event, event.error);
    this.emit('flow', event);
  }

  packet(direction: Direction, frame: Frame): void {
    this.strays.packet(direction, frame);
  }

  private refused({ direction, frame }: FlowEvent, error: IcmpError): void {
    const [from, to] = this.playersAt(direction) ?? [];
    const channel = from && to && this.link(from, to)?.channel(direction.srcport, direction.dstport);
    if (!channel || error.reason === 'too_big' || error.reason === 'fragments_lost') return;
    channel.refusals = extended(channel.refusals, frame);
    channel.refusal = error;
    if (this.link(to, from)?.sourcePorts.includes(direction.dstport)) channel.refusedWhileOpen ??= frame;
  }

  message(message: Message): void {
    const [adhocctl, relay] = [message.partOf(ADHOCCTL), message.partOf(RELAY)];
    const [enet, pdp, ptp, status] = [
      message.fieldsOf(ENET),
      message.fieldsOf(PDP),
      message.fieldsOf(PTP),
      message.fieldsOf(ADHOCSTATUS),
    ];
    if (enet) this.emit('enet', enet, message);
    if (adhocctl ?? relay) {
      const connection = this.connections.of(
        message,
        adhocctl ? ADHOC_SERVER : RELAY_SERVER,
        (adhocctl ?? relay)?.direction === 'c2s',
      );
      this.emit('framed', message, connection);
      if (adhocctl) this.clients.message(message, connection);
      else this.relay(message, connection);
    } else if (pdp) {
      // PPSSPP sends this only to have the system pick a local address.
      if (pdp.dst_port === 0 && pdp.length === 0) return;
      this.strays.watch(pdp.src_port);
      this.datagram(message, 'direct', pdp, this.endsOf(pdp, message.direction), undefined);
    } else if (ptp) this.emit('stream', ptp, message.frame, message);
    else if (status) this.emit('status', status, message);
  }

  private closed(connection: Connection, frame: Frame): void {
    const socket = this.sockets.get(connection.key);
    if (socket?.wasInGroup === false)
      socket.wasInGroup = (socket.owner.membership?.from.number ?? 0) > socket.opened.number;
    if (connection.service === ADHOC_SERVER) this.clients.closed(connection, frame);
  }

  private relay(message: Message, connection: Connection): void {
    const m = message.fieldsOf(RELAY);
    const { frame } = message;
    if (!m) return;
    const opened = m.type === 'OPEN' ? openedSockets.get(message) : undefined;
    const socket = opened ? this.open(opened, connection, frame) : this.sockets.get(connection.key);
    if (!socket) this.relayUsers.set(connection.address, true);
    if (m.type === 'PTP_REQUEST')
      Object.assign(this.connects.get(`${m.src_mac} ${m.src_port}`) ?? {}, { requested: frame });
    this.emit('relay', m, socket, frame, connection);
    if (m.type !== 'PDP_DATA') return;
    const isSent = m.direction === 'c2s';
    const otherMac = (isSent ? m.dst_mac : m.src_mac) ?? '';
    if (!isSent) this.relayEnds.delivered(connection, otherMac, m.data);
    else if (!socket) this.relayEnds.sent(connection, otherMac, m.data);
    const own = socket?.owner ?? this.relayEnds.ownerOf(connection, otherMac);
    const other = this.player(otherMac, undefined, own);
    if (!isSent) other.hasUsedRelay = true;
    this.datagram(message, isSent ? 'to relay' : 'from relay', m, isSent ? [own, other] : [other, own], socket);
  }

  private open(opening: RelaySocket, connection: Connection, opened: Frame): Socket {
    const { type, identity, port, peerMac } = opening;
    const owner = this.player(identity.mac, connection.address);
    owner.hasUsedRelay = true;
    if (!owner.ownAddress) this.roster.recognise(owner, connection.address);
    connection.owner = owner;
    const ports = isPdp(type) ? owner.relayPorts : type === OPEN.PTP_LISTEN ? owner.listeningPorts : undefined;
    if (ports && !remember(ports, port)) this.tables.capped('relay ports of one player', MOST_IN_A_SET);
    const peer = peerMac === undefined ? undefined : this.player(peerMac, undefined, owner);
    const wasInGroup =
      owner.client && owner.client.state !== 'unknown' ? owner.client.membership !== undefined : undefined;
    const socket: Socket = { ...opening, connection, owner, peer, opened, requested: undefined, wasInGroup };
    const earlier = this.sockets.get(connection.key);
    if (earlier) this.emit('socketEnded', earlier);
    this.sockets.set(connection.key, socket);
    if (type === OPEN.PTP_CONNECT) this.connects.set(`${owner.mac} ${port}`, socket);
    return socket;
  }

  private datagram(
    message: Message,
    path: Datagram['path'],
    route: Datagram['route'],
    [from, to]: readonly [Player, Player],
    socket: Socket | undefined,
  ): void {
    const link = this.linksByPair.obtain(`${from.key} ${to.key}`, () => new Link(from, to));
    const matching = message.fieldsOf(MATCHING);
    if (!link.add(path, route, matching, message.frame))
      this.tables.capped('pairs of ports between two players', MOST_CHANNELS);
    if (path === 'direct') link.addresses = { src: message.direction.src, dst: message.direction.dst };
    this.emit('datagram', {
      path,
      isEcho: path === 'from relay' && link.toRelay !== undefined,
      from,
      to,
      link,
      route,
      matching,
      socket,
      message,
    });
  }
}
