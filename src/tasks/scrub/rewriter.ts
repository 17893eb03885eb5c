import { BoundedMap } from '../../core/bounded-map.js';
import type { Packet } from '../../core/packet.js';
import { DESTINATION_OPTIONS, type IpHeader, UDP } from '../../net/ip.js';
import { ETHERNET } from '../../net/link.js';
import { ARP, ARP_START, type Arp, arpIn } from '../../net/lookups.js';
import { addressesOf, blankTransport, buildError, ethernetHeader, ipHeader, macsOf } from './frames.js';
import type { GameFlows, Part, Trace } from './game-flows.js';
import type { Identities } from './identities.js';
import { replaceMac } from './marked-fields.js';
import { Payloads } from './payloads.js';
import { addressBytes } from './spellings.js';
import { stubOf } from './stubs.js';

/** `CopyDetector` tells no more interfaces apart. */
const MOST_VANTAGES = 256;

/** Writes every packet again: the game's with stand-ins, and any other as a stub, so that frame numbers and times stay. */
export class Rewriter {
  private kept = 0;
  private blanked = 0;
  private readonly payloads: Payloads;
  private readonly vantages = new Map<string, number>();
  /** The stand-ins of a packet's two addresses, and of its two MACs, by the originals' bytes. */
  private readonly addresses = new BoundedMap<string, Buffer>();
  private readonly macs = new BoundedMap<string, Buffer>();

  constructor(
    private readonly flows: GameFlows,
    private readonly identities: Identities,
    notesOf: (frame: number) => readonly Buffer[],
    private readonly write: (packet: Packet) => void,
  ) {
    this.payloads = new Payloads(notesOf);
  }

  get counts(): { kept: number; blanked: number; blankedBytes: number } {
    return { kept: this.kept, blanked: this.blanked, blankedBytes: this.payloads.blankedBytes };
  }

  readonly packet = (packet: Packet): void => {
    // Wireshark also numbers a pcapng file's custom blocks.
    while (this.kept + this.blanked + 1 < packet.number) this.blank(stubOf(packet));
    const part = this.flows.partOf(packet);
    const { link, ip } = this.flows;
    if (!part || part.role === 'unreadable') {
      this.blank(part ? stubOf(packet, link.type) : (this.flows.landmarks.stubOf(packet) ?? stubOf(packet)));
      return;
    }
    const parts = part.role === 'address lookup' ? [this.arpRequest(packet.bytes)] : this.ipPacket(part);
    const bytes = Buffer.concat([ethernetHeader(this.linkAddresses(packet.bytes), link.type), ...parts]);
    const wasCut = packet.originalLength > packet.bytes.length && ['traffic', 'sample'].includes(part.role);
    this.kept++;
    this.write({
      ...packet,
      linkType: ETHERNET,
      interfaceId: this.interfaceOf(packet),
      bytes,
      originalLength: bytes.length + (wasCut ? ip.missing : 0),
    });
  };

  private blank(stub: Packet): void {
    this.blanked++;
    this.write(stub);
  }

  /** One for each vantage, by which a packet that was recorded twice is told from one that was sent twice. */
  private interfaceOf({ interfaceId }: Packet): number {
    const vantage = `${interfaceId} ${this.flows.link.vantage}`;
    if (!this.vantages.has(vantage) && this.vantages.size < MOST_VANTAGES)
      this.vantages.set(vantage, this.vantages.size);
    return this.vantages.get(vantage) ?? 0;
  }

  private linkAddresses(bytes: Buffer): Buffer {
    const { link } = this.flows;
    const [first = 0, second = 0] = link.macs;
    const key = link.macCount < 2 ? '' : bytes.toString('latin1', first, second + 6);
    return this.macs.obtain(key, () => macsOf(link, bytes, this.identities));
  }

  private addressesOf(ip: IpHeader): Buffer {
    const key = ip.packet.toString('latin1', ip.sourceAt, ip.sourceAt + 2 * ip.addressSize);
    return this.addresses.obtain(key, () => addressesOf(ip, this.identities));
  }

  private ipPacket(part: Part): Buffer[] {
    const { ip, icmp } = this.flows;
    const { role, trace } = part;
    const addresses = this.addressesOf(ip);
    if (role === 'error' || role === 'name lookup') {
      const body =
        role === 'error'
          ? buildError(ip, icmp, addresses, this.addressesOf(icmp.quoted))
          : this.payloads.nameLookup(ip, addresses);
      return [ipHeader(ip, addresses, body.length), body];
    }
    if (ip.isFragment) return this.fragment(ip, trace, addresses);
    const body = this.payloads.whole(ip, part, addresses);
    // With no id, two datagrams whose payloads are blanked would pass for one that was recorded twice.
    const id = ip.id === 0 && ip.protocol === UDP ? 1 + ((trace.source ?? 0) % 0xffff) : ip.id;
    return [ipHeader(ip, addresses, ip.transportHeaderSize + (trace.length ?? 0), id), body];
  }

  private fragment(ip: IpHeader, trace: Trace, addresses: Buffer): Buffer[] {
    const { joined } = trace;
    const size = ip.end - ip.start;
    const body = joined
      ? Buffer.concat([this.payloads.datagram(trace, joined, addresses).subarray(ip.fragmentOffset)], size)
      : blankTransport(ip, addresses);
    return [ipHeader(ip, addresses, size + ip.missing, ip.id, joined?.start ? DESTINATION_OPTIONS : ip.protocol), body];
  }

  private arpRequest(bytes: Buffer): Buffer {
    const { link } = this.flows;
    const { sender, target } = arpIn(link, bytes) as Arp;
    const request = Buffer.concat([ARP_START, Buffer.of(0, 1, bytes.readUInt8(link.start + ARP.senderMac))], ARP.size);
    replaceMac(this.identities, bytes, link.start + ARP.senderMac, request, ARP.senderMac);
    request.set(addressBytes(this.identities.standIn('ips', sender)), ARP.sender);
    request.set(addressBytes(this.identities.standIn('ips', target)), ARP.target);
    return request;
  }
}
