import type { Run } from '../../../analysis/clock.js';
import type { Connection } from '../../../analysis/connections.js';
import type { Frame } from '../../../core/flow.js';

const MOST_PORTS = 32;

/** Adds to a set of ports or MACs, up to a bound that no game reaches. */
export function remember<T>(set: Set<T>, value: T, most = MOST_PORTS): void {
  if (set.size < most) set.add(value);
}

/** A player, by MAC. */
export class Player {
  name: string | undefined = undefined;
  product: string | undefined = undefined;
  /** Where its own connections come from, if they are in the capture. */
  address: string | undefined = undefined;
  /** What the adhoc server tells the others: an address, or an id that reads like `1.0.0.0`. */
  announcedAs: string | undefined = undefined;
  client: Client | undefined = undefined;
  /** Its latest time in a group. */
  membership: Membership | undefined = undefined;
  hasUsedRelay = false;
  readonly relayPorts = new Set<number>();
  readonly listeningPorts = new Set<number>();

  constructor(readonly mac: string) {}

  get label(): string {
    return this.name || this.mac;
  }
}

export interface Membership {
  readonly group: string;
  readonly from: Frame;
  until: Frame | undefined;
  hadCompany: boolean;
}

export type ClientState = 'unknown' | 'connected' | 'logged in' | 'in a group';

/** One connection to the adhoc server. */
export class Client {
  state: ClientState;
  player: Player | undefined = undefined;
  login: { readonly frame: Frame; readonly fault: string | undefined } | undefined = undefined;
  membership: Membership | undefined = undefined;
  /** The last request, if the strict servers do not allow it in the state that the client was in. */
  breach: { readonly what: string; readonly frame: Frame } | undefined = undefined;
  /** The fellow members, as this client was told. */
  members: { readonly player: Player; readonly ip: string; readonly frame: Frame }[] = [];

  constructor(readonly connection: Connection) {
    this.state = connection.isFromStart ? 'connected' : 'unknown';
  }

  get label(): string {
    return this.player?.label ?? this.connection.address;
  }
}

/** One connection to the relay, whose opening was captured. */
export interface Socket {
  readonly connection: Connection;
  readonly owner: Player;
  readonly type: number;
  readonly port: number;
  readonly peer: Player | undefined;
  readonly peerPort: number | undefined;
  readonly opened: Frame;
  /** For a connect: when its listener was told of it. */
  requested: Frame | undefined;
  established: Frame | undefined;
  /** Whether its owner was in a group while it was open; undefined if the adhoc server's traffic is not in view. */
  wasInGroup: boolean | undefined;
}

/** The datagrams from one player to another. */
export class Link {
  toRelay: Run | undefined = undefined;
  fromRelay: Run | undefined = undefined;
  direct: Run | undefined = undefined;
  readonly ports = new Set<number>();
  /** Whether each datagram went to the port that it came from. */
  isPortSymmetric = true;

  constructor(
    readonly from: Player,
    readonly to: Player,
  ) {}
}
