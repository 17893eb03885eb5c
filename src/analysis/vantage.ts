import type { BoundedMap } from '../core/bounded-map.js';
import {
  type Direction,
  type Flow,
  type FlowEvent,
  type Frame,
  flowKey,
  type IcmpError,
  type Transport,
} from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import { type Clock, extended, type Run, type Tables } from './clock.js';
import { Emitter } from './emitter.js';
import { type Attempt, FlowWatch, type Segment } from './vantage/flow-watch.js';
import { isLoopback, Place } from './vantage/place.js';
import { type FilteredPacket, PortFilter } from './vantage/port-filter.js';
import type { Viewed } from './vantage/view.js';

export type { Attempt };

/** What the network layer made of a packet. It is valid only during the call. */
export interface SeenPacket extends FilteredPacket {
  /** Of its payload. Undefined for a copy, an ICMP error, and a fragment that completes nothing. */
  readonly length: number | undefined;
  readonly segment: Segment | undefined;
  readonly fragmentOf: number | undefined;
  readonly isIp: boolean;
  readonly ip: {
    readonly id: number;
    readonly hopLimit: number;
    readonly source: string;
    readonly destination: string;
  };
}

/** ICMP errors of one kind about one direction's packets. */
export interface Undelivered {
  readonly direction: Direction;
  readonly error: IcmpError;
  readonly errors: Run;
}

/** The packets of any program from one address to another. */
class Path {
  readonly heard: Partial<Record<Transport, Run>> = {};
  incomplete: Run | undefined = undefined;
  undelivered: Undelivered[] | undefined = undefined;

  constructor(readonly sender: { last: Frame | undefined }) {}
}

const MOST_ERRORS_ON_A_PATH = 16;

class Watch extends FlowWatch {
  readonly paths: [Path | undefined, Path | undefined] = [undefined, undefined];
}

interface VantageEvents {
  /** Once for each TCP connection of any program whose SYN was captured: when it is established, refused or given up. */
  attempt: [Attempt];
}

/** Where a capture was made, and so what its silence can prove. Its answers are final only at the capture's end. */
export class Vantage extends Emitter<VantageEvents> {
  /** The capture's first packet, of any program. Its last is the clock's `now` at the end. */
  start: Frame | undefined = undefined;
  readonly portFilter = new PortFilter();
  private readonly watches = new WeakMap<Flow, Watch>();
  private readonly games: BoundedMap<number, Watch>;
  private readonly gameAddresses: BoundedMap<string, true>;
  private readonly paths: BoundedMap<string, Path>;
  private readonly senders: BoundedMap<string, Path['sender']>;
  private readonly openAttempts: BoundedMap<number, Watch>;
  private readonly openDatagrams: BoundedMap<number, { readonly path: Path; readonly frame: Frame }>;
  /** A packet's messages and the packet itself ask for the same one. */
  private latestWatch: Watch | undefined = undefined;
  private hasGap = false;
  private known: { readonly place: Place; readonly dropsPackets: boolean } | undefined = undefined;
  private packetsSinceKnown = 0;

  /** A failed attempt at one of `servicePorts` is taken for a game's. */
  constructor(
    clock: Clock,
    private readonly tables: Tables,
    private readonly servicePorts: readonly number[],
  ) {
    super();
    this.games = tables.create(undefined, LIMITS.flows);
    this.gameAddresses = tables.create(undefined, LIMITS.flows);
    this.paths = tables.create(undefined, LIMITS.flows);
    this.senders = tables.create(undefined, LIMITS.flows);
    this.openDatagrams = tables.create(({ path, frame }) => {
      path.incomplete = extended(path.incomplete, frame);
    });
    clock.atEnd(() => {
      for (const watch of this.openAttempts.values()) this.admitFailure(watch);
      this.known = undefined;
    });
    this.openAttempts = tables.create(({ attempt }) => attempt && this.emit('attempt', attempt), LIMITS.flows);
  }

