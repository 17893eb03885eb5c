import type { Tables } from '../../../analysis/clock.js';
import { type Clock, extended } from '../../../analysis/clock.js';
import type { Connection, Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ENET, type EnetMessage } from '../../common/enet/layouts.js';
import { ADHOC_SERVER, RELAY_SERVER } from '../services.js';
import { ADHOCCTL, type AdhocctlMessage, type Request } from '../wire/adhocctl-layouts.js';
import { ADHOCSTATUS, type StatusMessage } from '../wire/adhocstatus.js';
import type { Identity } from '../wire/directory.js';
import { MATCHING, type MatchingMessage } from '../wire/matching-layouts.js';
import { openedSockets, type RelaySocket, type SessionUpdate, sessionUpdates } from '../wire/published.js';
import { isPdp, OPEN, RELAY, type RelayMessage } from '../wire/relay-layouts.js';
import { PDP, type PeerMessage, PTP } from '../wire/route-layouts.js';
import { Client, Link, type Membership, Player, remember, type Socket } from './entities.js';
import { breachOf, loginFault } from './rules.js';

/** A PDP datagram, through the relay or peer to peer. Through the relay, a server's capture has each twice. */
export interface Datagram {
  readonly path: 'to relay' | 'from relay' | 'direct';
  /** The relay's copy of a datagram that the capture also shows on its way in. */
  readonly isEcho: boolean;
  readonly from: Player;
  readonly to: Player;
  readonly route: Partial<PeerMessage>;
  readonly matching: MatchingMessage | undefined;
  readonly socket: Socket | undefined;
  readonly message: Message;
}

export interface MacReuse {
  readonly login: Request & { type: 'LOGIN' };
  readonly frame: Frame;
  readonly client: Client;
  readonly older: Client;
}

interface PspEvents {
  /** The client is as the message has left it; the update says what changed. */
  adhocctl: [AdhocctlMessage, Client, Frame, SessionUpdate];
  /** A login has the MAC of an earlier one, whose connection is still open. */
  macReused: [MacReuse];
  /** Every message on a connection to the adhoc server or the relay, malformed ones too. */
  framed: [Message, Connection];
  left: [Client, Membership];
  relay: [RelayMessage, Socket | undefined, Frame];
  datagram: [Datagram];
  stream: [PeerMessage, Frame];
  enet: [EnetMessage, Message];
  status: [StatusMessage, Message];
  clientEnded: [Client];
  socketEnded: [Socket];
  linkEnded: [Link];
}

export class PspModel extends Emitter<PspEvents> {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  private readonly players: BoundedMap<string, Player>;
  private readonly clients: BoundedMap<number, Client>;
  private readonly sockets: BoundedMap<number, Socket>;
  /** PTP connects by their own MAC and port, which the request to the listener names. */
  private readonly connects: BoundedMap<string, Socket>;
  private readonly links: BoundedMap<string, Link>;
  private readonly liveByAddress: BoundedMap<string, Set<Client>>;
  /** Addresses with a relay connection whose opening was not captured. */
  private readonly relayUsers: BoundedMap<string, true>;

  constructor({ clock, tables, connections }: AnalysisContext) {
    super();
    [this.clock, this.tables, this.connections] = [clock, tables, connections];
    this.players = tables.create();
    this.clients = tables.create((client) => this.endClient(client, clock.now));
    this.sockets = tables.create((socket) => this.emit('socketEnded', socket));
    this.links = tables.create((link) => this.emit('linkEnded', link));
    this.connects = tables.create();
    this.liveByAddress = tables.create();
    this.relayUsers = tables.create();
    connections.on('closed', (connection, { frame }) => this.closed(connection, frame));
  }

  player(mac: string): Player {
    return this.players.obtain(mac, () => new Player(mac));
  }

  link(from: Player, to: Player): Link | undefined {
    return this.links.get(`${from.mac} ${to.mac}`);
  }

  /** The logged-in connections from an address. */
  clientsAt(address: string): readonly Client[] {
    return [...(this.liveByAddress.get(address) ?? [])];
  }

