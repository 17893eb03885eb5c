import type { Budget } from '../core/budget.js';
import type { Direction, FlowEvent, FlowOffset, Frame } from '../core/flow.js';
import { FRAME_TYPES, IPX_AT, IPX_HEADER, isSystemIpx } from '../core/ipx.js';
import type { NoticeKind, Notices } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import type { TableShare } from '../core/table-share.js';
import { int32At, uint16At } from '../core/words.js';
import { CopyDetector } from './copies.js';
import { FlowTable, type Tracked } from './flow-table.js';
import { FragmentTable } from './fragments.js';
import { IcmpHeader } from './icmp.js';
import { IpHeader, TCP, UDP } from './ip.js';
import { decodeLink, ETHERTYPE, LinkHeader, UNSUPPORTED_LINK } from './link.js';
import type { DatagramSink, NetworkListener } from './listener.js';
import * as notice from './notices.js';
import { SecondSightings } from './second-sightings.js';
import { Sighting } from './sighting.js';
import { TcpConnection } from './tcp.js';
import type { TcpHost } from './tcp-half.js';
import { Timekeeper } from './timekeeper.js';

export interface PacketCounts {
  packets: number;
  bytes: number;
  ip: number;
  tcp: number;
  udp: number;
  /** With no IP under it. */
  ipx: number;
  /** Packets that the capture recorded more than once. */
  duplicates: number;
}

const MOST_LINK_NOTICES = 16;

/** Takes packets apart, from the link layer to ordered TCP bytes and whole UDP datagrams. */
export class Network implements TcpHost {
  readonly counts: PacketCounts = { packets: 0, bytes: 0, ip: 0, tcp: 0, udp: 0, ipx: 0, duplicates: 0 };
  first: Frame | undefined;
  frame: Frame = { number: 0, seconds: 0, nanoseconds: 0, time: 0 };
  private readonly link = new LinkHeader();
  private readonly ip = new IpHeader();
  private readonly icmp = new IcmpHeader();
  private readonly sighting = new Sighting(this.link, this.ip);
  private readonly timekeeper: Timekeeper;
  private readonly copies = new CopyDetector();
  private readonly secondSightings: SecondSightings | undefined;
  private readonly fragments: FragmentTable;
  private readonly tcp: FlowTable<TcpConnection>;
  private readonly udp: FlowTable<DatagramSink>;
  private readonly inGrace = new Set<TcpConnection>();
  private readonly linkNotices = new Map<number, NoticeKind>();
  private snapNotice: NoticeKind | undefined;

  constructor(
    private readonly listener: NetworkListener,
    private readonly notices: Notices,
    readonly budget: Budget,
    share: TableShare,
    readonly provenance: boolean,
  ) {
    const flowLimit = notice.flowLimit(share);
    const onForget = (): void => notices.add(flowLimit, this.frame);
    this.timekeeper = new Timekeeper(notices);
    if (listener.wantsEachPacketOnce)
      this.secondSightings = new SecondSightings(notices, (ip) => this.knownDirection(ip) !== undefined);
    this.fragments = new FragmentTable(budget, (first) => notices.add(notice.INCOMPLETE_DATAGRAM, first));
    this.tcp = new FlowTable(
      'tcp',
      (flow) => new TcpConnection(flow, listener.openStream(flow), this),
      onForget,
      share,
    );
    this.udp = new FlowTable('udp', (flow) => listener.openDatagrams(flow), onForget, share);
  }

  report(event: FlowEvent): void {
    this.listener.report(event);
  }

  notice(kind: NoticeKind, frame: Frame, amount: number): void {
    this.notices.add(kind, frame, amount);
  }

  carries(flowOffset: FlowOffset): void {
    this.sighting.flowOffset = flowOffset;
  }

  receive(packet: Packet): void {
    const { bytes } = packet;
    this.counts.packets++;
    this.counts.bytes += bytes.length;
    if (bytes.length === 0) {
      this.notices.add(notice.EMPTY_RECORD, packet);
      return;
    }
    this.frame = this.timekeeper.frameOf(packet);
    this.first ??= this.frame;
    if (this.listener.describe) this.frame.headers = this.listener.describe(packet, this.frame);
    if (this.inGrace.size > 0) this.expireGrace();
    if (this.listener.sighted) this.sighting.reset(this.frame);
    decodeLink(packet.linkType, bytes, this.link);
    const { type } = this.link;
    if (type === ETHERTYPE.ipv4 || type === ETHERTYPE.ipv6) this.receiveIp(packet);
    else if (type === ETHERTYPE.ipx) this.receiveIpx(packet);
    else this.explainLink(type, packet.linkType);
    this.budget.enforce();
    this.listener.sighted?.(this.sighting, packet);
  }

