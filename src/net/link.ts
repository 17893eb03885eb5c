import type { FrameType } from '../core/ipx.js';
import { int32At, uint16At } from '../core/words.js';

export const ETHERNET = 1;
export const ETHERTYPE = { ipv4: 0x0800, ipv6: 0x86dd, arp: 0x0806, ipx: 0x8137 } as const;

/** Outcomes that are no EtherType. */
const NO_PAYLOAD = -1;
export const ENCRYPTED_WIFI = -2;
export const UNSUPPORTED_LINK = -3;

/** What a link header says. One instance is reused for every packet. */
export class LinkHeader {
  /** An EtherType, or one of the outcomes above. */
  type: number = NO_PAYLOAD;
  /** Where the network layer starts. */
  start = 0;
  /** Says nothing unless `type` is IPX's. */
  frameType: FrameType | undefined = undefined;
  /** Differs between two sightings of one packet: the interface, its direction, or the Wi-Fi retry bit. */
  vantage = 0;
  /** Where the header holds MAC addresses. */
  readonly macs: number[] = [];
  macCount = 0;

  carry(type: number, start: number, frameType?: FrameType): void {
    this.type = type;
    this.start = start;
    this.frameType = frameType;
  }

  addMac(at: number): void {
    this.macs[this.macCount++] = at;
  }
}

type LinkDecoder = (bytes: Buffer, at: number, link: LinkHeader) => void;

const VLAN_TAGS = new Set([0x8100, 0x88a8, 0x9100]);
const PPPOE_SESSION = 0x8864;
const PPP_PROTOCOLS: Readonly<Record<number, number>> = {
  0x21: ETHERTYPE.ipv4,
  0x57: ETHERTYPE.ipv6,
  0x2b: ETHERTYPE.ipx,
};
export const LONGEST_802_3_FRAME = 1500;
const UNNUMBERED = 3;
/** The SNAP organisation code in which Wi-Fi carries IPX's Ethernet II frames. */
const BRIDGE_TUNNEL = 0xf8;

function tagged(bytes: Buffer, firstType: number, firstStart: number, link: LinkHeader): void {
  let type = firstType;
  let start = firstStart;
  while (type !== ETHERTYPE.ipv4 && VLAN_TAGS.has(type) && start + 4 <= bytes.length) {
    type = bytes.readUInt16BE(start + 2);
    start += 4;
  }
  if (type === PPPOE_SESSION) ppp(bytes, start + 6, link);
  else if (type <= LONGEST_802_3_FRAME) llc(bytes, start, link);
  else link.carry(type, start, 'Ethernet II');
}

function ppp(bytes: Buffer, at: number, link: LinkHeader): void {
  const start = bytes[at] === 0xff && bytes[at + 1] === 3 ? at + 2 : at;
  if (start + 2 <= bytes.length) link.carry(PPP_PROTOCOLS[bytes.readUInt16BE(start)] ?? NO_PAYLOAD, start + 2);
}

function llc(bytes: Buffer, at: number, link: LinkHeader): void {
  if (at + 8 > bytes.length) return;
  const accessPoints = bytes.readUInt16BE(at);
  // IPX has its own access point, and Novell's raw framing starts with IPX's empty checksum.
  if (accessPoints === 0xffff) link.carry(ETHERTYPE.ipx, at, '802.3');
  else if (accessPoints === 0xe0e0 && bytes[at + 2] === UNNUMBERED) link.carry(ETHERTYPE.ipx, at + 3, '802.2');
  else if (accessPoints === 0xaaaa)
    link.carry(bytes.readUInt16BE(at + 6), at + 8, bytes[at + 5] === BRIDGE_TUNNEL ? 'Ethernet II' : 'SNAP');
}

function ethernet(bytes: Buffer, at: number, link: LinkHeader): void {
  if (at + 14 > bytes.length) return;
  const type = uint16At(bytes, at + 12);
  // pktmon writes Wi-Fi frames on an interface that it declares as Ethernet.
  if (((bytes[at] as number) & 0x7f) === 0x08 && hasSnapHeader(bytes, wifiBodyStart(bytes, at))) {
    wifi(bytes, at, link);
    return;
  }
  link.addMac(at);
  link.addMac(at + 6);
  tagged(bytes, type, at + 14, link);
}

const hasSnapHeader = (bytes: Buffer, at: number): boolean =>
  at + 8 <= bytes.length && uint16At(bytes, at) === 0xaaaa && int32At(bytes, at + 2) === 0x03000000;

function wifiBodyStart(bytes: Buffer, at: number): number {
  const hasQos = ((bytes[at] as number) & 0x80) !== 0;
  const flags = bytes[at + 1] as number;
  return at + 24 + ((flags & 3) === 3 ? 6 : 0) + (hasQos ? 2 : 0) + (hasQos && flags & 0x80 ? 4 : 0);
}

