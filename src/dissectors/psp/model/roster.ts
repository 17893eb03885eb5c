import type { Tables } from '../../../analysis/clock.js';
import { People } from '../../../analysis/people.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import { type Client, Player } from './entities.js';

const MOST_PLAYERS_PER_KEY = 16;
/** A client pings every 2 s, so one that has been silent for longer may be gone. */
const ALIVE_SECONDS = 2.5;
/** Within this, a second login is a copy of the first, and a packet is one that was already on its way. */
const SAME_LOGIN_SECONDS = 0.5;

/** Whether a client was still talking to the server at this moment. */
function isAlive({ connection }: Client, now: Frame): boolean {
  return !connection.close && now.time - (connection.lastFromClient?.time ?? Number.NEGATIVE_INFINITY) < ALIVE_SECONDS;
}

/** Decides who is who. Two people can share a MAC, a name or an address, and one can come back from a new address. */
export class Roster {
  private readonly people: People;
  private readonly byMac: BoundedMap<string, Player[]>;
  private readonly byAddress: BoundedMap<string, Player[]>;
  private readonly byAnnouncement: BoundedMap<string, Player[]>;
  private count = 0;

  constructor(private readonly tables: Tables) {
    this.people = new People(tables);
    this.byMac = tables.create();
    this.byAnnouncement = tables.create();
    this.byAddress = tables.create();
  }

  private enlist(table: BoundedMap<string, Player[]>, key: string, player: Player): void {
    const players = table.obtain(key, () => []);
    if (players.includes(player) || players.push(player) <= MOST_PLAYERS_PER_KEY) return;
    players.shift();
    this.tables.capped('PSP players with one address or MAC', MOST_PLAYERS_PER_KEY);
  }

  add(mac: string): Player {
    const player = new Player(this.people, ++this.count, mac);
    this.enlist(this.byMac, mac, player);
    return player;
  }

  holdersOf(mac: string): readonly Player[] {
    return this.byMac.get(mac) ?? [];
  }

  /** The players whose own connections come from an address. */
  at(address: string): readonly Player[] {
    return this.byAddress.get(address) ?? [];
  }

  settle(player: Player, address: string): void {
    player.ownAddress = address;
    // The address is the label of a player with no name, so it must not be a housemate's too.
    if (player.name !== undefined || this.at(address).length === 0) player.address = address;
    this.enlist(this.byAddress, address, player);
  }

  /** Settles a player whose login was not captured, and who may so far have been known by the address alone. */
  recognise(player: Player, address: string): void {
    if (this.at(address).length === 0) this.holdersOf(address)[0]?.turnOutToBe(player);
    this.settle(player, address);
  }

  /** `toldAt` is the address of the client that is told, which may be a housemate's. */
  announceAt(player: Player, ip: string, toldAt: string): void {
    if (ip !== toldAt) this.holdersOf(ip)[0]?.turnOutToBe(player);
    player.announcedAs = ip;
    if (isRelayId(ip)) return;
    if (!player.ownAddress) player.address = ip;
    this.enlist(this.byAnnouncement, ip, player);
  }

  /** The latest player but `other` who has connected from an address, or has been announced at it. */
  seenAt(address: string, other?: Player): Player | undefined {
    const isOther = (each: Player): boolean => each !== other;
    return this.at(address).findLast(isOther) ?? this.byAnnouncement.get(address)?.findLast(isOther);
  }

  /** Of several with one MAC: the one at `address`, or else the latest who is not `other`. */
  withMac(mac: string, address?: string, other?: Player): Player {
    const holders = this.holdersOf(mac);
    if (holders.length < 2) return (holders[0] ?? this.add(mac)).self;
    const there = address === undefined ? [] : holders.filter((each) => each.isAt(address));
    const candidates = there.length > 0 ? there : holders;
    return (candidates.findLast((each) => each !== other) ?? candidates[0] ?? this.add(mac)).self;
  }

  /** Whoever is at an address, where the traffic gives no MAC. `otherMac` is the far end's, so it is not theirs. */
  withAddress(address: string, otherMac?: string): Player {
    const own = this.at(address);
    const known = (own.length > 0 ? own : (this.byAnnouncement.get(address) ?? [])).filter(
      ({ mac }) => mac !== otherMac,
    );
    if (known.length === 1 && known[0]) return known[0];
    const stranger = this.withMac(address);
    return stranger.mac === otherMac ? (this.holdersOf(address)[0] ?? stranger) : stranger;
  }

  loggingIn(mac: string, nickname: string, address: string, frame: Frame): Player {
    const isSame = ({ name, client, ownAddress }: Player): boolean => {
      const hasName = name === undefined || name === nickname;
      if (!client) return hasName;
      if (!hasName) return ownAddress === address && client.connection.close !== undefined;
      return !isAlive(client, frame) || frame.time - (client.login?.frame.time ?? 0) < SAME_LOGIN_SECONDS;
    };
    const same = this.holdersOf(mac).filter(isSame);
    const player = same.find(({ ownAddress }) => ownAddress === address) ?? same.at(-1) ?? this.add(mac);
    player.name = nickname;
    this.settle(player, address);
    return player;
  }

  /** A login with the name and MAC of a live one is another person's only if the older one goes on talking. */
  mergeReconnections(): void {
    for (const holders of this.byMac.values()) {
      for (const [index, later] of holders.entries()) {
        const since = later.client?.login?.frame.time;
        const hasStopped = ({ name, client }: Player): boolean =>
          name === later.name &&
          (client?.connection.lastFromClient?.time ?? Number.NaN) - (since ?? Number.NaN) < SAME_LOGIN_SECONDS;
        holders.slice(0, index).findLast(hasStopped)?.turnOutToBe(later);
      }
    }
  }

  /** Whom the server means by an announcement to `told`. With their own name and MAC, it may be their old login. */
  announced(mac: string, nickname: string, ip: string, told: Player | undefined): Player {
    const same = this.holdersOf(mac).filter(({ name }) => name === undefined || name === nickname);
    const others = same.filter((each) => each !== told);
    const player = others.find((each) => each.isAt(ip)) ?? others.at(-1) ?? same[0] ?? this.add(mac);
    player.name = nickname;
    return player;
  }
}
