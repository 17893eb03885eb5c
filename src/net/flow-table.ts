import { type Direction, type Flow, NO_PACKETS, type Transport } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Publication } from '../core/published.js';
import type { TableShare } from '../core/table-share.js';
import type { IpHeader } from './ip.js';

/** What the table needs of the state that it keeps for a flow. */
export interface Tracked {
  readonly isClosed: boolean;
  finish(): void;
}

const BUCKETS = 8192;

/** Per run, so that no capture can be built to collide. */
const SEED = (Math.random() * 2 ** 32) | 1;

function hashEndpoint(address: number | string, port: number): number {
  let hash = SEED;
  if (typeof address === 'number') hash = Math.imul(hash ^ address, 0x9e3779b1);
  else for (let at = 0; at < address.length; at++) hash = Math.imul(hash ^ address.charCodeAt(at), 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15) ^ port, 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

const hashFlow = (source: number | string, srcport: number, destination: number | string, dstport: number): number =>
  (hashEndpoint(source, srcport) + hashEndpoint(destination, dstport)) & (BUCKETS - 1);

export class TableFlow<T> implements Flow {
  readonly directions: readonly [Direction, Direction];
  opener: Direction | undefined = undefined;
  protocol: string | undefined = undefined;
  dependencies = NO_PACKETS;
  published: Publication | undefined = undefined;
  /** Undefined once it has left the table, since an analysis may keep the flow for longer. */
  state: T | undefined = undefined;
  lastUsed = 0;
  nextInBucket: TableFlow<T> | undefined = undefined;
  readonly sourceKey: number | string;
  readonly destinationKey: number | string;

  constructor(
    readonly transport: Transport,
    readonly stream: number,
    readonly hash: number,
    ip: IpHeader,
    srcport: number,
    dstport: number,
  ) {
    const { source: src, destination: dst } = ip;
    this.sourceKey = ip.addressKey(ip.sourceAt);
    this.destinationKey = ip.addressKey(ip.sourceAt + ip.addressSize);
    this.directions = [
      { flow: this, index: 0, src, dst, srcport, dstport },
      { flow: this, index: 1, src: dst, dst: src, srcport: dstport, dstport: srcport },
    ];
  }
}

/** The flows of one transport. A lookup builds no string for IPv4. */
export class FlowTable<T extends Tracked> {
  private readonly buckets = new Array<TableFlow<T> | undefined>(BUCKETS).fill(undefined);
  private size = 0;
  private opened = 0;
  private clock = 0;

  constructor(
    private readonly transport: Transport,
    private readonly createState: (flow: Flow) => T,
    private readonly onForget: (flow: Flow) => void,
    private readonly share: TableShare,
  ) {}

  private get limit(): number {
    return this.share.of(LIMITS.flows);
  }

  stateOf(direction: Direction): T {
    return (direction.flow as TableFlow<T>).state as T;
  }

  /** The packet's direction in its flow, if there is one. */
  find(ip: IpHeader, srcport: number, dstport: number): Direction | undefined {
    const source = ip.addressKey(ip.sourceAt);
    const destination = ip.addressKey(ip.sourceAt + ip.addressSize);
    const hash = hashFlow(source, srcport, destination, dstport);
    for (let flow = this.buckets[hash]; flow; flow = flow.nextInBucket) {
      const forward = flow.directions[0];
      const isForward =
        forward.srcport === srcport &&
        forward.dstport === dstport &&
        flow.sourceKey === source &&
        flow.destinationKey === destination;
      if (
        isForward ||
        (forward.srcport === dstport &&
          forward.dstport === srcport &&
          flow.sourceKey === destination &&
          flow.destinationKey === source)
      ) {
        flow.lastUsed = ++this.clock;
        return isForward ? forward : flow.directions[1];
      }
    }
    return undefined;
  }

  /** The same, but the flow is made if it is new. */
  locate(ip: IpHeader, srcport: number, dstport: number): Direction {
    return this.find(ip, srcport, dstport) ?? this.open(ip, srcport, dstport);
  }

  private open(ip: IpHeader, srcport: number, dstport: number): Direction {
    if (this.size >= this.limit) this.makeRoom();
    const hash = hashFlow(ip.addressKey(ip.sourceAt), srcport, ip.addressKey(ip.sourceAt + ip.addressSize), dstport);
    const flow = new TableFlow<T>(this.transport, this.opened++, hash, ip, srcport, dstport);
    flow.state = this.createState(flow);
    flow.lastUsed = ++this.clock;
    flow.nextInBucket = this.buckets[hash];
    this.buckets[hash] = flow;
    this.size++;
    return flow.directions[0];
  }

  remove(flow: Flow): void {
    const removed = flow as TableFlow<T>;
    let before = this.buckets[removed.hash];
    if (before !== removed) {
      while (before && before.nextInBucket !== removed) before = before.nextInBucket;
      if (before) before.nextInBucket = removed.nextInBucket;
    } else this.buckets[removed.hash] = removed.nextInBucket;
    removed.nextInBucket = undefined;
    this.size--;
    removed.state?.finish();
    removed.state = undefined;
    removed.published = undefined;
  }

  finish(): void {
    for (const flow of this.all().sort((a, b) => a.stream - b.stream)) this.remove(flow);
  }

  private all(): TableFlow<T>[] {
    const flows: TableFlow<T>[] = [];
    for (const first of this.buckets) {
      for (let flow: TableFlow<T> | undefined = first; flow; flow = flow.nextInBucket) flows.push(flow);
    }
    return flows;
  }

  /** Forgets a quarter of the flows: the idlest of those that are closed or no game's, then the idlest. */
  private makeRoom(): void {
    const isLive = (flow: TableFlow<T>): boolean => flow.protocol !== undefined && !flow.state?.isClosed;
    // A flow that has only just begun has had no chance to be claimed.
    const isWorthKeeping = (flow: TableFlow<T>): boolean => isLive(flow) || flow.stream > this.opened - this.limit / 8;
    const rank = (flow: TableFlow<T>): number => flow.lastUsed + (isWorthKeeping(flow) ? this.clock : 0);
    const ranked = this.all().sort((a, b) => rank(a) - rank(b));
    for (const flow of ranked.slice(0, this.size - (3 * this.limit) / 4)) {
      if (isLive(flow)) this.onForget(flow);
      this.remove(flow);
    }
  }
}
