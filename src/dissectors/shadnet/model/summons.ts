import type { Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { FlowEvent, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ACCOUNT_SERVICE, SUMMON_BROKER, WEB_SERVICE } from '../services.js';
import type { SignState } from '../wire/broker.js';
import { SHADNET } from '../wire/messages.js';
import { nameOn } from '../wire/sign.js';
import { SUMMON, type SummonMessage } from '../wire/summon-fields.js';
import { WEB, type WebMessage } from '../wire/web/web.js';
import { isAfter, type Player, type Players } from './players.js';
import type { ServerModel } from './server.js';

/** A player at the summon broker, as a host or as a guest. */
export class Hunter {
  /** Known only if its own requests are in the capture. */
  address: string | undefined = undefined;
  state: SignState | undefined = undefined;
  /** When its sign entered that state. */
  since: Frame | undefined = undefined;
  host: Hunter | undefined = undefined;
  hasRemovedSince = false;

  /** Where its sign says that it stands, or where it last searched. */
  map: string | undefined = undefined;
  lastAdvertised: Frame | undefined = undefined;
  /** Its latest request, until the reply is seen. */
  pending: Frame | undefined = undefined;
  /** The latest reply to it that the capture lacks. */
  missedAt: Frame | undefined = undefined;

  constructor(
    readonly user: number,
    readonly broker: string,
    private readonly person: Player,
  ) {}

  get player(): Player {
    return this.person.self;
  }

  get label(): string {
    return this.person.label;
  }
}

interface SummonEvents {
  /** Every HTTP message of a game's service. */
  http: [Partial<WebMessage>, Message];
  /** With the player whose request it is or answers. */
  summon: [SummonMessage, Hunter | undefined, Message];
  /** The hunter still has the state that is ending. `next` is undefined at the end of the capture. */
  stateEnds: [Hunter, SignState | undefined, Frame];
}

export class SummonModel extends Emitter<SummonEvents> {
  private readonly connections: Connections;
  private readonly hunters: BoundedMap<string, Hunter>;
  /** By address, when the capture last lacked part of an exchange with the broker. */
  private readonly losses: BoundedMap<string, Frame>;
  /** The broker of the latest message. */
  private broker = '';

  constructor(
    { clock, tables, connections }: AnalysisContext,
    private readonly players: Players,
    server: ServerModel,
  ) {
    super();
    this.connections = connections;
    this.losses = tables.create();
    // A guest's capture knows its host only by a number, until the guest enters the host's room.
    server.on('joined', ({ owner }, player) => {
      const host =
        player.brokerUser === undefined ? undefined : this.hunters.get(`${this.broker} ${player.brokerUser}`)?.host;
      if (host && owner && owner !== player && host.player.name === undefined && owner.brokerUser === undefined)
        host.player.mergeInto(owner);
    });
    this.hunters = tables.create((hunter) => {
      this.identify(hunter);
      this.emit('stateEnds', hunter, undefined, clock.now);
    });
  }

  hunter(user: number): Hunter {
    return this.hunters.obtain(`${this.broker} ${user}`, () => {
      const player = this.players.nameless(`User ${user}`);
      player.brokerUser = user;
      return new Hunter(user, this.broker, player);
    });
  }

  /** Whether something that this hunter said to the broker after `frame`, or was told, may be missing. */
  mayHaveMissed({ address = '', pending, missedAt }: Hunter, frame: Frame | undefined): boolean {
    return [this.losses.get(address), pending, missedAt].some((each) => isAfter(each, frame));
  }

  event({ kind, direction, frame }: FlowEvent): void {
    if (kind !== 'gap' || direction.flow.protocol === SHADNET.key) return;
    if (direction.dst === this.broker) this.losses.set(direction.src, frame);
    if (direction.src === this.broker) this.losses.set(direction.dst, frame);
  }

  message(message: Message): void {
    const http = message.partOf(WEB);
    const m = message.partOf(SUMMON);
    if (!http || !(http.service ?? m)) return;
    const isRequest = http.type === 'REQUEST';
    const service = m ? SUMMON_BROKER : http.service === 'bbsc' ? ACCOUNT_SERVICE : WEB_SERVICE;
    this.connections.of(message, service, isRequest);
    this.emit('http', http, message);
    if (!m) return;
    const { src, dst } = message.direction;
    this.broker = isRequest ? dst : src;
    const hunter = m.user_id === undefined ? undefined : this.hunter(m.user_id);
    if (!hunter) this.losses.set(isRequest ? src : dst, message.frame);
    else if (isRequest) this.request(m, hunter, src, message.frame);
    else hunter.pending = undefined;
    for (const { user_id, sign } of m.results ?? []) if (user_id !== undefined) this.read(this.hunter(user_id), sign);
    if (hunter) this.follow(m, hunter, message.frame);
    this.emit('summon', m, hunter, message);
  }

  private request(m: SummonMessage, hunter: Hunter, address: string, frame: Frame): void {
    Object.assign(hunter, { address, missedAt: hunter.pending ?? hunter.missedAt, pending: frame });
    if (m.type === 'ADVERTISE') hunter.lastAdvertised = frame;
    if (m.type === 'SEARCH') hunter.map = m.map;
    this.read(hunter, m.sign);
    this.identify(hunter);
    const { player } = hunter;
    this.players.locate(player, address);
    player.address ??= address;
    player.game ??= 'Bloodborne';
    player.isPresent = true;
  }

  private read(hunter: Hunter, sign: SummonMessage['sign']): void {
    const name = nameOn(sign);
    hunter.map = sign?.map ?? hunter.map;
    if (name && hunter.player.name === undefined)
      hunter.player.mergeInto(this.players.named(name, { ip: hunter.address }));
  }

  /** A host gives no name. It is the player at its address, and among several the one with its id. */
  private identify({ player, address, user }: Hunter): void {
    if (player.name !== undefined || address === undefined) return;
    const here = this.players
      .at(address)
      .filter((each) => each.name && each.isPresent && (each.brokerUser ?? user) === user);
    const [only, second] = here.length > 1 ? here.filter(({ id }) => id === `${user}`) : here;
    if (only && !second) player.mergeInto(only);
  }

  private follow(m: SummonMessage, hunter: Hunter, frame: Frame): void {
    if (m.type === 'REMOVE') hunter.hasRemovedSince = true;
    for (const { user_id = 0, state } of m.unmatched ?? []) this.change(this.hunter(user_id), state, frame);
    const guest = m.type === 'CLAIM_REPLY' && m.target_user_id !== undefined ? this.hunter(m.target_user_id) : hunter;
    if (m.claim === 'ACCEPTED') guest.host = hunter;
    if (m.host_user_id !== undefined) guest.host = this.hunter(m.host_user_id);
    this.change(guest, m.state, frame);
  }

  private change(hunter: Hunter, state: SignState | undefined, frame: Frame): void {
    if (state === undefined || state === hunter.state) return;
    this.emit('stateEnds', hunter, state, frame);
    Object.assign(hunter, { state, since: frame, hasRemovedSince: false });
  }
}
