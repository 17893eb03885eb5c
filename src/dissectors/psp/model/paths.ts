import { extended, type Run } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { FlowEvent, Frame } from '../../../core/flow.js';
import type { Player } from './entities.js';
import type { Channel } from './link.js';
import type { Datagram, PspModel } from './model.js';

const KEEPALIVES = new Set(['PING', 'MEMBER_LIST', 'MEMBER_LIST_ACK']);
/** Keep-alives closer together than this are copies. */
const SHORTEST_KEEPALIVE_SECONDS = 0.4;
const PAUSE = { seconds: 2, gaps: 5, keepalives: 2.5, packetsBefore: 10, packetsBack: 5 };
const IN_FLIGHT_SECONDS = 2;
const IDLE_SECONDS = 3;

export const secondsBetween = (earlier: Frame, later: Frame): number => later.time - earlier.time;

/** A lobby has given up on a player. */
export interface TimeOut {
  readonly frame: Frame;
  readonly by: Player;
  /** Undefined if the capture shows the player sending all along. */
  readonly silentSince: Frame | undefined;
}

export interface Pause {
  readonly from: Frame;
  readonly until: Frame;
}

/** All that one player sends to another, as far as it shows that they are still in touch. */
export class Path {
  readonly back: Path;
  /** Its latest datagram or stream data. */
  last: Frame | undefined = undefined;
  /** The same without the lobby's own packets. */
  lastData: Frame | undefined = undefined;
  /** The addresses of its ends, if it does not go through the relay. */
  direct: { readonly src: string; readonly dst: string } | undefined = undefined;
  /** Whether packets have passed both ways on a port that the two share. */
  hasWorked = false;
  isInLobby = false;
  /** When the two parted on purpose. */
  parted: Frame | undefined = undefined;
  /** Set when the receiver's lobby has given up on the sender. */
  timeOut: TimeOut | undefined = undefined;
  /** What it has carried, in need of an answer, since the way back fell silent. */
  unanswered: Run | undefined = undefined;
  /** The far machine's report, in the same time, that nothing listens on the port. */
  portClosed: Frame | undefined = undefined;
  keepaliveSeconds: number | undefined = undefined;
  /** A moving average of the time between packets. */
  usualGap: number | undefined = undefined;
  pauses: Run | undefined = undefined;
  longestPause: Pause | undefined = undefined;
  /** How many datagrams came whole in several IP fragments. */
  reassembled = 0;
  /** The receiver's report that it gave up waiting for fragments. */
  reassemblyFailed: Frame | undefined = undefined;
  private lastKeepalive: Frame | undefined = undefined;
  private count = 0;

  constructor(
    readonly from: Player,
    readonly to: Player,
    back?: Path,
  ) {
    this.back = back ?? new Path(to, from, this);
  }

  /** Whether the sender was in the lobby or the game with the receiver when last heard. */
  get isEngaged(): boolean {
    const { last, lastData, parted } = this;
    if (!this.hasWorked || !last) return false;
    // Many games stop the lobby when play begins.
    if (parted && !(lastData && secondsBetween(parted, lastData) > IN_FLIGHT_SECONDS)) return false;
    return this.isInLobby || (lastData !== undefined && secondsBetween(lastData, last) < IDLE_SECONDS);
  }

  /** Its last packet, if that is longer ago than a lobby's keep-alives allow. */
  silentSince(now: Frame): Frame | undefined {
    const allowed = Math.max(2.5, 3 * (this.keepaliveSeconds ?? 1.3));
    return this.last && secondsBetween(this.last, now) > allowed ? this.last : undefined;
  }

  hear(frame: Frame, isData: boolean): void {
    if (this.last) {
      const gap = secondsBetween(this.last, frame);
      if (gap >= PAUSE.seconds && this.isPause(this.last, gap)) this.notePause({ from: this.last, until: frame });
      else this.usualGap = 0.9 * (this.usualGap ?? gap) + 0.1 * gap;
    }
    this.count++;
    this.last = frame;
    if (isData) this.lastData = frame;
    this.back.unanswered = undefined;
    this.back.portClosed = undefined;
  }

