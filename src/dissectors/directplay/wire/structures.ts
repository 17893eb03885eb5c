import type { Cursor } from '../../../core/cursor.js';
import type { Field, Fields, Value } from '../../../core/field.js';
import {
  bits,
  computed,
  custom,
  list,
  mapped,
  nested,
  record,
  region,
  type Shape,
  when,
} from '../../../schema/layout.js';
import { bytes, guid, ipv4, padding, resolve, u16, u16be, u32 } from '../../../schema/scalars.js';
import { explained, flagNames, flags, harmless, hex, measured, named, playerName } from '../../../schema/traits.js';
import { gameBytes } from '../../common/game-bytes.js';
import { setTextForm, string } from './strings.js';
import type { Titles } from './titles.js';

export const TOKENS = {
  0xfab: 'from another machine',
  0xcab: 'to be forwarded to local servers',
  0xbab: 'from a server',
};
export const ENVELOPE_SIZE = 20;
/** A machine writes this in place of its own address. */
export const SENDERS_ADDRESS = '0.0.0.0';
export const VERSIONS = { 9: 'DX6', 10: 'DX61', 11: 'DX61A', 12: 'DX71', 13: 'DX8', 14: 'DX9' };

export const SESSION_FLAGS = {
  0x1: 'NEW_PLAYERS_DISABLED',
  0x4: 'MIGRATE_HOST',
  0x8: 'NO_MESSAGE_ID',
  0x20: 'JOIN_DISABLED',
  0x40: 'KEEP_ALIVE',
  0x80: 'NO_DATA_MESSAGES',
  0x100: 'SECURE_SERVER',
  0x200: 'PRIVATE',
  0x400: 'PASSWORD_REQUIRED',
  0x800: 'MULTICAST_SERVER',
  0x1000: 'CLIENT_SERVER',
  0x2000: 'DIRECTPLAY_PROTOCOL',
  0x4000: 'NO_PRESERVE_ORDER',
  0x8000: 'OPTIMIZE_LATENCY',
  0x10000: 'ALLOW_VOICE_RETRO',
  0x20000: 'NO_SESSION_DESC_MESSAGES',
};
export const NO_MESSAGE_ID = 0x8;
export const DIRECTPLAY_PROTOCOL = 0x2000;
export const SYSTEM_PLAYER = 0x1;
export const LOCAL_PLAYER = 0x8;

export const playerFlags = flags(u32, { 1: 'SYSTEM', 2: 'HOST', 4: 'IN_GROUP', 8: 'LOCAL' });
export const id = hex(u32);
export const size = measured(u32, 'bytes');

export const sizeAndToken = bits(u32, {
  size: [0x000fffff, { unit: 'bytes' }],
  token: [0xfff00000, { hex: true, explain: (token: keyof typeof TOKENS) => TOKENS[token] }],
});

export const replyAddress = record({
  _family: explained(u16, { 2: 'IPv4' }),
  reply_port: u16be,
  reply_ip: explained(ipv4, (address) => (address === SENDERS_ADDRESS ? "the packet's source" : undefined)),
  _zero: padding(8),
});

/** The game that it names decides how the message's strings are read. */
export const application = (titles: Titles) => ({
  application_guid: harmless(
    mapped(guid, 'guid', (value, cursor) => {
      setTextForm(cursor, titles.get(value)?.textForm);
      return value;
    }),
  ),
  game: harmless(computed('text', (fields) => titles.get(fields.application_guid as string)?.title)),
});

export const sessionDescription = (titles: Titles) => ({
  size,
  flags: flags(u32, SESSION_FLAGS),
  flag_names: harmless({
    ...computed('text', (fields) => flagNames(fields.flags as number, SESSION_FLAGS)),
    isList: true,
  }),
  instance_guid: guid,
  ...application(titles),
  max_players: u32,
  current_players: u32,
  _pointers: padding(8),
  id_key: hex(u32),
  _reserved: padding(4),
  user_data: list(4, u32),
});

export type Description = Value<ReturnType<typeof record<ReturnType<typeof sessionDescription>>>> & { name?: string };

const TCP_IP_ADDRESSES = 32;

/** Two `SOCKADDR_IN`; any other size belongs to another provider. */
export const addresses = (length: string) =>
  record({
    tcp_ip_provider: when((fields, cursor) => resolve(length, cursor, fields) === TCP_IP_ADDRESSES, {
      _tcp_family: u16,
      tcp_port: u16be,
      tcp_ip: ipv4,
      _tcp_zero: padding(8),
      _udp_family: u16,
      udp_port: u16be,
      udp_ip: ipv4,
      _udp_zero: padding(8),
    }),
    other_provider: when((fields, cursor) => ![0, TCP_IP_ADDRESSES].includes(resolve(length, cursor, fields)), {
      provider_data: { ...bytes(length), privacy: 'address' } satisfies Field<string>,
    }),
  });

const packedFixedPart = record({
  flags: playerFlags,
  id,
  _short_name_size: size,
  _long_name_size: size,
  _addresses_size: size,
  _data_size: size,
  _member_count: u32,
  system_player: id,
  _fixed_size: size,
  version: named(u32, VERSIONS),
  parent_id: id,
});

const packed = record({
  _size: size,
  rest: region((cursor) => Number(cursor.scratch._size) - 4, {
    packedFixedPart,
    short: when('_short_name_size', { sized: region('_short_name_size', { short_name: playerName(string) }) }),
    long: when('_long_name_size', { sized: region('_long_name_size', { long_name: playerName(string) }) }),
    addresses: addresses('_addresses_size'),
    game: when('_data_size', { data: gameBytes('_data_size') }),
    group: when('_member_count', { members: list('_member_count', id) }),
  }),
});

const maskBits = (cursor: Cursor, shift: number, width: number): number =>
  (Number(cursor.scratch._mask) >> shift) & ((1 << width) - 1);
const ifBit = <S extends Shape>(bit: number, shape: S) => when((_, cursor) => maskBits(cursor, bit, 1), shape);

/** A length or count whose width two bits of the mask give: absent, or 1, 2 or 4 bytes. */
function ifCounted<S extends Shape>(shift: number, shape: S) {
  const _count = custom('integer', (cursor) => {
    const width = 1 << (maskBits(cursor, shift, 2) - 1);
    return cursor.bytes.readUIntLE(cursor.take(width), width);
  });
  return when((_, cursor) => maskBits(cursor, shift, 2), { _count, ...shape });
}

const isSystem = (fields: Fields): boolean => (Number(fields.flags) & SYSTEM_PLAYER) !== 0;

const superPacked = record({
  _size: size,
  flags: playerFlags,
  id,
  _mask: hex(u32),
  system: when(isSystem, { version: named(u32, VERSIONS) }),
  ordinary: when((fields) => !isSystem(fields), { system_player: id }),
  short: ifBit(0, { short_name: playerName(string) }),
  long: ifBit(1, { long_name: playerName(string) }),
  game: ifCounted(4, { data: gameBytes('_count') }),
  addresses: ifCounted(2, { addresses: addresses('_count') }),
  group: ifCounted(6, { members: list('_count', id) }),
  parent: ifBit(8, { parent_id: id }),
  shortcuts: ifCounted(9, { shortcut_ids: list('_count', id) }),
});

export const packedPlayer = nested(packed);
export const superPackedPlayer = nested(superPacked);
export type PackedPlayer = Value<typeof packed> | Value<typeof superPacked>;
