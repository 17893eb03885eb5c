// What the link layer and the dissector both need of IPX. Its integers are big-endian.

import type { BoundedMap } from './bounded-map.js';
import { type Datagram, type Direction, type Flow, NO_PACKETS } from './flow.js';
import type { Publication } from './published.js';

export const IPX_HEADER = 30;
/** Where each field of the header starts. An address is a network of 4 bytes and a node of 6. */
export const IPX_AT = { length: 2, packetType: 5, dst: 6, dstSocket: 16, src: 18, srcSocket: 28 } as const;
const NO_CHECKSUM = 0xffff;

/** The ways to put IPX in an Ethernet frame. A machine hears only the one that it is set to. */
export const FRAME_TYPES = ['Ethernet II', '802.3', '802.2', 'SNAP'] as const;
export type FrameType = (typeof FRAME_TYPES)[number];

/** An IPX packet with no IP under it. PPP has no frame type. */
export interface NativeIpx extends Datagram {
  readonly frameType: FrameType | undefined;
}

/** The length of the packet at `at`, if a whole header with no checksum is there. */
export function ipxLength(bytes: Buffer, at: number): number | undefined {
  if (bytes.length - at < IPX_HEADER || bytes.readUInt16BE(at) !== NO_CHECKSUM) return undefined;
  const length = bytes.readUInt16BE(at + IPX_AT.length);
  return length >= IPX_HEADER ? length : undefined;
}

const isSystemSocket = (socket: number): boolean =>
  (socket >= 0x0451 && socket <= 0x0457) || (socket >= 0x0550 && socket <= 0x0555);

/** NetWare's and Windows' own traffic, which holds logins, files and machines' names. */
export const isSystemIpx = (bytes: Buffer, at: number): boolean =>
  isSystemSocket(bytes.readUInt16BE(at + IPX_AT.dstSocket)) ||
  isSystemSocket(bytes.readUInt16BE(at + IPX_AT.srcSocket));

/** As Wireshark writes it: the network, a dot and the node. */
export const ipxAddress = (bytes: Buffer, at: number): string =>
  `${bytes.toString('hex', at, at + 4)}.${bytes.toString('hex', at + 4, at + 10)}`;

/** The flows between IPX sockets, whatever carries them. A direction's ports are the sockets. */
export class IpxFlows {
  private readonly byEnds: BoundedMap<string, Flow>;
  private opened = 0;

  constructor(context: { table<K, V>(): BoundedMap<K, V> }) {
    this.byEnds = context.table();
  }

  /** The direction of the packet whose header is at `at`. */
  locate(bytes: Buffer, at: number): Direction {
    const from = bytes.toString('latin1', at + IPX_AT.src, at + IPX_HEADER);
    const to = bytes.toString('latin1', at + IPX_AT.dst, at + IPX_AT.src);
    const flow = this.byEnds.obtain(from <= to ? from + to : to + from, () => this.open(bytes, at));
    const [first, second] = flow.directions;
    const isFirst =
      first.srcport === bytes.readUInt16BE(at + IPX_AT.srcSocket) && first.src === ipxAddress(bytes, at + IPX_AT.src);
    return isFirst ? first : second;
  }

  private open(bytes: Buffer, at: number): Flow {
    const [src, dst] = [ipxAddress(bytes, at + IPX_AT.src), ipxAddress(bytes, at + IPX_AT.dst)];
    const [srcport, dstport] = [bytes.readUInt16BE(at + IPX_AT.srcSocket), bytes.readUInt16BE(at + IPX_AT.dstSocket)];
    return new IpxFlow(this.opened++, src, dst, srcport, dstport);
  }
}

class IpxFlow implements Flow {
  readonly transport = 'ipx';
  readonly directions: readonly [Direction, Direction];
  opener: Direction | undefined = undefined;
  protocol: string | undefined = undefined;
  dependencies = NO_PACKETS;
  published: Publication | undefined = undefined;

  constructor(
    readonly stream: number,
    src: string,
    dst: string,
    srcport: number,
    dstport: number,
  ) {
    this.directions = [
      { flow: this, index: 0, src, dst, srcport, dstport },
      { flow: this, index: 1, src: dst, dst: src, srcport: dstport, dstport: srcport },
    ];
  }
}
