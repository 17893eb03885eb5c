import { groupBy } from '../../core/group-by.js';
import { BASIS, type Pairs } from './pairs.js';
import { type Both, type Route, SIDES, type SideIndex } from './recording.js';

/** The way from one machine to another, which passes both captures. Each file has its own addresses for it. */
export class Leg {
  back: Leg = this;
  /** The file that has its packets first. */
  sender: SideIndex = 0;
  /** The usual gap of its pairs, beyond the clocks' offset. */
  usualGap = 0;
  isGame = false;

  constructor(readonly routes: Both<Route>) {}
}

/** One direction of a flow, as both files have it. */
export interface Link {
  readonly number: number;
  readonly leg: Leg;
  readonly routes: Both<number>;
  /** Its packets are known to keep their IP ids. */
  readonly keepsIds: boolean;
}

const ENOUGH_IDS = 2;

const machinesOf = ({ src, dst }: Route): string => `${src} ${dst}`;

/** Which flow of one file is which of the other, whatever a NAT made of its addresses and ports. */
export class Links {
  readonly legs = new Map<string, Leg>();
  /** By route. */
  private readonly links: Both<(Link | undefined)[]>;
  private readonly legsByMachines: Both<Map<string, Leg>> = [new Map(), new Map()];
  /** The other file's address for each of this one's. */
  private readonly addresses: Both<Map<string, string>> = [new Map(), new Map()];
  private count = 0;

  /** Drops the anchors that go against the links that most of them show. */
  constructor(private readonly pairs: Pairs) {
    const [a, b] = pairs.recordings;
    this.links = [a.routes.map(() => undefined), b.routes.map(() => undefined)];
    this.linkByAnchors();
    for (const ports of [['srcport', 'dstport'], ['srcport'], ['dstport']] as const) this.linkByPorts(ports);
    pairs.keepOnly((row, partner) => {
      const link = this.of(0, a.log.routeOf(row));
      const mine = a.log.idOf(row);
      const theirs = b.log.idOf(partner);
      if (link?.keepsIds && pairs.basis[row] === BASIS.content && mine && theirs && mine !== theirs) return false;
      return link !== undefined && link === this.of(1, b.log.routeOf(partner));
    });
  }

  of(side: SideIndex, route: number): Link | undefined {
    return this.links[side][route];
  }

  /** Also for a flow that only this file has, if it runs between two machines that both know. */
  legOf(side: SideIndex, route: number): Leg | undefined {
    return this.of(side, route)?.leg ?? this.legsByMachines[side].get(machinesOf(this.route(side, route)));
  }

  private route(side: SideIndex, index: number): Route {
    return this.pairs.recordings[side].route(index);
  }

  private linkByAnchors(): void {
    const { pairs } = this;
    const [a, b] = pairs.logs;
    const width = this.links[1].length;
    const tallies = new Map<number, { routes: Both<number>; strong: number; weak: number }>();
    pairs.each((row, partner) => {
      const flip = a.routeOf(row) & 1;
      const mine = a.routeOf(row) ^ flip;
      const theirs = b.routeOf(partner) ^ flip;
      let tally = tallies.get(mine * width + theirs);
      if (!tally) {
        tally = { routes: [mine, theirs], strong: 0, weak: 0 };
        tallies.set(mine * width + theirs, tally);
      }
      if (pairs.basis[row] === BASIS.content) tally.weak++;
      else tally.strong++;
    });
    const likeness = ({ routes }: { routes: Both<number> }): number =>
      Number(machinesOf(this.route(0, routes[0])) === machinesOf(this.route(1, routes[1])));
    const ranked = [...tallies.values()].sort(
      (x, y) => y.strong - x.strong || likeness(y) - likeness(x) || y.weak - x.weak,
    );
    for (const { routes, strong } of ranked) {
      const [mine, theirs] = SIDES.map((side) => this.of(side, routes[side]));
      const known = mine ?? theirs;
      // A third player sends the same payloads to both machines, and those are not the same packets.
      if (!known && (strong > 1 || this.fitsAddresses(routes))) this.link(routes, strong >= ENOUGH_IDS);
      // A NAT can give a flow a new port half-way.
      else if (known && !(mine && theirs) && strong > 1) {
        const side = mine ? 1 : 0;
        this.links[side][routes[side]] = known;
        this.links[side][routes[side] ^ 1] = this.of(0, known.routes[0] ^ 1);
      }
    }
  }

  private fitsAddresses(routes: Both<number>): boolean {
    const [mine, theirs] = [this.route(0, routes[0]), this.route(1, routes[1])];
    const fits = (one: string, other: string): boolean =>
      (this.addresses[0].get(one) ?? other) === other && (this.addresses[1].get(other) ?? one) === one;
    return fits(mine.src, theirs.src) && fits(mine.dst, theirs.dst);
  }

  /** For flows with no anchor, such as one whose datagrams are all alike. */
  private linkByPorts(ports: readonly ('srcport' | 'dstport')[]): void {
    const [mine, theirs] = SIDES.map((side) =>
      groupBy(
        [...this.links[side].keys()].filter((index) => !this.of(side, index) && this.legOf(side, index)),
        (index) => {
          const route = this.route(side, index);
          const machines = machinesOf((this.legOf(side, index) as Leg).routes[0]);
          return `${machines} ${route.transport} ${ports.map((port) => route[port])}`;
        },
      ),
    );
    for (const [key, [one, ...others]] of mine ?? []) {
      const [match, ...rivals] = theirs?.get(key) ?? [];
      if (one === undefined || match === undefined || others.length + rivals.length > 0) continue;
      const route = this.route(0, one);
      const areBothUsed = route.packets > 0 && this.route(1, match).packets > 0;
      if (areBothUsed && route.transport !== 'tcp' && !this.of(0, one) && !this.of(1, match)) this.link([one, match]);
    }
  }

  private link([mine, theirs]: Both<number>, keepsIds = false): void {
    const there = this.linkOneWay([mine, theirs], keepsIds);
    const back = this.linkOneWay([mine ^ 1, theirs ^ 1], keepsIds);
    there.back = back;
    back.back = there;
  }

  private linkOneWay(indices: Both<number>, keepsIds: boolean): Leg {
    const routes: Both<Route> = [this.route(0, indices[0]), this.route(1, indices[1])];
    const key = routes.map(machinesOf).join(' ');
    const leg = this.legs.get(key) ?? new Leg(routes);
    this.legs.set(key, leg);
    const link = { number: ++this.count, leg, routes: indices, keepsIds };
    for (const side of SIDES) {
      const route = routes[side];
      this.links[side][indices[side]] = link;
      if (!this.legsByMachines[side].has(machinesOf(route))) this.legsByMachines[side].set(machinesOf(route), leg);
      if (!this.addresses[side].has(route.src)) this.addresses[side].set(route.src, routes[side ? 0 : 1].src);
    }
    return leg;
  }
}
