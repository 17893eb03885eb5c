import type { Tables } from '../../../analysis/clock.js';
import type { Connection } from '../../../analysis/connections.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Player } from './entities.js';
import type { Roster } from './roster.js';

const MOST_IN_FLIGHT = 64;
/** Shorter payloads are the same for many players. */
const LEAST_TELLING_DIGITS = 8;

/**
 * Whose a relay connection is, when its opening was not captured. At the relay, each datagram comes in on its
 * sender's connection and goes out with the sender's MAC, which ties the two together.
 */
export class RelayEnds {
  private readonly owners: BoundedMap<number, Player>;
  private readonly inFlight: { connection: Connection; payload: string; to: string }[] = [];

  constructor(
    private readonly roster: Roster,
    tables: Tables,
  ) {
    this.owners = tables.create();
  }

  ownerOf(connection: Connection, otherMac?: string): Player {
    return this.owners.get(connection.key) ?? this.roster.withAddress(connection.address, otherMac);
  }

  sent(connection: Connection, to: string, payload = ''): void {
    if (payload.length < LEAST_TELLING_DIGITS) return;
    if (this.inFlight.push({ connection, payload, to }) > MOST_IN_FLIGHT) this.inFlight.shift();
  }

  delivered(receiver: Connection, from: string, payload = ''): void {
    const copies = this.inFlight.filter((each) => each.payload === payload && each.connection !== receiver);
    const [first] = copies;
    if (!first || copies.some(({ connection, to }) => connection !== first.connection || to === from)) return;
    if (this.owners.get(first.connection.key)) return;
    const { key, address } = first.connection;
    const owner = this.roster.withMac(from, address);
    this.owners.set(key, owner);
    this.roster.holdersOf(address)[0]?.turnOutToBe(owner);
    this.roster.settle(owner, address);
  }
}
