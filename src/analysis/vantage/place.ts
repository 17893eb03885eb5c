import { classOf } from '../../core/address-classes.js';
import type { Direction, Transport } from '../../core/flow.js';
import type { FlowWatch, Side } from './flow-watch.js';

/** A machine answers within this on its own adapter; one that never answers within `far` is across a network. */
const ANSWER_SECONDS = { near: 0.0005, far: 0.002 };
/** Outside a handshake an ACK may be held back, so it takes this many to show that none is ever quick. */
const ENOUGH_ANSWERS = 8;
const FIRST_HOP_LIMITS = [64, 128, 255];

export const isLoopback = (address: string): boolean =>
  address.startsWith('127.') || address === '::1' || address === '0.0.0.0';

/** An IPv4 address that ends in 255 may be a machine's, which shows when it sends. */
const mayBeGroup = (address: string): boolean => /^(22[4-9]|23\d)\.|\.255$|^ff..:|\.f{12}$/.test(address);

/** One address, in a game's traffic with other addresses. */
class Machine {
  /** Those whose packets to it are captured, and those to which its own are. */
  readonly sources = new Set<string>();
  readonly destinations = new Set<string>();
  sends = false;
  isRouted = false;
  quickestAnswer = Number.POSITIVE_INFINITY;
  answers = 0;

  get partners(): string[] {
    return [...this.sources].filter((address) => this.destinations.has(address));
  }

  get isFar(): boolean {
    return this.isRouted || (this.answers >= ENOUGH_ANSWERS && this.quickestAnswer > ANSWER_SECONDS.far);
  }

  get isNear(): boolean {
    return !this.isRouted && this.quickestAnswer < ANSWER_SECONDS.near;
  }

  learn({ hopLimit, quickestAnswer, answers, hasAnsweredHandshake }: Side): void {
    this.sends = true;
    this.isRouted ||= hopLimit !== 0 && !FIRST_HOP_LIMITS.includes(hopLimit);
    this.quickestAnswer = Math.min(this.quickestAnswer, quickestAnswer);
    this.answers += hasAnsweredHandshake ? ENOUGH_ANSWERS : answers;
  }
}

type Pair = readonly [string, string];

const commonTo = (pairs: readonly Pair[]): string[] =>
  (pairs[0] ?? []).filter((address) => pairs.every((pair) => pair.includes(address)));

/**
 * Where a capture was made and what it lets through. It rests only on what a copy by `-w` or `scrub` keeps: a game's
 * flows, with their times and hop limits. Other programs' packets, checksums and link headers play no part.
 */
export class Place {
  /** The addresses of the machine where it was made, if that shows. */
  readonly own = new Set<string>();
  /** Where it does not: the one or two addresses that are an end of everything. */
  readonly candidates: readonly string[] = [];
  /** It holds conversations that have no machine in common. */
  readonly isOnNetwork: boolean = false;
  readonly transports = new Set<Transport>();
  /** The ports that every flow has, as a capture filter would leave. */
  readonly commonPorts: readonly number[] = [];
  hasLoopback = false;
  /** By source and destination: packets that the destination shows it received, of which the capture has none. */
  private readonly unseen = new Set<string>();
  private readonly machines = new Map<string, Machine>();

  constructor(watches: readonly FlowWatch[]) {
    let ports: readonly number[] | undefined;
    for (const watch of watches) {
      const [{ srcport, dstport }] = watch.flow.directions;
      ports = ports?.filter((port) => port === srcport || port === dstport) ?? [srcport, dstport];
      this.transports.add(watch.flow.transport);
      for (const direction of watch.flow.directions) this.learn(direction, watch.sides[direction.index]);
    }
    this.commonPorts = ports ?? [];
    const { twoWay, oneWay } = this.pairs();
    const common = commonTo(twoWay.length > 0 ? twoWay : oneWay);
    const found = common.length > 1 ? this.nearer(common, oneWay) : common[0];
    const senders = [...this.machines].filter(([address, { sends }]) => sends && !isLoopback(address));
    if (found) this.own.add(found);
    else if (common.length > 0) this.candidates = common;
    else if (twoWay.length + oneWay.length > 0) this.isOnNetwork = true;
    else if (senders.length === 1) this.candidates = senders.map(([address]) => address);
  }

