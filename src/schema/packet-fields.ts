// tshark's fields of the packet that completed a message. No message's record holds them.
import { type Kind, REDACTED } from '../core/field.js';
import type { Frame } from '../core/flow.js';
import type { Message } from '../core/message.js';

export interface PacketField {
  readonly kind: Kind;
  readonly meaning: string;
  /** Without it, the value is the header's of that name. */
  readonly get?: (message: Message) => unknown;
  /** As tshark prints it, where that is not the value's own text. */
  readonly show?: (value: never) => string;
}

/** From the lowest bit up. */
export const TCP_FLAGS = ['fin', 'syn', 'reset', 'push', 'ack', 'urg', 'ece', 'cwr', 'ae'];
export const PAYLOAD_FIELDS = ['tcp.payload', 'udp.payload'];
/** A filter on one of these asks about packets, whether or not they complete a message. */
export const impliesPackets = (path: string): boolean =>
  /^(frame\.number|tcp\.flags|tcp\.analysis|icmp|icmpv6)(\.|$)/.test(path);

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
let zoneNames: Intl.DateTimeFormat | undefined;

/** "Nov  4, 2023 22:13:20.001000000 UTC", in the local zone. */
function localTime({ seconds, nanoseconds }: Frame): string | undefined {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return undefined;
  zoneNames ??= new Intl.DateTimeFormat('en-US', { timeZoneName: 'short' });
  const zone = zoneNames.formatToParts(date).find(({ type }) => type === 'timeZoneName')?.value;
  const day = `${MONTHS.slice(3 * date.getMonth(), 3 * date.getMonth() + 3)} ${String(date.getDate()).padStart(2)}`;
  return `${day}, ${date.getFullYear()} ${date.toTimeString().slice(0, 8)}.${String(nanoseconds).padStart(9, '0')} ${zone}`;
}

function protocolsOf({ frame, layers, isPacket }: Message): string {
  const below = String(frame.headers?.['frame.protocols']).split(':');
  const above = isPacket ? [] : layers.map(({ key }) => key).filter((key) => key !== below.at(-1));
  return [...below, ...above].join(':');
}

const holds = (value: unknown, hex: string): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some((each) => holds(each, hex)) : value === hex;

/** `data.data`: the game's own bytes, unless a dissector or a layout file has decoded them. */
export function undecodedPayload(message: Message): unknown {
  const { payload, current, masksPayloads, payloadHoldsSecrets, options } = message;
  const raw = message.layer('data');
  if (raw) return raw.fields.data;
  if (!payload || payload.end <= payload.start || current?.isFromLayoutFile) return undefined;
  if ((masksPayloads || payloadHoldsSecrets) && !options.showSecrets) return REDACTED;
  const bytes = payload.source.bytes.subarray(payload.start, payload.end);
  const hex = bytes.toString('hex');
  // A game's own dissector marks its payload too, and leaves in `data` only what it could not read.
  return holds(current?.fields, hex) || current?.fields.text === bytes.toString() ? hex : current?.fields.data;
}

const integer = (meaning: string): PacketField => ({ kind: 'integer', meaning });
const word = (meaning: string): PacketField => ({
  ...integer(meaning),
  show: (value: number) => `0x${value.toString(16).padStart(4, '0')}`,
});
const flag = (meaning: string): PacketField => ({
  kind: 'boolean',
  meaning,
  show: (value: boolean) => (value ? '1' : '0'),
});
const payload: PacketField = { kind: 'bytes', meaning: "the packet's payload, with ** for each masked byte" };

export const PACKET_FIELDS: ReadonlyMap<string, PacketField> = new Map(
  Object.entries<PacketField>({
    'frame.len': integer("the packet's length on the wire"),
    'frame.cap_len': integer('how much of it was captured'),
    'frame.time': {
      kind: 'text',
      meaning: 'the date and time, in the local zone',
      get: ({ frame }) => localTime(frame),
    },
    'frame.time_delta': {
      kind: 'float',
      meaning: 'seconds since the packet before it in the capture',
      show: (value: number) => value.toFixed(9),
    },
    'frame.protocols': { kind: 'text', meaning: "the packet's headers, then the message's layers", get: protocolsOf },
    'eth.src': { kind: 'mac', meaning: 'source address, in an Ethernet capture' },
    'eth.dst': { kind: 'mac', meaning: 'destination address' },
    'eth.addr': {
      kind: 'mac',
      meaning: 'either address',
      get: ({ frame: { headers } }) => (headers?.['eth.src'] ? [headers['eth.dst'], headers['eth.src']] : undefined),
    },
    'ip.ttl': integer('IPv4: hops left'),
    'ip.len': integer("IPv4: the packet's length, with its header"),
    'ip.id': word('IPv4: identification'),
    'ip.proto': integer('IPv4: the number of the protocol inside'),
    'ip.flags.df': flag('IPv4: do not fragment'),
    'ip.flags.mf': flag('IPv4: more fragments follow'),
    'ip.frag_offset': integer('IPv4: where a fragment starts, in units of 8 bytes'),
    'ipv6.hlim': integer('hops left'),
    'ipv6.plen': integer('the length after the fixed header'),
    'tcp.len': integer("the length of the segment's payload"),
    'tcp.seq': integer('sequence number, relative to the first'),
    'tcp.ack': integer('acknowledgement number, relative to the first'),
    'tcp.seq_raw': integer('sequence number, as on the wire'),
    'tcp.ack_raw': integer('acknowledgement number, as on the wire'),
    'tcp.window_size_value': integer('the window, unscaled'),
    'tcp.flags': word('all the flags'),
    ...Object.fromEntries(TCP_FLAGS.map((name) => [`tcp.flags.${name}`, flag(`whether the ${name} flag is set`)])),
    'tcp.analysis.flags': flag('present with any of the other tcp.analysis fields'),
    'tcp.analysis.retransmission': flag('present if the segment was sent before'),
    'tcp.analysis.fast_retransmission': flag('present if repeated acknowledgements drew it'),
    'tcp.analysis.spurious_retransmission': flag('present if its bytes had been acknowledged'),
    'tcp.analysis.out_of_order': flag('present if it came just after a later segment'),
    'tcp.analysis.lost_segment': flag('present if the segment before it is missing'),
    'tcp.analysis.keep_alive': flag('present on a keep-alive'),
    'tcp.analysis.zero_window': flag('present if the sender can take no more'),
    'tcp.payload': payload,
    'udp.length': integer("the datagram's length, with its header"),
    'udp.payload': payload,
    'icmp.type': integer('3 is unreachable, and 11 is time exceeded'),
    'icmp.code': integer('the reason; with type 3, 3 is a closed port'),
    'icmpv6.type': integer('1 is unreachable, 2 is too big, and 3 is time exceeded'),
    'icmpv6.code': integer('the reason; with type 1, 4 is a closed port'),
  }),
);