  finish(): void {
    this.fragments.finish();
    this.tcp.finish();
    this.udp.finish();
  }

  /** The oldest come first, so the first that is still waiting ends the round. */
  private expireGrace(): void {
    for (const connection of this.inGrace) {
      connection.expireGrace();
      if (connection.isInGrace) return;
      this.inGrace.delete(connection);
    }
  }

  private explainLink(type: number, linkType: number): void {
    if (type === UNSUPPORTED_LINK && !this.linkNotices.has(linkType) && this.linkNotices.size < MOST_LINK_NOTICES) {
      this.linkNotices.set(linkType, notice.unsupportedLink(linkType));
    }
    const kind = type === UNSUPPORTED_LINK ? this.linkNotices.get(linkType) : this.listener.undecodableLinks.get(type);
    if (kind) this.notices.add(kind, this.frame);
  }

  private receiveIp(packet: Packet): void {
    const { ip, frame, counts, sighting } = this;
    const cut = Math.max(0, packet.originalLength - packet.bytes.length);
    if (!ip.decode(packet.bytes, this.link.start, cut)) {
      this.notices.add(notice.DAMAGED_HEADER, frame);
      return;
    }
    counts.ip++;
    sighting.isIp = true;
    const isTransport = ip.protocol === TCP || ip.protocol === UDP;
    if (!isTransport && !(ip.isFragment && ip.addressSize === 16)) {
      if (this.icmp.decode(ip)) this.receiveError(this.originalOf(packet) !== undefined);
      else this.listener.receiveOtherIp(ip, frame);
      return;
    }
    if (ip.missing > 0) this.explainShortPacket(packet, cut, ip.missing);
    sighting.copyOf = this.originalOf(packet);
    const isCopy = sighting.copyOf !== undefined;
    if (isCopy) counts.duplicates++;
    if (isCopy && !ip.isFragment) sighting.direction = this.knownDirection(ip);
    if (ip.isFragment && (isCopy || !this.join())) return;
    if (ip.protocol === TCP) {
      counts.tcp++;
      if (!isCopy) this.receiveTcp();
    } else if (ip.protocol === UDP) {
      counts.udp++;
      if (!isCopy) this.receiveUdp();
    }
  }

  private receiveIpx(packet: Packet): void {
    const { frame, sighting, counts } = this;
    const { start, frameType, vantage } = this.link;
    const captured = packet.bytes.subarray(start);
    const cut = Math.max(0, packet.originalLength - packet.bytes.length);
    counts.ipx++;
    if (captured.length < IPX_HEADER) {
      if (cut > 0) this.explainShortPacket(packet, cut, cut);
      else this.notices.add(notice.DAMAGED_IPX_HEADER, frame);
      return;
    }
    if (isSystemIpx(captured, 0)) return;
    // Ethernet pads a short frame.
    const length = Math.min(Math.max(IPX_HEADER, uint16At(captured, IPX_AT.length)), captured.length + cut);
    const bytes = captured.subarray(0, length);
    const missing = length - bytes.length;
    if (missing > 0) this.explainShortPacket(packet, cut, missing);
    const seed = frameType ? FRAME_TYPES.indexOf(frameType) : 0;
    sighting.copyOf = this.copies.originalOfBytes(bytes, seed, frame, (vantage << 8) ^ packet.interfaceId);
    if (sighting.copyOf !== undefined) {
      counts.duplicates++;
      return;
    }
    const direction = this.listener.locateIpx(bytes);
    const flowOffset = this.provenance ? { space: `ipx ${frame.number}`, offset: 0 } : undefined;
    Object.assign(sighting, { direction, length, flowOffset });
    this.listener.receiveIpx({
      bytes,
      missing,
      frame,
      packet: frame,
      flowOffset,
      carrier: undefined,
      direction,
      frameType,
    });
  }

