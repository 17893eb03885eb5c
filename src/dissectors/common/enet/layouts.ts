import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { uint16At } from '../../../core/words.js';
import { bits, computed, derived, mapped, record, tag, variants, views, when } from '../../../schema/layout.js';
import { u8, u16be, u32be } from '../../../schema/scalars.js';
import { explained, flags, hex, measured } from '../../../schema/traits.js';

const [HAS_TIME, COMPRESSED] = [0x80, 0x40];
export const CONNECTION_CHANNEL = 255;
export const NO_PEER = 0xfff;
const MOST_COMMANDS = 32;
const LIKELY_CHANNELS = 16;

export const datagramHeader = record({
  first: bits(u16be, { _has_time: [0x8000], _compressed: [0x4000], session_id: [0x3000], peer_id: [0x0fff] }),
  compressed: computed('boolean', (_, cursor) => cursor.scratch._compressed === 1),
  timed: when((_, cursor) => cursor.scratch._has_time, { sent_time: measured(u16be, 'ms') }),
});

const length = measured(u16be, 'bytes');
const bandwidth = { incoming_bandwidth: u32be, outgoing_bandwidth: u32be };
const throttle = {
  throttle_interval: measured(u32be, 'ms'),
  throttle_acceleration: u32be,
  throttle_deceleration: u32be,
};
const terms = {
  outgoing_peer_id: u16be,
  incoming_session_id: u8,
  outgoing_session_id: u8,
  mtu: measured(u32be, 'bytes'),
  window_size: measured(u32be, 'bytes'),
  channel_count: u32be,
  ...bandwidth,
  ...throttle,
  connect_id: hex(u32be),
};
const fragment = {
  start_seq: u16be,
  length,
  fragment_count: u32be,
  fragment_number: u32be,
  total_length: measured(u32be, 'bytes'),
  fragment_offset: u32be,
};

const COMMANDS = {
  ACKNOWLEDGE: [1, { ack_seq: u16be, ack_time: measured(u16be, 'ms') }],
  CONNECT: [2, { ...terms, user_data: u32be }],
  VERIFY_CONNECT: [3, terms],
  DISCONNECT: [4, { user_data: u32be }],
  PING: [5, {}],
  SEND_RELIABLE: [6, { length }],
  SEND_UNRELIABLE: [7, { unreliable_seq: u16be, length }],
  SEND_FRAGMENT: [8, fragment],
  SEND_UNSEQUENCED: [9, { unsequenced_group: u16be, length }],
  BANDWIDTH_LIMIT: [10, bandwidth],
  THROTTLE_CONFIGURE: [11, throttle],
  SEND_UNRELIABLE_FRAGMENT: [12, fragment],
} as const;

const bodies = variants('command', COMMANDS, {});

export const command = record({
  first: views({
    _flags: flags(
      mapped(u8, 'integer', (byte) => byte & 0xf0),
      { 0x80: 'ACKNOWLEDGE_THIS', 0x40: 'UNSEQUENCED' },
    ),
    command: tag(
      mapped(u8, 'integer', (byte) => byte & 0x0f),
      COMMANDS,
    ),
  }),
  channel: explained(u8, { [CONNECTION_CHANNEL]: 'the connection itself' }),
  seq: u16be,
  bodies,
  retransmission: derived<boolean>('boolean'),
  lost_before: derived<number>('integer'),
});

export type EnetMessage = Value<typeof datagramHeader> & Value<typeof command> & { data?: string };

export const ENET = layerKind<EnetMessage>()('enet', {
  gap: ['warning', 'The capture lacks reliable data, before this message or in it'],
});

const COMMAND_HEADER = 4;
/** Where each command that carries data has its length. */
const LENGTH_AT: Readonly<Record<number, number>> = { 6: 4, 7: 6, 8: 6, 9: 6, 12: 6 };

export const isCompressed = (datagram: Buffer): boolean => ((datagram[0] ?? 0) & COMPRESSED) !== 0;
export const headerSize = (datagram: Buffer): number => ((datagram[0] ?? 0) & HAS_TIME ? 4 : 2);
export const peerIdOf = (datagram: Buffer): number => datagram.readUInt16BE(0) & NO_PEER;

const [ACKNOWLEDGE, PING] = [COMMANDS.ACKNOWLEDGE[0], COMMANDS.PING[0]];
const ACKNOWLEDGE_SIZE = COMMAND_HEADER + (bodies.sizeOf(ACKNOWLEDGE) as number);

/** Where the command at `at` ends, if it is a whole acknowledgement or ping. */
export function chatterEnd(datagram: Buffer, at: number): number | undefined {
  if (at + COMMAND_HEADER > datagram.length) return undefined;
  const number = (datagram[at] as number) & 0x0f;
  if (number === PING) return at + COMMAND_HEADER;
  return number === ACKNOWLEDGE && at + ACKNOWLEDGE_SIZE <= datagram.length ? at + ACKNOWLEDGE_SIZE : undefined;
}

/** The `ack_seq` of the whole command at `at`, if it is an acknowledgement on channel 0. */
export const acknowledgedOnFirstChannel = (datagram: Buffer, at: number): number | undefined =>
  ((datagram[at] as number) & 0x0f) === ACKNOWLEDGE && datagram[at + 1] === 0
    ? uint16At(datagram, at + COMMAND_HEADER)
    : undefined;

/** Where each command starts, if known commands on likely channels fill the datagram exactly. */
export function exactCommands(datagram: Buffer, missing: number): number[] | undefined {
  const starts: number[] = [];
  let at = headerSize(datagram);
  while (at < datagram.length && starts.push(at) <= MOST_COMMANDS) {
    const number = datagram.readUInt8(at) & 0x0f;
    const [size, channel] = [bodies.sizeOf(number), datagram[at + 1] ?? 0];
    if (size === undefined || (channel >= LIKELY_CHANNELS && channel !== CONNECTION_CHANNEL)) return undefined;
    if (at + COMMAND_HEADER + size > datagram.length) return missing > 0 ? starts : undefined;
    const lengthAt = LENGTH_AT[number];
    at += COMMAND_HEADER + size + (lengthAt === undefined ? 0 : datagram.readUInt16BE(at + lengthAt));
  }
  return !isCompressed(datagram) && starts.length > 0 && at >= datagram.length && at <= datagram.length + missing
    ? starts
    : undefined;
}
