import { isZero } from '../../../core/bytes.js';
import type { Cursor } from '../../../core/cursor.js';
import type { Value } from '../../../core/field.js';
import { endpoint } from '../../../core/flow.js';
import { layerKind } from '../../../core/layer-kind.js';
import type { Message } from '../../../core/message.js';
import type { Protocol } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { constant, record } from '../../../schema/layout.js';
import { ipv4, remaining, text, u8, u16be } from '../../../schema/scalars.js';
import { playerName } from '../../../schema/traits.js';
import { gameBytes } from '../../common/game-bytes.js';
import type { Framing } from './framings.js';
import { SHADP2P } from './framings.js';
import type { Ends, Peers } from './peers.js';

export const PING_SIZE = 21;
export const REPLY_SIZE = 6;

const ping = record({ type: constant('PING'), cmd: u8, online_id: playerName(text(16)), local_ip: ipv4 });
const reply = record({ type: constant('REPLY'), mapped_addr: ipv4, mapped_port: u16be });
const unknown = record({ type: constant('UNKNOWN'), data: gameBytes(remaining()) });

export type StunMessage = Value<typeof ping> | Value<typeof reply> | Value<typeof unknown>;

export const SHADSTUN = layerKind<StunMessage>()('shadstun', {
  unknown_packet: ['warning', 'A packet on the signaling port is neither a ping, a reply nor signaling'],
});

/** The test for an unknown port: the exact size, command 1, and a non-empty id padded with NULs. */
export function isExactPing(packet: Buffer, at: number): boolean {
  if (packet.length - at !== PING_SIZE || packet[at] !== 1) return false;
  const id = packet.subarray(at + 1, at + 17);
  const length = id.includes(0) ? id.indexOf(0) : id.length;
  return length > 0 && isZero(id, length, id.length) && id.subarray(0, length).every((byte) => byte > 0x20);
}

export function decodeStun(message: Message, cursor: Cursor, peers: Peers, framing: Framing, ends: Ends): void {
  // A reply has no command byte, and its first byte can be 1: it is known by its size.
  if (cursor.remaining === REPLY_SIZE) {
    const { mapped_addr, mapped_port } = message.readLayer(SHADSTUN, cursor, reply);
    const local = ends.destination;
    const mapped = endpoint(mapped_addr, mapped_port);
    const client = peers.at(local);
    const name = client?.name;
    message.dependOn(client?.requiredPackets);
    peers.learn(message, local, name, framing);
    if (mapped !== local) peers.learn(message, mapped, name, framing);
    message.info = `${name ?? 'the client'} is seen as ${mapped}${mapped === local ? '' : ', through a NAT'}`;
  } else if (cursor.bytes[cursor.at] === 1) {
    const { online_id } = message.readLayer(SHADSTUN, cursor, ping);
    message.noteTrailingBytes(cursor);
    peers.learn(message, ends.source, online_id, framing);
    message.describe(online_id || 'a nameless client', ' asks for its public address');
  } else {
    message.info = `${counted(cursor.remaining, 'byte')} on the signaling port`;
    message.readLayer(SHADSTUN, cursor, unknown);
    message.addExpert(
      SHADSTUN.experts.unknown_packet,
      'this is neither a ping, a reply nor signaling, so the receiver ignores it',
    );
  }
}

export const shadstun = {
  ...SHADSTUN,
  title: 'shadNet address reflection',
  holdsSecrets: false,
  carriers: { udp: SHADP2P.key },
  layouts: () => [ping, reply, unknown],
  meanings: {
    cmd: 'always 1',
    online_id: "the sender's name",
    local_ip: 'ignored by the server; the fork sends its reflected address',
    mapped_addr: 'the address that the ping came from',
    mapped_port: 'the port that it came from',
    data: 'a packet that is neither a ping nor a reply',
  },
} satisfies Protocol;
