// Judges each packet that one file saw leave: it arrived, it was lost, or the other file cannot tell.
import type { Transport } from '../../core/flow.js';
import type { Leg, Link } from './links.js';
import { MARK } from './packet-log.js';
import type { Pairing } from './pairing.js';
import { BASIS, NONE } from './pairs.js';
import { otherSide, type Recording, SIDES, type SideIndex } from './recording.js';
import { arrivalOf, Segments } from './segments.js';

export const FATE = { uncounted: 0, arrived: 1, reordered: 2, lost: 3 } as const;

/** A packet due this near to the end of the receiver's file may have come just outside it. */
const EDGE = { seconds: 0.002, shareOfDelay: 0.5 };

/** What went one way between two machines, over one transport. */
export interface Traffic {
  readonly leg: Leg;
  readonly transport: Transport;
  /** Rows of the sender's file, in its order. */
  readonly rows: Int32Array;
  /** Why the receiver's file cannot show that a packet did not come. */
  blindness: string | undefined;
  sent: number;
  missing: number;
}

export class Fates {
  readonly traffic: Traffic[] = [];
  /** By the sender's row: its fate, and its row in the other file. */
  readonly fates: readonly [Uint8Array, Uint8Array];
  /** For each file, a game's flows that the other could not have seen. */
  readonly unsharedFlows: [number, number] = [0, 0];
  /** For each file, segments that it lacks although its machine acknowledged them. */
  readonly missedSegments: [number, number] = [0, 0];

  constructor(private readonly pairing: Pairing) {
    const { logs, recordings } = pairing.pairs;
    this.fates = [new Uint8Array(logs[0].count), new Uint8Array(logs[1].count)];
    const hasGame = recordings.some(({ routes }) => routes.some(({ isGame }) => isGame));
    for (const side of SIDES)
      recordings[side].routes.forEach(({ isGame }, index) => {
        const leg = pairing.links.legOf(side, index);
        if (leg) leg.isGame ||= isGame || !hasGame;
      });
    for (const side of SIDES) {
      this.pairSegments(side);
      this.collect(side, hasGame);
    }
    for (const traffic of this.traffic) {
      this.judge(traffic);
      for (const row of traffic.rows) {
        const fate = this.fates[traffic.leg.sender][row];
        if (fate !== FATE.uncounted) traffic.sent++;
        if (fate === FATE.lost) traffic.missing++;
      }
    }
  }

  /** Whether a flow is a game's, and would be in the other file if it had got there. */
  private isCompared(side: SideIndex, index: number, hasGame: boolean): boolean {
    const { links, pairs } = this.pairing;
    const recording = pairs.recordings[side];
    const { transport, isGame, packets } = recording.route(index);
    const [link, leg] = [links.of(side, index), links.legOf(side, index)];
    const answers = recording.route(index ^ 1).packets;
    // A conversation that the other file wholly lacks was filtered out, or was with another machine behind its router.
    if (!leg || (!link && packets > 0 && answers > 0)) {
      if (isGame && index % 2 === 0) this.unsharedFlows[side]++;
      return false;
    }
    if (leg.sender !== side || !leg.isGame) return false;
    if (transport !== 'tcp' || !link || !hasGame) return true;
    return isGame || pairs.recordings[otherSide(side)].route(link.routes[otherSide(side)]).isGame || answers === 0;
  }

  private collect(side: SideIndex, hasGame: boolean): void {
    const { links, pairs } = this.pairing;
    const { log, routes } = pairs.recordings[side];
    const isBlindTo = blindSpotsOf(pairs.recordings[otherSide(side)]);
    type Pending = { size: number; filled: number; traffic?: Traffic; blindness?: string | undefined };
    const byLeg = new Map<Leg, Partial<Record<Transport, Pending>>>();
    const pendings = routes.map(({ transport, packets, srcport, dstport }, index) => {
      if (!this.isCompared(side, index, hasGame) || packets === 0) return undefined;
      const leg = links.legOf(side, index) as Leg;
      const ofLeg = byLeg.get(leg) ?? {};
      byLeg.set(leg, ofLeg);
      const pending = ofLeg[transport] ?? { size: 0, filled: 0 };
      ofLeg[transport] = pending;
      pending.size += packets;
      if (!links.of(side, index)) pending.blindness ??= isBlindTo(transport, [srcport, dstport]);
      return pending;
    });
    const rows = pairs.spareColumn(side);
    let used = 0;
    for (const [leg, ofLeg] of byLeg)
      for (const [transport, pending] of Object.entries(ofLeg) as [Transport, Pending][]) {
        const { size, blindness } = pending;
        pending.traffic = { leg, transport, rows: rows.subarray(used, used + size), blindness, sent: 0, missing: 0 };
        used += size;
        this.traffic.push(pending.traffic);
      }
    for (let row = 0; row < log.count; row++) {
      const pending = pendings[log.routeOf(row)];
      if (pending?.traffic) pending.traffic.rows[pending.filled++] = row;
    }
  }

