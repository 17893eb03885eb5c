import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, endpoint, type Flow, sourceOf } from '../../../core/flow.js';
import type { DissectionContext } from '../../../core/protocol.js';
import { Published } from '../../../core/published.js';
import { descriptionIn, groupsIn, PLAYER_IDS_SIZE, playersIn, type SystemMessage } from './commands.js';
import { ownerOf, receiverOf, senderOf } from './machines.js';
import { EVERYONE, MANY_SESSIONS, type Machine, Session } from './session.js';
import {
  type Description,
  DIRECTPLAY_PROTOCOL,
  type PackedPlayer,
  SENDERS_ADDRESS,
  SYSTEM_PLAYER,
} from './structures.js';

// The one place that tracks sessions, machines, players and groups. The model reads the result through `linkOf`.

/** Where a message belongs. */
export interface Route {
  readonly session: Session;
  readonly sender: Machine;
  readonly receiver: Machine;
}

/** Two addresses, which talk over two TCP connections and UDP, and are in one session at a time. */
interface Pair {
  session: Session | undefined;
}

/** All sessions of a capture. Few messages name theirs, so it is found by player id and by address. */
export class Sessions {
  /** By instance GUID and the host's address. A capture on both sides of a NAT so has one session for each side. */
  readonly byInstance: BoundedMap<string, Session>;
  /** By the host's address and reply port, since one computer can host several. */
  readonly byHost: BoundedMap<string, Session>;
  /** By the id of an announced player or group. */
  readonly byId: BoundedMap<number, Session>;
  /** The session that each address last took part in. */
  readonly byAddress: BoundedMap<string, Session>;
  readonly udpEndpoints: BoundedMap<string, true>;
  readonly pairs: BoundedMap<string, Pair>;

  private count = 0;

  constructor(private readonly context: DissectionContext) {
    this.byInstance = context.table();
    this.byHost = context.table();
    this.byId = context.table();
    this.byAddress = context.table();
    this.udpEndpoints = context.table();
    this.pairs = context.table();
  }

  open(): Session {
    if (++this.count === MANY_SESSIONS) this.context.tableShare.shrink();
    return new Session(this.context);
  }

  /** Whether a datagram without an envelope can be a player message. */
  expectsDatagram(direction: Direction, bytes: Buffer): boolean {
    if (this.byId.size === 0) return false;
    if (this.udpEndpoints.get(sourceOf(direction)) && this.udpEndpoints.get(destinationOf(direction))) return true;
    const session = bytes.length >= PLAYER_IDS_SIZE ? this.byId.get(bytes.readUInt32LE(0)) : undefined;
    if (!session) return false;
    const to = bytes.readUInt32LE(4);
    return to === EVERYONE || this.byId.get(to) === session || this.byAddress.get(direction.src) === session;
  }
}

const linksOfFlow = new Published<readonly Link[]>();

/** Makes the links of a flow's two directions. */
export function linkFlow(context: DissectionContext, flow: Flow): readonly Link[] {
  const links = flow.directions.map((direction) => new Link(context, direction));
  linksOfFlow.set(flow, links);
  return links;
}

/** What the dissector knows of a direction, as of its latest message. Only DirectPlay's flows have it. */
export const linkOf = ({ flow, index }: Direction): Link | undefined => linksOfFlow.get(flow)?.[index];

/** One direction of one flow. It ties each message to a session, and updates the session from it. */
export class Link {
  /** Of the latest message that belonged to a session. */
  route: Route | undefined = undefined;
  private readonly sessions: Sessions;
  private readonly pair: Pair;
  /** The player who sent the latest player message on this route. */
  private lastSender: number | undefined = undefined;
  /** From the latest envelope. */
  private replyPort: number | undefined = undefined;

  constructor(
    context: DissectionContext,
    readonly direction: Direction,
  ) {
    const { src, dst } = direction;
    this.sessions = context.shared(Sessions);
    const { pairs, byAddress } = this.sessions;
    this.pair = pairs.obtain(src < dst ? `${src} ${dst}` : `${dst} ${src}`, () => ({ session: undefined }));
    // Two guests connect to each other after the host has announced them, perhaps in a later session than before.
    const latest = byAddress.get(src);
    if (latest && latest === byAddress.get(dst)) this.pair.session = latest;
  }

  /** Whether both ends are known to be in a session that was described. */
  get isInDescribedSession(): boolean {
    return this.pair.session?.applicationGuid !== undefined;
  }

  /** The session of the two ends. Before they have one, that of either end, and a host's before a guest's. */
  get likeliestSession(): Session | undefined {
    if (this.pair.session) return this.pair.session;
    const { src, dst } = this.direction;
    const [ofSender, ofReceiver] = [this.sessions.byAddress.get(src), this.sessions.byAddress.get(dst)];
    return ofReceiver?.host?.address === dst && ofSender?.host?.address !== src ? ofReceiver : (ofSender ?? ofReceiver);
  }

