import { LIMITS } from '../../core/limits.js';
import type { Owner } from '../owners.js';
import { type Moment, Outflow } from './outflow.js';
import { type PathStats, type PlayerStats, RELAYED } from './result.js';
import { milliseconds, RoundTrips } from './round-trips.js';

type Way = PathStats['transport'];

const MOST_POINTS = 120;
const INTERVALS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800];
const MOST_PATHS = 5000;

class PlayerTally {
  readonly sent = new Outflow();
  readonly received = new Outflow();
  readonly roundTrips: RoundTrips;
  readonly series: Record<'sent' | 'received' | 'resends' | 'roundTrip', number[]>;
  resends: number | null = null;

  constructor(points: number, pointAt: (time: number) => number) {
    const zeros = (): number[] => new Array(points).fill(0);
    const roundTrip = zeros().fill(-1);
    this.series = { sent: zeros(), received: zeros(), resends: zeros(), roundTrip };
    this.roundTrips = new RoundTrips((time, seconds) => {
      roundTrip[pointAt(time)] = Math.max(roundTrip[pointAt(time)] as number, seconds);
    });
  }
}

class PathTally {
  readonly sent = new Outflow();
  readonly roundTrips = new RoundTrips();
  resends: number | null = null;
}

/** Adds up what passed, once it is known who is who. */
export class Tally {
  private readonly interval: number;
  private readonly points: number;
  private readonly players = new Map<Owner, PlayerTally>();
  private readonly paths = new Map<Owner, Map<Owner, Partial<Record<Way, PathTally>>>>();
  private pathCount = 0;
  private readonly omittedPaths = new Set<string>();

  /** `isSeenDirectly`: whether the capture holds a flow of the player's own. If not, their relayed datagrams count. */
  constructor(
    duration: number,
    private readonly isSeenDirectly: (player: Owner) => boolean,
  ) {
    this.interval =
      INTERVALS.find((each) => duration / each < MOST_POINTS) ?? 3600 * Math.ceil((duration + 1) / 3600 / MOST_POINTS);
    this.points = Math.floor(duration / this.interval) + 1;
  }

  get pathsOmitted(): number {
    return this.omittedPaths.size;
  }

  packet(from: Owner, to: Owner, way: Way, now: Moment, bytes: number, isReliable: boolean): void {
    const counts = (owner: Owner): boolean => way !== RELAYED || !this.isSeenDirectly(owner);
    const [sender, receiver] = [counts(from) && this.player(from), counts(to) && this.player(to)];
    const path = this.path(from, to, way);
    path?.sent.add(now, bytes);
    if (sender) {
      sender.sent.add(now, bytes);
      this.add(sender.series.sent, now, bytes);
    }
    if (receiver) {
      receiver.received.add(now, bytes);
      this.add(receiver.series.received, now, bytes);
    }
    if (isReliable) for (const each of [path, sender, receiver]) if (each) each.resends ??= 0;
  }

  resend(from: Owner, to: Owner, way: Way, now: Moment): void {
    const path = this.path(from, to, way);
    if (path) path.resends = (path.resends ?? 0) + 1;
    for (const player of new Set([this.player(from), this.player(to)])) {
      if (!player) continue;
      player.resends = (player.resends ?? 0) + 1;
      this.add(player.series.resends, now, 1);
    }
  }

  /** Without a `way`, it belongs to the path of datagrams that the two have. */
  roundTrip(asker: Owner, by: Owner, way: Way | undefined, { time }: Moment, seconds: number, isPrompt: boolean): void {
    const ways = this.paths.get(asker)?.get(by);
    const path = way ? this.path(asker, by, way) : (ways?.udp ?? ways?.ipx ?? ways?.relay ?? ways?.tcp);
    for (const each of [path, this.player(by)]) each?.roundTrips.add(time, seconds, isPrompt);
  }

  playerStats(owner: Owner, isAtCapturePoint: boolean): PlayerStats {
    const tally = this.players.get(owner);
    const { sent, received, roundTrips, resends, series } = tally ?? new PlayerTally(0, () => 0);
    return {
      name: owner.name,
      family: owner.player?.family ?? '',
      address: owner.address ?? null,
      is_at_capture_point: isAtCapturePoint,
      ...roundTrips.finish(),
      resends,
      // A direction of which the capture holds nothing may be one that it could not see.
      packets_sent: sent.packets || null,
      packets_received: received.packets || null,
      bytes_sent: sent.packets ? sent.bytes : null,
      bytes_received: received.packets ? received.bytes : null,
      send_rate: sent.rate,
      receive_rate: received.rate,
      ...sent.finish(received),
      series: tally
        ? {
            interval: this.interval,
            bytes_sent: series.sent,
            bytes_received: series.received,
            rtt_ms: series.roundTrip.map((seconds) => (seconds < 0 ? null : milliseconds(seconds))),
            resends: series.resends,
          }
        : null,
    };
  }

  pathStats(): PathStats[] {
    const nameOf = ({ kind, name }: Owner): string => (kind === 'server' ? `server ${name}` : name);
    const rows: PathStats[] = [];
    for (const [from, destinations] of this.paths)
      for (const [to, ways] of destinations)
        for (const [transport, { sent, roundTrips, resends }] of Object.entries(ways) as [Way, PathTally][]) {
          if (sent.packets === 0) continue;
          const { packets, bytes, rate } = sent;
          // A server, or one direction of a stream, may have nothing more to say.
          const back =
            from.player && transport !== 'tcp' ? this.paths.get(to)?.get(from)?.[transport]?.sent : undefined;
          const figures = { ...roundTrips.finish(), resends, ...sent.finish(back) };
          const ends = {
            from: nameOf(from),
            to: nameOf(to),
            ...(from.kind === 'server' && { from_server: from.address }),
            ...(to.kind === 'server' && { to_server: to.address }),
          };
          rows.push({ ...ends, transport, packets, bytes, rate, ...figures });
        }
    return rows;
  }

  private readonly pointAt = (time: number): number =>
    Math.max(0, Math.min(this.points - 1, Math.floor(time / this.interval)));

  private add(series: number[], { time }: Moment, amount: number): void {
    const point = this.pointAt(time);
    series[point] = (series[point] as number) + amount;
  }

  private player(owner: Owner): PlayerTally | undefined {
    if (owner.player && !this.players.has(owner)) this.players.set(owner, new PlayerTally(this.points, this.pointAt));
    return this.players.get(owner);
  }

  private path(from: Owner, to: Owner, way: Way): PathTally | undefined {
    const known = this.paths.get(from)?.get(to)?.[way];
    if (known) return known;
    if (this.pathCount === MOST_PATHS) {
      if (this.omittedPaths.size < LIMITS.identities) this.omittedPaths.add(`${from.name} ${to.name} ${way}`);
      return undefined;
    }
    this.pathCount++;
    const path = new PathTally();
    const destinations = this.paths.get(from) ?? new Map<Owner, Partial<Record<Way, PathTally>>>();
    this.paths.set(from, destinations.set(to, { ...destinations.get(to), [way]: path }));
    return path;
  }
}
