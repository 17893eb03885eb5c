import type { Direction, Flow } from '../../core/flow.js';
import { type HeaderValues, NO_PORT } from '../../core/header-values.js';
import { layerKind } from '../../core/layer-kind.js';
import { type DecodeOptions, Message } from '../../core/message.js';
import { counted, spoken } from '../../core/text.js';
import type { PacketDescriber } from '../../net/describe.js';
import { arpIn, nameLookupIn } from '../../net/lookups.js';
import type { Sighting } from '../../net/sighting.js';
import { occurrences } from '../../schema/access.js';
import { PACKET_PROTOCOLS } from '../../schema/registry.js';

const FLAG_NAMES = ['FIN', 'SYN', 'RST', 'PSH', 'ACK', 'URG', 'ECE', 'CWR', 'AE'];
/** Of a packet that belongs to no flow. Its record is made from its headers alone. */
const NO_FLOW = { transport: 'udp', stream: -1, dependencies: [] } as unknown as Flow;

function segmentInfo(headers: HeaderValues): string {
  const flags = FLAG_NAMES.filter((_, bit) => Number(headers['tcp.flags']) & (1 << bit));
  const remarks = Object.keys(headers).flatMap((path) => /^tcp\.analysis\.(?!flags)(.*)/.exec(path)?.[1] ?? []);
  const ack = headers['tcp.flags.ack'] ? ` Ack=${headers['tcp.ack']}` : '';
  const remark = remarks.length > 0 ? ` (${remarks.map(spoken).join(', ')})` : '';
  return `[${flags.join(', ')}] Seq=${headers['tcp.seq']}${ack} Len=${headers['tcp.len']}${remark}`;
}

function icmpInfo(key: string, headers: HeaderValues, { ip, icmp }: PacketDescriber): string {
  if (!icmp.decode(ip)) return `type ${headers[`${key}.type`]}, code ${headers[`${key}.code`]}`;
  const { quoted, reason, mtu } = icmp;
  const port = quoted.ports ? ` ${'tcp.dstport' in headers ? 'TCP' : 'UDP'} port ${quoted.ports[1]}` : '';
  return `${spoken(reason)}${mtu ? ` (MTU ${mtu})` : ''}: a packet to ${quoted.destination}${port} was not delivered`;
}

function infoOf(key: string, headers: HeaderValues, describer: PacketDescriber, bytes: Buffer): string {
  const { ip, link, payload } = describer;
  if (key === 'tcp' && 'tcp.len' in headers) return segmentInfo(headers);
  const lookup = key === 'udp' ? nameLookupIn(ip) : undefined;
  if (lookup) return `a DNS look-up, ${lookup.outcome}`;
  if (key === 'udp') return `a datagram of ${counted(payload.length, 'byte')}`;
  if (key.startsWith('icmp')) return icmpInfo(key, headers, describer);
  if ('ip.src' in headers && ip.isFragment)
    return `a fragment of datagram ${ip.id}: ${counted(ip.end + ip.missing - ip.start, 'byte')} at ${ip.fragmentOffset}`;
  const arp = arpIn(link, bytes);
  if (arp) return arp.isRequest ? `who has ${arp.target}? Tell ${arp.sender}` : `${arp.sender} answers ${arp.target}`;
  return `a packet of ${counted(Number(headers['frame.len']), 'byte')}`;
}

function directionOf(key: string, headers: HeaderValues, flow: Flow): Direction {
  const address = (end: string): string => String(occurrences(headers[`ip.${end}`] ?? headers[`eth.${end}`])[0] ?? '?');
  const port = (end: string): number => Number(headers[`${key}.${end}port`] ?? NO_PORT);
  return { flow, index: 0, src: address('src'), dst: address('dst'), srcport: port('src'), dstport: port('dst') };
}

/** The record of the packet that `describer` last read. Its bytes are the TCP or UDP payload, under `masked`. */
export function packetRecord(
  sighting: Pick<Sighting, 'frame' | 'direction' | 'copyOf'>,
  bytes: Buffer,
  describer: PacketDescriber,
  masked: Uint8Array | undefined,
  options: DecodeOptions,
): Message {
  const { frame, direction, copyOf } = sighting;
  const headers = frame.headers ?? {};
  const names = String(headers['frame.protocols']).split(':');
  const key = PACKET_PROTOCOLS.find((name) => names.includes(name)) ?? 'frame';
  const flow = direction?.flow ?? NO_FLOW;
  if (direction && `${flow.transport}.srcport` in headers) headers[`${flow.transport}.stream`] = flow.stream;
  const source = { bytes: describer.payload };
  const ends = direction && key === 'ipx' ? direction : directionOf(key, headers, flow);
  const message = new Message(frame, ends, source, 0, { ...options, secretFree: new Set([key]) });
  message.isPacket = true;
  message.begin(layerKind()(key, {}));
  message.info = infoOf(key, headers, describer, bytes) + (copyOf === undefined ? '' : `, as in frame ${copyOf}`);
  const mask = masked ?? new Uint8Array(source.bytes.length).fill(1);
  for (let start = mask.indexOf(1); start >= 0; ) {
    const end = mask.includes(0, start) ? mask.indexOf(0, start) : mask.length;
    message.mask('_masked', source, start, end);
    start = mask.indexOf(1, end);
  }
  return message;
}
