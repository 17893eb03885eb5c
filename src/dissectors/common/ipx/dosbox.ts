// DOSBox's IPX over UDP: one packet in each datagram, between a client and the server that passes it on.
import type { BoundedMap } from '../../../core/bounded-map.js';
import { formatIpv4, isZero } from '../../../core/bytes.js';
import { Malformed } from '../../../core/cursor.js';
import { advance, type Datagram, destinationOf, endpoint, type Flow, sourceOf } from '../../../core/flow.js';
import { IPX_AT, IPX_HEADER, IpxFlows, ipxAddress, ipxLength, isSystemIpx } from '../../../core/ipx.js';
import type { Message } from '../../../core/message.js';
import type { DatagramDecoder, DatagramDissector, Decode, DissectionContext } from '../../../core/protocol.js';
import { Forwarded } from './forwarded.js';
import { dosboxHeader, IPX, type IpxType } from './layouts.js';
import { type Passenger, payloadReader, readHeader } from './packet.js';

const PORT = 213;
const REGISTRATION_SOCKET = 2;
const BUNDLE = 2;
/** As many well-formed datagrams prove a flow on any port. */
const ENOUGH_DATAGRAMS = 3;
const UNSEEN = "this carrier is from DOSBox's source; it has not been seen on the wire";

const isWellFormed = ({ bytes, missing }: Datagram): boolean => ipxLength(bytes, 0) === bytes.length + missing;
const isGames = (datagram: Datagram): boolean => isWellFormed(datagram) && !isSystemIpx(datagram.bytes, 0);

const isBundle = (bytes: Buffer): boolean =>
  bytes.readUInt16BE(IPX_AT.srcSocket) === 0 &&
  bytes[IPX_AT.packetType] === BUNDLE &&
  ipxLength(bytes, IPX_HEADER) !== undefined;

/** DOSBox's own ping is a bare header between the same sockets, but comes from network 0. */
function typeOf(bytes: Buffer): IpxType {
  const { dst, dstSocket, src, srcSocket } = IPX_AT;
  const isBare =
    ipxLength(bytes, 0) === IPX_HEADER &&
    bytes.readUInt16BE(dstSocket) === REGISTRATION_SOCKET &&
    bytes.readUInt16BE(srcSocket) === REGISTRATION_SOCKET;
  if (!isBare) return 'DATA';
  if (isZero(bytes, dst, dstSocket) && isZero(bytes, src, srcSocket)) return 'REGISTER';
  return bytes.readUInt32BE(dst) === 0 && bytes.readUInt32BE(src) === 1 ? 'REGISTERED' : 'DATA';
}

/** The IPX address that a `REGISTERED` message gives its client, and the UDP endpoint that this spells. */
export function assignedBy({ source: { bytes } }: Message): { address: string; seenAs: string } {
  const node = IPX_AT.dst + 4;
  return {
    address: ipxAddress(bytes, IPX_AT.dst),
    seenAs: endpoint(formatIpv4(bytes, node), bytes.readUInt16BE(node + 4)),
  };
}

/** The ends of the flows that were proved, each with the packets that proved it. */
class KnownEndpoints {
  readonly proofs: BoundedMap<string, readonly number[]>;

  constructor(context: DissectionContext) {
    this.proofs = context.table();
  }

  proofOf({ directions: [first] }: Flow): readonly number[] | undefined {
    return this.proofs.get(sourceOf(first)) ?? this.proofs.get(destinationOf(first));
  }
}

function partOf(datagram: Datagram, start: number, length: number): Datagram {
  const bytes = datagram.bytes.subarray(start, start + length);
  return { ...datagram, bytes, missing: length - bytes.length, flowOffset: advance(datagram.flowOffset, start) };
}

const decodeBundleHeader: Decode = (message, cursor) => message.readLayer(IPX, cursor, dosboxHeader);

/** Only what `scrub` needs to write a packet whose record another frame has. */
const decodeOpaque: Decode = (message, cursor) => {
  message.readLayer(IPX, cursor, dosboxHeader);
  message.mask('_forwarded', cursor.source, cursor.at, cursor.end);
};

/** A datagram that is no IPX may be anything. */
const decodeStray: Decode = (message, cursor) => {
  message.begin(IPX);
  message.mask('_stray', cursor.source, cursor.at, cursor.end);
  if (message.missing > 0) cursor.take(Math.min(IPX_HEADER, cursor.remaining));
  throw new Malformed('it does not start with an IPX header');
};

