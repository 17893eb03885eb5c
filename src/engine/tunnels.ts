import { BoundedMap } from '../core/bounded-map.js';
import { type Chunk, type Datagram, type Direction, type Flow, type Frame, flowKey } from '../core/flow.js';
import { groupBy } from '../core/group-by.js';
import type { NoticeKind, Notices } from '../core/notice.js';
import type { Protocol } from '../core/protocol.js';
import { counted } from '../core/text.js';
import {
  type IpTunnelSignature,
  TUNNEL_CERTAINTIES,
  TUNNEL_HEAD,
  type Tunnel,
  type TunnelCertainty,
  type TunnelKind,
  type TunnelPacket,
  type TunnelSignature,
} from '../core/tunnel.js';
import type { IpHeader } from '../net/ip.js';
import { messageSize, TunnelTrial } from './tunnel-trial.js';

/** A flow that has shown no tunnel in this many payloads is left alone. */
export const TUNNEL_PAYLOADS_TRIED = 256;
/** What `Flow.protocol` becomes when the flow is certainly a tunnel's. */
const KEY = 'tunnel';
const MOST_TRIED_FLOWS = 1024;
const MOST_OF_ONE_KIND = 32;
const NO_PACKETS: readonly TunnelPacket[] = [];
const HEDGES: Readonly<Record<TunnelCertainty, string>> = { certain: '', probable: 'probably ', possible: 'possibly ' };

interface Found {
  readonly tunnel: Tunnel;
  readonly flow: Flow | undefined;
  readonly needsConfirming: boolean;
}

/** Names tunnels among the traffic that every game protocol has passed over. */
export class TunnelWatch {
  private readonly udp: readonly TunnelSignature[];
  private readonly tcp: readonly TunnelSignature[];
  private readonly overIp: readonly IpTunnelSignature[];
  private readonly trials = new BoundedMap<number, TunnelTrial[]>(undefined, MOST_TRIED_FLOWS);
  /** By kind, then by flow or by pair of machines. */
  private readonly found = new Map<TunnelKind, Map<number | string, Found>>();

  constructor(protocols: readonly Protocol[]) {
    const signatures = protocols.flatMap(({ tunnels = [] }) => tunnels);
    const ofFlows = signatures.filter((each) => 'transport' in each);
    this.udp = ofFlows.filter(({ transport }) => transport === 'udp');
    this.tcp = ofFlows.filter(({ transport }) => transport === 'tcp');
    this.overIp = signatures.filter((each) => 'ipProtocol' in each);
  }

  /** Returns whether the flow is certainly a tunnel's. On lesser evidence, a game may still claim it. */
  addDatagram({ direction, bytes, missing, frame }: Datagram, isFirst: boolean): boolean {
    const packet = { direction, bytes, size: bytes.length + missing, isFirst, endsSegment: false };
    const trials = this.trialsOf(direction.flow, this.udp, (signature) => signature.fits(packet, NO_PACKETS));
    for (const trial of trials ?? []) trial.addDatagram(packet, frame.number);
    return trials !== undefined && this.judge(direction.flow, trials, frame);
  }

  /** The same, for the next bytes of a TCP stream. */
  addSegment(direction: Direction, chunk: Chunk, isFirst: boolean): boolean {
    const { bytes } = chunk;
    const trials = this.trialsOf(direction.flow, this.tcp, (signature) => {
      const size = messageSize(signature, bytes);
      if (size === undefined || bytes.length < Math.min(size, TUNNEL_HEAD.tcp)) return true;
      return signature.fits({ direction, bytes, size, isFirst, endsSegment: size === bytes.length }, NO_PACKETS);
    });
    for (const trial of trials ?? []) trial.addSegment(direction, chunk, isFirst);
    return trials !== undefined && this.judge(direction.flow, trials, chunk.frame);
  }

  addGap(direction: Direction, length: number | undefined): void {
    for (const trial of this.trials.get(flowKey(direction.flow)) ?? []) trial.skip(direction, length);
  }

