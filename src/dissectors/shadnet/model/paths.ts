import type { Run } from '../../../analysis/clock.js';
import type { Frame } from '../../../core/flow.js';
import type { Link, Links } from './links.js';
import type { Player, Socket } from './players.js';

/** For a player whom only the relay names, the address is words and the port unknown. */
export function socketOf(address: string): Socket {
  const [, ip = address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  return { ip, port: port === undefined ? undefined : Number(port) };
}

/** An emulator's one UDP socket. */
export class Endpoint {
  /** As the dissector last gave it. */
  name: string | undefined = undefined;
  framing = '';
  stunServer = '';
  pings: Run | undefined = undefined;
  replies: Run | undefined = undefined;
  /** The pings since the last reply. */
  unansweredPings: Run | undefined = undefined;
  /** When BBSC's relay first answered its registration. */
  registeredAt: Frame | undefined = undefined;
  /** The relay has named its player, so it stands for that player at any address. */
  isRelayed = false;
  /** Its player has turned out to be a relayed one, whom another endpoint stands for. */
  isSuperseded = false;

  readonly socket: Socket;

  constructor(
    readonly address: string,
    public player: Player,
  ) {
    this.socket = socketOf(address);
  }

  get label(): string {
    return this.player.label;
  }

  /** When its player last left a room. */
  get leftAt(): Frame | undefined {
    return this.player.self.leftAt;
  }
}

/** What one emulator sends to another, directly or through BBSC's relay. A datagram that took both ways counts once. */
export class Path {
  back!: Path;
  lastSent: Frame | undefined = undefined;
  /** Everything sent since the other end was last heard. */
  unanswered: Run | undefined = undefined;
  /** OFFERs and CHECKs since the last CHECK_ACK either way. */
  attempts: Run | undefined = undefined;
  established: Frame | undefined = undefined;
  /** Whether the sender has ever shown that it heard the other end. */
  hasAnswered = false;
  /** The game's datagrams. */
  game: Run | undefined = undefined;
  /** What was seen to go into the relay, and to come out of it. */
  toRelay: Run | undefined = undefined;
  fromRelay: Run | undefined = undefined;
  /** The relay's answers that the receiver is not registered. */
  refusedByRelay: Run | undefined = undefined;
  private known: { readonly from: Player; readonly to: Player; readonly link: Link } | undefined = undefined;

  constructor(
    readonly from: Endpoint,
    readonly to: Endpoint,
    private readonly links: Links,
  ) {}

  /** It changes when the player at either end becomes known. */
  get link(): Link {
    const [from, to] = [this.from.player.self, this.to.player.self];
    if (this.known?.from !== from || this.known.to !== to)
      this.known = { from, to, link: this.links.between(from, to) };
    return this.known.link;
  }

  get isRelayed(): boolean {
    return this.toRelay !== undefined || this.fromRelay !== undefined;
  }

  /** When either player last left a room, which ends the link. */
  get partedAt(): Frame | undefined {
    const [first, second] = [this.from.leftAt, this.to.leftAt];
    return (first?.number ?? 0) > (second?.number ?? 0) ? first : second;
  }
}
