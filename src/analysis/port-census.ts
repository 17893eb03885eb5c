import type { Direction } from '../core/flow.js';

export interface PortCount {
  readonly transport: 'tcp' | 'udp';
  readonly port: number;
  readonly count: number;
}

/** Counts payloads by port, to say what a capture with no game traffic holds instead. */
export class PortCounts {
  private readonly counts = new Map<number, number>();

  add({ flow, srcport, dstport }: Direction): void {
    const port = flow.opener?.dstport ?? Math.min(srcport, dstport);
    const key = flow.transport === 'tcp' ? port : port + 0x10000;
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  get busiest(): PortCount[] {
    return [...this.counts]
      .sort((a, b) => b[1] - a[1])
      .map(([key, count]) => ({ transport: key < 0x10000 ? 'tcp' : 'udp', port: key & 0xffff, count }));
  }
}
