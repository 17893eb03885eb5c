import type { Datagram, Direction, Flow, FlowEvent, Frame, StreamSink } from '../core/flow.js';
import type { NativeIpx } from '../core/ipx.js';
import type { NoticeKind } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import type { Tracked } from './flow-table.js';
import type { IpHeader } from './ip.js';
import type { Sighting } from './sighting.js';

export interface DatagramSink extends Tracked {
  receive(datagram: Datagram): void;
}

/** The layer above: it takes the flows that the network finds. */
export interface NetworkListener {
  openStream(flow: Flow): StreamSink;
  openDatagrams(flow: Flow): DatagramSink;
  /** The direction of the IPX packet that these bytes start with. */
  locateIpx(bytes: Buffer): Direction;
  receiveIpx(packet: NativeIpx): void;
  /** Takes an IP packet that is not TCP, UDP or an ICMP error. */
  receiveOtherIp(ip: IpHeader, frame: Frame): void;
  report(event: FlowEvent): void;
  /** Called for each TCP segment and UDP datagram, after its payload was handed on. */
  transported(direction: Direction, frame: Frame, payloadBytes: number): void;
  /** Called for each packet, last of all. */
  sighted?(sighting: Sighting, packet: Packet): void;
  /** Called for each packet, first of all. */
  readonly describe?: ((packet: Packet, frame: Frame) => Frame['headers']) | undefined;
  readonly wantsEachPacketOnce: boolean;
  readonly undecodableLinks: ReadonlyMap<number, NoticeKind>;
}
