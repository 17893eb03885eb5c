import type { Cursor } from '../../../core/cursor.js';
import type { Value } from '../../../core/field.js';
import { elapsed, type Frame } from '../../../core/flow.js';
import { layerKind } from '../../../core/layer-kind.js';
import type { Message } from '../../../core/message.js';
import type { Protocol } from '../../../core/protocol.js';
import { duration, hexNumber, spoken } from '../../../core/text.js';
import { int32At } from '../../../core/words.js';
import { computed, derived, record, when } from '../../../schema/layout.js';
import { ipv4, padding, payload, text, u8, u16, u16be, u32, u64 } from '../../../schema/scalars.js';
import { harmless, hex, named, playerName } from '../../../schema/traits.js';
import { betweenPlayers } from '../../common/route-text.js';
import type { Framing } from './framings.js';
import { SHADP2P } from './framings.js';
import { SHADSIG_MEANINGS } from './meanings.js';
import type { Ends, Peers } from './peers.js';

// These layouts come from the emulator's source. The recordings' peer packets were constructed from it too.

const SHAD = 0x53484144;
export const isSignaling = (packet: Buffer, at: number): boolean =>
  packet.length - at >= 4 && int32At(packet, at) === SHAD;

/** The packet type of a room's signaling. */
export const MATCHING2 = 0x21;
const PACKET_TYPES = {
  [MATCHING2]: 'MATCHING2',
  0x07: 'HANDSHAKE',
  0x10: 'CONTROL',
  0x05: 'ECHO_PING',
  0x06: 'ECHO_PONG',
};
const onlineId = playerName(text(16));
const kind = (names: readonly string[]) => ({
  ...u8,
  nameKey: 'type',
  names: Object.fromEntries(names.map((name, index) => [index + 1, name])),
});
const HANDSHAKE_TYPES = ['OFFER', 'ACCEPT', 'CHECK', 'CHECK_ACK'] as const;
const CONTROL_TYPES = ['ACTIVATION_REQUEST', 'ACTIVATION_ACK', 'CLOSE', 'ESTABLISHED'] as const;
const OTHER_TYPES = ['ECHO_PING', 'ECHO_PONG', 'UNKNOWN'] as const;
type SignalingType = (typeof HANDSHAKE_TYPES | typeof CONTROL_TYPES | typeof OTHER_TYPES)[number];
const CLOSE: SignalingType = 'CLOSE';

const mapped = { mapped_addr: ipv4, mapped_port: u16be };
const ends = { online_id_from: onlineId, online_id_to: onlineId, from_conn_id: u32 };
const ownType = {
  ...computed('text', (fields) => fields.packet_type_name as string),
  choices: OTHER_TYPES,
};

const header = record({ _magic: harmless(text(4)), packet_type: named(hex(u8), PACKET_TYPES) });
const matching2 = record({
  kind: kind(HANDSHAKE_TYPES),
  room_id: u64,
  from_member_id: u16,
  to_member_id: u16,
  online_id_from: onlineId,
  ...mapped,
  _reserved: padding(2),
  nonce: u64,
});
const handshake = record({
  kind: kind(HANDSHAKE_TYPES),
  ...ends,
  to_conn_id: u32,
  ...mapped,
  _reserved: padding(2),
  nonce: u64,
});
const control = record({
  kind: kind(CONTROL_TYPES),
  ...ends,
  ...mapped,
  closing: when((fields) => fields.type === CLOSE, { reason: named(u16, ['TERMINATE', 'DEACTIVATE']) }),
  other: when((fields) => fields.type !== CLOSE, { reason: u16 }),
});
const echo = record({ type: ownType, conn_id: u32, timestamp_us: u64 });
const unknown = record({ type: ownType, data: payload() });
const roundTrip = record({ request_frame: derived<number>('integer'), rtt: derived<number>('float', { unit: 's' }) });

const BODIES: Readonly<Record<number, typeof matching2 | typeof handshake | typeof control | typeof echo>> = {
  [MATCHING2]: matching2,
  0x07: handshake,
  0x10: control,
  0x05: echo,
  0x06: echo,
};

export type SignalingMessage = Value<typeof header> &
  Value<typeof roundTrip> & { type: SignalingType } & Partial<
    Value<typeof matching2> & Value<typeof handshake> & Value<typeof control> & Value<typeof echo>
  >;

export const SHADSIG = layerKind<SignalingMessage>()('shadsig', {});

const probeKey = (sender: string, packetType: number, token: string | undefined): string =>
  `${sender} ${packetType} ${token}`;

export function decodeSignaling(message: Message, cursor: Cursor, peers: Peers, framing: Framing, ends: Ends): void {
  const { source, destination } = ends;
  const m = message.readLayer(SHADSIG, cursor, header) as SignalingMessage;
  message.read<unknown>(cursor, BODIES[m.packet_type] ?? unknown);
  message.noteTrailingBytes(cursor);
  const sender = peers.learn(message, source, m.online_id_from, framing);
  const receiver = peers.learn(message, destination, m.online_id_to, peers.at(destination)?.framing ?? framing);

  const { type, room_id, reason_name } = m;
  const rtt = timeRoundTrip(m, message.frame, peers, ends);
  const what = type === 'UNKNOWN' ? `packet type ${hexNumber(m.packet_type)}` : spoken(type);
  const scope = room_id === undefined ? '' : ` in room ${room_id}`;
  message.describe(
    betweenPlayers(sender.name ?? source, undefined, receiver.name ?? destination, undefined),
    ` ${what}${scope}${reason_name ? ` (${spoken(reason_name)})` : ''}${rtt === undefined ? '' : `, round trip ${duration(rtt)}`}`,
  );
}

/** Remembers a check or an echo, and gives its answer the round trip. */
function timeRoundTrip(m: SignalingMessage, frame: Frame, { probes }: Peers, ends: Ends): number | undefined {
  const { type, packet_type } = m;
  const token = m.nonce ?? m.timestamp_us;
  if (type === 'CHECK' || type === 'ECHO_PING') {
    probes.set(probeKey(ends.source, packet_type, token), frame);
    // A room's CHECK_ACK may have nonce 0, which answers any check.
    probes.set(probeKey(ends.source, packet_type, `to ${ends.destination}`), frame);
  }
  if (type !== 'CHECK_ACK' && type !== 'ECHO_PONG') return undefined;
  const asked = type === 'ECHO_PONG' ? packet_type - 1 : packet_type;
  const sent = probes.get(probeKey(ends.destination, asked, token === '0' ? `to ${ends.source}` : token));
  if (!sent) return undefined;
  m.request_frame = sent.number;
  m.rtt = elapsed(sent, frame);
  return m.rtt;
}

export const shadsig = {
  ...SHADSIG,
  title: 'shadPS4 peer signaling',
  holdsSecrets: false,
  carriers: { udp: SHADP2P.key },
  layouts: () => [header, matching2, handshake, control, echo, unknown, roundTrip],
  meanings: SHADSIG_MEANINGS,
  payloadFacts(message) {
    const m = message.partOf(SHADSIG);
    if (m?.to_member_id === undefined) return {};
    return {
      ids: [
        { of: 'sender', id: m.from_member_id, meaning: 'member id' },
        { of: 'receiver', id: m.to_member_id, meaning: 'member id' },
      ],
    };
  },
} satisfies Protocol;
