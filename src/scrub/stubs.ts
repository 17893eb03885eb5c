import type { Packet } from '../core/packet.js';
import { ENCRYPTED_WIFI, ETHERNET, UNSUPPORTED_LINK } from '../net/link.js';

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
