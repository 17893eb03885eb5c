import type { Packet } from '../../core/packet.js';
import { contentFingerprint, mix } from '../../net/fingerprint.js';
import { type IpHeader, TCP } from '../../net/ip.js';
import type { Batches, FilePacket } from './joined.js';
import { ipOf, secondsOf } from './survey.js';

/** One end of a flow, as two files name it across a NAT. */
export interface Renaming {
  readonly from: { readonly address: string; readonly port: number };
  readonly to: { readonly address: string; readonly port: number };
}

/** How a further view fits the first. */
export interface Fit {
  /** The seconds by which its clock is ahead. */
  readonly offset: number;
  readonly renamings: readonly Renaming[];
}

/** A packet that is under way as a recording begins or ends is at both ends within this. */
const FLIGHT_SECONDS = 2;
const MOST_REMEMBERED = 1 << 17;
/** Keeps the views' interfaces apart. */
const INTERFACES_OF_A_VIEW = 256;

const ipv4Bytes = (address: string): number[] => address.split('.').map(Number);

/**
 * The same both ways: a TCP connection, or all other traffic of one protocol between two machines. Games send UDP from
 * one port to another, and a fragment has no ports.
 */
function flowOf({ packet, sourceAt, addressSize, protocol, ports }: IpHeader): number {
  const end = (side: 0 | 1): number => {
    const at = sourceAt + side * addressSize;
    const port = protocol === TCP ? (ports?.[side] ?? 0) : 0;
    return mix(Math.imul(port + 1, 0x9e3779b1), packet, at, at + addressSize);
  };
  return (end(0) + end(1) + protocol) | 0;
}

const identityOf = (ip: IpHeader): number => Math.imul(contentFingerprint(ip), 31) ^ ip.id;

/** What the views so far hold: when they ran, their flows, and their packets near the beginning and the end. */
export class Coverage {
  private readonly flows = new Set<number>();
  private readonly edges = new Set<number>();

  constructor(
    readonly start: number,
    readonly end: number,
  ) {}

  add(packet: Packet): void {
    const ip = ipOf(packet);
    if (!ip) return;
    const time = secondsOf(packet);
    if (this.flows.size < MOST_REMEMBERED) this.flows.add(flowOf(ip));
    const isAtEdge = Math.min(time - this.start, this.end - time) < 2 * FLIGHT_SECONDS;
    if (isAtEdge && this.edges.size < MOST_REMEMBERED) this.edges.add(identityOf(ip));
  }

  /** Whether this view speaks for the packet, by holding it or by showing that it never came. */
  speaksFor(packet: Packet): boolean {
    const time = secondsOf(packet);
    const outside = Math.max(this.start - time, time - this.end);
    if (outside > FLIGHT_SECONDS) return false;
    const ip = ipOf(packet);
    // What is not IP stays on its own network, where both files would hold it.
    if (!ip) return outside <= 0;
    if (!this.flows.has(flowOf(ip))) return false;
    if (this.edges.has(identityOf(ip))) return true;
    // TCP would otherwise have a hole where a segment was under way at the end.
    return outside < (ip.protocol === TCP ? -FLIGHT_SECONDS : 0);
  }
}

/** A view's packets with the first view's clock and addresses. Checksums are left as they were. */
export function fitted(batches: Batches, { offset, renamings }: Fit, view: number): Batches {
  const ipv4 = renamings.filter(({ from, to }) => !`${from.address}${to.address}`.includes(':'));
  const addresses = new Map(ipv4.map(({ from, to }) => [from.address, ipv4Bytes(to.address)]));
  const ports = new Map(ipv4.map(({ from, to }) => [`${from.address} ${from.port}`, to.port]));
  function renamed(packet: Packet): Buffer {
    const ip = addresses.size > 0 ? ipOf(packet) : undefined;
    if (!ip) return packet.bytes;
    const bytes = Buffer.from(packet.bytes);
    for (const [side, address] of [ip.source, ip.destination].entries()) {
      bytes.set(addresses.get(address) ?? [], ip.sourceAt + 4 * side);
      const port = ports.get(`${address} ${ip.ports?.[side]}`);
      if (port !== undefined) bytes.writeUInt16BE(port, ip.start + 2 * side);
    }
    return bytes;
  }
  function fit(packet: Packet): Packet {
    const nanoseconds = packet.nanoseconds - Math.round(offset * 1e9);
    const carried = Math.floor(nanoseconds / 1e9);
    return {
      ...packet,
      seconds: packet.seconds + carried,
      nanoseconds: nanoseconds - carried * 1e9,
      interfaceId: packet.interfaceId + view * INTERFACES_OF_A_VIEW,
      bytes: renamed(packet),
    };
  }
  return async function* (damage) {
    for await (const batch of batches(damage)) yield batch.map(({ file, packet }) => ({ file, packet: fit(packet) }));
  };
}

/** All of `first`, and in their places the packets of `further` that none of `coverages` speaks for. */
export const merged = (first: Batches, further: Batches, coverages: readonly Coverage[]): Batches =>
  async function* (damage) {
    const others = further(damage);
    let waiting: readonly FilePacket[] = [];
    let at = 0;
    async function refill(): Promise<boolean> {
      const { done, value } = await others.next();
      if (done) return false;
      [waiting, at] = [value.filter(({ packet }) => !coverages.some((each) => each.speaksFor(packet))), 0];
      return true;
    }
    try {
      let hasMore = true;
      for await (const batch of first(damage)) {
        const ready: FilePacket[] = [];
        for (const each of batch) {
          const time = secondsOf(each.packet);
          while (hasMore) {
            const other = waiting[at];
            if (other && secondsOf(other.packet) >= time) break;
            if (other) ready.push(waiting[at++] as FilePacket);
            else {
              yield ready.splice(0);
              hasMore = await refill();
            }
          }
          ready.push(each);
        }
        yield ready;
      }
      do yield waiting.slice(at);
      while (hasMore && (await refill()));
    } finally {
      await others.return();
    }
  };
