import type { BoundedMap } from '../core/bounded-map.js';
import { type Direction, destinationOf } from '../core/flow.js';
import type { DissectionContext } from '../core/protocol.js';

interface Server {
  readonly protocol: string;
  /** With provenance: the packets that showed it. */
  readonly requiredPackets: readonly number[];
}

const keyOf = (client: Direction): string => `${client.flow.transport} ${destinationOf(client)}`;

/** Servers that a connection has shown to be a game's, so that a faulty or quiet client of theirs is decoded too. */
export class Servers {
  private readonly byEndpoint: BoundedMap<string, Server>;
  private readonly hosts: BoundedMap<string, true>;

  constructor(context: DissectionContext) {
    this.byEndpoint = context.table();
    this.hosts = context.table();
  }

  learn(client: Direction, protocol: string, requiredPackets: readonly number[]): void {
    this.hosts.set(client.dst, true);
    if (this.of(client)?.protocol !== protocol) this.byEndpoint.set(keyOf(client), { protocol, requiredPackets });
  }

  hasHost(address: string): boolean {
    return this.hosts.get(address) === true;
  }

  of(client: Direction): Server | undefined {
    return this.hasHost(client.dst) ? this.byEndpoint.get(keyOf(client)) : undefined;
  }
}
