import type { BoundedMap } from '../core/bounded-map.js';
import type { Direction, Frame, Transport } from '../core/flow.js';
import { extended, type Run, type Tables } from './clock.js';

/** Where a capture was made, and so what its silence can prove. Its answers are final only at the capture's end. */
export class Vantage {
  private readonly paths: BoundedMap<string, Run>;
  private readonly senders: BoundedMap<string, Frame>;
  private readonly receivers: BoundedMap<string, Frame>;
  /** The addresses that are an end of every flow so far. */
  private common: readonly string[] | undefined = undefined;
  private lastLoss: Frame | undefined = undefined;

  constructor(tables: Tables) {
    [this.paths, this.senders, this.receivers] = [tables.create(), tables.create(), tables.create()];
  }

  packet({ src, dst, flow }: Direction, frame: Frame): void {
    const key = `${src} ${dst} ${flow.transport}`;
    this.paths.set(key, extended(this.paths.get(key), frame));
    this.senders.set(src, frame);
    this.receivers.set(dst, frame);
    this.common = (this.common ?? [src, dst]).filter((address) => address === src || address === dst);
  }

  noteLoss(frame: Frame): void {
    this.lastLoss = frame;
  }

  /** The packets from one address to another, of any program. */
  heard(src: string, dst: string, transport: Transport): Run | undefined {
    return this.paths.get(`${src} ${dst} ${transport}`);
  }

  lastHeardFrom(address: string): Frame | undefined {
    return this.senders.get(address);
  }

  /** Whether the capture was made on this machine, so that a packet in it has left the machine or reached it. */
  isAt(address: string): boolean {
    return this.common?.length === 1 && this.common[0] === address;
  }

  /** Whether the capture would hold what `address` sends. `port` is the destination, for a capture with a filter. */
  seesSentBy(address: string, _transport: Transport, _port?: number): boolean {
    return this.common?.includes(address) === true && this.senders.get(address) !== undefined;
  }

  /** Whether the capture would hold what reaches `address`. */
  seesSentTo(address: string, _transport: Transport, _port?: number): boolean {
    return this.common?.includes(address) === true && this.receivers.get(address) !== undefined;
  }

  /** Whether the absence of packets from `src` to `dst` shows that none was sent, or that none arrived. */
  couldHear(src: string, dst: string, transport: Transport, port?: number): boolean {
    const isHeard = this.heard(src, dst, transport) !== undefined;
    return isHeard || this.seesSentBy(src, transport, port) || this.seesSentTo(dst, transport, port);
  }

  /** Whether the capture itself is known to have dropped packets, so that one missing datagram proves nothing. */
  get dropsPackets(): boolean {
    return this.lastLoss !== undefined;
  }
}
