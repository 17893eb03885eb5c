import type { Tables } from '../../../analysis/clock.js';
import { type Clock, extended } from '../../../analysis/clock.js';
import type { Connection, Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { Vantage } from '../../../analysis/vantage.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, FlowEvent, Frame, IcmpError } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ENET, type EnetMessage } from '../../common/enet/layouts.js';
import { ADHOC_SERVER, RELAY_SERVER } from '../services.js';
import { ADHOCCTL, type AdhocctlMessage, type Request } from '../wire/adhocctl-layouts.js';
import { ADHOCSTATUS, type StatusMessage } from '../wire/adhocstatus.js';
import { MATCHING, type MatchingMessage } from '../wire/matching-layouts.js';
import { openedSockets, type RelaySocket, type SessionUpdate, sessionUpdates } from '../wire/published.js';
import { isPdp, OPEN, RELAY, type RelayMessage } from '../wire/relay-layouts.js';
import { PDP, type PeerMessage, PTP } from '../wire/route-layouts.js';
import { Client, type Membership, type Player, remember, type Socket } from './entities.js';
import { Link, type Path } from './link.js';
import { Meetings } from './meetings.js';
import { RelayEnds } from './relay-ends.js';
import { Roster } from './roster.js';
import { breachOf, loginFault } from './rules.js';
import { StrayUdp } from './stray-udp.js';

/** A PDP datagram, through the relay or peer to peer. Through the relay, a server's capture has each twice. */
export interface Datagram {
  readonly path: Path;
  /** The relay's copy of a datagram that the capture also shows on its way in. */
  readonly isEcho: boolean;
  readonly from: Player;
  readonly to: Player;
  readonly link: Link;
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

type Announcement = AdhocctlMessage & { type: 'CONNECT'; direction: 's2c' };

interface PspEvents {
  /** The server tells a client of a member, and at which address or relay id. */
  announced: [Player, string, Client, Frame];
  /** The client is as the message has left it; the update says what changed. */
  adhocctl: [AdhocctlMessage, Client, Frame, SessionUpdate];
  /** A login has the MAC of an earlier one, whose connection is still open. */
  macReused: [MacReuse];
  /** Every message on a connection to the adhoc server or the relay, malformed ones too. */
  framed: [Message, Connection];
  left: [Client, Membership];
  /** The server tells a client that a member has gone. */
  memberGone: [Player, Client, Frame];
  flow: [FlowEvent];
  relay: [RelayMessage, Socket | undefined, Frame, Connection];
  datagram: [Datagram];
  stream: [PeerMessage, Frame, Message];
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
  readonly vantage: Vantage;
  readonly roster: Roster;
  readonly meetings: Meetings;
  readonly strays: StrayUdp;
  private readonly relayEnds: RelayEnds;
  private readonly clients: BoundedMap<number, Client>;
  private readonly sockets: BoundedMap<number, Socket>;
  /** PTP connects by their own MAC and port, which the request to the listener names. */
  private readonly connects: BoundedMap<string, Socket>;
  private readonly linksByPair: BoundedMap<string, Link>;
  private readonly liveByAddress: BoundedMap<string, Set<Client>>;
  /** Addresses with a relay connection whose opening was not captured. */
  private readonly relayUsers: BoundedMap<string, true>;
  /** Addresses with an attempt to connect to a relay that brought no message. */
  private readonly relayCallers: BoundedMap<string, true>;

  constructor({ clock, tables, connections, vantage }: AnalysisContext) {
    super();
    [this.clock, this.tables, this.connections, this.vantage] = [clock, tables, connections, vantage];
    this.roster = new Roster(tables);
    this.meetings = new Meetings(tables, clock);
    this.strays = new StrayUdp(tables);
    clock.atEnd(() => {
      this.roster.mergeReconnections();
      this.relayEnds.eliminate(this.links);
    });
    this.relayEnds = new RelayEnds(this.roster, tables);
    this.clients = tables.create((client) => this.endClient(client, clock.now));
    this.sockets = tables.create((socket) => this.emit('socketEnded', socket));
    this.linksByPair = tables.create((link) => this.emit('linkEnded', link));
    this.connects = tables.create();
    this.liveByAddress = tables.create();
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
  playerOf({ player, connection }: Client, otherMac?: string): Player {
    return player ?? this.roster.withAddress(connection.address, otherMac);
  }

  get links(): Link[] {
    return this.linksByPair.values();
  }

  link(from: Player, to: Player): Link | undefined {
    return this.linksByPair.get(`${from.key} ${to.key}`);
  }

  /** The logged-in connections from an address. */
  clientsAt(address: string): readonly Client[] {
    return [...(this.liveByAddress.get(address) ?? [])];
  }

  hasUsedRelay(player: Player): boolean {
    return player.hasUsedRelay || this.relayUsers.get(player.ownAddress ?? '') === true;
  }

  /** Refused attempts count too. */
  hasTriedRelay(player: Player): boolean {
    return this.hasUsedRelay(player) || this.relayCallers.get(player.ownAddress ?? '') === true;
  }

  isToServer({ dstport }: Direction): boolean {
    return dstport === ADHOC_SERVER.port || dstport === RELAY_SERVER.port;
  }

  /** The players at the two ends of a packet that has no message, such as a SYN, if both are known. */
  playersAt({ src, dst }: Pick<Direction, 'src' | 'dst'>): [Player, Player] | undefined {
    const from = this.roster.seenAt(src);
    const to = from && this.roster.seenAt(dst, from);
    return from && to && [from, to];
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
      if (adhocctl) this.adhocctl(message, this.clientOn(connection));
      else this.relay(message, connection);
    } else if (pdp) {
      // PPSSPP sends this only to have the system pick a local address.
      if (pdp.dst_port === 0 && pdp.length === 0) return;
      this.strays.watch(pdp.src_port);
      this.datagram(message, 'direct', pdp, this.endsOf(pdp, message.direction), undefined);
    } else if (ptp) this.emit('stream', ptp, message.frame, message);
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

  private announce({ mac, nickname, ip }: Announcement, client: Client, frame: Frame): void {
    const member = this.roster.announced(mac, nickname, ip, client.player);
    if (member !== client.player) {
      this.roster.announceAt(member, ip, client.connection.address);
      this.meetings.begin(this.playerOf(client, mac), member, ip, client, frame);
      if (client.membership) {
        client.membership.hadCompany = true;
        remember(client.membership.met, member);
      }
    }
    this.emit('announced', member, ip, client, frame);
  }

  private adhocctl(message: Message, client: Client): void {
    const [m, update] = [message.fieldsOf(ADHOCCTL), sessionUpdates.get(message)];
    if (!m || !update) return;
    client.session = update.session;
    if (m.direction === 'c2s') this.request(m, client, message.frame);
    else if (m.type === 'CONNECT') this.announce(m, client, message.frame);
    else if (m.type === 'CONNECT_BSSID' && client.membership) client.membership.isConfirmed = true;
    else if (m.type === 'DISCONNECT' && update.removed) {
      const { identity, nickname, ip } = update.removed;
      const gone = this.roster.announced(identity.mac, nickname, ip, client.player);
      this.meetings.end(this.playerOf(client, gone.mac), gone, message.frame);
      this.emit('memberGone', gone, client, message.frame);
    }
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
        client.membership = {
          group: m.group,
          from: frame,
          until: undefined,
          hadCompany: false,
          isConfirmed: false,
          met: new Set(),
        };
      if (client.player && client.membership) client.player.membership = client.membership;
    }
  }

  private logIn(login: MacReuse['login'], client: Client, frame: Frame): void {
    const { connection } = client;
    const older = this.roster
      .holdersOf(login.mac)
      .findLast(
        ({ client: held }) => held?.connection.serverAddress === connection.serverAddress && !held.connection.close,
      )?.client;
    const player = this.roster.loggingIn(login.mac, login.nickname, connection.address, frame);
    player.product = login.product_code || undefined;
    player.client = client;
    client.player = player;
    client.login = { frame, fault: loginFault(login) };
    client.state = 'logged in';
    connection.owner = client.label;
    if (older && older !== client) this.emit('macReused', { login, frame, client, older });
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
    connection.owner = owner.label;
    if (isPdp(type)) remember(owner.relayPorts, port);
    if (type === OPEN.PTP_LISTEN) remember(owner.listeningPorts, port);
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
    link.add(path, route, matching, message.frame);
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
