import { Budget } from '../core/budget.js';
import { endpoint, type Frame, relativeTime, stampedGap } from '../core/flow.js';
import type { HeaderValues } from '../core/header-values.js';
import type { Packet } from '../core/packet.js';
import { TCP_FLAGS } from '../schema/packet-fields.js';
import { FragmentTable } from './fragments.js';
import { ICMP_HEADER, IcmpHeader, isIcmp } from './icmp.js';
import { IpHeader, TCP, TCP_HEADER, UDP, UDP_HEADER } from './ip.js';
import { decodeLink, ETHERNET, ETHERTYPE, LinkHeader } from './link.js';
import { TcpAnalysis } from './tcp-analysis.js';

const COOKED = 'sll:ethertype';
/** How `frame.protocols` starts, by link type. */
const LINK_NAMES: Readonly<Record<number, string>> = {
  0: 'null',
  9: 'ppp',
  12: 'raw',
  14: 'raw',
  101: 'raw',
  105: 'wlan:llc',
  108: 'null',
  113: COOKED,
  127: 'radiotap:wlan_radio:wlan:llc',
  239: 'nflog',
  276: COOKED,
};
const ETHERNET_HEADER = 14;
const NO_BYTES = Buffer.alloc(0);

const macAt = (bytes: Buffer, at: number): string => bytes.toString('hex', at, at + 6).replace(/..(?!$)/g, '$&:');

function ethernetNames(bytes: Buffer, { start }: LinkHeader): string {
  let names = 'eth';
  for (let at = ETHERNET_HEADER - 2; at + 2 <= start; at += 4) {
    const type = bytes.readUInt16BE(at);
    if (type <= 1500) return at + 2 === start ? names : `${names}:llc`;
    if (type === 0x8864) return `${names}:ethertype:pppoes:ppp`;
    names += at + 2 === start ? ':ethertype' : type === 0x88a8 ? ':ethertype:ieee8021ad' : ':ethertype:vlan';
  }
  return names;
}

/** Reads each packet's headers as tshark does. It runs beside the network, and only if one of these fields is asked for. */
export class PacketDescriber {
  /** The TCP or UDP payload of the latest packet. */
  payload: Buffer = NO_BYTES;
  readonly link = new LinkHeader();
  readonly ip = new IpHeader();
  readonly icmp = new IcmpHeader();
  private readonly budget = new Budget();
  private readonly fragments = new FragmentTable(this.budget, () => {});
  private readonly tcp = new TcpAnalysis();
  private previous: Frame | undefined;
  private values: HeaderValues = {};
  private names: string[] = [];

  readonly describe = (packet: Packet, stamp: Frame): HeaderValues => {
    const { link, ip } = this;
    const { bytes, linkType, originalLength } = packet;
    const frame = { ...stamp };
    const values: HeaderValues = {
      'frame.len': originalLength,
      'frame.cap_len': bytes.length,
      'frame.time_delta': stampedGap(this.previous ?? frame, frame),
    };
    [this.previous, this.values, this.payload] = [frame, values, NO_BYTES];
    decodeLink(linkType, bytes, link);
    const isEthernet = linkType === ETHERNET && link.macCount === 2;
    this.names = [isEthernet ? ethernetNames(bytes, link) : (LINK_NAMES[linkType] ?? '')];
    if (isEthernet) Object.assign(values, { 'eth.src': macAt(bytes, 6), 'eth.dst': macAt(bytes, 0) });
    if (link.type === ETHERTYPE.arp) this.names.push('arp');
    else if (link.type === ETHERTYPE.ipx) this.names.push('ipx');
    else if (link.type === ETHERTYPE.ipv4 || link.type === ETHERTYPE.ipv6) {
      if (ip.decode(bytes, link.start, Math.max(0, originalLength - bytes.length))) this.readIp(frame);
    }
    values['frame.protocols'] = this.names.filter(Boolean).join(':');
    return values;
  };

  private add(path: string, value: unknown): void {
    this.values[path] = path in this.values ? [this.values[path], value] : value;
  }

  private readIp(frame: Frame): void {
    const { ip, icmp } = this;
    this.addIp(ip);
    const isWhole = !ip.isFragment || this.fragments.add(ip, frame);
    this.budget.enforce();
    if (!isWhole) return;
    if (!isIcmp(ip)) {
      this.addTransport(ip, frame);
      return;
    }
    if (ip.end - ip.start < ICMP_HEADER) return;
    const key = ip.addressSize === 4 ? 'icmp' : 'icmpv6';
    this.names.push(key);
    this.add(`${key}.type`, ip.bytes[ip.start]);
    this.add(`${key}.code`, ip.bytes[ip.start + 1]);
    if (!icmp.decode(ip)) return;
    this.addIp(icmp.quoted);
    this.addTransport(icmp.quoted, undefined);
  }

  private addIp(ip: IpHeader): void {
    const { packet, headerAt } = ip;
    this.add('ip.src', ip.source);
    this.add('ip.dst', ip.destination);
    if (ip.addressSize === 16) {
      this.names.push(ip.isFragment ? 'ipv6:ipv6.fraghdr' : 'ipv6');
      this.add('ipv6.hlim', ip.hopLimit);
      this.add('ipv6.plen', packet.readUInt16BE(headerAt + 4));
      return;
    }
    this.names.push('ip');
    this.add('ip.ttl', ip.hopLimit);
    this.add('ip.len', ip.end + ip.missing - headerAt);
    this.add('ip.id', ip.id);
    this.add('ip.proto', ip.protocol);
    this.add('ip.flags.df', (packet.readUInt8(headerAt + 6) & 0x40) !== 0);
    this.add('ip.flags.mf', ip.hasMoreFragments);
    this.add('ip.frag_offset', ip.fragmentOffset / 8);
  }

  /** `frame` is undefined for a header that an ICMP error quotes. */
  private addTransport(ip: IpHeader, frame: Frame | undefined): void {
    const { ports, bytes, start, end, protocol } = ip;
    if (!ports) return;
    const { values } = this;
    const key = protocol === TCP ? 'tcp' : 'udp';
    this.names.push(key);
    [values[`${key}.srcport`], values[`${key}.dstport`]] = ports;
    if (protocol === UDP && end - start >= UDP_HEADER) {
      const length = bytes.readUInt16BE(start + 4);
      values['udp.length'] = length;
      this.payload = bytes.subarray(start + UDP_HEADER, length ? Math.min(end, start + length) : end);
    }
    if (protocol !== TCP || end - start < TCP_HEADER) return;
    const [seq, ack] = [bytes.readUInt32BE(start + 4), bytes.readUInt32BE(start + 8)];
    const [flags, window] = [bytes.readUInt16BE(start + 12) & 0xfff, bytes.readUInt16BE(start + 14)];
    const length = Math.max(0, end + ip.missing - start - ip.transportHeaderSize);
    Object.assign(values, {
      'tcp.seq_raw': seq,
      'tcp.ack_raw': ack,
      'tcp.flags': flags,
      'tcp.window_size_value': window,
    });
    for (const [bit, name] of TCP_FLAGS.entries()) values[`tcp.flags.${name}`] = (flags & (1 << bit)) !== 0;
    if (!frame) {
      Object.assign(values, { 'tcp.seq': seq, 'tcp.ack': ack });
      return;
    }
    values['tcp.len'] = length;
    this.payload = bytes.subarray(start + ip.transportHeaderSize, end);
    const [from, to] = [endpoint(ip.source, ports[0]), endpoint(ip.destination, ports[1])];
    this.tcp.add(from, to, { seq, ack, flags, window, length }, relativeTime(frame), values);
  }
}