  private originalOf({ interfaceId }: Packet): number | undefined {
    const { ip, frame } = this;
    const link = (this.link.vantage << 8) ^ interfaceId;
    return this.copies.originalOf(ip, frame, link) ?? this.secondSightings?.originalOf(ip, frame, link);
  }

  /** The header whose addresses and ports name the packet's flow: across a NAT, those of the side that is kept. */
  private endsOf(ip: IpHeader): IpHeader {
    return this.secondSightings?.translations.translate(ip) ?? ip;
  }

  private locate<T extends Tracked>(flows: FlowTable<T>): Direction {
    const ends = this.endsOf(this.ip);
    return flows.locate(ends, uint16At(ends.bytes, ends.start), uint16At(ends.bytes, ends.start + 2));
  }

  /** Returns true when `ip` has become the whole datagram. */
  private join(): boolean {
    this.sighting.direction = this.knownDirection(this.ip);
    const isWhole = this.fragments.add(this.ip, this.frame);
    this.sighting.fragmentOf = this.fragments.latest;
    return isWhole;
  }

  private knownDirection(ip: IpHeader): Direction | undefined {
    const ends = this.endsOf(ip);
    const { ports } = ends;
    return ports && (ip.protocol === TCP ? this.tcp : this.udp).find(ends, ...ports);
  }

  /** A quote opens no flow, so that streams keep Wireshark's numbers. */
  private receiveError(isCopy: boolean): void {
    const { quoted, reason, mtu } = this.icmp;
    const direction = this.knownDirection(quoted);
    this.sighting.isError = true;
    this.sighting.direction = direction;
    if (direction && !isCopy)
      this.report({ kind: 'icmp', direction, frame: this.frame, error: { reason, reporter: this.ip.source, mtu } });
  }

  private transported(direction: Direction, length: number): void {
    this.sighting.direction = direction;
    this.sighting.length = length;
    this.listener.transported(direction, this.frame, length);
  }

  private explainShortPacket(packet: Packet, cut: number, missing: number): void {
    if (cut > 0) this.snapNotice ??= notice.snapped(packet.bytes.length);
    this.notices.add(cut > 0 && this.snapNotice ? this.snapNotice : notice.DAMAGED_HEADER, this.frame, missing);
  }

  private receiveTcp(): void {
    const { bytes, start, end } = this.ip;
    const payloadStart = start + ((bytes[start + 12] ?? 0) >> 4) * 4;
    if (end - start < 14 || payloadStart < start + 20 || payloadStart > end + this.ip.missing) {
      this.notices.add(notice.DAMAGED_HEADER, this.frame);
      return;
    }
    const length = end + this.ip.missing - payloadStart;
    const segment = {
      seq: int32At(bytes, start + 4),
      ack: int32At(bytes, start + 8),
      flags: bytes[start + 13] as number,
      payload: length > 0 ? bytes.subarray(payloadStart, end) : undefined,
      missing: Math.min(length, this.ip.missing),
    };
    let direction = this.locate(this.tcp);
    if (this.tcp.stateOf(direction).isReusedBy(direction, segment)) {
      this.tcp.remove(direction.flow);
      direction = this.locate(this.tcp);
    }
    const connection = this.tcp.stateOf(direction);
    connection.receive(direction, segment);
    if (connection.isInGrace) {
      connection.expireGrace();
      this.inGrace.add(connection);
    }
    if (this.listener.sighted) this.sighting.segment = segment;
    this.transported(direction, length);
  }

  private receiveUdp(): void {
    const { ip, frame } = this;
    const { bytes, start } = ip;
    const carried = ip.end + ip.missing - start;
    const declared = ip.end - start < 8 ? -1 : uint16At(bytes, start + 4) || carried;
    if (declared < 8 || declared > carried) {
      this.notices.add(notice.DAMAGED_HEADER, frame);
      return;
    }
    const payload = bytes.subarray(start + 8, Math.min(ip.end, start + declared));
    const direction = this.locate(this.udp);
    const flowOffset = this.provenance ? { space: `udp ${frame.number}`, offset: 0 } : undefined;
    if (flowOffset) this.carries(flowOffset);
    const missing = declared - 8 - payload.length;
    this.udp
      .stateOf(direction)
      .receive({ bytes: payload, missing, frame, packet: frame, flowOffset, carrier: undefined, direction });
    this.transported(direction, declared - 8);
  }
}
