import { extended, type Run } from '../../../analysis/clock.js';
import type { Frame, IcmpError } from '../../../core/flow.js';
import type { MatchingMessage } from '../wire/matching-layouts.js';
import type { PeerMessage } from '../wire/route-layouts.js';
import type { Player } from './entities.js';

export const MOST_CHANNELS = 32;

export type Path = 'to relay' | 'from relay' | 'direct';

/** The datagrams from one port to another. On a relay connection without its opening, one port is unknown. */
export interface Channel {
  readonly sourcePort: number | undefined;
  readonly port: number | undefined;
  readonly run: Run;
  /** The first that held the game's own data, as opposed to the lobby's upkeep. */
  gameData: Frame | undefined;
  isLobby: boolean;
  /** Whether the relay was seen to hand one over. */
  isDelivered: boolean;
  /** The ICMP errors that they drew. */
  refusals: Run | undefined;
  refusal: IcmpError | undefined;
  /** The first of those after the receiver had sent from this port. */
  refusedWhileOpen: Frame | undefined;
}

/** The datagrams from one player to another. */
export class Link {
  toRelay: Run | undefined = undefined;
  fromRelay: Run | undefined = undefined;
  direct: Run | undefined = undefined;
  /** The addresses that the latest direct datagram went between. */
  addresses: { readonly src: string; readonly dst: string } | undefined = undefined;
  readonly channels: Channel[] = [];
  hasAskedToJoin = false;
  /** Whether it held a lobby packet that is sent only to a player who has been heard. */
  hasAnswered = false;

  constructor(
    readonly from: Player,
    readonly to: Player,
  ) {}

  /** The ports that they went to. */
  get ports(): number[] {
    return [...new Set(this.channels.flatMap(({ port }) => port ?? []))];
  }

  get sourcePorts(): number[] {
    return [...new Set(this.channels.flatMap(({ sourcePort }) => sourcePort ?? []))];
  }

  /** Returns whether there was room for its ports. */
  add(path: Path, route: Partial<PeerMessage>, matching: MatchingMessage | undefined, frame: Frame): boolean {
    const run = path === 'direct' ? 'direct' : path === 'to relay' ? 'toRelay' : 'fromRelay';
    this[run] = extended(this[run], frame);
    const type = matching?.type;
    this.hasAskedToJoin ||= type === 'JOIN';
    this.hasAnswered ||= type === 'ACCEPT' || type === 'CANCEL' || type === 'BULK' || type === 'DATA';
    const channel = this.channelOf(route.src_port, route.dst_port, frame);
    if (!channel) return false;
    channel.isDelivered ||= path === 'from relay';
    channel.isLobby ||= matching !== undefined || route.resembles_matching === true;
    // A lone byte is a lobby's ping, even before its port is known to be a lobby's.
    if (matching ? type === 'BULK' || type === 'DATA' : !route.resembles_matching && (route.length ?? 0) > 1)
      channel.gameData ??= frame;
    return true;
  }

  channel(sourcePort: number | undefined, port: number | undefined): Channel | undefined {
    for (const each of this.channels) if (each.port === port && each.sourcePort === sourcePort) return each;
    return undefined;
  }

  private channelOf(sourcePort: number | undefined, port: number | undefined, frame: Frame): Channel | undefined {
    const known = this.channel(sourcePort, port);
    if (known) extended(known.run, frame);
    else if (this.channels.length < MOST_CHANNELS)
      this.channels.push({
        sourcePort,
        port,
        run: extended(undefined, frame),
        gameData: undefined,
        isLobby: false,
        isDelivered: false,
        refusals: undefined,
        refusal: undefined,
        refusedWhileOpen: undefined,
      });
    return known ?? this.channel(sourcePort, port);
  }
}
