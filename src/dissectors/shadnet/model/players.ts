import type { Tables } from '../../../analysis/clock.js';
import { People, Person } from '../../../analysis/people.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';

const MOST_AT_ONE_ADDRESS = 16;
const MOST_PLACES = 8;
/** Most players have one place or none, so these lists grow by `concat`, which leaves no spare room. */
const NOWHERE: readonly string[] = [];

export interface Socket {
  readonly ip: string;
  readonly port: number | undefined;
}

/** Where a name was met. */
export interface Whereabouts {
  /** The shadNet server's TCP endpoint. */
  readonly server?: string | undefined;
  readonly ip?: string | undefined;
}

/** One person, whether known by an account, by STUN, at the broker or from the other players. */
export class Player extends Person {
  game: string | undefined = undefined;
  /** Its id at the summon broker, which need not be its account's. */
  brokerUser: number | undefined = undefined;
  /** Whether the capture shows more of it than a name that someone typed or asked for. */
  isPresent = false;
  /** Where its STUN pings come from in this capture, and where the server sees them come from. */
  local: Socket | undefined = undefined;
  mapped: Socket | undefined = undefined;
  // The latest time that each happened.
  loggedInAt: Frame | undefined = undefined;
  joinedAt: Frame | undefined = undefined;
  leftAt: Frame | undefined = undefined;
  linkedAt: Frame | undefined = undefined;
  playedAt: Frame | undefined = undefined;
  servers = NOWHERE;
  ips = NOWHERE;
  private successor: Player | undefined = undefined;

  /** `alias` is what it is called while it has no name. */
  constructor(
    people: People,
    readonly serial: number,
    private readonly alias: string,
    private readonly aliasAddress: string | undefined,
  ) {
    super(people);
  }

  /** Itself, or the player whom it turned out to be. */
  get self(): Player {
    return this.successor?.self ?? this;
  }

  override get label(): string {
    return this.successor?.label ?? (this.name === undefined ? this.alias : super.label);
  }

  override get labellingAddress(): string | undefined {
    if (this.successor) return this.successor.labellingAddress;
    return this.name === undefined ? this.aliasAddress : undefined;
  }

  override mergeInto(other: Player): void {
    const [from, into] = [this.self, other.self];
    if (from === into) return;
    if (from !== this) {
      from.mergeInto(into);
      return;
    }
    super.mergeInto(into);
    this.successor = into;
    into.address ??= this.address;
    into.id ??= this.id;
    into.game ??= this.game;
    into.brokerUser ??= this.brokerUser;
    into.isPresent ||= this.isPresent;
    for (const moment of ['loggedInAt', 'joinedAt', 'leftAt', 'linkedAt', 'playedAt'] as const)
      if (isAfter(this[moment], into[moment])) into[moment] = this[moment];
  }
}

export const isAfter = (frame: Frame | undefined, other: Frame | undefined): boolean =>
  frame !== undefined && frame.number > (other?.number ?? 0);

/** A name is one person on one server, from any address. On another server and at another address, it is another. */
export class Players {
  private readonly people: People;
  private readonly byIp: BoundedMap<string, Player[]>;
  private count = 0;

  constructor(private readonly tables: Tables) {
    this.people = new People(tables);
    this.byIp = tables.create();
  }

  nameless(alias: string, aliasAddress?: string): Player {
    return new Player(this.people, ++this.count, alias, aliasAddress);
  }

  named(name: string, { server, ip }: Whereabouts = {}): Player {
    const namesakes = (this.people.named(name) as readonly Player[]).filter((each) => each.self === each);
    const mayBe = ({ servers, ips }: Player): boolean => !server || !ip || servers.length === 0 || ips.length === 0;
    const player =
      namesakes.findLast(({ servers }) => server !== undefined && servers.includes(server)) ??
      namesakes.findLast(({ ips }) => ip !== undefined && ips.includes(ip)) ??
      namesakes.findLast(mayBe) ??
      this.nameless(name);
    player.name = name;
    if (server && !player.servers.includes(server)) {
      if (player.servers.length < MOST_PLACES) player.servers = player.servers.concat(server);
      else this.tables.capped('servers of one shadNet player', MOST_PLACES);
    }
    if (ip) this.locate(player, ip);
    return player;
  }

  locate(player: Player, ip: string): void {
    if (player.ips.includes(ip)) return;
    if (player.ips.length === MOST_PLACES) {
      this.tables.capped('addresses of one shadNet player', MOST_PLACES);
      return;
    }
    player.ips = player.ips.concat(ip);
    const there = [...(this.byIp.get(ip) ?? []), player];
    if (there.length > MOST_AT_ONE_ADDRESS) this.tables.capped('shadNet players at one address', MOST_AT_ONE_ADDRESS);
    this.byIp.set(ip, there.slice(-MOST_AT_ONE_ADDRESS));
  }

  /** Those who have been at an address. A household or a provider can put several behind one. */
  at(ip: string): Player[] {
    return [...new Set(this.byIp.get(ip)?.map(({ self }) => self))];
  }

  /** The one player with a name who has been at an address, if there is just one. */
  soleAt(ip: string): Player | undefined {
    const [only, second] = this.at(ip).filter(({ name, isPresent }) => name !== undefined && isPresent);
    return second ? undefined : only;
  }
}
