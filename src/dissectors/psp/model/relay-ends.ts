import type { Tables } from '../../../analysis/clock.js';
import type { Connection } from '../../../analysis/connections.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Player } from './entities.js';
import type { Link } from './link.js';
import type { Roster } from './roster.js';

const MOST_IN_FLIGHT = 64;
const MOST_IN_A_GROUP = 16;
/** Shorter payloads are the same for many players. */
const LEAST_TELLING_DIGITS = 8;

/**
 * Whose a relay connection is, when its opening was not captured. At the relay, each datagram comes in on its
 * sender's connection and goes out with the sender's MAC, which ties the two together.
 */
export class RelayEnds {
  private readonly owners: BoundedMap<number, Player>;
  private readonly inFlight: { connection: Connection; payload: string; to: string }[] = [];
  private sentSinceDelivery = 0;

  constructor(
    private readonly roster: Roster,
    private readonly tables: Tables,
  ) {
    this.owners = tables.create();
  }

  ownerOf(connection: Connection, otherMac?: string): Player {
    return this.owners.get(connection.key) ?? this.roster.withAddress(connection.address, otherMac);
  }

  sent(connection: Connection, to: string, payload = ''): void {
    if (payload.length < LEAST_TELLING_DIGITS) return;
    this.sentSinceDelivery++;
    if (this.inFlight.push({ connection, payload, to }) > MOST_IN_FLIGHT) this.inFlight.shift();
  }

  delivered(receiver: Connection, from: string, payload = ''): void {
    const copies = this.inFlight.filter((each) => each.payload === payload && each.connection !== receiver);
    const [first] = copies;
    // At a player's machine no delivery has a copy, and the senders are all at that address.
    const isOverrun =
      this.sentSinceDelivery > MOST_IN_FLIGHT &&
      this.inFlight.some(({ connection }) => connection.address !== receiver.address);
    if (!first && isOverrun) this.tables.capped('datagrams on their way through the relay', MOST_IN_FLIGHT);
    this.sentSinceDelivery = 0;
    if (!first || copies.some(({ connection, to }) => connection !== first.connection || to === from)) return;
    if (this.owners.get(first.connection.key)) return;
    const { key, address } = first.connection;
    const owner = this.roster.withMac(from, address);
    this.owners.set(key, owner);
    if (!owner.ownAddress) this.roster.recognise(owner, address);
  }

  /** Nobody sends to their own MAC. So if a machine deals with every MAC that has no address but one, that is its own. */
  eliminate(links: readonly Link[]): void {
    const relayed = links.filter(({ direct }) => !direct);
    const players = [...new Set(relayed.flatMap(({ from, to }) => [from.self, to.self]))];
    const homeless = players.filter(({ isMacKnown, ownAddress }) => isMacKnown && !ownAddress);
    const machines = players.filter(({ isMacKnown }) => !isMacKnown);
    if (homeless.length === 0 || machines.length === 0) return;
    if (Math.max(homeless.length, machines.length) > MOST_IN_A_GROUP)
      this.tables.capped('relay players whose address and MAC it must match', MOST_IN_A_GROUP);
    if (homeless.length > MOST_IN_A_GROUP) return;
    for (const machine of machines.slice(0, MOST_IN_A_GROUP)) {
      const own = relayed.filter(({ from, to }) => from === machine || to === machine);
      const [only, second] = homeless.filter((each) => !own.some(({ from, to }) => from === each || to === each));
      if (only && !second && !only.ownAddress) this.roster.recognise(only, machine.mac);
    }
  }
}
