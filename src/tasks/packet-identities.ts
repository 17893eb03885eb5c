import { blend } from '../core/blend.js';
import type { Frame } from '../core/flow.js';
import type { Packet } from '../core/packet.js';
import { contentFingerprint, mix, tcpTimestamp } from '../net/fingerprint.js';
import { IpHeader, TCP } from '../net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader } from '../net/link.js';

/** An older packet is known by its time alone. */
const REMEMBERED = 1 << 20;
const PAYLOAD_BYTES = 256;

/** To the microsecond, which pcap and pcapng both keep. */
const byTime = (hash: number, { seconds, nanoseconds }: Frame | Packet): number =>
  blend(blend(hash, seconds), Math.floor(nanoseconds / 1000));

/** Knows each packet of one capture by what it also has in another: in any format, past a NAT, by another clock. */
export class PacketIdentities {
  private readonly link = new LinkHeader();
  private readonly ip = new IpHeader();
  private readonly identities = new Int32Array(REMEMBERED);
  private latest = 0;

  readonly add = (packet: Packet): void => {
    this.latest = packet.number;
    this.identities[packet.number % REMEMBERED] = this.identityOf(packet);
  };

  readonly of = (frame: Frame): number =>
    this.latest - frame.number < REMEMBERED ? (this.identities[frame.number % REMEMBERED] as number) : byTime(0, frame);

  private identityOf(packet: Packet): number {
    const { link, ip } = this;
    const { bytes, linkType, originalLength } = packet;
    decodeLink(linkType, bytes, link);
    const isIp = link.type === ETHERTYPE.ipv4 || link.type === ETHERTYPE.ipv6;
    if (!isIp || !ip.decode(bytes, link.start, Math.max(0, originalLength - bytes.length)))
      return byTime(mix(0, bytes, 0, Math.min(bytes.length, PAYLOAD_BYTES)), packet);
    const payload = ip.start + ip.transportHeaderSize;
    const content = mix(contentFingerprint(ip), ip.bytes, payload, Math.min(ip.end, payload + PAYLOAD_BYTES));
    const identity = blend(blend(content, ip.id), tcpTimestamp(ip));
    // Without an IP id or a sequence number, only the time tells a datagram from its repeats.
    return ip.id === 0 && ip.protocol !== TCP ? byTime(identity, packet) : identity;
  }
}
