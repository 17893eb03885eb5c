import type { Run } from '../../../analysis/clock.js';
import type { Connection } from '../../../analysis/connections.js';
import { type Frame, reverse } from '../../../core/flow.js';
import type { Client, Player } from './entities.js';
import { mayBePlugin, type Report } from './lobbies.js';
import type { PspModel } from './model.js';
import { type Path, secondsBetween, type TimeOut } from './paths.js';
import { latest, type Stay, type Stays } from './stays.js';

/** Two things this close together are one event. */
const AT_ONCE_SECONDS = 2;
/** A player who was heard this recently was still there. */
const RECENT_SECONDS = 3;
const SHORTEST_KEEPALIVE_SECONDS = 14;
const DEAD_PATH = { packets: 4, seconds: 5, gaps: 20, usualGap: 0.5 };
/** An emulator pings its server every 2 s, and by this time the server has dropped one that does not. */
const STANDSTILL_SECONDS = 30;
const DEAD_SERVER = { resends: 3, seconds: 5 };

/** How a player's stay ended, if not by their own choice. `at` is when it broke off. */
export type Breakdown = { readonly at: Frame } & (
  | {
      /** The emulator was closed or crashed: its machine closed its connections, with no goodbye. */
      readonly kind: 'vanished';
      /** Whether the capture holds their own connection, whole. */
      readonly isSeen: boolean;
      readonly ranServer: boolean;
      readonly timeOut: TimeOut | undefined;
    }
  | {
      /** Nothing more came from them to the others on `paths`. */
      readonly kind: 'silent';
      readonly paths: readonly Path[];
      readonly timeOut: TimeOut | undefined;
      readonly unanswered: Run | undefined;
    }
  /** The server had reported them gone, and then the host's lobby timed them out. None of their packets shows it. */
  | { readonly kind: 'missed'; readonly report: Report }
  /** The host dropped them as silent, although the capture shows them sending. */
  | { readonly kind: 'unheard'; readonly path: Path; readonly timeOut: TimeOut }
  /** All traffic stopped at once, theirs included, and the capture ran on. */
  | { readonly kind: 'standstill'; readonly end: Frame }
  /** The adhoc server or the relay closed their connection. */
  | { readonly kind: 'dropped'; readonly connection: Connection; readonly playedOn: boolean }
  | {
      /** The adhoc server no longer answers them. */
      readonly kind: 'cut off';
      readonly connection: Connection;
      readonly resends: Run;
      readonly host: Player | undefined;
      /** Other players on machines of their own, by whether they were still heard. */
      readonly heard: readonly Player[];
      readonly silent: readonly Player[];
    }
);

const isWithin = (seconds: number, one: Frame | undefined, other: Frame | undefined): boolean =>
  one !== undefined && other !== undefined && Math.abs(secondsBetween(one, other)) <= seconds;
const isAfter = (seconds: number, earlier: Frame, later: Frame | undefined): boolean =>
  later !== undefined && secondsBetween(earlier, later) > seconds;

/** Tells a stay that broke off from one that ended in order. */
export class Endings {
  constructor(
    private readonly psp: PspModel,
    private readonly stays: Stays,
  ) {}

  breakdownOf(stay: Stay): Breakdown | undefined {
    return (
      this.hungUp(stay) ??
      this.tookServerAlong(stay) ??
      this.droppedByServer(stay) ??
      this.cutOff(stay) ??
      this.droppedByRelay(stay) ??
      this.fellSilent(stay) ??
      this.unheard(stay) ??
      this.missed(stay) ??
      this.standstill(stay)
    );
  }

  /** The player's partners who still exchanged packets with someone else, some time after `at`. */
  playingOn({ player, paths, report }: Stay, at: Frame): Player[] {
    const goesOn = (path: Path): boolean =>
      path.to !== player && [path, path.back].every(({ last }) => isAfter(RECENT_SECONDS, at, last));
    const pairs = [...paths, ...(report ? [report.told] : [])].flatMap(({ to }) =>
      [...this.stays.of(to).paths].filter(goesOn),
    );
    return [...new Set(pairs.flatMap(({ from, to }) => [from, to]))];
  }

  /** Whether the capture holds all that one end said last, so that a goodbye would show. */
  private hasLastWords({ connection }: Client, end: 'client' | 'server', close: Frame): boolean {
    const { hasGap, client, lastFromClient, lastFromServer } = connection;
    const [direction, last] = end === 'client' ? [client, lastFromClient] : [reverse(client), lastFromServer];
    return !hasGap || (last !== undefined && this.psp.vantage.missedBetween(direction, last, close) === false);
  }