  packet(packet: SeenPacket): void {
    const { frame, direction, length, segment, fragmentOf, isIp, ip } = packet;
    this.portFilter.packet(packet);
    this.start ??= frame;
    this.packetsSinceKnown++;
    if (fragmentOf === frame.number && length === undefined)
      this.openDatagrams.set(fragmentOf, { path: this.path(ip.source, ip.destination), frame });
    if (!direction || length === undefined) return;
    if (fragmentOf !== undefined) this.openDatagrams.delete(fragmentOf);
    const watch = this.watch(direction.flow);
    const { index, flow } = direction;
    const side = watch.sides[index];
    side.count(frame, isIp ? ip.id : 0, isIp ? ip.hopLimit : 0);
    // Now and then a busy flow's entries are looked up, so that the tables do not take them for idle.
    if ((side.packets as Run).count % 64 === 1) {
      watch.paths[index] = this.path(direction.src, direction.dst);
      if (watch.isGames) this.games.set(flowKey(flow), watch);
    }
    const { heard, sender } = watch.paths[index] as Path;
    if (flow.transport === 'tcp') heard.tcp = extended(heard.tcp, frame);
    else heard[flow.transport] = extended(heard[flow.transport], frame);
    sender.last = frame;
    if (segment) this.segment(watch, direction, segment, length, frame);
  }

  /** The flow has given a message. */
  admit(flow: Flow): void {
    const watch = this.watch(flow);
    if (watch.isGames) return;
    watch.isGames = true;
    this.games.set(flowKey(flow), watch);
    for (const { src } of flow.directions) this.gameAddresses.set(src, true);
  }

  event({ kind, direction, frame, error }: FlowEvent): void {
    this.hasGap ||= kind === 'gap' && this.watch(direction.flow).isGames;
    if (!error) return;
    const { attempt } = this.watch(direction.flow);
    if (attempt && !attempt.wentOn) attempt.error ??= error;
    const path = this.path(direction.src, direction.dst);
    path.undelivered ??= [];
    const { undelivered } = path;
    const same = undelivered.find(
      (each) =>
        each.error.reason === error.reason &&
        each.direction.dstport === direction.dstport &&
        each.direction.flow.transport === direction.flow.transport,
    );
    const errors = extended(same?.errors, frame);
    if (same) return;
    if (undelivered.length === MOST_ERRORS_ON_A_PATH) {
      // A game's errors take the place of another program's.
      if (!this.watch(direction.flow).isGames) return;
      const spare = undelivered.findIndex((each) => !this.watch(each.direction.flow).isGames);
      if (spare < 0) {
        this.tables.capped('kinds of ICMP error between two machines', MOST_ERRORS_ON_A_PATH);
        return;
      }
      undelivered.splice(spare, 1);
    }
    undelivered.push({ direction, error, errors });
  }

  /** The packets from one address to another, of any program. */
  heard(src: string, dst: string, transport: Transport): Run | undefined {
    return this.paths.get(`${src} ${dst}`)?.heard[transport];
  }

  lastHeardFrom(address: string): Frame | undefined {
    return this.senders.get(address)?.last;
  }

  /** The ICMP errors about packets from `src` to `dst`, by reason and destination port. */
  undelivered(src: string, dst: string): readonly Undelivered[] {
    return this.paths.get(`${src} ${dst}`)?.undelivered ?? [];
  }

  /** At the end: the fragmented datagrams that never became whole. A capture filter on ports causes these too. */
  incomplete(src: string, dst: string): Run | undefined {
    return this.paths.get(`${src} ${dst}`)?.incomplete;
  }

  /** TCP resends in this direction since the other end last acknowledged anything new. */
  unacknowledged({ flow, index }: Direction): Run | undefined {
    return this.watches.get(flow)?.sides[index].unacknowledged;
  }

  /** Whether the sender shows that it heard the other end of this TCP connection, whatever the capture holds. */
  hasHeardBack({ flow, index }: Direction): boolean {
    return this.watches.get(flow)?.sides[index].hasHeard === true;
  }

  /**
   * Whether the capture missed a payload in this direction between two frames. False only where TCP's numbers or
   * the sender's IP ids show that it did not, and undefined where nothing shows either.
   */
  missedBetween({ flow, index }: Direction, from: Frame, to: Frame): boolean | undefined {
    return this.watches.get(flow)?.sides[index].missedBetween(from, to, flow.transport === 'tcp');
  }

  /** Whether the capture was made on this machine, so that a packet in it has left the machine or reached it. */
  isAt(address: string): boolean {
    return this.place.isAt(address);
  }

  /** Whether the capture would hold what `address` sends. `port` is the destination, for a capture with a filter. */
  seesSentBy(address: string, transport: Transport, port?: number): boolean {
    const { place } = this;
    return place.lets(transport, port) && place.covers(address) && place.sends(address);
  }

