import type { BoundedMap } from '../../../core/bounded-map.js';
import type { DissectionContext } from '../../../core/protocol.js';

/** Who is who, as the adhoc server's traffic has shown it. */
export class Directory {
  private readonly names: BoundedMap<string, string>;
  /** Product codes by MAC; empty for a player whose login was not seen. */
  private readonly games: BoundedMap<string, string>;
  /** By relay, and by relay and player, the packets of the first opening there. */
  private readonly relays: BoundedMap<string, readonly number[]>;
  private readonly adhocServers: BoundedMap<string, true>;

  constructor(context: DissectionContext) {
    this.names = context.names;
    this.games = context.table();
    this.relays = context.table();
    this.adhocServers = context.table();
  }

  meet(mac: string, nickname?: string, productCode?: string): void {
    if (nickname) this.names.set(mac, nickname);
    this.games.set(mac, productCode ?? this.games.get(mac) ?? '');
  }

  knows(mac: string): boolean {
    return this.games.get(mac) !== undefined;
  }

  gameOf(mac: string | undefined): string | undefined {
    return (mac && this.games.get(mac)) || undefined;
  }

  nicknameOf(mac: string | undefined): string | undefined {
    return mac === undefined ? undefined : this.names.get(mac);
  }

  /** The nickname if there is one, or else the MAC. */
  label(mac: string): string {
    return this.names.get(mac) ?? mac;
  }

  addAdhocServer(address: string): void {
    this.adhocServers.set(address, true);
  }

  isAdhocServer(address: string): boolean {
    return this.adhocServers.get(address) === true;
  }

  addRelay(endpoint: string, mac: string, requiredPackets: readonly number[]): void {
    for (const key of requiredPackets.length > 0 ? [endpoint, `${endpoint} ${mac}`] : [endpoint])
      this.relays.obtain(key, () => requiredPackets);
  }

  /** The packets that showed a relay: the player's own, if there are any. */
  basisOfRelay(endpoint: string, mac: string): readonly number[] | undefined {
    return this.relays.get(`${endpoint} ${mac}`) ?? this.relays.get(endpoint);
  }

  isRelay(endpoint: string): boolean {
    return this.relays.get(endpoint) !== undefined;
  }
}