  /** The close, if the server made it and no rule of the server's explains it. */
  private unexplainedClose(client: Client, stay: Stay): Frame | undefined {
    const { connection, breach, login } = client;
    const { close, lastFromClient, lastFromServer } = connection;
    const silence = connection.closedByServerAfter(lastFromClient);
    if (!close || silence === undefined || silence >= SHORTEST_KEEPALIVE_SECONDS) return undefined;
    const wasInGroup = stay.paths.size > 0 || (login !== undefined && lastFromServer !== undefined);
    if (!wasInGroup || breach || stay.left || stay.replaced || stay.shutdown) return undefined;
    const isWhole = this.hasLastWords(client, 'server', close.frame) && !this.mayLackRequest(client, close.frame);
    return isWhole ? close.frame : undefined;
  }

  private mayLackRequest({ connection }: Client, close: Frame): boolean {
    const { client, lastFromClient = close } = connection;
    return this.psp.vantage.missedBetween(client, lastFromClient, close) === true;
  }

  /** Whether they were last heard at that moment, in a game with someone who stayed behind. */
  stoppedInPlay(stay: Stay, at: Frame): boolean {
    const staysBehind = ({ from, last }: Path): boolean => {
      const { left, client } = this.stays.of(from);
      const hungUp = client?.connection.close?.by === 'client' ? client.connection.close.frame : undefined;
      const end = left ?? (client ? hungUp : this.stays.of(from).gone);
      return isAfter(-RECENT_SECONDS, at, last) && (!end || isAfter(AT_ONCE_SECONDS, at, end));
    };
    const wasInPlay = (path: Path): boolean =>
      (path.isEngaged || path.timeOut !== undefined) &&
      isWithin(RECENT_SECONDS, path.last, at) &&
      staysBehind(path.back);
    return !isAfter(1, at, stay.lastHeard) && [...stay.paths].some(wasInPlay);
  }

  private vanished(stay: Stay, at: Frame, isSeen: boolean): Breakdown {
    const clients = [stay, ...[...stay.paths].map(({ to }) => this.stays.of(to))].flatMap(({ client }) => client ?? []);
    const ranServer = clients.some(
      (client) => this.stays.hostOf(client) === stay.player && isWithin(1, client.connection.close?.frame, at),
    );
    const timeOut = [...stay.paths].find((path) => path.timeOut)?.timeOut;
    return { kind: 'vanished', at, isSeen, ranServer, timeOut };
  }

  private hungUp(stay: Stay): Breakdown | undefined {
    const { client, left } = stay;
    const close = client?.connection.close;
    if (!client || close?.by !== 'client' || left || !this.hasLastWords(client, 'client', close.frame))
      return undefined;
    return this.stoppedInPlay(stay, close.frame) ? this.vanished(stay, close.frame, true) : undefined;
  }

  /** The server in their emulator closed on another player, and they fell silent with it. */
  private tookServerAlong(stay: Stay): Breakdown | undefined {
    if (stay.left) return undefined;
    for (const { to, back, timeOut } of stay.paths) {
      const other = this.stays.of(to);
      const close =
        other.client && this.stays.hostOf(other.client) === stay.player && this.unexplainedClose(other.client, other);
      const isMissed = timeOut ?? back.portClosed ?? stay.client?.connection.close;
      if (close && isMissed && this.stoppedInPlay(stay, close)) return this.vanished(stay, close, false);
    }
    return undefined;
  }

  private droppedByServer(stay: Stay): Breakdown | undefined {
    const { client } = stay;
    const at = client && this.unexplainedClose(client, stay);
    if (!client || !at) return undefined;
    const host = this.stays.hostOf(client);
    if (host && (host === stay.player || this.tookServerAlong(this.stays.of(host)))) return undefined;
    const playedOn = [...stay.paths].some((path) =>
      [path, path.back].every(({ lastData }) => isAfter(RECENT_SECONDS, at, lastData)),
    );
    return { kind: 'dropped', at, connection: client.connection, playedOn };
  }

  private droppedByRelay(stay: Stay): Breakdown | undefined {
    const { relay: connection, end } = stay;
    if (connection?.close?.by !== 'server' || stay.replaced) return undefined;
    const at = connection.close.frame;
    // A capture can lack the player's own close, and they then leave straight after.
    if (!isAfter(RECENT_SECONDS, at, end ?? this.psp.clock.now)) return undefined;
    const wasInPlay = [...stay.paths].some(
      (path) =>
        (path.isEngaged || path.timeOut) && [path, path.back].every(({ last }) => isAfter(-RECENT_SECONDS, at, last)),
    );
    return wasInPlay ? { kind: 'dropped', at, connection, playedOn: false } : undefined;
  }

  private cutOff(stay: Stay): Breakdown | undefined {
    const { client, left } = stay;
    const { resends, close, serverAddress = '' } = client?.connection ?? {};
    const at = this.psp.vantage.lastHeardFrom(serverAddress);
    if (!client || !at || !resends || close?.by === 'server' || resends.count < DEAD_SERVER.resends) return undefined;
    if (!isAfter(DEAD_SERVER.seconds, at, resends.last) || (left && !isAfter(RECENT_SECONDS, at, left)))
      return undefined;
    const host = this.stays.hostOf(client);
    const others = [...stay.paths].flatMap(({ back }) => (back.direct && back.from !== host ? back : []));
    const heard = others.filter(({ last }) => isAfter(RECENT_SECONDS, at, last));
    const silent = others.filter((path) => !heard.includes(path) && isWithin(RECENT_SECONDS, at, path.last));
    const senders = (paths: readonly Path[]): Player[] => paths.map(({ from }) => from);
    const { connection } = client;
    return { kind: 'cut off', at, connection, resends, host, heard: senders(heard), silent: senders(silent) };
  }

