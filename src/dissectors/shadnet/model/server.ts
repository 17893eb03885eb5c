import type { Close, Connection, Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { SHADNET_SERVER } from '../services.js';
import { NOTIFICATION, REPLY, REQUEST } from '../wire/header.js';
import { SHADNET, type ShadnetMessage } from '../wire/messages.js';
import { clientNames } from '../wire/published.js';

const MOST_MEMBERS = 64;

export class Room {
  /** Names by member id. */
  readonly members = new Map<number, string>();
  owner: string | undefined = undefined;

  constructor(
    readonly id: string,
    readonly server: string,
  ) {}
}

/** One connection to the shadNet server. */
export class Account {
  name: string | undefined = undefined;
  userId: string | undefined = undefined;
  game: string | undefined = undefined;
  loggedIn: Frame | undefined = undefined;
  room: Room | undefined = undefined;
  /** The size of the room that it last asked to create. */
  requestedSlots: number | undefined = undefined;

  constructor(readonly connection: Connection) {}

  get label(): string {
    return this.name ?? this.connection.address;
  }
}

export type Departure = 'left' | 'kicked' | 'dropped';

interface ShadnetEvents {
  /** Every message on the connection, malformed ones too. */
  framed: [Message, Account];
  reply: [ShadnetMessage, Account, Frame];
  notification: [ShadnetMessage, Account, Frame];
  /** Once for each change, however many connections are told of it. */
  joined: [Room, string, Frame];
  departed: [Room, string, Departure, Frame];
  /** The connection closed with no LEAVE_ROOM. */
  closedInRoom: [Account, Room, Close];
}

export class ServerModel extends Emitter<ShadnetEvents> {
  private readonly connections: Connections;
  private readonly accounts: BoundedMap<number, Account>;
  private readonly rooms: BoundedMap<string, Room>;
  private readonly byName: BoundedMap<string, Account>;
  private readonly byAddress: BoundedMap<string, Account>;

  constructor({ tables, connections }: AnalysisContext) {
    super();
    this.connections = connections;
    this.accounts = tables.create();
    this.rooms = tables.create();
    this.byName = tables.create();
    this.byAddress = tables.create();
    connections.on('closed', (connection, close) => {
      const account = this.accounts.get(connection.key);
      if (!account?.room) return;
      this.emit('closedInRoom', account, account.room, close);
      this.depart(account.room, account.label, 'dropped', close.frame);
      account.room = undefined;
    });
  }

  /** The latest connection that logged in under this name, or came from this address. */
  account(name: string | undefined, address?: string): Account | undefined {
    return this.byName.get(name ?? '') ?? this.byAddress.get(address ?? '');
  }

  message(message: Message): void {
    const connection = this.connections.of(message, SHADNET_SERVER, message.partOf(SHADNET)?.packet_type === REQUEST);
    const account = this.accounts.obtain(connection.key, () => new Account(connection));
    if (connection.messages === 1) this.byAddress.set(connection.address, account);
    this.emit('framed', message, account);
    const m = message.fieldsOf(SHADNET);
    account.name = clientNames.get(message) ?? account.name;
    if (m?.packet_type === REQUEST) this.request(m, account);
    else if (m?.packet_type === REPLY) this.reply(m, account, message.frame);
    else if (m?.packet_type === NOTIFICATION) this.notification(m, account, message.frame);
  }

  private request({ type, body }: ShadnetMessage, account: Account): void {
    if (type === 'CREATE_ROOM') account.requestedSlots = body?.max_slots;
    if (type !== 'LOGIN' && type !== 'CREATE') return;
    account.game = body?.title_name ?? body?.title_id;
    account.connection.owner = account.name;
  }

  private reply(m: ShadnetMessage, account: Account, frame: Frame): void {
    const { type, error, body = {} } = m;
    if (!error && type === 'LOGIN') {
      Object.assign(account, { loggedIn: frame, userId: body.user_id });
      this.byName.set(account.label, account);
    }
    this.emit('reply', m, account, frame);
    if (error) return;
    if (type === 'CREATE_ROOM' || type === 'JOIN_ROOM') {
      const room = this.room(account, body.room_id);
      const members = body.details?.members ?? [];
      account.room = room;
      room.owner = members.find(({ member_id }) => member_id === body.details?.owner_member_id)?.npid ?? room.owner;
      for (const { npid, member_id } of members) this.join(room, member_id, npid, frame);
    } else if (type === 'LEAVE_ROOM') this.leave(account, 'left', frame);
  }

  private notification(m: ShadnetMessage, account: Account, frame: Frame): void {
    const { event_name, event_cause_name, room_id, member } = m.body ?? {};
    this.emit('notification', m, account, frame);
    if (m.type !== 'ROOM_EVENT') return;
    const room = this.room(account, room_id);
    account.room = room;
    if (event_name === 'MEMBER_JOINED') this.join(room, member?.member_id, member?.npid, frame);
    else if (event_name === 'KICKEDOUT' || event_name === 'ROOM_DESTROYED')
      this.leave(account, event_name === 'KICKEDOUT' ? 'kicked' : 'left', frame);
    else if (event_name === 'MEMBER_LEFT' && member?.npid) {
      // A capture that starts mid-stream may have missed the member's arrival.
      if (room.owner === undefined && room.members.size === 0) room.members.set(member.member_id ?? 0, member.npid);
      this.depart(room, member.npid, event_cause_name === 'KICKOUT_ACTION' ? 'kicked' : 'left', frame);
    }
  }

  private room({ connection: { server } }: Account, id = '0'): Room {
    return this.rooms.obtain(`${server} ${id}`, () => new Room(id, server));
  }

  private join(room: Room, memberId: number | undefined, name: string | undefined, frame: Frame): void {
    if (
      memberId === undefined ||
      name === undefined ||
      room.members.has(memberId) ||
      room.members.size === MOST_MEMBERS
    )
      return;
    room.members.set(memberId, name);
    this.emit('joined', room, name, frame);
  }

  private leave(account: Account, how: Departure, frame: Frame): void {
    if (account.room) this.depart(account.room, account.label, how, frame);
    account.room = undefined;
  }

  private depart(room: Room, name: string, how: Departure, frame: Frame): void {
    const memberId = [...room.members].find((member) => member[1] === name)?.[0];
    if (memberId === undefined) return;
    room.members.delete(memberId);
    this.emit('departed', room, name, how, frame);
  }
}