  isAt(address: string): boolean {
    return this.own.has(address) || (this.hasLoopback && isLoopback(address));
  }

  /** Whether nothing shows a filter that would hide such packets. */
  lets(transport: Transport, port: number | undefined): boolean {
    const { commonPorts } = this;
    return (
      this.transports.has(transport) && (port === undefined || commonPorts.length === 0 || commonPorts.includes(port))
    );
  }

  /** Whether all of this machine's traffic passes the place of the capture. */
  covers(address: string): boolean {
    if (this.isAt(address)) return true;
    const machine = this.machines.get(address);
    if (!machine) return false;
    if (this.candidates.includes(address)) return machine.sends;
    return this.isOnNetwork && !machine.isFar && machine.partners.length > 1;
  }

  sends(address: string): boolean {
    return this.machines.get(address)?.sends === true;
  }

  receives(address: string): boolean {
    return (this.machines.get(address)?.sources.size ?? 0) > 0;
  }

  holds(src: string, dst: string): boolean {
    return this.machines.get(src)?.destinations.has(dst) === true;
  }

  holdsBothWays(one: string, other: string): boolean {
    return this.holds(one, other) && this.holds(other, one);
  }

  isBlindTo(src: string, dst: string): boolean {
    return this.unseen.has(`${src} ${dst}`) && !this.holds(src, dst);
  }

  /** Whether a direction is known to be missing. */
  get isOneWay(): boolean {
    return [...this.unseen].some((path) => this.isBlindTo(...(path.split(' ') as [string, string])));
  }

  private machine(address: string): Machine {
    const machine = this.machines.get(address) ?? new Machine();
    this.machines.set(address, machine);
    return machine;
  }

  private learn({ src, dst }: Direction, side: Side): void {
    if (!side.packets) return;
    if (src === dst || (isLoopback(src) && isLoopback(dst))) {
      this.hasLoopback = true;
      if (!isLoopback(src)) this.own.add(src);
    }
    this.machine(src).sends = true;
    if (src === dst) return;
    this.machine(src).learn(side);
    this.machine(src).destinations.add(dst);
    this.machine(dst).sources.add(src);
    if (side.hasHeard) this.unseen.add(`${dst} ${src}`);
  }

  /** Broadcasts and loopback aside. A switch floods one direction of other machines' traffic, so the two differ. */
  private pairs(): { twoWay: Pair[]; oneWay: Pair[] } {
    const [twoWay, oneWay]: [Pair[], Pair[]] = [[], []];
    for (const [src, { destinations }] of this.machines)
      for (const dst of destinations) {
        if (isLoopback(src) || isLoopback(dst) || (mayBeGroup(dst) && !this.sends(dst))) continue;
        (this.holds(dst, src) ? twoWay : oneWay).push([src, dst]);
      }
    return { twoWay, oneWay };
  }

  /** Which of two machines that talk to each other the capture was made on, if anything shows. */
  private nearer(pair: readonly string[], oneWay: readonly Pair[]): string | undefined {
    const withOthers = oneWay.filter(([src, dst]) => !this.isBlindTo(dst, src));
    const signs: ((address: string, other: string) => boolean)[] = [
      (address) => this.own.has(address),
      (address, other) => this.machine(other).isRouted && this.sends(address) && !this.machine(address).isFar,
      (address, other) => this.machine(other).isFar && this.machine(address).isNear,
      // No private address is seen on the Internet.
      (address, other) => classOf(address) === 'private' && classOf(other) === 'public',
      (address) => withOthers.length > 0 && withOthers.every((each) => each.includes(address)),
    ];
    for (const sign of signs) {
      const [only, second] = pair.filter((address, at) => sign(address, pair[1 - at] as string));
      if (only && !second) return only;
    }
    return undefined;
  }
}