  /** A lobby has timed the sender out, or the receiver has long been sending in vain. */
  private isDead(path: Path): boolean {
    const { unanswered, portClosed } = path.back;
    if (path.timeOut) return path.timeOut.silentSince !== undefined;
    // A game may close a socket that it no longer needs.
    if (!unanswered || !path.isEngaged || (portClosed && !path.isInLobby)) return false;
    const fragments = path.direct && this.psp.vantage.incomplete(path.direct.src, path.direct.dst);
    if (isAfter(-DEAD_PATH.seconds, unanswered.last, fragments?.last)) return false;
    const patience = Math.max(DEAD_PATH.seconds, DEAD_PATH.gaps * (path.usualGap ?? DEAD_PATH.usualGap));
    const lobbyPatience = path.isInLobby && path.silentSince(unanswered.last) ? 2 * DEAD_PATH.seconds : patience;
    return unanswered.count >= DEAD_PATH.packets && unanswered.seconds >= Math.min(patience, lobbyPatience);
  }

  /** Whether the trouble lies at the receiver's end, which then hears nobody. */
  private isDeaf(receiver: Player): boolean {
    const stay = this.stays.of(receiver);
    const { connection } = stay.client ?? {};
    return connection?.close?.by === 'server' || (this.cutOff(stay) ?? this.droppedByRelay(stay)) !== undefined;
  }

  private fellSilent(stay: Stay): Breakdown | undefined {
    const paths = [...stay.paths].filter((path) => this.isDead(path) && !this.isDeaf(path.to));
    const at = latest(paths.map(({ timeOut, last }) => timeOut?.silentSince ?? last));
    if (!at || (stay.left && !isAfter(RECENT_SECONDS, at, stay.left))) return undefined;
    const timeOut = paths.find((path) => path.timeOut)?.timeOut;
    // A machine closes the connection of a program that has ended, so the server knows at once.
    if (stay.gone && !stay.left && !isAfter(AT_ONCE_SECONDS, at, stay.gone))
      return timeOut && this.vanished(stay, stay.gone, false);
    const unanswered = paths.find(({ back }) => back.unanswered)?.back.unanswered;
    return { kind: 'silent', at, paths, timeOut, unanswered };
  }

  /** A guest who leaves the lobby is reported out at once, and before they can leave the group. */
  private missed({ report, gone, left }: Stay): Breakdown | undefined {
    if (!report || !gone || left || mayBePlugin(report.told)) return undefined;
    const isTimeOut = isAfter(RECENT_SECONDS, gone, report.frame) && isWithin(STANDSTILL_SECONDS, gone, report.frame);
    return isTimeOut ? { kind: 'missed', at: gone, report } : undefined;
  }

  /** The host's report, unless it was only the lobby winding up, or the guest played on without the lobby. */
  unexplainedReport({ report, paths }: Stay): Report | undefined {
    if (!report || isWithin(RECENT_SECONDS, report.frame, report.told.parted)) return undefined;
    return [...paths].some(({ lastData }) => isAfter(RECENT_SECONDS, report.frame, lastData)) ? undefined : report;
  }

  private standstill(stay: Stay): Breakdown | undefined {
    const { client, paths, shutdown, replaced } = stay;
    const { lastFromClient, lastFromServer } = client?.connection ?? {};
    const packets = [...paths].flatMap(({ last, back }) => [last, back.last]);
    const [at, end] = [latest([...packets, lastFromClient, lastFromServer]), this.psp.clock.now];
    if (!at || stay.end || shutdown || replaced || !isWithin(2 * RECENT_SECONDS, lastFromClient, at)) return undefined;
    const wasInPlay = (path: Path): boolean =>
      !this.stays.of(path.to).end &&
      [path, path.back].every((each) => each.isEngaged && isWithin(RECENT_SECONDS, each.last, at));
    return isAfter(STANDSTILL_SECONDS, at, end) && [...paths].some(wasInPlay)
      ? { kind: 'standstill', at, end }
      : undefined;
  }

  private unheard({ paths }: Stay): Breakdown | undefined {
    for (const path of paths) {
      const { timeOut } = path;
      if (!timeOut || timeOut.silentSince || this.psp.vantage.dropsPackets) continue;
      // In an idle lobby this is as likely a kick whose CANCEL the capture lacks.
      if (isAfter(-AT_ONCE_SECONDS, timeOut.frame, path.lastData))
        return { kind: 'unheard', at: timeOut.frame, path, timeOut };
    }
    return undefined;
  }
}