  hasUsedRelay(player: Player): boolean {
    return player.hasUsedRelay || this.relayUsers.get(player.address ?? '') === true;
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
      if (adhocctl) this.adhocctl(message, this.clientOn(connection));
      else this.relay(message, connection);
    } else if (pdp) {
      const { src, dst } = message.direction;
      this.datagram(message, 'direct', { ...pdp, src_mac: pdp.src_mac ?? src, dst_mac: pdp.dst_mac ?? dst }, undefined);
    } else if (ptp) this.emit('stream', ptp, message.frame);
    else if (status) this.emit('status', status, message);
  }

  private clientOn(connection: Connection): Client {
    const known = this.clients.get(connection.key);
    if (known?.connection === connection) return known;
    if (known) this.endClient(known, connection.attempts?.first ?? known.connection.close?.frame);
    const client = new Client(connection);
    this.clients.set(connection.key, client);
    return client;
  }

  private identified(identity: Identity): Player {
    const player = this.player(identity.mac);
    player.identity = identity;
    return player;
  }

  private adhocctl(message: Message, client: Client): void {
    const [m, update] = [message.fieldsOf(ADHOCCTL), sessionUpdates.get(message)];
    if (!m || !update) return;
    client.session = update.session;
    if (update.named) this.identified(update.named);
    if (m.direction === 'c2s') this.request(m, client, message.frame);
    else if (m.type === 'CONNECT' && client.membership) client.membership.hadCompany = true;
    this.emit('adhocctl', m, client, message.frame, update);
  }

  private request(m: Request, client: Client, frame: Frame): void {
    if (client.connection.hasGap && client.state !== 'in a group') client.state = 'unknown';
    const what = breachOf(m, client.state);
    if (m.type !== 'PING') client.breach = what ? { what, frame } : undefined;
    if (m.type === 'LOGIN') this.logIn(m, client, frame);
    else if (m.type === 'CONNECT' || m.type === 'DISCONNECT') {
      this.leave(client, frame);
      client.state = m.type === 'CONNECT' ? 'in a group' : 'logged in';
      if (m.type === 'CONNECT')
        client.membership = { group: m.group, from: frame, until: undefined, hadCompany: false };
      if (client.player && client.membership) client.player.membership = client.membership;
    }
  }

  private logIn(login: MacReuse['login'], client: Client, frame: Frame): void {
    const { connection } = client;
    const player = this.player(login.mac);
    const older = player.client;
    if (older && !older.connection.close) this.emit('macReused', { login, frame, client, older });
    player.address = connection.address;
    player.client = client;
    client.player = player;
    client.login = { frame, fault: loginFault(login) };
    client.state = 'logged in';
    connection.owner = client.label;
    if (login.nickname) this.connections.names.set(connection.address, login.nickname);
    if (!connection.close)
      remember(
        this.liveByAddress.obtain(connection.address, () => new Set()),
        client,
      );
  }

  private leave(client: Client, frame: Frame | undefined): void {
    const { membership } = client;
    if (membership) {
      membership.until = frame;
      this.emit('left', client, membership);
    }
    client.membership = undefined;
  }

  private endClient(client: Client, frame: Frame | undefined): void {
    this.leave(client, frame);
    client.session = undefined;
    this.liveByAddress.get(client.connection.address)?.delete(client);
    this.emit('clientEnded', client);
  }

  private closed(connection: Connection, frame: Frame): void {
    const socket = this.sockets.get(connection.key);
    if (socket?.wasInGroup === false)
      socket.wasInGroup = (socket.owner.membership?.from.number ?? 0) > socket.opened.number;
    if (connection.service !== ADHOC_SERVER) return;
    const client = this.clientOn(connection);
    this.leave(client, frame);
    this.liveByAddress.get(connection.address)?.delete(client);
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
    this.emit('relay', m, socket, frame);
    if (m.type !== 'PDP_DATA') return;
    // Without the opening, the connection's own player is known only by its address.
    const { src_mac = connection.address, dst_mac = connection.address } = m;
    this.datagram(message, m.direction === 'c2s' ? 'to relay' : 'from relay', { ...m, src_mac, dst_mac }, socket);
  }

  private open(opening: RelaySocket, connection: Connection, opened: Frame): Socket {
    const { type, identity, port, peerMac } = opening;
    const owner = this.identified(identity);
    owner.hasUsedRelay = true;
    owner.address ??= connection.address;
    connection.owner = owner.label;
    if (isPdp(type)) remember(owner.relayPorts, port);
    if (type === OPEN.PTP_LISTEN) remember(owner.listeningPorts, port);
    const peer = peerMac === undefined ? undefined : this.player(peerMac);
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
    route: Datagram['route'] & { src_mac: string; dst_mac: string },
    socket: Socket | undefined,
  ): void {
    const [from, to] = [this.player(route.src_mac), this.player(route.dst_mac)];
    const link = this.links.obtain(`${from.mac} ${to.mac}`, () => new Link(from, to));
    const run = path === 'direct' ? 'direct' : path === 'to relay' ? 'toRelay' : 'fromRelay';
    link[run] = extended(link[run], message.frame);
    if (route.dst_port !== undefined) remember(link.ports, route.dst_port);
    link.isPortSymmetric &&= route.src_port === route.dst_port;
    this.emit('datagram', {
      path,
      isEcho: path === 'from relay' && link.toRelay !== undefined,
      from,
      to,
      route,
      matching: message.fieldsOf(MATCHING),
      socket,
      message,
    });
  }
}
