import type { Direction, FlowOffset, Frame } from '../core/flow.js';
import type { IpHeader } from './ip.js';
import type { LinkHeader } from './link.js';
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
