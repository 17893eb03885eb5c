import type { Direction, Frame } from './flow.js';

/** A VPN, or another tunnel whose content is not decoded. */
export interface TunnelKind {
  readonly name: string;
  /** The adapter that shows the traffic inside it, to complete "capture on …". */
  readonly adapter: string;
}

/** Surest first. */
export const TUNNEL_CERTAINTIES = ['certain', 'probable', 'possible'] as const;
export type TunnelCertainty = (typeof TUNNEL_CERTAINTIES)[number];

/** A datagram, or a message in a stream, that may be a tunnel's. */
export interface TunnelPacket {
  readonly direction: Direction;
  /** Its first `TUNNEL_HEAD` bytes at least, unless it or the capture is shorter. In a stream, from its length on. */
  readonly bytes: Buffer;
  /** On the wire. */
  readonly size: number;
  /** Whether the capture holds nothing of its flow before it. */
  readonly isFirst: boolean;
  /** Whether it ends where its TCP segment does. */
  readonly endsSegment: boolean;
}

export const TUNNEL_HEAD = { udp: 48, tcp: 32 } as const;

export type ByteRange = readonly [start: number, end: number];

/** One way in which the packets of a flow show a tunnel. */
export interface TunnelSignature {
  readonly kind: TunnelKind;
  readonly transport: keyof typeof TUNNEL_HEAD;
  /** Over TCP: the big-endian length that leads each message. */
  readonly length?: { readonly size: 2 | 4; readonly countsItself?: boolean };
  /** Over UDP: a datagram that does not fit is passed over, where otherwise the count starts again. */
  readonly allowsOthers?: boolean;
  /** The other end is some other service's, such as a DNS server. */
  readonly showsOnlySender?: boolean;
  /** `run` holds the packets that have fitted so far. */
  fits(packet: TunnelPacket, run: readonly TunnelPacket[]): boolean;
  /** `unconfirmed` counts only if another flow of one of the two machines shows the same kind. */
  judge(run: readonly TunnelPacket[]): TunnelCertainty | 'unconfirmed' | undefined;
  /** What a scrubbed copy needs of a packet to be judged the same: harmless bytes, and ids that get stand-ins. */
  shown(packet: TunnelPacket): { readonly kept?: readonly ByteRange[]; readonly replaced?: readonly ByteRange[] };
}

/** Tunnels that run straight over IP. */
export interface IpTunnelSignature {
  readonly kind: TunnelKind;
  readonly ipProtocol: number;
  /** The bytes that start the payload and show the kind, or undefined if it is not of this kind. */
  shownIn(payload: Buffer): Buffer | undefined;
}

/** A packet that shows a tunnel, with the harmless bytes that do so. The rest of its payload may be zeros. */
export interface TunnelSample {
  readonly frame: number;
  readonly parts: readonly { readonly at: number; readonly bytes: Buffer }[];
}

/** One flow of a tunnel, seen from outside. */
export interface Tunnel {
  readonly kind: TunnelKind;
  readonly certainty: TunnelCertainty;
  /** The addresses that run it. Across a NAT, one is the router's. */
  readonly machines: readonly string[];
  /** Where it became known. */
  readonly frame: Frame;
  readonly samples: readonly TunnelSample[];
}
