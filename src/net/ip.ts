import { lazyLibrary } from '#platform';
import { formatIpv4 } from '../core/bytes.js';
import { int32At, uint16At } from '../core/words.js';

export const TCP = 6;
export const UDP = 17;
export const [TCP_HEADER, UDP_HEADER] = [20, 8];

const ipaddr = lazyLibrary('ipaddr.js');

const [HOP_BY_HOP, ROUTING, AUTHENTICATION] = [0, 43, 51];
export const [FRAGMENT, DESTINATION_OPTIONS] = [44, 60];

/** What an IP header says. One instance is reused for every packet. */
export class IpHeader {
  /** The packet that holds the header. */
  packet: Buffer = Buffer.alloc(0);
  headerAt = 0;
  /** The destination follows the source. */
  sourceAt = 0;
  addressSize: 4 | 16 = 4;
  hopLimit = 0;
  id = 0;
  protocol = 0;
  isFragment = false;
  fragmentOffset = 0;
  hasMoreFragments = false;
  /** The transport's bytes: in `packet`, or in a reassembled datagram. */
  bytes: Buffer = this.packet;
  start = 0;
  end = 0;
  /** Bytes that the header counts and the capture lacks. */
  missing = 0;

  get source(): string {
    return this.addressText(this.sourceAt);
  }

  get destination(): string {
    return this.addressText(this.sourceAt + this.addressSize);
  }

  /** Undefined where the bytes do not start with a TCP or UDP header's ports. */
  get ports(): readonly [source: number, destination: number] | undefined {
    const { bytes, start, protocol } = this;
    const hasPorts = (protocol === TCP || protocol === UDP) && !(this.isFragment && this.fragmentOffset > 0);
    return hasPorts && start + 4 <= this.end ? [uint16At(bytes, start), uint16At(bytes, start + 2)] : undefined;
  }

  /** The size that the TCP or UDP header has on the wire. */
  get transportHeaderSize(): number {
    const hasDataOffset = this.start + 12 < this.end;
    if (this.protocol !== TCP) return UDP_HEADER;
    return Math.max(TCP_HEADER, hasDataOffset ? ((this.bytes[this.start + 12] as number) >> 4) * 4 : 0);
  }

  private addressText(at: number): string {
    if (this.addressSize === 4) return formatIpv4(this.packet, at);
    return ipaddr()
      .fromByteArray([...this.packet.subarray(at, at + 16)])
      .toString();
  }

  /** A value that is equal for equal addresses, and cheap for IPv4. */
  addressKey(at: number): number | string {
    return this.addressSize === 4 ? int32At(this.packet, at) : this.packet.toString('latin1', at, at + 16);
  }

  /** `cut` is how much the capture says that it left out, for headers that give no length. */
  decode(bytes: Buffer, at: number, cut: number): boolean {
    this.packet = bytes;
    this.bytes = bytes;
    this.headerAt = at;
    const version = (bytes[at] ?? 0) >> 4;
    return version === 4 ? this.decodeV4(bytes, at, cut) : version === 6 && this.decodeV6(bytes, at, cut);
  }

  private decodeV4(bytes: Buffer, at: number, cut: number): boolean {
    const headerLength = ((bytes[at] as number) & 15) * 4;
    if (headerLength < 20 || at + headerLength > bytes.length) return false;
    const total = uint16At(bytes, at + 2);
    if (total !== 0 && total < headerLength) return false;
    const fragment = uint16At(bytes, at + 6);
    this.sourceAt = at + 12;
    this.addressSize = 4;
    this.id = uint16At(bytes, at + 4);
    this.hopLimit = bytes[at + 8] as number;
    this.protocol = bytes[at + 9] as number;
    this.setFragment((fragment & 0x1fff) * 8, (fragment & 0x2000) !== 0);
    // Segmentation offload leaves the length at 0.
    this.setExtent(at + headerLength, total === 0 ? bytes.length + cut : at + total);
    return true;
  }

  private decodeV6(bytes: Buffer, at: number, cut: number): boolean {
    if (at + 40 > bytes.length) return false;
    const length = uint16At(bytes, at + 4);
    this.sourceAt = at + 8;
    this.addressSize = 16;
    this.id = 0;
    this.protocol = bytes[at + 6] as number;
    this.hopLimit = bytes[at + 7] as number;
    this.setFragment(0, false);
    this.setExtent(at + 40, length === 0 ? bytes.length + cut : at + 40 + length);
    return this.skipExtensions();
  }

  /** Steps over IPv6 extension headers, stopping after a fragment header. */
  skipExtensions(): boolean {
    while (!this.isFragment) {
      const { bytes, start, protocol } = this;
      const isOptions = protocol === HOP_BY_HOP || protocol === ROUTING || protocol === DESTINATION_OPTIONS;
      if (!isOptions && protocol !== FRAGMENT && protocol !== AUTHENTICATION) break;
      if (start + 8 > this.end) return false;
      const units = bytes.readUInt8(start + 1);
      this.protocol = bytes.readUInt8(start);
      this.start += isOptions ? (units + 1) * 8 : protocol === FRAGMENT ? 8 : (units + 2) * 4;
      if (protocol === FRAGMENT) {
        const word = uint16At(bytes, start + 2);
        this.id = bytes.readUInt32BE(start + 4);
        this.setFragment(word & 0xfff8, (word & 1) !== 0);
      }
    }
    return this.start <= this.end;
  }

  private setFragment(offset: number, hasMore: boolean): void {
    this.fragmentOffset = offset;
    this.hasMoreFragments = hasMore;
    this.isFragment = offset !== 0 || hasMore;
  }

  private setExtent(start: number, declaredEnd: number): void {
    this.start = start;
    this.end = Math.min(declaredEnd, this.packet.length);
    this.missing = declaredEnd - this.end;
  }
}
