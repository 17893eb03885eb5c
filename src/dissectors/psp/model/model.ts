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
import { ADHOCCTL, type AdhocctlMessage } from '../wire/adhocctl-layouts.js';
import { ADHOCSTATUS, type StatusMessage } from '../wire/adhocstatus.js';
import { MATCHING, type MatchingMessage } from '../wire/matching-layouts.js';
import { isPdp, OPEN, RELAY, type RelayMessage } from '../wire/relay-layouts.js';
import { PDP, type PeerMessage, PTP } from '../wire/route-layouts.js';
import { Client, Link, type Membership, Player, remember, type Socket } from './entities.js';

/** A PDP datagram, through the relay or peer to peer. Through the relay, a server's capture has each twice. */
export interface Datagram {
  readonly path: 'to relay' | 'from relay' | 'direct';
  readonly from: Player;
  readonly to: Player;
  readonly route: Partial<PeerMessage>;
  readonly matching: MatchingMessage | undefined;
  readonly socket: Socket | undefined;
  readonly message: Message;
}

interface PspEvents {
  /** Before the model takes it in, so the client is still as the message found it. */
  adhocctl: [AdhocctlMessage, Client, Frame];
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

const MOST_MEMBERS = 256;

export class PspModel extends Emitter<PspEvents> {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  private readonly players: BoundedMap<string, Player>;
  private readonly clients: BoundedMap<number, Client>;
  private readonly sockets: BoundedMap<number, Socket>;
  private readonly connects: BoundedMap<string, Socket>;
  private readonly links: BoundedMap<string, Link>;
  private readonly liveByAddress: BoundedMap<string, Set<Client>>;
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

  private adhocctl(message: Message, client: Client): void {
    const m = message.fieldsOf(ADHOCCTL);
    const { frame } = message;
    if (!m) return;
    this.emit('adhocctl', m, client, frame);
    if (m.direction === 'c2s') this.request(m, client, frame);
    else if (m.type === 'CONNECT') {
      const player = Object.assign(this.player(m.mac), { name: m.nickname, announcedAs: m.ip });
      client.members = [
        ...client.members.filter((member) => member.player !== player).slice(-MOST_MEMBERS),
        { player, ip: m.ip, frame },
      ];
      if (client.membership) client.membership.hadCompany = true;
    } else if (m.type === 'DISCONNECT') {
      const index = client.members.findIndex(({ ip }) => ip === m.ip);
      if (index >= 0) client.members.splice(index, 1);
    }
  }

  private request(m: AdhocctlMessage & { direction: 'c2s' }, client: Client, frame: Frame): void {
    const { connection } = client;
    if (connection.hasGap && client.state !== 'in a group') client.state = 'unknown';
    const what = breachOf(m, client);
    if (m.type !== 'PING') client.breach = what ? { what, frame } : undefined;
    if (m.type === 'LOGIN') {
      client.player = Object.assign(this.player(m.mac), {
        name: m.nickname,
        product: m.product_code,
        address: connection.address,
        client,
      });
      if (m.nickname) this.connections.names.set(connection.address, m.nickname);
      client.login = { frame, fault: loginFault(m) };
      client.state = 'logged in';
      connection.owner = client.label;
      if (!connection.close)
        remember(
          this.liveByAddress.obtain(connection.address, () => new Set()),
          client,
        );
    } else if (m.type === 'CONNECT' || m.type === 'DISCONNECT') {
      this.leave(client, frame);
      client.state = m.type === 'CONNECT' ? 'in a group' : 'logged in';
      if (m.type === 'CONNECT')
        client.membership = { group: m.group, from: frame, until: undefined, hadCompany: false };
      if (client.player && client.membership) client.player.membership = client.membership;
    }
  }

  private leave(client: Client, frame: Frame | undefined): void {
    const { membership } = client;
    if (membership) {
      membership.until = frame;
      this.emit('left', client, membership);
    }
    client.membership = undefined;
    client.members = [];
  }

  private endClient(client: Client, frame: Frame | undefined): void {
    this.leave(client, frame);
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
    const socket = m.type === 'OPEN' ? this.open(m, connection, frame) : this.sockets.get(connection.key);
    if (!socket) this.relayUsers.set(connection.address, true);
    if (m.type === 'PTP_ESTABLISHED' && socket) socket.established = frame;
    if (m.type === 'PTP_REQUEST')
      Object.assign(this.connects.get(`${m.src_mac} ${m.src_port}`) ?? {}, { requested: frame });
    this.emit('relay', m, socket, frame);
    if (m.type !== 'PDP_DATA') return;
    // Without the opening, the connection's own player is known only by its address.
    const { src_mac = connection.address, dst_mac = connection.address } = m;
    this.datagram(message, m.direction === 'c2s' ? 'to relay' : 'from relay', { ...m, src_mac, dst_mac }, socket);
  }

  private open(m: RelayMessage & { type: 'OPEN' }, connection: Connection, opened: Frame): Socket {
    const owner = this.player(m.src_mac);
    const { open_type: type, src_port: port } = m;
    owner.hasUsedRelay = true;
    owner.address ??= connection.address;
    connection.owner = owner.label;
    if (isPdp(type)) remember(owner.relayPorts, port);
    if (type === OPEN.PTP_LISTEN) remember(owner.listeningPorts, port);
    const peer = m.dst_mac === undefined ? undefined : this.player(m.dst_mac);
    const wasInGroup =
      owner.client && owner.client.state !== 'unknown' ? owner.client.membership !== undefined : undefined;
    const socket = {
      connection,
      owner,
      type,
      port,
      peer,
      peerPort: m.dst_port,
      opened,
      requested: undefined,
      established: undefined,
      wasInGroup,
    };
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
    this.emit('datagram', { path, from, to, route, matching: message.fieldsOf(MATCHING), socket, message });
  }
}

function loginFault({ mac, nickname, product_code }: AdhocctlMessage & { type: 'LOGIN' }): string | undefined {
  if (!/^[A-Z0-9]{9}$/.test(product_code)) return `the product code "${product_code}" is not nine capitals or digits`;
  if (/^..(:00){5}$|^ff(:ff){5}$/.test(mac)) return `the MAC ${mac} is not a valid one`;
  if (nickname === '') return 'the nickname is empty';
  return Buffer.byteLength(nickname) >= 128 ? 'the nickname has no terminator' : undefined;
}

function breachOf(m: AdhocctlMessage & { direction: 'c2s' }, { state }: Client): string | undefined {
  if (state === 'unknown' || m.type === 'LOGIN' || m.type === 'PING') return undefined;
  if (state === 'connected') return 'made a request before logging in';
  if (state === 'in a group')
    return m.type === 'SCAN'
      ? 'scanned while in a group'
      : m.type === 'CONNECT'
        ? 'joined a group while in another'
        : undefined;
  if (m.type === 'CONNECT')
    return /^[A-Za-z0-9]*$/.test(m.group) ? undefined : 'joined a group whose name is not letters and digits';
  return m.type === 'CHAT'
    ? 'chatted outside a group'
    : m.type === 'DISCONNECT'
      ? 'left a group while in none'
      : undefined;
}