  /** Gives a partner to each segment that arrived in other pieces than it left in. */
  private pairSegments(side: SideIndex): void {
    const { pairing } = this;
    const { pairs, links } = pairing;
    const other = otherSide(side);
    const [log, theirs] = [pairs.logs[side], pairs.logs[other]];
    const left = new Map<Link, [sent: number[], received: number[]]>();
    const eachSegment = (of: SideIndex, visit: (link: Link, row: number) => void): void => {
      const each = pairs.logs[of];
      for (let row = 0; row < each.count; row++) {
        const link = each.has(row, MARK.tcp) && each.spanOf(row) > 0 && links.of(of, each.routeOf(row));
        if (link && link.leg.sender === side) visit(link, row);
      }
    };
    eachSegment(side, (link, row) => pairs.partnerOf(side, row) === NONE && left.set(link, [[], []]));
    eachSegment(side, (link, row) => left.get(link)?.[0].push(row));
    eachSegment(other, (link, row) => pairs.partnerOf(other, row) === NONE && left.get(link)?.[1].push(row));
    for (const [link, [sentRows, receivedRows]] of left) {
      const origin = log.number[sentRows[0] as number] as number;
      const unpaired = sentRows.filter((row) => pairs.partnerOf(side, row) === NONE);
      const [all, sent] = [new Segments(log, sentRows, origin), new Segments(log, unpaired, origin)];
      const received = new Segments(theirs, receivedRows, origin);
      const { acknowledged } = pairs.recordings[other].route(link.routes[other] ^ 1);
      const dueAt = (row: number): number => pairing.dueAt(side, log.timeOf(row), link.leg);
      for (const row of unpaired) {
        const arrival = arrivalOf(row, sent, received, dueAt);
        if (arrival !== undefined) pairs.partners[side][row] = arrival;
        if (arrival !== undefined || acknowledged === undefined || !this.isCovered(side, row, link.leg)) continue;
        const wasSentOnce = all.overlapping(all.startOf(row), all.endOf(row)).length === 1;
        if (!wasSentOnce || ((acknowledged - origin) | 0) < all.endOf(row)) continue;
        this.fates[side][row] = FATE.arrived;
        this.missedSegments[other]++;
      }
    }
  }

  private isCovered(side: SideIndex, row: number, leg: Leg): boolean {
    const { pairing } = this;
    const time = pairing.pairs.logs[side].timeOf(row);
    const due = pairing.dueAt(side, time, leg);
    if (pairing.clocks.isNearStep(side === 0 ? time : due)) return false;
    const margin = EDGE.seconds + EDGE.shareOfDelay * Math.abs(leg.usualGap);
    return due >= margin && due <= pairing.pairs.recordings[otherSide(side)].span - margin;
  }

  private judge(traffic: Traffic): void {
    const { pairs } = this.pairing;
    const { leg, rows } = traffic;
    const side = leg.sender;
    const receiver = pairs.recordings[otherSide(side)];
    const [log, fates] = [pairs.logs[side], this.fates[side]];
    /** By route, the earliest arrival of all that were sent later. */
    const overtakers = new Map<number, number>();
    for (let at = rows.length - 1; at >= 0; at--) {
      const row = rows[at] as number;
      const partner = pairs.partnerOf(side, row);
      if (fates[row] !== FATE.uncounted || (log.has(row, MARK.tcp) && log.spanOf(row) === 0)) continue;
      if (partner === NONE || receiver.log.has(partner, MARK.incomplete)) {
        // A first fragment alone is all that a filter on ports keeps.
        if (partner !== NONE && !receiver.hasLaterFragments)
          traffic.blindness ??=
            'has only the first fragment of each large datagram, as a capture filter on ports leaves';
        if (this.isCovered(side, row, leg)) fates[row] = FATE.lost;
        continue;
      }
      fates[row] = FATE.arrived;
      // Packets that look alike were paired by their times, which says nothing of their order.
      if (pairs.basis[side === 0 ? row : partner] === BASIS.time) continue;
      if (partner > (overtakers.get(log.routeOf(row)) ?? partner)) fates[row] = FATE.reordered;
      else overtakers.set(log.routeOf(row), partner);
    }
  }
}

/** Tells whether a file looks as if a capture filter would have kept a flow out of it. */
function blindSpotsOf({ routes }: Recording): (transport: Transport, ports: number[]) => string | undefined {
  const transports = new Set(routes.map(({ transport }) => transport));
  const [first] = routes;
  const common = [first?.srcport, first?.dstport].filter((port) =>
    routes.every(({ srcport, dstport }) => port === srcport || port === dstport),
  );
  return (transport, ports) => {
    if (!transports.has(transport))
      return `has no ${transport.toUpperCase()} at all, as a capture filter would leave it`;
    const isKeptOut = common.length > 0 && !ports.some((port) => common.includes(port));
    return isKeptOut ? `has only port ${common[0]}, as a capture filter would leave it` : undefined;
  };
}