  hearKeepalive(frame: Frame): void {
    const gap = this.lastKeepalive ? secondsBetween(this.lastKeepalive, frame) : 0;
    if (gap >= SHORTEST_KEEPALIVE_SECONDS) this.keepaliveSeconds = Math.min(gap, this.keepaliveSeconds ?? gap);
    this.lastKeepalive = frame;
  }

  /** The sender comes back after leaving or dropping out, so the time away counts for nothing. */
  restart(): void {
    [this.last, this.lastData, this.timeOut, this.parted] = [undefined, undefined, undefined, undefined];
    this.back.unanswered = undefined;
    this.hasWorked = false;
    this.count = 0;
  }

  /** Steady game data stopped, while the other player's went on. */
  private isPause(last: Frame, gap: number): boolean {
    const usual = Math.max(PAUSE.gaps * (this.usualGap ?? gap), PAUSE.keepalives * (this.keepaliveSeconds ?? 0));
    return (
      gap >= usual &&
      this.count >= PAUSE.packetsBefore &&
      !this.timeOut &&
      this.isEngaged &&
      secondsBetween(this.lastData ?? last, last) < 1 &&
      (this.back.unanswered?.count ?? 0) >= PAUSE.packetsBack
    );
  }

  private notePause(pause: Pause): void {
    const { longestPause: longest } = this;
    this.pauses = extended(this.pauses, pause.from);
    if (!longest || secondsBetween(pause.from, pause.until) > secondsBetween(longest.from, longest.until))
      this.longestPause = pause;
  }
}

interface PathEvents {
  /** Before the path takes the packet in, so that the silence before it still shows. */
  lobbyPacket: [Path, Datagram, NonNullable<Datagram['matching']>];
  worked: [Path];
  ended: [Path];
}

/** Follows the traffic between each two players. */
export class Paths extends Emitter<PathEvents> {
  private readonly byPair: BoundedMap<string, Path>;

  constructor(private readonly psp: PspModel) {
    super();
    this.byPair = psp.tables.create((path) => {
      for (const each of [path, path.back]) this.emit('ended', each);
    });
    psp.on('datagram', (datagram) => this.datagram(datagram));
    psp.on('flow', (event) => this.event(event));
  }

  between(from: Player, to: Player): Path {
    const key = from.key < to.key ? `${from.key} ${to.key}` : `${to.key} ${from.key}`;
    const path = this.byPair.obtain(key, () => new Path(from, to));
    return path.from === from ? path : path.back;
  }

  streamData(path: Path, frame: Frame): void {
    path.hear(frame, true);
    if (path.back.last) this.confirm(path);
  }

  private confirm(path: Path): void {
    for (const each of [path, path.back]) {
      if (each.hasWorked) continue;
      each.hasWorked = true;
      this.emit('worked', each);
    }
  }

  private datagram(datagram: Datagram): void {
    const { from, to, isEcho, matching, route, message } = datagram;
    if (isEcho || from === to) return;
    const { frame } = message;
    const path = this.between(from, to);
    if (datagram.path !== 'direct') path.direct = undefined;
    else if (path.direct?.src !== message.direction.src)
      path.direct = { src: message.direction.src, dst: message.direction.dst };
    if (matching) this.emit('lobbyPacket', path, datagram, matching);
    path.hear(frame, !matching);
    if (matching && KEEPALIVES.has(matching.type)) path.hearKeepalive(frame);
    if (!matching || path.isInLobby) path.unanswered = extended(path.unanswered, frame);
    if (frame.fragments && path.direct) path.reassembled++;
    if (path.hasWorked || !path.back.last || !path.direct !== !path.back.direct) return;
    const isShared = ({ port }: Channel): boolean => port === route.src_port || port === route.dst_port;
    if (this.psp.link(to, from)?.channels.some(isShared)) this.confirm(path);
  }

  private event({ kind, direction, frame, error }: FlowEvent): void {
    const { protocol } = direction.flow;
    const players = protocol === 'pdp' || protocol === 'ptp' ? this.psp.playersAt(direction) : undefined;
    if (!players) return;
    const path = this.between(...players);
    if (kind === 'resend') path.unanswered = extended(path.unanswered, frame);
    else if (error?.reason === 'port_closed') path.portClosed ??= frame;
    else if (error?.reason === 'fragments_lost') path.reassemblyFailed ??= frame;
  }
}
