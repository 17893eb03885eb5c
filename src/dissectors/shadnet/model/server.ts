import type { Tables } from '../../../analysis/clock.js';
import type { Close, Connection, Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { SHADNET_SERVER } from '../services.js';
import type { Body, Member } from '../wire/body-members.js';
import { NOTIFICATION, REPLY, REQUEST, SERVER_INFO } from '../wire/header.js';
import { SHADNET, type ShadnetMessage } from '../wire/messages.js';
import { clientNames } from '../wire/published.js';
import type { Player, Players, Socket } from './players.js';

const MOST_MEMBERS = 64;
const SERVED_BEFORE_LOGIN = new Set<ShadnetMessage['type']>(['TERMINATE', 'CREATE', 'UNKNOWN']);

export class Room {
  /** By member id. */
  readonly members = new Map<number, Player>();
  owner: Player | undefined = undefined;
  /** Whether its members are meant to shake hands. Only the creator's request says. */
  hasSignaling: boolean | undefined = undefined;

  constructor(
    readonly id: string,
    readonly server: string,
  ) {}

  /** Only the owner can kick. When an owner leaves, nobody is told who follows. */
  get kicker(): Player | undefined {
    return this.players.find((player) => player === this.owner);
  }

  get players(): Player[] {
    return [...this.members.values()];
  }
}

/** One connection to the shadNet server. */
export class Account {
  name: string | undefined = undefined;
  greeting: { readonly version: number | undefined; readonly frame: Frame } | undefined = undefined;
  /** The LOGIN that has had no reply yet. */
  pendingLogin: Frame | undefined = undefined;
  loggedIn: Frame | undefined = undefined;
  room: Room | undefined = undefined;
  /** What it last asked of a room that it was to create. */
  requestedRoom: Body | undefined = undefined;
  /** It has asked to leave its room or to end the connection, so a close is orderly. */
  isLeaving = false;

  constructor(
    readonly connection: Connection,
    public player: Player,
  ) {}

  get label(): string {
    return this.player.label;
  }

  /** Whether the capture holds everything that the server said on it. */
  get isWhole(): boolean {
    return this.greeting !== undefined && !this.connection.hasGap;
  }
}

/** `gone` is the server's word to the others, which is the same for a leave and a crash. */
export type Departure = 'left' | 'gone' | 'kicked' | 'dropped';

interface ShadnetEvents {
  /** Every message on the connection, malformed ones too. */
  framed: [Message, Account];
  request: [ShadnetMessage, Account, Frame];
  reply: [ShadnetMessage, Account, Frame];
  notification: [ShadnetMessage, Account, Frame];
  /** The server says where a player's UDP socket is. Without a port, it has had no STUN ping from that player. */
  announced: [Player, Socket, Frame];
  /** Once for each change, however many connections are told of it. */
  joined: [Room, Player, Frame];
  departed: [Room, Player, Departure, Frame];
  /** The connection closed with no LEAVE_ROOM. */
  closedInRoom: [Account, Room, Close];
  accountEnded: [Account];
}

export class ServerModel extends Emitter<ShadnetEvents> {
  private readonly connections: Connections;
  private readonly tables: Tables;
  private readonly accounts: BoundedMap<number, Account>;
  private readonly rooms: BoundedMap<string, Room>;
  private readonly sessions = new WeakMap<Player, Account>();
  /** How many connections each address has open. */
  private readonly openAt: BoundedMap<string, number>;

  constructor(
    { clock, tables, connections }: AnalysisContext,
    private readonly players: Players,
  ) {
    super();
    this.connections = connections;
    this.tables = tables;
    this.accounts = tables.create((account) => {
      if (!account.connection.close) this.identify(account);
      this.emit('accountEnded', account);
      // Other tables keep the player for longer, and would keep a forgotten account's whole flow with it.
      if (!clock.hasEnded && this.accountOf(account.player) === account) this.sessions.delete(account.player.self);
    });
    this.rooms = tables.create();
    this.openAt = tables.create();
    connections.on('closed', (connection, close) => {
      const account = this.accounts.get(connection.key);
      if (!account) return;
      this.identify(account);
      this.openAt.set(connection.address, (this.openAt.get(connection.address) ?? 1) - 1);
      if (account.room && !account.isLeaving) this.emit('closedInRoom', account, account.room, close);
      this.leave(account, account.isLeaving ? 'left' : 'dropped', close.frame);
    });
  }

  /** The latest connection on which this player was logged in. */
  accountOf(player: Player): Account | undefined {
    return this.sessions.get(player.self);
  }

  message(message: Message): void {
    const connection = this.connections.of(message, SHADNET_SERVER, message.partOf(SHADNET)?.packet_type === REQUEST);
    const { key, address } = connection;
    const account = this.accounts.obtain(key, () => {
      this.openAt.set(address, (this.openAt.get(address) ?? 0) + 1);
      return new Account(connection, this.players.nameless(address, address));
    });
    this.emit('framed', message, account);
    const [m, name] = [message.fieldsOf(SHADNET), clientNames.get(message)];
    if (name && name !== account.name)
      this.name(account, this.players.named(name, { server: connection.server, ip: address }));
    if (m?.packet_type === REQUEST) this.request(m, account, message.frame);
    else if (m?.packet_type === REPLY) this.reply(m, account, message.frame);
    else if (m?.packet_type === NOTIFICATION) this.notification(m, account, message.frame);
    else if (m?.packet_type === SERVER_INFO) account.greeting = { version: m.version, frame: message.frame };
  }

  private name(account: Account, player: Player): void {
    if (account.player.name === undefined) account.player.mergeInto(player);
    Object.assign(account, { player, name: player.name });
    account.connection.owner = player;
    if (account.loggedIn) this.sessions.set(player, account);
  }

  /** A connection whose login was not captured is that of the player at its address, if each is the only one there. */
  private identify(account: Account): void {
    const { address } = account.connection;
    if (account.name !== undefined || !account.loggedIn || this.openAt.get(address) !== 1) return;
    const player = this.players.soleAt(address);
    if (player) this.name(account, player);
  }

  private request(m: ShadnetMessage, account: Account, frame: Frame): void {
    const { type, body } = m;
    if (type === 'CREATE_ROOM') account.requestedRoom = body;
    if (type === 'LEAVE_ROOM' || type === 'TERMINATE' || type === 'DELETE') account.isLeaving = true;
    if (type === 'KICKOUT_ROOM_MEMBER' && account.room && !account.room.kicker) account.room.owner = account.player;
    if (type === 'LOGIN') {
      account.pendingLogin ??= frame;
      account.player.game = body?.title_name ?? body?.title_id ?? account.player.game;
    }
    this.emit('request', m, account, frame);
  }

  private logIn(account: Account, frame: Frame): void {
    const { player, connection } = account;
    account.loggedIn = frame;
    Object.assign(player, { loggedInAt: frame, address: connection.address, isPresent: player.name !== undefined });
    this.sessions.set(player, account);
  }

  private reply(m: ShadnetMessage, account: Account, frame: Frame): void {
    const { type, error, body = {} } = m;
    const isLogin = type === 'LOGIN';
    if (isLogin) account.pendingLogin = undefined;
    if (!error && (isLogin || !(account.loggedIn || SERVED_BEFORE_LOGIN.has(type)))) this.logIn(account, frame);
    if (!error && isLogin) account.player.id = body.user_id;
    this.emit('reply', m, account, frame);
    if (error) return;
    if (type === 'CREATE_ROOM' || type === 'JOIN_ROOM') {
      const room = this.room(account, body.room_id);
      const { members = [], owner_member_id } = body.details ?? {};
      Object.assign(account, { room, isLeaving: false });
      if (type === 'CREATE_ROOM' && account.requestedRoom) room.hasSignaling = Boolean(account.requestedRoom.sig_type);
      // The reply lists everyone, so whoever else is on record left while this capture could not see it.
      if (members.length > 0)
        for (const id of room.members.keys())
          if (!members.some(({ member_id }) => member_id === id)) room.members.delete(id);
      const owner = members.find(({ member_id }) => member_id === owner_member_id);
      if (owner?.npid) room.owner = this.players.named(owner.npid, { server: room.server, ip: owner.addr });
      for (const member of members) this.join(room, member, frame);
    } else if (type === 'LEAVE_ROOM') this.leave(account, 'left', frame);
    else if (type === 'REQUEST_SIGNALING_INFOS' && body.target_npid)
      this.announce(account.connection.server, body.target_npid, body.target_ip, body.target_port, frame);
  }

  private notification(m: ShadnetMessage, account: Account, frame: Frame): void {
    const { event_name, event_cause_name, room_id, member } = m.body ?? {};
    if (m.type === 'ROOM_EVENT' && !account.loggedIn) this.logIn(account, frame);
    this.emit('notification', m, account, frame);
    if (m.type !== 'ROOM_EVENT') return;
    const room = this.room(account, room_id);
    account.room = room;
    if (event_name === 'MEMBER_JOINED' && member) this.join(room, member, frame);
    else if (event_name === 'KICKEDOUT' || event_name === 'ROOM_DESTROYED')
      this.leave(account, event_name === 'KICKEDOUT' ? 'kicked' : 'left', frame);
    else if (event_name === 'MEMBER_LEFT' && member?.npid) {
      const player = this.players.named(member.npid, { server: room.server, ip: member.addr });
      // A capture that starts mid-stream may have missed the member's arrival.
      if (room.owner === undefined && room.members.size === 0) room.members.set(member.member_id ?? 0, player);
      const own = this.accountOf(player);
      this.depart(
        room,
        player,
        event_cause_name === 'KICKOUT_ACTION' ? 'kicked' : own?.isLeaving ? 'left' : 'gone',
        frame,
      );
      if (own?.room === room) own.room = undefined;
    }
  }

  private room({ connection: { server } }: Account, id = '0'): Room {
    return this.rooms.obtain(`${server} ${id}`, () => new Room(id, server));
  }

  private announce(
    server: string,
    name: string,
    ip: string | undefined,
    port: number | undefined,
    frame: Frame,
  ): Player {
    const player = this.players.named(name, { server, ip });
    if (!ip) return player;
    if (port || !player.mapped) player.mapped = { ip, port };
    this.emit('announced', player, { ip, port }, frame);
    return player;
  }

  private join(room: Room, { member_id, npid, addr, port }: Member, frame: Frame): void {
    if (member_id === undefined || !npid || room.members.has(member_id)) return;
    if (room.members.size === MOST_MEMBERS) {
      this.tables.capped('members of one room', MOST_MEMBERS);
      return;
    }
    const player = this.announce(room.server, npid, addr, port, frame);
    for (const [id, seated] of room.members) if (seated === player) room.members.delete(id);
    room.members.set(member_id, player);
    Object.assign(player, { joinedAt: frame, isPresent: true });
    this.emit('joined', room, player, frame);
  }

  private leave(account: Account, how: Departure, frame: Frame): void {
    this.identify(account);
    if (account.room) this.depart(account.room, account.player, how, frame);
    account.room = undefined;
  }

  private depart(room: Room, player: Player, how: Departure, frame: Frame): void {
    const memberId = [...room.members].find((member) => member[1] === player)?.[0];
    player.leftAt = frame;
    if (memberId === undefined) return;
    room.members.delete(memberId);
    this.emit('departed', room, player, how, frame);
  }
}
