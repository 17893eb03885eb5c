import { INTERNET_CHECKSUM } from '../../core/checksums.js';
import { type Frame, relativeTime } from '../../core/flow.js';
import type { Notice } from '../../core/notice.js';
import type { Packet } from '../../core/packet.js';
import { UDP } from '../../net/ip.js';
import { ENCRYPTED_WIFI, ETHERNET, ETHERTYPE, UNSUPPORTED_LINK } from '../../net/link.js';
import { DAMAGED_HEADER, EMPTY_RECORD, INCOMPLETE_DATAGRAM, snapped } from '../../net/notices.js';

const LOCAL_EXPERIMENTAL = 0x88b5;
const WIFI = 105;
/** The header of a protected data frame, with no address in it. */
const PROTECTED_WIFI_FRAME = Buffer.concat([Buffer.of(0x08, 0x41)], 40);

/** A packet that keeps only its time, and what `LinkHeader.type` says of it if that is given. */
export function stubOf(packet: Packet, type = LOCAL_EXPERIMENTAL): Packet {
  const stub = (linkType: number, bytes: Buffer): Packet => ({
    ...packet,
    linkType,
    interfaceId: 0,
    bytes,
    originalLength: bytes.length,
  });
  // An empty record has no time either, and any other packet in its place would have one.
  if (packet.bytes.length === 0) return stub(ETHERNET, packet.bytes);
  if (type === UNSUPPORTED_LINK) return stub(packet.linkType, Buffer.alloc(1));
  if (type === ENCRYPTED_WIFI) return stub(WIFI, PROTECTED_WIFI_FRAME);
  const ethernet = Buffer.alloc(16);
  ethernet.writeUInt16BE(type, 12);
  return stub(ETHERNET, ethernet);
}

/** UDP from nowhere to nowhere, all zeros, of which `size` bytes are captured and `missing` are not. */
function emptyDatagram(packet: Packet, size: number, missing: number, isFragment: boolean): Packet {
  const stub = stubOf(packet, ETHERTYPE.ipv4);
  const bytes = Buffer.concat([stub.bytes], Math.max(size, 42));
  const header = bytes.subarray(14, 34);
  header.set([0x45, 0, 0, 0, 0, 0, isFragment ? 0x20 : 0, 0, 1, UDP]);
  header.writeUInt16BE(Math.min(0xffff, bytes.length + missing - 14), 2);
  header.writeUInt16BE(INTERNET_CHECKSUM.compute(header), 10);
  return { ...stub, bytes, originalLength: bytes.length + missing };
}

type MakeStub = (packet: Packet) => Packet;

/** By a notice's id, a stub that raises it again. */
const STUBS_BY_NOTICE = new Map<string, MakeStub>([
  [EMPTY_RECORD.id, stubOf],
  [DAMAGED_HEADER.id, (packet) => stubOf(packet, ETHERTYPE.ipv4)],
  [INCOMPLETE_DATAGRAM.id, (packet) => emptyDatagram(packet, 0, 0, true)],
  [
    snapped(0).id,
    (packet) => emptyDatagram(packet, packet.bytes.length, packet.originalLength - packet.bytes.length, false),
  ],
]);
const MOST_LANDMARKS = 1000;

/**
 * Packets that say something about the capture itself, whoever sent them: where it starts and ends, where its
 * clock steps, and that it cuts packets short. Without them a copy would seem to have seen more than it did.
 */
export class Landmarks {
  /** The number of the last packet with a time. */
  last = 0;
  private shift = 0;
  private readonly stubs = new Map<number, MakeStub>();

  pass(frame: Frame): void {
    const shift = Math.round(1000 * (frame.time - relativeTime(frame)));
    if ((this.last === 0 || shift !== this.shift) && this.stubs.size < MOST_LANDMARKS)
      this.stubs.set(this.last, stubOf).set(frame.number, stubOf);
    this.shift = shift;
    this.last = frame.number;
  }

  finish(notices: readonly Notice[]): void {
    this.stubs.set(this.last, stubOf);
    for (const { id, frames } of notices) {
      const stub = STUBS_BY_NOTICE.get(id);
      if (stub && frames[0]) this.stubs.set(frames[0], stub);
    }
  }

  /** Undefined unless the packet is one. */
  stubOf(packet: Packet): Packet | undefined {
    return this.stubs.get(packet.number)?.(packet);
  }
}
