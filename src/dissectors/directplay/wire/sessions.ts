import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, endpoint, sourceOf } from '../../../core/flow.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { SystemMessage } from './commands.js';
import type { Player } from './structures.js';

const MOST_PLAYERS = 1024;

/** One game. A capture that starts after the join gets one with no description. */
export class Session {
  applicationGuid: string | undefined = undefined;
  flags = 0;
  /** The packets of the messages that described it and its players. */
  requiredPackets: readonly number[] = [];
  /** By player id. A game may give better names than DirectPlay's. */
  readonly names: BoundedMap<number, string>;
  readonly slotNames: (string | undefined)[] = [];

  constructor(context: DissectionContext) {
    this.names = context.table(MOST_PLAYERS);
  }

  nameOf(player: number): string {
    return player === 0 ? 'everyone' : (this.names.get(player) ?? `player ${player}`);
  }
}

/** Two machines, which talk over two TCP connections and UDP. */
export interface Link {
  session: Session;
}

/** Player messages name neither game nor session, so this ties them to one by player id and address. */
export class Sessions {
  private readonly byInstance: BoundedMap<string, Session>;
  private readonly byPlayer: BoundedMap<number, Session>;
  private readonly byAddress: BoundedMap<string, Session>;
  private readonly udpEndpoints: BoundedMap<string, true>;
  private readonly links: BoundedMap<string, Link>;

  constructor(private readonly context: DissectionContext) {
    this.byInstance = context.table();
    this.byPlayer = context.table();
    this.byAddress = context.table();
    this.udpEndpoints = context.table();
    this.links = context.table();
  }

  link({ src, dst }: Direction): Link {
    const link = this.links.obtain(src < dst ? `${src} ${dst}` : `${dst} ${src}`, () => ({
      session: new Session(this.context),
    }));
    // A third machine opens its own connections to players that the host has announced.
    const announced = this.byAddress.get(src) ?? this.byAddress.get(dst);
    if (announced && link.session.applicationGuid === undefined) link.session = announced;
    return link;
  }

  ofPlayer(player: number): Session | undefined {
    return this.byPlayer.get(player);
  }

  /** Whether a datagram without an envelope can be a player message. */
  expectsDatagram(direction: Direction, bytes: Buffer): boolean {
    if (this.byPlayer.size === 0) return false;
    if (this.udpEndpoints.get(sourceOf(direction)) && this.udpEndpoints.get(destinationOf(direction))) return true;
    const session = bytes.length >= 8 ? this.byPlayer.get(bytes.readUInt32LE(0)) : undefined;
    const receiver = session && bytes.readUInt32LE(4);
    return (
      session !== undefined &&
      (receiver === 0 || this.byPlayer.get(receiver ?? 0) === session || this.byAddress.get(direction.src) === session)
    );
  }

  learn(message: SystemMessage, link: Link, direction: Direction): void {
    if ('session' in message && message.session && 'instance_guid' in message.session) {
      const { instance_guid, application_guid, flags } = message.session;
      link.session = Object.assign(
        this.byInstance.obtain(instance_guid, () => new Session(this.context)),
        { applicationGuid: application_guid, flags },
      );
    }
    if ('player' in message && message.player) this.learnPlayer(message.player, link.session, direction);
    if ('players' in message) for (const player of message.players) this.learnPlayer(player, link.session, direction);
    if (message.type === 'PLAYER_NAME_CHANGED' && message.short_name)
      link.session.names.set(message.player_id, message.short_name);
  }

  private learnPlayer({ id, short_name, udp_ip, udp_port }: Player, session: Session, direction: Direction): void {
    if (id !== 0) this.byPlayer.set(id, session);
    if (short_name && !session.names.get(id)) session.names.set(id, short_name);
    if (udp_ip === undefined || udp_port === undefined) return;
    const address = udp_ip === '0.0.0.0' ? direction.src : udp_ip;
    this.byAddress.set(address, session);
    this.udpEndpoints.set(endpoint(address, udp_port), true);
  }
}
