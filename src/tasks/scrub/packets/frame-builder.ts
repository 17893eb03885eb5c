// Frames are built anew, never edited: link headers, IP options and trailers can hold process names and addresses.
import type { FrameType } from '../../../core/ipx.js';
import { putUint16, uint16At } from '../../../core/words.js';
import { ICMP_HEADER, type IcmpHeader } from '../../../net/icmp.js';
import { FRAGMENT, type IpHeader, TCP, TCP_HEADER, UDP_HEADER } from '../../../net/ip.js';
import { LONGEST_802_3_FRAME } from '../../../net/link.js';
import { BLANK, copyBytes, fillBytes } from '../bytes.js';

const [MAC_SIZE, ETHERNET_HEADER, IPV4_HEADER, IPV6_HEADER, FRAGMENT_HEADER] = [6, 14, 20, 40, 8];
/** MSS, window scale, SACK and timestamps. */
const HARMLESS_TCP_OPTIONS = [2, 3, 4, 5, 8];
const NO_OPERATION = 1;
const MOST_VIEWS = 2048;
const [DONT_FRAGMENT, MORE_FRAGMENTS] = [0x4000, 0x2000];

/** What stands between an 802.3 frame's length and its IPX header. */
const LLC_HEADERS: Partial<Record<FrameType, Buffer>> = {
  '802.3': Buffer.alloc(0),
  '802.2': Buffer.from('e0e003', 'hex'),
  SNAP: Buffer.from('aaaa030000008137', 'hex'),
};

/** The stand-ins of a header's two addresses. */
export interface AddressPair {
  readonly source: Buffer;
  readonly destination: Buffer;
}

/** As with segmentation offload, 0 stands for a length that does not fit. */
const lengthField = (length: number): number => (length > 0xffff ? 0 : length);

/** The Internet checksum is taken in parts here, so that no pseudo-header need be built for each packet. */
function wordSum(bytes: Buffer, start = 0, end = bytes.length): number {
  let sum = 0;
  let at = start;
  for (; at + 1 < end; at += 2) sum += uint16At(bytes, at);
  return at < end ? sum + ((bytes[at] as number) << 8) : sum;
}
const checksumOf = (sum: number): number => (0xffff - (sum % 0xffff)) % 0xffff;
const pseudoHeaderSum = ({ source, destination }: AddressPair, protocol: number, length: number): number =>
  wordSum(source) + wordSum(destination) + protocol + length;

export const ipHeaderSize = ({ addressSize, isFragment }: IpHeader): number =>
  addressSize === 4 ? IPV4_HEADER : IPV6_HEADER + (isFragment ? FRAGMENT_HEADER : 0);

/** Appends a packet's layers, outermost first, to one buffer that is reused. */
export class FrameBuilder {
  /** Appending may replace it with a larger one. */
  bytes: Buffer = Buffer.alloc(2048);
  length = 0;
  /** Of `bytes`, by length, since making one takes longer than building a short frame. */
  private readonly views = new Array<Buffer | undefined>(MOST_VIEWS);

  /** Valid until the next frame is begun. */
  get frame(): Buffer {
    const { bytes, length, views } = this;
    if (length >= MOST_VIEWS) return bytes.subarray(0, length);
    views[length] ??= bytes.subarray(0, length);
    return views[length];
  }