  /** Takes an IP packet that is not TCP, UDP or an ICMP error. */
  addPacket(ip: IpHeader, frame: Frame): void {
    if (ip.fragmentOffset > 0) return;
    for (const signature of this.overIp) {
      const bytes = signature.ipProtocol === ip.protocol && signature.shownIn(ip.bytes.subarray(ip.start, ip.end));
      if (!bytes) continue;
      const machines = [ip.source, ip.destination];
      const samples = [{ frame: frame.number, parts: [{ at: 0, bytes }] }];
      const tunnel = { kind: signature.kind, certainty: 'certain', machines, frame, samples } as const;
      this.keep(machines.toSorted().join(), { tunnel, flow: undefined, needsConfirming: false });
      return;
    }
  }

  /** Adds one note for each kind. */
  finish(notices: Notices): Tunnel[] {
    const tunnels = [...this.found.values()].flatMap((ofOneKind) => {
      const standing = [...ofOneKind.values()].filter(({ flow }) => (flow?.protocol ?? KEY) === KEY);
      const shown = new Set(standing.flatMap((each) => (each.needsConfirming ? [] : each.tunnel.machines)));
      return standing.map(({ tunnel }) => tunnel).filter(({ machines }) => machines.some((each) => shown.has(each)));
    });
    for (const [kind, ofOneKind] of groupBy(tunnels, ({ kind }) => kind)) {
      const surest = TUNNEL_CERTAINTIES.find((each) => ofOneKind.some(({ certainty }) => certainty === each));
      const notice = noticeOf(kind, surest as TunnelCertainty);
      for (const { certainty, frame } of ofOneKind) if (certainty === surest) notices.add(notice, frame);
    }
    return tunnels;
  }

  /** Undefined while no signature has begun to fit, which is so for most flows. */
  private trialsOf(
    flow: Flow,
    signatures: readonly TunnelSignature[],
    begins: (signature: TunnelSignature) => boolean,
  ): TunnelTrial[] | undefined {
    const known = this.trials.get(flowKey(flow));
    let trials = known;
    for (const signature of signatures)
      if (begins(signature) && !trials?.some((trial) => trial.signature === signature))
        trials = [...(trials ?? []), new TunnelTrial(signature)];
    if (trials && trials !== known) this.trials.set(flowKey(flow), trials);
    return trials;
  }

  private judge(flow: Flow, trials: readonly TunnelTrial[], frame: Frame): boolean {
    const key = flowKey(flow);
    for (const trial of trials) {
      const { signature, run } = trial;
      const verdict = trial.judge();
      if (!verdict || !run[0] || (verdict !== 'certain' && this.found.get(signature.kind)?.has(key))) continue;
      const { src, dst } = run[0].direction;
      const needsConfirming = verdict === 'unconfirmed';
      const tunnel = {
        kind: signature.kind,
        certainty: needsConfirming ? 'certain' : verdict,
        machines: signature.showsOnlySender ? [src] : [src, dst],
        frame,
        samples: trial.samples(),
      };
      if (verdict === 'certain') this.found.get(signature.kind)?.delete(key);
      this.keep(key, { tunnel, flow, needsConfirming });
      if (verdict !== 'certain') continue;
      flow.protocol = KEY;
      this.trials.delete(key);
      return true;
    }
    if (trials.every(({ isEmpty }) => isEmpty)) this.trials.delete(key);
    return false;
  }

  /** Flows that await confirmation are counted apart, so that games' counters cannot crowd out a real tunnel. */
  private keep(key: number | string, found: Found): void {
    const { kind } = found.tunnel;
    const ofThisKind = this.found.get(kind) ?? new Map<number | string, Found>();
    this.found.set(kind, ofThisKind);
    if (ofThisKind.has(key)) return;
    const alike = [...ofThisKind.values()].filter(({ needsConfirming }) => needsConfirming === found.needsConfirming);
    if (alike.length < MOST_OF_ONE_KIND) ofThisKind.set(key, found);
  }
}

const noticeOf = ({ name, adapter }: TunnelKind, certainty: TunnelCertainty): NoticeKind => ({
  id: 'undecodable.tunnel',
  severity: 'note',
  describe: (count) =>
    `${count >= MOST_OF_ONE_KIND ? 'at least ' : ''}${counted(count, 'flow')} ${HEDGES[certainty]}belonged to ${name}, whose tunnel is not decoded from outside`,
  advice: `If the game runs through it, capture on ${adapter}.`,
});
