import { FILTERED_PLACEHOLDER, type FilteredPacket, PortFilter } from '../../analysis/vantage/port-filter.js';
import { INTERNET_CHECKSUM } from '../../core/checksums.js';
import { relativeTime } from '../../core/flow.js';
import type { Notice } from '../../core/notice.js';
import type { Packet } from '../../core/packet.js';
import { UDP } from '../../net/ip.js';
import { ENCRYPTED_WIFI, ETHERNET, ETHERTYPE, UNSUPPORTED_LINK } from '../../net/link.js';
import { DAMAGED_HEADER, EMPTY_RECORD, INCOMPLETE_DATAGRAM, snapped } from '../../net/notices.js';

const LOCAL_EXPERIMENTAL = 0x88b5;
const WIFI = 105;
/** The header of a protected data frame, with no address in it. */
const PROTECTED_WIFI_FRAME = Buffer.concat([Buffer.of(0x08, 0x41)], 40);

/** A packet that keeps only its time and, if given, its `LinkHeader.type`. */
export function placeholderOf(packet: Packet, type = LOCAL_EXPERIMENTAL): Packet {
  const placeholder = (linkType: number, bytes: Buffer): Packet => ({
    ...packet,
    linkType,
    interfaceId: 0,
    bytes,
    originalLength: bytes.length,
  });
  // An empty record has no time either, and any other packet in its place would have one.
  if (packet.bytes.length === 0) return placeholder(ETHERNET, packet.bytes);
  if (type === UNSUPPORTED_LINK) return placeholder(packet.linkType, Buffer.alloc(1));
  if (type === ENCRYPTED_WIFI) return placeholder(WIFI, PROTECTED_WIFI_FRAME);
  const ethernet = Buffer.alloc(16);
  ethernet.writeUInt16BE(type, 12);
  return placeholder(ETHERNET, ethernet);
}

/** A UDP packet whose addresses, ports and payload are all zeros, of which `size` bytes are captured and `missing` are not. */
function emptyDatagram(packet: Packet, size: number, missing: number, isFragment: boolean): Packet {
  const placeholder = placeholderOf(packet, ETHERTYPE.ipv4);
  const bytes = Buffer.concat([placeholder.bytes], Math.max(size, 42));
  const header = bytes.subarray(14, 34);
  header.set([0x45, 0, 0, 0, 0, 0, isFragment ? 0x20 : 0, 0, 1, UDP]);
  header.writeUInt16BE(Math.min(0xffff, bytes.length + missing - 14), 2);
  header.writeUInt16BE(INTERNET_CHECKSUM.compute(header), 10);
  return { ...placeholder, bytes, originalLength: bytes.length + missing };
}

type MakePlaceholder = (packet: Packet) => Packet;

/** By a notice's id, a placeholder that raises it again. */
const BY_NOTICE = new Map<string, MakePlaceholder>([
  [EMPTY_RECORD.id, placeholderOf],
  [DAMAGED_HEADER.id, (packet) => placeholderOf(packet, ETHERTYPE.ipv4)],
  [INCOMPLETE_DATAGRAM.id, (packet) => emptyDatagram(packet, 0, 0, true)],
  [
    snapped(0).id,
    (packet) => emptyDatagram(packet, packet.bytes.length, packet.originalLength - packet.bytes.length, false),
  ],
]);
const MOST_CLOCK_JUMPS = 500;

/**
 * Stands in for other programs' packets that show something of the capture itself: where it starts and ends, where
 * its clock jumps, that it cuts packets short, and that it has no filter on a port. Without them a copy would seem to
 * have seen more than it did, or less.
 */
export class Placeholders {
  /** The number of the last packet with a time. */
  lastFrame = 0;
  private shift = 0;
  private readonly portFilter = new PortFilter();
  private readonly byFrame = new Map<number, MakePlaceholder>();

  add(packet: FilteredPacket): void {
    const { frame } = packet;
    this.portFilter.packet(packet);
    const shift = Math.round(1000 * (frame.time - relativeTime(frame)));
    if ((this.lastFrame === 0 || shift !== this.shift) && this.byFrame.size < 2 * MOST_CLOCK_JUMPS)
      this.byFrame.set(this.lastFrame, this.empty).set(frame.number, this.empty);
    this.shift = shift;
    this.lastFrame = frame.number;
  }

  finish(notices: readonly Notice[]): void {
    for (const number of [this.lastFrame, this.portFilter.ruledOutAt]) if (number) this.byFrame.set(number, this.empty);
    for (const { id, frames } of notices) {
      const make = BY_NOTICE.get(id);
      if (make && frames[0]) this.byFrame.set(frames[0], make);
    }
  }

  /** The frame for a packet of which only the time is kept. */
  readonly empty: MakePlaceholder = (packet) =>
    placeholderOf(packet, this.portFilter.ruledOutAt === undefined ? FILTERED_PLACEHOLDER : LOCAL_EXPERIMENTAL);

  /** Undefined for a packet that needs none. */
  for(packet: Packet): Packet | undefined {
    return this.byFrame.get(packet.number)?.(packet);
  }
}