  /** Whether the capture would hold what reaches `address`. */
  seesSentTo(address: string, transport: Transport, port?: number): boolean {
    const { place } = this;
    return place.lets(transport, port) && place.covers(address) && place.receives(address);
  }

  /** Whether the absence of packets from `src` to `dst` shows that none was sent, or that none arrived. */
  couldHear(src: string, dst: string, transport: Transport, port?: number): boolean {
    const { place } = this;
    if (!place.lets(transport, port) || place.isBlindTo(src, dst)) return false;
    if (src === dst || isLoopback(dst)) return place.hasLoopback && place.isAt(src) && place.sends(src);
    if (isLoopback(src)) return false;
    // Either of two machines may be the far end, whose traffic with a third would not show.
    if (place.candidates.length > 1 && !(place.candidates.includes(src) && place.candidates.includes(dst)))
      return place.holds(src, dst);
    if (this.seesSentBy(src, transport, port) || this.seesSentTo(dst, transport, port)) return true;
    // One direction between two other machines may be what a switch floods, which comes and goes.
    return place.holdsBothWays(src, dst) || (place.own.size === 0 && place.holds(src, dst));
  }

  /** Whether the capture itself is known to have dropped packets, so that one missing datagram proves nothing. */
  get dropsPackets(): boolean {
    return this.hasGap || this.workedOut().dropsPackets;
  }

  /** Whether a game's TCP connection was already open when the capture began. */
  get startsLate(): boolean {
    const isLate = ({ flow, attempt }: Watch): boolean => flow.transport === 'tcp' && !flow.opener && !attempt;
    const isFlooded = ({ flow }: Watch): boolean =>
      this.place.own.size > 0 && !flow.directions.some(({ src }) => this.isAt(src));
    return this.games.values().some((watch) => isLate(watch) && !isFlooded(watch));
  }

  viewed(names: Pick<Viewed, 'nameAt' | 'isServer'>): Viewed {
    return { ...names, place: this.place, startsLate: this.startsLate, dropsPackets: this.dropsPackets };
  }

  private get place(): Place {
    return this.workedOut().place;
  }

  /** Working it out looks at every flow, so while reading it is done at most once in as many packets. */
  private workedOut(): NonNullable<Vantage['known']> {
    if (this.known && this.packetsSinceKnown <= this.games.size) return this.known;
    const watches = this.games.values();
    const dropsPackets = watches.some(({ sides }) => sides.some(({ packets, losses }) => packets && losses.length > 0));
    this.known = { place: new Place(watches), dropsPackets };
    this.packetsSinceKnown = 0;
    return this.known;
  }

  private watch(flow: Flow): Watch {
    let watch = this.latestWatch?.flow === flow ? this.latestWatch : this.watches.get(flow);
    if (!watch) {
      watch = new Watch(flow);
      this.watches.set(flow, watch);
    }
    this.latestWatch = watch;
    return watch;
  }

  private path(src: string, dst: string): Path {
    const sender = this.senders.obtain(src, () => ({ last: undefined }));
    return this.paths.obtain(`${src} ${dst}`, () => new Path(sender));
  }

  private segment(watch: Watch, direction: Direction, segment: Segment, length: number, frame: Frame): void {
    const isOver = ({ wentOn, answer }: Attempt): boolean => wentOn !== undefined || answer?.kind === 'refused';
    const wasOver = watch.attempt && isOver(watch.attempt);
    watch.segment(direction, segment, length, frame);
    const { attempt } = watch;
    if (!attempt || wasOver) return;
    if (!isOver(attempt)) {
      this.openAttempts.set(flowKey(watch.flow), watch);
      return;
    }
    this.openAttempts.delete(flowKey(watch.flow));
    if (!attempt.wentOn) this.admitFailure(watch);
    this.emit('attempt', attempt);
  }

  /** As `-w` and `scrub` do, a failed attempt counts if it went to a game's port or ran between a game's machines. */
  private admitFailure(watch: Watch): void {
    const { src, dst, dstport } = (watch.attempt as Attempt).direction;
    if (!this.servicePorts.includes(dstport) && !(this.gameAddresses.get(src) && this.gameAddresses.get(dst))) return;
    watch.isGames = true;
    this.games.set(flowKey(watch.flow), watch);
  }
}