function wifi(bytes: Buffer, at: number, link: LinkHeader, isPadded = false): void {
  if (at + 24 > bytes.length) return;
  const [control, flags] = [bytes.readUInt8(at), bytes.readUInt8(at + 1)];
  const isDataWithBody = (control & 0x4c) === 0x08;
  if (!isDataWithBody) return;
  let body = wifiBodyStart(bytes, at);
  if (isPadded) body = at + ((body - at + 3) & ~3);
  link.vantage = flags & 0x0b;
  for (const offset of (flags & 3) === 3 ? [4, 10, 16, 24] : [4, 10, 16]) link.addMac(at + offset);
  // Some drivers decrypt a frame and leave its Protected bit, with or without the cipher's header.
  const start = [body, body + 8].find((candidate) => hasSnapHeader(bytes, candidate));
  if (start !== undefined) {
    tagged(bytes, bytes.readUInt16BE(start + 6), start + 8, link);
    if (link.start === start + 8) link.frameType = 'SNAP';
  } else if (flags & 0x40) link.carry(ENCRYPTED_WIFI, body);
  else llc(bytes, body, link);
}

function radiotap(bytes: Buffer, at: number, link: LinkHeader): void {
  if (at + 8 > bytes.length) return;
  const present = bytes.readUInt32LE(at + 4);
  let field = 8;
  while (at + field + 4 <= bytes.length && bytes.readInt32LE(at + field - 4) < 0) field += 4;
  if (present & 1) field = ((field + 7) & ~7) + 8;
  const flags = present & 2 ? (bytes[at + field] ?? 0) : 0;
  const hasBadChecksum = (flags & 0x40) !== 0;
  if (!hasBadChecksum) wifi(bytes, at + bytes.readUInt16LE(at + 2), link, (flags & 0x20) !== 0);
}

function rawIp(bytes: Buffer, at: number, link: LinkHeader): void {
  const version = (bytes[at] ?? 0) >> 4;
  if (version === 4 || version === 6) link.carry(version === 4 ? ETHERTYPE.ipv4 : ETHERTYPE.ipv6, at);
}

/** The address family's number and byte order vary by system, so the IP version decides. */
const loopback: LinkDecoder = (bytes, at, link) => rawIp(bytes, at + 4, link);

const NETLINK_DEVICE = 824;

function cooked(bytes: Buffer, at: number, link: LinkHeader): void {
  if (at + 16 > bytes.length || bytes.readUInt16BE(at + 2) === NETLINK_DEVICE) return;
  link.vantage = bytes.readUInt16BE(at);
  link.addMac(at + 6);
  tagged(bytes, bytes.readUInt16BE(at + 14), at + 16, link);
}

function cooked2(bytes: Buffer, at: number, link: LinkHeader): void {
  if (at + 20 > bytes.length || bytes.readUInt16BE(at + 8) === NETLINK_DEVICE) return;
  link.vantage = (bytes.readUInt32BE(at + 4) << 3) | bytes.readUInt8(at + 10);
  link.addMac(at + 12);
  tagged(bytes, bytes.readUInt16BE(at), at + 20, link);
}

/** A header that gives its own length and the link type of what follows. */
const wrapper =
  (lengthAt: number, lengthSize: number, typeAt: number): LinkDecoder =>
  (bytes, at, link) => {
    if (at !== 0 || typeAt + 4 > bytes.length) return;
    const length = bytes.readUIntLE(lengthAt, lengthSize);
    if (length > 0) DECODERS.get(bytes.readUInt32LE(typeAt))?.(bytes, length, link);
  };
const pktap = wrapper(0, 4, 8);

function nflog(bytes: Buffer, at: number, link: LinkHeader): void {
  const PAYLOAD_ATTRIBUTE = 9;
  for (let attribute = at + 4; attribute + 4 <= bytes.length; ) {
    // Attributes are in the capturing host's byte order, and their types are small.
    const read = bytes[attribute + 2] === 0 ? 'readUInt16BE' : 'readUInt16LE';
    if (bytes[read](attribute + 2) === PAYLOAD_ATTRIBUTE) {
      rawIp(bytes, attribute + 4, link);
      return;
    }
    attribute += Math.max(4, (bytes[read](attribute) + 3) & ~3);
  }
}

/** `tailscale debug capture`: a path, then two addresses that each give their length. */
function tailscale(bytes: Buffer, at: number, link: LinkHeader): void {
  const second = at + 3 + (bytes[at + 2] ?? 0);
  link.vantage = bytes[at] ?? 0;
  rawIp(bytes, second + 1 + (bytes[second] ?? 0), link);
}

const DECODERS: ReadonlyMap<number, LinkDecoder> = new Map<number, LinkDecoder>([
  [0, loopback],
  [1, ethernet],
  [9, ppp],
  [12, rawIp],
  [14, rawIp],
  [101, rawIp],
  [105, wifi],
  [108, loopback],
  [113, cooked],
  [127, radiotap],
  [147, tailscale],
  [149, pktap],
  [192, wrapper(2, 2, 4)],
  [228, rawIp],
  [229, rawIp],
  [239, nflog],
  [258, pktap],
  [276, cooked2],
]);

export function decodeLink(linkType: number, bytes: Buffer, link: LinkHeader): void {
  const decode = linkType === ETHERNET ? ethernet : DECODERS.get(linkType);
  link.carry(decode ? NO_PAYLOAD : UNSUPPORTED_LINK, 0);
  link.vantage = 0;
  link.macCount = 0;
  decode?.(bytes, 0, link);
}