  /** Appends `size` times `value`, and returns where they start. */
  pad(size: number, value = 0): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.bytes.length) {
      this.bytes = Buffer.concat([this.bytes], 2 * this.length);
      this.views.fill(undefined);
    }
    fillBytes(this.bytes, value, start, this.length);
    return start;
  }

  /** Appends `size` bytes: those of `part`, then zeros if it is shorter. */
  append(part: Buffer, size = part.length): void {
    const at = this.pad(size);
    copyBytes(part, 0, Math.min(size, part.length), this.bytes, at);
  }

  /** Begins a frame. */
  ethernet(macs: AddressPair | undefined, type: number): void {
    this.length = 0;
    this.pad(ETHERNET_HEADER);
    if (macs) {
      copyBytes(macs.destination, 0, MAC_SIZE, this.bytes, 0);
      copyBytes(macs.source, 0, MAC_SIZE, this.bytes, MAC_SIZE);
    }
    putUint16(this.bytes, 2 * MAC_SIZE, type);
  }

  /** Makes the Ethernet II header that was just begun one of this frame type, for an IPX packet of `length` bytes. */
  ipxFraming(frameType: FrameType | undefined, length: number): void {
    const llc = frameType && LLC_HEADERS[frameType];
    if (!llc) return;
    putUint16(this.bytes, 2 * MAC_SIZE, Math.min(LONGEST_802_3_FRAME, llc.length + length));
    this.append(llc);
  }

  /** A header like `ip`, for `length` bytes that follow it on the wire. */
  ipHeader(
    ip: IpHeader,
    { source, destination }: AddressPair,
    length: number,
    id = ip.id,
    protocol = ip.protocol,
  ): void {
    const size = ipHeaderSize(ip);
    const at = this.pad(size);
    const { bytes } = this;
    const sourceAt = at + (ip.addressSize === 4 ? 12 : 8);
    copyBytes(source, 0, ip.addressSize, bytes, sourceAt);
    copyBytes(destination, 0, ip.addressSize, bytes, sourceAt + ip.addressSize);
    if (ip.addressSize === 4) {
      const flags = uint16At(ip.packet, ip.headerAt + 6) & (DONT_FRAGMENT | MORE_FRAGMENTS);
      bytes[at] = 0x45;
      putUint16(bytes, at + 2, lengthField(size + length));
      putUint16(bytes, at + 4, id);
      putUint16(bytes, at + 6, flags | (ip.fragmentOffset / 8));
      bytes[at + 8] = ip.hopLimit;
      bytes[at + 9] = protocol;
      putUint16(bytes, at + 10, checksumOf(wordSum(bytes, at, at + size)));
      return;
    }
    bytes[at] = 0x60;
    putUint16(bytes, at + 4, lengthField(size - IPV6_HEADER + length));
    bytes[at + 6] = ip.isFragment ? FRAGMENT : protocol;
    bytes[at + 7] = ip.hopLimit;
    if (!ip.isFragment) return;
    bytes[at + IPV6_HEADER] = protocol;
    putUint16(bytes, at + IPV6_HEADER + 2, ip.fragmentOffset | Number(ip.hasMoreFragments));
    bytes.writeUInt32BE(id, at + IPV6_HEADER + 4);
  }

  /**
   * A TCP or UDP header like the one at `start`, which may be cut short at `end`. Returns its position, to be given
   * to `sealTransport` once the payload has been appended.
   */
  transportHeader(protocol: number, original: Buffer, start: number, end: number): number {
    const dataOffset = start + 12 < end ? (original[start + 12] as number) >> 4 : 0;
    const size = protocol === TCP ? Math.max(TCP_HEADER, 4 * dataOffset) : UDP_HEADER;
    const at = this.pad(size, NO_OPERATION);
    const last = Math.min(end, start + size);
    copyBytes(original, start, Math.min(last, start + TCP_HEADER), this.bytes, at);
    for (let option = start + TCP_HEADER; option < last && original[option] !== 0; ) {
      const kind = original[option] as number;
      const next = option + (kind === NO_OPERATION ? 1 : Math.max(2, original[option + 1] ?? 0));
      if (HARMLESS_TCP_OPTIONS.includes(kind))
        copyBytes(original, option, Math.min(last, next), this.bytes, at + option - start);
      option = next;
    }
    return at;
  }

  /** Sets the length and the checksum. `missing` bytes of the payload were on the wire but are not in the frame. */
  sealTransport(at: number, protocol: number, addresses: AddressPair, missing = 0): void {
    const { bytes } = this;
    const length = this.length - at + missing;
    const checksumAt = at + (protocol === TCP ? 16 : 6);
    if (protocol !== TCP) putUint16(bytes, at + 4, lengthField(length));
    putUint16(bytes, checksumAt, 0);
    const checksum = checksumOf(pseudoHeaderSum(addresses, protocol, length) + wordSum(bytes, at, this.length));
    putUint16(bytes, checksumAt, checksum || (protocol === TCP ? 0 : 0xffff));
  }

  /** As many bytes as `ip` holds of a datagram that was never whole: any header that is there, and a blank payload. */
  blankTransport(ip: IpHeader, addresses: AddressPair): void {
    const { bytes, start, end, protocol, missing, transportHeaderSize } = ip;
    if (!ip.ports) {
      this.pad(end - start, BLANK);
      return;
    }
    const hasLength = protocol !== TCP && end - start >= UDP_HEADER;
    const length = Math.max(transportHeaderSize, hasLength ? bytes.readUInt16BE(start + 4) : end + missing - start);
    const at = this.transportHeader(protocol, bytes, start, end);
    this.pad(Math.max(0, end - start - transportHeaderSize), BLANK);
    this.sealTransport(at, protocol, addresses, length - (this.length - at));
    this.length = at + end - start;
  }

  /** The same ICMP error about the same packet, whose payload is blank. */
  icmpError(ip: IpHeader, { quoted, mtu }: IcmpHeader, addresses: AddressPair, quotedAddresses: AddressPair): void {
    const length = ICMP_HEADER + ipHeaderSize(quoted) + quoted.end - quoted.start;
    this.ipHeader(ip, addresses, length);
    const at = this.pad(ICMP_HEADER);
    this.ipHeader(quoted, quotedAddresses, quoted.end + quoted.missing - quoted.start);
    this.blankTransport(quoted, quotedAddresses);
    const { bytes } = this;
    copyBytes(ip.bytes, ip.start, ip.start + 2, bytes, at);
    bytes.writeUInt32BE(mtu ?? 0, at + 4);
    const pseudoHeader = ip.addressSize === 4 ? 0 : pseudoHeaderSum(addresses, ip.protocol, length);
    putUint16(bytes, at + 2, checksumOf(pseudoHeader + wordSum(bytes, at, this.length)));
  }
}
