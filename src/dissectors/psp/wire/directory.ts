import type { BoundedMap } from '../../../core/bounded-map.js';
import type { DissectionContext } from '../../../core/protocol.js';

/** What the traffic has said about one MAC. If two people share the MAC, the latest word holds. */
export interface Identity {
  readonly mac: string;
  readonly nickname: string | undefined;
  /** Known only from a login. */
  readonly productCode: string | undefined;
  /** What the adhoc server tells the others: an address, or a relay id. */
  readonly announcedAs: string | undefined;
}

type MutableIdentity = { -readonly [Name in keyof Identity]: Identity[Name] };

/** The players, adhoc servers and relays that the capture has shown. */
export class Directory {
  private readonly identities: BoundedMap<string, MutableIdentity>;
  /** The packets of the first opening, by relay and by relay and MAC. */
  private readonly relays: BoundedMap<string, readonly number[]>;
  private readonly adhocServers: BoundedMap<string, true>;

  constructor(private readonly context: DissectionContext) {
    this.identities = context.table();
    this.relays = context.table();
    this.adhocServers = context.table();
  }

  /** Records what a message says about a MAC. An empty nickname does not replace a known one. */
  meet(mac: string, { nickname, productCode, announcedAs }: Partial<Omit<Identity, 'mac'>> = {}): Identity {
    const identity = this.identities.obtain(mac, () => ({
      mac,
      nickname: undefined,
      productCode: undefined,
      announcedAs: undefined,
    }));
    identity.nickname = nickname || (identity.nickname ?? nickname);
    identity.productCode = productCode ?? identity.productCode;
    identity.announcedAs = announcedAs ?? identity.announcedAs;
    if (nickname) this.context.names.set(mac, nickname);
    return identity;
  }

  knows(mac: string): boolean {
    return this.identities.get(mac) !== undefined;
  }

  gameOf(mac: string | undefined): string | undefined {
    return (mac && this.identities.get(mac)?.productCode) || undefined;
  }

  nicknameOf(mac: string | undefined): string | undefined {
    return (mac && this.identities.get(mac)?.nickname) || undefined;
  }

  /** The nickname if there is one, or else the MAC. */
  label(mac: string): string {
    return this.nicknameOf(mac) ?? mac;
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
  packetsShowingRelay(endpoint: string, mac: string): readonly number[] | undefined {
    return this.relays.get(`${endpoint} ${mac}`) ?? this.relays.get(endpoint);
  }

  isRelay(endpoint: string): boolean {
    return this.relays.get(endpoint) !== undefined;
  }
}
