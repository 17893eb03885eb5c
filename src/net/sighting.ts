import type { Direction, FlowOffset, Frame } from '../core/flow.js';
import type { LookupReport } from '../core/lookup.js';
import type { IpHeader } from './ip.js';
import type { LinkHeader } from './link.js';
import { arpIn, nameLookupIn } from './lookups.js';
import type { TcpSegment } from './tcp.js';

/** What the network made of one packet, for the analysis and for those who write packets again. One instance is reused for every packet. */
export class Sighting {
  frame!: Frame;
  /** Whether `ip` is this packet's. */
  isIp = false;
  /** The flow that it is part of, or that it quotes. */
  direction: Direction | undefined = undefined;
  /** It is an ICMP error. */
  isError = false;
  /** Its payload's length on the wire, once it has been handed on as a TCP segment or a UDP datagram. */
  length: number | undefined = undefined;
  /** Present once it has been handed on as a TCP segment. */
  segment: TcpSegment | undefined = undefined;
  /** With provenance: the bytes that its payload is a copy of. */
  flowOffset: FlowOffset | undefined = undefined;
  /** The number of the packet that the capture has now recorded again. */
  copyOf: number | undefined = undefined;
  /** For a fragment, the number of the first packet of its datagram. */
  fragmentOf: number | undefined = undefined;

  constructor(
    readonly link: LinkHeader,
    readonly ip: IpHeader,
  ) {}

  /** What it says as DNS or ARP. `bytes` are the packet's. */
  lookupIn(bytes: Buffer): LookupReport | undefined {
    if (this.isIp) {
      const lookup = this.copyOf === undefined ? nameLookupIn(this.ip) : undefined;
      if (!lookup || lookup.outcome === 'asked') return undefined;
      const { name, outcome } = lookup;
      return outcome === 'answered'
        ? { of: 'names', found: name }
        : { of: 'names', sought: { subject: name, asker: this.ip.destination } };
    }
    const arp = arpIn(this.link, bytes);
    if (!arp) return undefined;
    // Any ARP shows that its sender is there. A machine with no address yet hopes for no answer.
    const seeks = arp.isRequest && arp.sender !== '0.0.0.0';
    return { of: 'addresses', found: arp.sender, ...(seeks && { sought: { subject: arp.target, asker: arp.sender } }) };
  }

  reset(frame: Frame): void {
    this.frame = frame;
    this.isIp = false;
    this.isError = false;
    this.direction = undefined;
    this.length = undefined;
    this.segment = undefined;
    this.flowOffset = undefined;
    this.copyOf = undefined;
    this.fragmentOf = undefined;
  }
}
