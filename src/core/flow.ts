import { type HeaderValues, NO_PORT } from './header-values.js';
import type { Layer } from './layer.js';
import type { ExpertKind } from './layer-kind.js';
import type { NoticeKind } from './notice.js';
import type { Publication } from './published.js';
import { sixDigits, threeDigits } from './text.js';

export interface Frame {
  readonly number: number;
  readonly seconds: number;
  readonly nanoseconds: number;
  /** Seconds since the capture's first packet, with the steps back of its clock left out. */
  readonly time: number;
  /** The same by the timestamps alone, as Wireshark shows it. */
  readonly stampedTime?: number;
  /** The numbers of all the packets, when this one completed a fragmented IP datagram. */
  fragments?: readonly number[];
  /** Present only when one of tshark's fields of a packet was asked for. */
  headers?: HeaderValues;
}

export const epochTime = ({ seconds, nanoseconds }: Frame): string =>
  `${seconds}.${sixDigits(Math.floor(nanoseconds / 1000))}${threeDigits(nanoseconds)}`;
export const NO_PACKETS: readonly number[] = [];
export const packetsOf = (frame: Frame): readonly number[] => frame.fragments ?? [frame.number];

/** IPX has sockets for ports, and addresses of its own. */
export type Transport = 'tcp' | 'udp' | 'ipx';

/** One conversation between two endpoints. */
export interface Flow {
  readonly transport: Transport;
  /** Counts from 0 for each transport, as Wireshark's `tcp.stream` does. */
  readonly stream: number;
  readonly directions: readonly [Direction, Direction];
  /** The direction that opened the connection, when the handshake was captured. */
  opener: Direction | undefined;
  /** The key of the protocol that claimed the flow. */
  protocol: string | undefined;
  /** With provenance: packets without which no later message of the flow would decode, such as its opening. */
  dependencies: readonly number[];
  /** What its dissector tracks for a model. It goes when the flow is forgotten, though an analysis may keep the flow. */
  published: Publication | undefined;
}

export interface Direction {
  readonly flow: Flow;
  readonly index: 0 | 1;
  readonly src: string;
  readonly dst: string;
  readonly srcport: number;
  readonly dstport: number;
}

/** Stands for a flow in a table without keeping its buffers alive. */
export const flowKey = ({ transport, stream }: Flow): number =>
  3 * stream + (transport === 'tcp' ? 0 : transport === 'udp' ? 1 : 2);

export const transportOfKey = (key: number): Transport => (key % 3 === 0 ? 'tcp' : key % 3 === 1 ? 'udp' : 'ipx');

export const reverse = (direction: Direction): Direction => direction.flow.directions[direction.index === 0 ? 1 : 0];

export const endpoint = (address: string, port: number): string =>
  port === NO_PORT ? address : address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
export const sourceOf = (direction: Direction): string => endpoint(direction.src, direction.srcport);
export const destinationOf = (direction: Direction): string => endpoint(direction.dst, direction.dstport);

/** Seconds from one frame to another, without the noise of subtracting floats. */
export const stampedGap = (from: Frame, to: Frame): number =>
  ((to.seconds - from.seconds) * 1e9 + (to.nanoseconds - from.nanoseconds)) / 1e9;

export const relativeTime = (frame: Frame): number => frame.stampedTime ?? frame.time;

const shiftOf = (frame: Frame): number => frame.time - relativeTime(frame);

/** Never negative, whatever the capture's clock did. */
export const elapsed = (from: Frame, to: Frame): number =>
  Math.max(0, Math.round(1e9 * (stampedGap(from, to) + shiftOf(to) - shiftOf(from))) / 1e9);

/**
 * An address for bytes that every copy of them shares: an offset in a TCP direction, in an ENet
 * command or in a datagram. It leads from a field back to each packet that carried it.
 */
export interface FlowOffset {
  readonly space: string;
  readonly offset: number;
}

/** The part of a message that one packet carried. */
export interface PacketPart {
  readonly packet: Frame;
  readonly flowOffset: FlowOffset;
  readonly length: number;
}

/** Bytes that one packet contributed to a flow. */
export interface Chunk {
  readonly bytes: Buffer;
  /** Bytes that the snapshot length cut off its end. */
  readonly missing: number;
  /** The frame at which the bytes became readable. */
  readonly frame: Frame;
  /** The frame that carried them, which is earlier if they came out of order. */
  readonly packet: Frame;
  /** Present only when provenance was asked for. */
  readonly flowOffset: FlowOffset | undefined;
  /** The sender's write went on past these bytes, so their end is no sign of a message's end. */
  readonly continues?: boolean;
  /** In place of `flowOffset`, for bytes that were joined from several packets. */
  readonly packetParts?: readonly PacketPart[] | undefined;
  /** The layer between the transport and the stream, such as an ENet command. */
  readonly carrier: Layer | undefined;
}

/** For keeping: a view would keep the whole read buffer alive. */
export function copyOf({ bytes, missing, frame, packet, flowOffset, carrier, continues, packetParts }: Chunk): Chunk {
  return { bytes: Buffer.from(bytes), missing, frame, packet, flowOffset, carrier, continues, packetParts };
}

export const advance = (flowOffset: FlowOffset | undefined, by: number): FlowOffset | undefined =>
  flowOffset && { space: flowOffset.space, offset: flowOffset.offset + by };

export interface Datagram extends Chunk {
  readonly direction: Direction;
}

/** How a carrier's lost data is reported: once for the capture, and on the message that follows it. */
export interface GapKind {
  readonly notice: NoticeKind;
  readonly expert: ExpertKind;
}

export interface Gap {
  /** Given by every carrier but TCP. */
  readonly kind?: GapKind;
  /** Undefined where the carrier counts packets rather than bytes. */
  readonly length: number | undefined;
  readonly cause: 'lost' | 'snapped' | 'limit';
  readonly frame: Frame;
}

/** Takes the ordered bytes of a connection, whether TCP or ENet carried them. */
export interface StreamSink {
  data(direction: Direction, chunk: Chunk): void;
  gap(direction: Direction, gap: Gap): void;
  /** `closed` tells a close by the sender from the capture merely ending. */
  end(direction: Direction, frame: Frame, closed: boolean): void;
}

/** Why a machine says that a packet could not be delivered. */
export interface IcmpError {
  readonly reason:
    | 'port_closed'
    | 'unreachable'
    | 'prohibited'
    | 'too_big'
    | 'hop_limit'
    | 'fragments_lost'
    | 'bad_header';
  /** The address of the machine that says so: the destination, or a router on the way. */
  readonly reporter: string;
  /** With `too_big`: the largest packet that would pass. */
  readonly mtu: number | undefined;
}

/** What happened to a connection, as opposed to what was said on it. */
export interface FlowEvent {
  readonly kind: 'connect' | 'accept' | 'close' | 'reset' | 'resend' | 'gap' | 'icmp';
  /** For `icmp`, that of the packet which was not delivered. */
  readonly direction: Direction;
  readonly frame: Frame;
  /** Present for `icmp`. */
  readonly error?: IcmpError;
}
