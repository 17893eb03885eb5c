// Frames are built anew, never edited: link headers, IP options and trailers can hold process names and addresses.
import { INTERNET_CHECKSUM } from '../../core/checksums.js';
import { ICMP_HEADER, type IcmpHeader } from '../../net/icmp.js';
import { FRAGMENT, type IpHeader, TCP, TCP_HEADER, UDP_HEADER } from '../../net/ip.js';
import type { LinkHeader } from '../../net/link.js';
import type { Identities } from './identities.js';
import { BLANK } from './kinds.js';
import { replaceMac } from './marked-fields.js';
import { addressBytes } from './spellings.js';

const [ETHERNET_HEADER, IPV4_HEADER, IPV6_HEADER, FRAGMENT_HEADER] = [14, 20, 40, 8];
/** MSS, window scale, SACK and timestamps. */
const HARMLESS_TCP_OPTIONS = [2, 3, 4, 5, 8];
const NO_OPERATION = 1;
const [DONT_FRAGMENT, MORE_FRAGMENTS] = [0x4000, 0x2000];

const zeros = (size: number): Buffer => Buffer.allocUnsafe(size).fill(0);

/** As with segmentation offload, 0 stands for a length that does not fit. */
const lengthField = (length: number): number => (length > 0xffff ? 0 : length);

/** The stand-ins of the source and the destination. */
export const addressesOf = ({ source, destination }: IpHeader, identities: Identities): Buffer =>
  Buffer.concat([source, destination].map((address) => addressBytes(identities.standIn('ips', address))));

/** The destination and source MACs, where the link has both. */
export function macsOf(link: LinkHeader, packet: Buffer, identities: Identities): Buffer {
  const macs = zeros(12);
  for (const [index, at] of link.macs.slice(0, link.macCount < 2 ? 0 : 2).entries()) {
    macs[6 * index] = packet[at] as number;
    replaceMac(identities, packet, at, macs, 6 * index);
  }
  return macs;
}

export function ethernetHeader(macs: Buffer, type: number): Buffer {
  const header = Buffer.concat([macs], ETHERNET_HEADER);
  header.writeUInt16BE(type, 12);
  return header;
}

/** `length` is that of the bytes on the wire, of which `bytes` may be only the start. */
function checksumOf(addresses: Buffer, protocol: number, bytes: Buffer, length: number): number {
  const pseudoHeader = Buffer.concat([addresses], addresses.length + 6);
  pseudoHeader.writeUInt16BE(protocol, addresses.length);
  pseudoHeader.writeUInt32BE(length, addresses.length + 2);
  const sum = 0xffff - INTERNET_CHECKSUM.compute(pseudoHeader) + 0xffff - INTERNET_CHECKSUM.compute(bytes);
  return (0xffff - (sum % 0xffff)) % 0xffff;
}

/** A TCP or UDP header like `original`, before a payload of which the wire had `length` bytes. */
export function buildTransport(
  protocol: number,
  original: Buffer,
  payload: Buffer,
  length: number,
  addresses: Buffer,
): Buffer {
  const size = protocol === TCP ? Math.max(TCP_HEADER, ((original[12] ?? 0) >> 4) * 4) : UDP_HEADER;
  const bytes = Buffer.allocUnsafe(size + payload.length).fill(NO_OPERATION, 0, size);
  original.copy(bytes, 0, 0, Math.min(size, TCP_HEADER));
  if (protocol !== TCP) bytes.writeUInt16BE(lengthField(size + length), 4);
  for (let at = TCP_HEADER; at < Math.min(size, original.length) && original[at] !== 0; ) {
    const optionSize = original[at] === NO_OPERATION ? 1 : Math.max(2, original[at + 1] ?? 0);
    if (HARMLESS_TCP_OPTIONS.includes(original[at] as number))
      original.copy(bytes, at, at, Math.min(size, at + optionSize));
    at += optionSize;
  }
  bytes.set(payload, size);
  const checksumAt = protocol === TCP ? 16 : 6;
  bytes.writeUInt16BE(0, checksumAt);
  const checksum = checksumOf(addresses, protocol, bytes, size + length);
  bytes.writeUInt16BE(checksum || (protocol === TCP ? 0 : 0xffff), checksumAt);
  return bytes;
}

/** As many bytes as `ip` holds of a datagram that was never whole: any header that is there, and a blank payload. */
export function blankTransport(ip: IpHeader, addresses: Buffer): Buffer {
  const { bytes, start, end, protocol, missing, transportHeaderSize: size } = ip;
  if (!ip.ports) return Buffer.alloc(end - start, BLANK);
  const hasLength = protocol !== TCP && end - start >= UDP_HEADER;
  const length = Math.max(0, (hasLength ? bytes.readUInt16BE(start + 4) : end + missing - start) - size);
  const payload = Buffer.alloc(Math.max(0, end - start - size), BLANK);
  return buildTransport(protocol, bytes.subarray(start, end), payload, length, addresses).subarray(0, end - start);
}

/** A header like `ip`, before `length` bytes. */
export function ipHeader(ip: IpHeader, addresses: Buffer, length: number, id = ip.id, protocol = ip.protocol): Buffer {
  if (ip.addressSize === 16) {
    const header = zeros(IPV6_HEADER + (ip.isFragment ? FRAGMENT_HEADER : 0));
    header.writeUInt8(0x60);
    header.writeUInt16BE(lengthField(header.length - IPV6_HEADER + length), 4);
    header.set([ip.isFragment ? FRAGMENT : protocol, ip.hopLimit], 6);
    header.set(addresses, 8);
    if (!ip.isFragment) return header;
    header.writeUInt8(protocol, IPV6_HEADER);
    header.writeUInt16BE(ip.fragmentOffset | Number(ip.hasMoreFragments), IPV6_HEADER + 2);
    header.writeUInt32BE(id, IPV6_HEADER + 4);
    return header;
  }
  const header = zeros(IPV4_HEADER);
  const flags = ip.packet.readUInt16BE(ip.headerAt + 6) & (DONT_FRAGMENT | MORE_FRAGMENTS);
  header.writeUInt8(0x45);
  header.writeUInt16BE(lengthField(IPV4_HEADER + length), 2);
  header.writeUInt16BE(id, 4);
  header.writeUInt16BE(flags | (ip.fragmentOffset / 8), 6);
  header.set([ip.hopLimit, protocol], 8);
  header.set(addresses, 12);
  header.writeUInt16BE(INTERNET_CHECKSUM.compute(header), 10);
  return header;
}

/** The same error about the same packet, whose payload is blank. */
export function buildError(
  ip: IpHeader,
  { quoted, mtu }: IcmpHeader,
  addresses: Buffer,
  quotedAddresses: Buffer,
): Buffer {
  const bytes = Buffer.concat([
    zeros(ICMP_HEADER),
    ipHeader(quoted, quotedAddresses, quoted.end + quoted.missing - quoted.start),
    blankTransport(quoted, quotedAddresses),
  ]);
  ip.bytes.copy(bytes, 0, ip.start, ip.start + 2);
  bytes.writeUInt32BE(mtu ?? 0, 4);
  const isV4 = ip.addressSize === 4;
  bytes.writeUInt16BE(
    isV4 ? INTERNET_CHECKSUM.compute(bytes) : checksumOf(addresses, ip.protocol, bytes, bytes.length),
    2,
  );
  return bytes;
}