/** One client's flow with its server. */
class Leg implements DatagramDecoder {
  private readonly readPayload: Decode;
  private isAnchored = false;

  constructor(
    private readonly context: DissectionContext,
    passenger: Passenger,
  ) {
    this.readPayload = payloadReader(passenger, context);
  }

  receive(datagram: Datagram): void {
    if (!isWellFormed(datagram) || !isBundle(datagram.bytes)) {
      this.packet(datagram);
      return;
    }
    const { context } = this;
    const { bytes, missing, direction } = datagram;
    context.skipRecord(context.decode(direction, partOf(datagram, 0, IPX_HEADER), decodeBundleHeader));
    for (let at = IPX_HEADER; at < bytes.length; ) {
      const left = bytes.length + missing - at;
      const length = Math.min(left, ipxLength(bytes, at) ?? left);
      this.packet(partOf(datagram, at, length));
      at += length;
    }
  }

  private packet(datagram: Datagram): void {
    const { context } = this;
    const { bytes, direction, frame, flowOffset } = datagram;
    if (ipxLength(bytes, 0) === undefined) context.emit(direction, datagram, decodeStray);
    else if (isSystemIpx(bytes, 0)) return;
    else if (typeOf(bytes) !== 'DATA') context.emit(direction, datagram, this.decode);
    else {
      // Its copies share this address, so `scrub` gives them all the same bytes.
      const shared = flowOffset && { space: `ipx ${frame.number} ${flowOffset.offset}`, offset: 0 };
      const packet = { ...datagram, flowOffset: shared };
      const original = context.shared(Forwarded).originalOf(packet);
      // A flow's first datagrams are held until it is proved, so a copy can be decoded before its original.
      if (original && original.frame.number > frame.number) {
        context.skipRecord(context.decode(direction, datagram, decodeOpaque));
        return;
      }
      const to = original ? original.flowOffset : shared;
      if (to) context.duplicate(datagram, to);
      if (!original) context.emit(direction, packet, this.decode);
    }
  }

  private readonly decode: Decode = (message, cursor) => {
    const type = typeOf(cursor.bytes);
    if (!this.isAnchored) this.anchor(message);
    if (type === 'DATA') message.ends = this.context.shared(IpxFlows).locate(cursor.bytes, 0);
    readHeader(message, cursor, dosboxHeader, { type });
    message.remark(UNSEEN);
    if (type === 'DATA') this.readPayload(message, cursor);
    else if (type === 'REGISTER') message.info = 'REGISTER with an IPX server';
    else {
      const { address, seenAs } = assignedBy(message);
      message.info = `REGISTERED as ${address}, which is ${seenAs}`;
    }
  };

  /** Off the usual port, later packets decode only after those that proved this flow, or another of its server. */
  private anchor(message: Message): void {
    this.isAnchored = true;
    const { flow, srcport, dstport } = message.direction;
    if (srcport === PORT || dstport === PORT) return;
    const known = this.context.shared(KnownEndpoints);
    message.dependOn(known.proofOf(flow));
    message.anchorFlow();
    for (const end of flow.directions.map(sourceOf)) known.proofs.obtain(end, () => flow.dependencies);
  }
}

export const dosboxDissector = (passenger: Passenger): DatagramDissector => ({
  ports: [PORT],
  resembles: ({ bytes }) => passenger.resembles(bytes),
  probe(datagram, isOnItsPort, earlier, context) {
    if (!isWellFormed(datagram)) return 'no';
    const { bytes, direction } = datagram;
    // NetWare's own tunnel has the same form and port.
    if (isSystemIpx(bytes, 0)) return earlier.some(isGames) ? 'more' : 'no';
    const isProved =
      isOnItsPort ||
      typeOf(bytes) !== 'DATA' ||
      passenger.isEvident(bytes, isBundle(bytes) ? 2 * IPX_HEADER : IPX_HEADER) ||
      context.shared(KnownEndpoints).proofOf(direction.flow) !== undefined ||
      earlier.filter(isGames).length + 1 >= ENOUGH_DATAGRAMS;
    return isProved ? 'yes' : 'more';
  },
  connect: (_, context) => new Leg(context, passenger),
});
