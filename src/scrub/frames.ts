// Frames are built anew, never edited: link headers, IP options and trailers can hold process names and addresses.
import { INTERNET_CHECKSUM } from '../core/checksums.js';
import type { Direction } from '../core/flow.js';
import { type IpHeader, TCP } from '../net/ip.js';
import { ETHERTYPE, type LinkHeader } from '../net/link.js';
import type { Identities } from './identities.js';
import { replaceMac } from './marked-fields.js';
import { addressBytes } from './spellings.js';

export const ETHERNET = 1;
const [ETHERNET_HEADER, UDP_HEADER, TCP_HEADER] = [14, 8, 20];
const LOCAL_EXPERIMENTAL = 0x88b5;
/** MSS, window scale, SACK and timestamps. */
const HARMLESS_TCP_OPTIONS = [2, 3, 4, 5, 8];
const NO_OPERATION = 1;

/** Takes the place of a packet that is left out, so that frame numbers and times stay as they were. */
export const PLACEHOLDER = Buffer.concat([
  Buffer.alloc(12),
  Buffer.of(LOCAL_EXPERIMENTAL >> 8, LOCAL_EXPERIMENTAL & 0xff),
  Buffer.alloc(2),
]);

export interface Headers {
  readonly link: LinkHeader;
  readonly ip: IpHeader;
}

export const transportHeaderSize = ({ protocol, bytes, start }: IpHeader): number =>
  protocol === TCP ? ((bytes[start + 12] as number) >> 4) * 4 : UDP_HEADER;

function transportHeader(ip: IpHeader, length: number): Buffer {
  const header = Buffer.alloc(transportHeaderSize(ip), NO_OPERATION);
  const original = ip.bytes.subarray(ip.start, Math.min(ip.end, ip.start + header.length));
  original.copy(header, 0, 0, TCP_HEADER);
  if (ip.protocol !== TCP) header.writeUInt16BE(lengthField(UDP_HEADER + length), 4);
  for (let at = TCP_HEADER; at < original.length && original[at] !== 0; ) {
    const size = original[at] === NO_OPERATION ? 1 : Math.max(2, original[at + 1] ?? 0);
    if (HARMLESS_TCP_OPTIONS.includes(original[at] as number)) original.copy(header, at, at, at + size);
    at += size;
  }
  return header;
}

/** As with segmentation offload, 0 stands for a length that does not fit. */
const lengthField = (length: number): number => (length > 0xffff ? 0 : length);

function ipHeader(ip: IpHeader, addresses: Buffer, length: number): Buffer {
  const header = Buffer.concat([Buffer.alloc(ip.addressSize === 4 ? 12 : 8), addresses]);
  if (ip.addressSize === 16) {
    header.writeUInt8(0x60);
    header.writeUInt16BE(lengthField(length), 4);
    header.set([ip.protocol, ip.hopLimit], 6);
    return header;
  }
  header.writeUInt8(0x45);
  header.writeUInt16BE(lengthField(header.length + length), 2);
  header.writeUInt16BE(ip.id, 4);
  header.set([ip.hopLimit, ip.protocol], 8);
  header.writeUInt16BE(INTERNET_CHECKSUM.compute(header), 10);
  return header;
}

/** The destination and source MACs, where the link has both. */
export function macsOf({ link, ip }: Headers, identities: Identities): Buffer {
  const macs = Buffer.alloc(12);
  for (const [index, at] of link.macs.slice(0, link.macCount < 2 ? 0 : 2).entries()) {
    macs[6 * index] = ip.packet[at] as number;
    replaceMac(identities, ip.packet, at, macs, 6 * index);
  }
  return macs;
}

/** An Ethernet frame around a scrubbed payload, of which the wire had `length` bytes. Fragments come joined. */
export function buildFrame(
  headers: Headers,
  { src, dst }: Direction,
  payload: Buffer,
  length: number,
  identities: Identities,
): Buffer {
  const { ip } = headers;
  const addresses = Buffer.concat([src, dst].map((address) => addressBytes(identities.standIn('ips', address))));
  const transport = transportHeader(ip, length);
  const checksumAt = ip.protocol === TCP ? 16 : 6;
  const pseudoHeader = Buffer.of(0, ip.protocol, 0, 0, 0, 0);
  pseudoHeader.writeUInt32BE(transport.length + length, 2);
  transport.writeUInt16BE(0, checksumAt);
  const checksum = INTERNET_CHECKSUM.compute(Buffer.concat([addresses, pseudoHeader, transport, payload]));
  transport.writeUInt16BE(checksum || (ip.protocol === TCP ? 0 : 0xffff), checksumAt);
  const ethernet = Buffer.concat([macsOf(headers, identities)], ETHERNET_HEADER);
  ethernet.writeUInt16BE(ip.addressSize === 4 ? ETHERTYPE.ipv4 : ETHERTYPE.ipv6, 12);
  return Buffer.concat([ethernet, ipHeader(ip, addresses, transport.length + length), transport, payload]);
}
