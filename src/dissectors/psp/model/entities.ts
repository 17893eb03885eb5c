import type { Connection } from '../../../analysis/connections.js';
import { type People, Person } from '../../../analysis/people.js';
import type { Frame } from '../../../core/flow.js';
import type { RelaySocket } from '../wire/published.js';
import type { AdhocSession, Member } from '../wire/session.js';
import type { ClientState, LoginFault } from './rules.js';

// The dissector tracks names, members and sockets. These add what it cannot see: connections that end, and history.

export const MOST_IN_A_SET = 32;
const NO_MEMBERS: readonly Member[] = [];

/** Adds to a set of ports or clients, up to a bound that no game reaches. Returns whether the set has it. */
export function remember<T>(set: Set<T>, value: T): boolean {
  if (set.size < MOST_IN_A_SET) set.add(value);
  return set.has(value);
}

/** One person. The roster decides who is who. */
export class Player extends Person {
  /** Where their own connections come from, if those are in the capture. */
  ownAddress: string | undefined = undefined;
  /** What the adhoc server tells the others: an address, or a relay id. */
  announcedAs: string | undefined = undefined;
  /** Known only from a login. */
  product: string | undefined = undefined;
  /** The connection of their latest login. */
  client: Client | undefined = undefined;
  /** Their latest time in a group. */
  membership: Membership | undefined = undefined;
  hasUsedRelay = false;
  readonly relayPorts = new Set<number>();
  readonly listeningPorts = new Set<number>();
  readonly isMacKnown: boolean;
  /** Whom they have turned out to be, if they were first known only by an address. */
  self: Player = this;

  /** `key` is theirs alone, unlike a MAC. Where the capture does not show the MAC, `mac` holds their IP address. */
  constructor(
    people: People,
    readonly key: number,
    readonly mac: string,
  ) {
    super(people);
    this.isMacKnown = /^(..:){5}..$/.test(mac);
    if (this.isMacKnown) this.id = mac;
    else this.address = mac;
  }

  isAt(address: string): boolean {
    return this.ownAddress === address || this.announcedAs === address;
  }

  turnOutToBe(other: Player): void {
    if (this.self !== this) return;
    this.self = other;
    this.mergeInto(other);
  }
}

/** A client's time in one group. */
export interface Membership {
  readonly group: string;
  readonly from: Frame;
  until: Frame | undefined;
  /** Whether the server announced any other member. */
  hadCompany: boolean;
  /** Whether the server answered the join. */
  isConfirmed: boolean;
  /** The others whom the server has announced, also those who have left since. */
  readonly met: Set<Player>;
}

/** One connection to the adhoc server. */
export class Client {
  state: ClientState;
  /** Undefined before its first whole message, and after it has ended. */
  session: AdhocSession | undefined = undefined;
  player: Player | undefined = undefined;
  login: { readonly frame: Frame; readonly fault: LoginFault | undefined } | undefined = undefined;
  membership: Membership | undefined = undefined;
  /** The last request, if the strict servers do not allow it in the state that the client was in. */
  breach: { readonly what: string; readonly frame: Frame } | undefined = undefined;

  constructor(readonly connection: Connection) {
    this.state = connection.isFromStart ? 'connected' : 'unknown';
  }

  /** The others in its group, as the server has announced them. */
  get members(): readonly Member[] {
    return (!this.connection.close && this.session?.members) || NO_MEMBERS;
  }

  /** The member whose MAC equals this one but for the first byte, which some games alter. */
  memberResembling(mac: string): Member | undefined {
    const tail = mac.slice(2);
    return this.members.find(({ identity }) => identity.mac.slice(2) === tail);
  }

  get label(): string {
    return this.player?.label ?? this.connection.address;
  }
}

/** One connection to the relay, whose opening was captured. */
export interface Socket extends RelaySocket {
  readonly connection: Connection;
  readonly owner: Player;
  readonly peer: Player | undefined;
  readonly opened: Frame;
  /** For a connect: when its listener was told of it. */
  requested: Frame | undefined;
  /** Whether its owner was in a group while it was open; undefined if the adhoc server's traffic is not in view. */
  wasInGroup: boolean | undefined;
}