  isAnnounced(id: number): boolean {
    return this.sessions.byId.get(id) !== undefined;
  }

  noteReplyPort(port: number): void {
    if (port === this.replyPort || port === 0) return;
    this.replyPort = port;
    this.lastSender = undefined;
  }

  /** Routes a message to `session`, or to the likeliest if the message does not show which. */
  enter(session = this.likeliestSession ?? this.sessions.open(), isOffer = false, playerId?: number): Route {
    const { src, dst } = this.direction;
    this.pair.session ??= session;
    this.lastSender = undefined;
    this.sessions.byAddress.set(src, session);
    // Every host in reach answers a search, so an offer does not put its receiver in the session.
    if (!isOffer) this.sessions.byAddress.set(dst, session);
    const sender = senderOf(session, this.direction, this.replyPort, playerId);
    sender.isHeard = true;
    this.route = { session, sender, receiver: receiverOf(session, this.direction, sender) };
    return this.route;
  }

  /** Routes a player message. Ids are unique only within a session, so the session of the two ends is asked first. */
  fromPlayer(id: number): Session {
    const { route, pair } = this;
    if (route && route.session === pair.session && id === this.lastSender) return route.session;
    const { session, sender } = this.enter(
      pair.session?.announcedPlayer(id) ? pair.session : this.sessions.byId.get(id),
      false,
      id,
    );
    this.lastSender = id;
    if (id === EVERYONE || sender.players.length > 0 || session.isGroup(id)) return session;
    const player = session.obtainPlayer(id);
    if (!player.machine) sender.add(player);
    // A host may be passing on another's message.
    else if (!player.machine.isHeard && sender !== session.host) session.replaceMachine(player.machine, sender);
    return session;
  }

  /** Routes a system message and applies it. A search belongs to no session. */
  learn(message: SystemMessage): Session | undefined {
    if (message.type === 'ENUM_SESSIONS') return undefined;
    if (message.type === 'REQUEST_PLAYER_ID' && message.flags & SYSTEM_PLAYER)
      this.pair.session = this.sessions.byHost.get(destinationOf(this.direction)) ?? this.pair.session;
    const description = descriptionIn(message);
    const route = description ? this.describe(description, message.type === 'ENUM_SESSIONS_REPLY') : this.enter();
    const { session } = route;
    session.hasPlayerList ||= 'players' in message;
    const isOwn = message.type === 'ADD_FORWARD_REQUEST' || message.type === 'CREATE_PLAYER';
    for (const player of playersIn(message)) this.announce(player, route, isOwn);
    for (const { id, short_name } of groupsIn(message)) {
      if (id !== EVERYONE) this.sessions.byId.set(id, session);
      session.noteGroup(id, short_name);
    }
    if ('group_id' in message)
      session.noteGroup(message.group_id, 'short_name' in message ? message.short_name : undefined);
    if (message.type === 'DELETE_GROUP') session.noteGroup(message.player_id);
    else if (message.type === 'PLAYER_NAME_CHANGED' && message.short_name)
      session.obtainPlayer(message.player_id).name = message.short_name;
    else if (message.type === 'DELETE_PLAYER') session.obtainPlayer(message.player_id).hasLeft = true;
    return session;
  }

  private describe({ instance_guid, application_guid, flags, name }: Description, isOffer: boolean): Route {
    const { src } = this.direction;
    const session = this.sessions.byInstance.obtain(`${instance_guid} ${src}`, () => {
      // The sender may have taken over as host, or have been playing since before the capture began.
      const current = this.pair.session ?? this.sessions.byAddress.get(src);
      return current && (current.instanceGuid ?? instance_guid) === instance_guid ? current : this.sessions.open();
    });
    this.pair.session = session;
    const route = this.enter(session, isOffer);
    session.instanceGuid = instance_guid;
    session.applicationGuid = application_guid;
    session.flags = flags;
    session.isReliable = (flags & DIRECTPLAY_PROTOCOL) !== 0;
    session.name = name;
    session.host = route.sender;
    if (this.replyPort) this.sessions.byHost.set(endpoint(src, this.replyPort), session);
    return route;
  }

  private announce(packed: PackedPlayer, { session, sender }: Route, isOwn: boolean): void {
    const { id, flags, short_name, udp_ip, udp_port } = packed;
    const player = session.obtainPlayer(id);
    if (id !== EVERYONE) this.sessions.byId.set(id, session);
    if (short_name) player.name ??= short_name;
    if (!player.machine) {
      player.machine = ownerOf(session, packed, sender, isOwn);
      player.isSystem = (flags & SYSTEM_PLAYER) !== 0;
      if (!player.machine.players.includes(player)) player.machine.add(player);
    }
    if (udp_ip === undefined || udp_port === undefined) return;
    player.machine.udpPort = udp_port;
    const address = udp_ip === SENDERS_ADDRESS ? sender.address : udp_ip;
    this.sessions.byAddress.set(address, session);
    this.sessions.udpEndpoints.set(endpoint(address, udp_port), true);
  }
}
