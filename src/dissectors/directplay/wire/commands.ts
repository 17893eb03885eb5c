import type { Field, Value } from '../../../core/field.js';
import { derived, jumpTo, list, mapped, messages, pointedAt, record, struct, when } from '../../../schema/layout.js';
import { bytes, type Count, guid, padding, payload, remaining, text, u16, u32 } from '../../../schema/scalars.js';
import { chat, explained, flags, harmless, hex, measured, named, playerName, secret } from '../../../schema/traits.js';
import { gameBytes } from '../../common/game-bytes.js';
import { REFUSALS, RESULTS } from './results.js';
import { string } from './strings.js';
import {
  addresses,
  application,
  type Description,
  id,
  type PackedPlayer,
  packedPlayer,
  playerFlags,
  sessionDescription,
  size,
  superPackedPlayer,
  VERSIONS,
} from './structures.js';
import type { Titles } from './titles.js';

// Offsets count from the `p` of `play`.

/** The other commands follow Microsoft's specification. */
export const COMMANDS_SEEN_ON_THE_WIRE: ReadonlySet<number> = new Set([1, 2, 5, 7, 8, 11, 13, 14, 19, 22, 23, 41]);
export const PLAYER_IDS_SIZE = 8;
const FRAGMENT_BLOCK_END = 48;

const offset = u32;
const result = named(explained(hex(u32), REFUSALS), RESULTS);
const tickCount = measured(u32, 'ms');
const password = pointedAt('_password_offset', secret(mapped(string, 'text', (value) => value || undefined)));

/** Bytes that are shown as a message of their own. They are masked here, as they may hold its password. */
const carried = (length: Count): Field<string> => ({
  ...payload(length),
  privacy: 'carried',
  explain: () => 'decoded as a message of its own',
});

/** Fields that belong in `session`, though they lie elsewhere. */
const sessionName = record({ session: struct({ name: pointedAt('_name_offset', playerName(string)) }) });

const common = { to_player: id, player_id: id, group_id: id, _player_offset: offset, _password_offset: offset };
const withPlayer = { ...common, player: pointedAt('_player_offset', packedPlayer) };
const dataChanged = {
  _data_size: size,
  _data_offset: offset,
  data: pointedAt('_data_offset', gameBytes('_data_size')),
};
const nameChanged = {
  _short_name_offset: offset,
  _long_name_offset: offset,
  short_name: pointedAt('_short_name_offset', playerName(string)),
  long_name: pointedAt('_long_name_offset', playerName(string)),
};
const fragment = {
  message_guid: guid,
  packet_index: u32,
  fragment_size: size,
  fragment_offset: u32,
  packet_count: u32,
  message_size: size,
  _fragment_at: offset,
  // Here alone an offset of 0 does not mean absent: the bytes follow the block.
  _fragment: pointedAt((cursor) => Number(cursor.scratch._fragment_at) || FRAGMENT_BLOCK_END, carried('fragment_size')),
};
const securityToken = {
  from_player: id,
  _token_size: size,
  _token_offset: offset,
  security_token: pointedAt('_token_offset', secret(bytes('_token_size'))),
};
const multicast = {
  group_id: id,
  from_player: id,
  _inner_offset: offset,
  _inner: pointedAt('_inner_offset', carried(remaining())),
};
const keyExchange = {
  _session_key_size: size,
  _session_key_offset: offset,
  _public_key_size: size,
  _public_key_offset: offset,
  session_key: pointedAt('_session_key_offset', secret(bytes('_session_key_size'))),
  public_key: pointedAt('_public_key_offset', gameBytes('_public_key_size')),
};
const playerList = (titles: Titles) => ({
  player_count: u32,
  group_count: u32,
  _entries_offset: offset,
  shortcut_count: u32,
  _session_offset: offset,
  _name_offset: offset,
  _password_offset: offset,
  session: pointedAt('_session_offset', struct(sessionDescription(titles))),
  name: when('_name_offset', { sessionName }),
  password,
  entries: when((fields) => fields.player_count || fields.group_count, { start: jumpTo('_entries_offset') }),
});

/** Several commands hold the session's password, so an unknown one may too. */
const unknownCommand = { data: { ...bytes(remaining()), privacy: 'unknown' } satisfies Field<string> };

export const systemMessageLayout = (titles: Titles) =>
  messages(
    { _signature: harmless(text(4)), command: u16, version: named(u16, VERSIONS) },
    'command',
    {
      ENUM_SESSIONS_REPLY: [1, { session: struct(sessionDescription(titles)), _name_offset: offset, sessionName }],
      ENUM_SESSIONS: [
        2,
        {
          ...application(titles),
          _password_offset: offset,
          flags: flags(u32, { 1: 'JOINABLE', 2: 'ALL', 0x40: 'PASSWORD_REQUIRED' }),
          password,
        },
      ],
      ENUM_PLAYERS_REPLY: [
        3,
        {
          ...playerList(titles),
          players: list('player_count', packedPlayer),
          groups: list('group_count', packedPlayer),
        },
      ],
      ENUM_PLAYER: [4, {}],
      REQUEST_PLAYER_ID: [5, { flags: playerFlags }],
      REQUEST_GROUP_ID: [6, { flags: playerFlags }],
      REQUEST_PLAYER_REPLY: [
        7,
        {
          player_id: id,
          _security_description: padding(24),
          _sspi_offset: offset,
          _capi_offset: offset,
          result,
          sspi_provider: pointedAt('_sspi_offset', harmless(string)),
          capi_provider: pointedAt('_capi_offset', harmless(string)),
        },
      ],
      CREATE_PLAYER: [8, withPlayer],
      CREATE_GROUP: [9, withPlayer],
      DELETE_PLAYER: [11, common],
      DELETE_GROUP: [12, common],
      ADD_PLAYER_TO_GROUP: [13, common],
      DELETE_PLAYER_FROM_GROUP: [14, common],
      PLAYER_DATA_CHANGED: [15, { to_player: id, player_id: id, ...dataChanged }],
      PLAYER_NAME_CHANGED: [16, { to_player: id, player_id: id, ...nameChanged }],
      GROUP_DATA_CHANGED: [17, { to_player: id, group_id: id, ...dataChanged }],
      GROUP_NAME_CHANGED: [18, { to_player: id, group_id: id, ...nameChanged }],
      ADD_FORWARD_REQUEST: [19, { ...withPlayer, password, tick_count: tickCount }],
      PACKET: [21, fragment],
      PING: [22, { from_player: id, tick_count: tickCount }],
      PING_REPLY: [23, { from_player: id, tick_count: tickCount }],
      YOU_ARE_DEAD: [24, {}],
      PLAYER_WRAPPER: [25, { _inner: carried(remaining()) }],
      SESSION_DESC_CHANGED: [
        26,
        {
          to_player: id,
          _name_offset: offset,
          _password_offset: offset,
          session: struct(sessionDescription(titles)),
          sessionName,
          password,
        },
      ],
      CHALLENGE: [28, securityToken],
      ACCESS_GRANTED: [
        29,
        { _key_size: size, _key_offset: offset, public_key: pointedAt('_key_offset', gameBytes('_key_size')) },
      ],
      LOGON_DENIED: [30, {}],
      AUTH_ERROR: [31, { result }],
      NEGOTIATE: [32, securityToken],
      CHALLENGE_RESPONSE: [33, securityToken],
      SIGNED: [
        34,
        {
          from_player: id,
          _inner_offset: offset,
          _inner_size: size,
          _signature_size: size,
          flags: flags(u32, { 1: 'SIGNED_BY_SSPI', 2: 'SIGNED_BY_CRYPTOAPI', 4: 'ENCRYPTED' }),
          _inner: pointedAt('_inner_offset', carried('_inner_size')),
          signature: gameBytes('_signature_size'),
        },
      ],
      ADD_FORWARD_REPLY: [36, { result }],
      ASK_FOR_MULTICAST: [37, multicast],
      ASK_FOR_MULTICAST_GUARANTEED: [38, multicast],
      ADD_SHORTCUT_TO_GROUP: [39, common],
      DELETE_GROUP_FROM_GROUP: [40, common],
      SUPER_ENUM_PLAYERS_REPLY: [
        41,
        {
          ...playerList(titles),
          players: list('player_count', superPackedPlayer),
          groups: list('group_count', superPackedPlayer),
          shortcuts: list('shortcut_count', superPackedPlayer),
        },
      ],
      KEY_EXCHANGE: [43, keyExchange],
      KEY_EXCHANGE_REPLY: [44, keyExchange],
      CHAT: [
        45,
        {
          from_player: id,
          to_player: id,
          flags: flags(u32, { 1: 'GUARANTEED' }),
          _text_offset: offset,
          text: pointedAt('_text_offset', chat(string)),
        },
      ],
      ADD_FORWARD: [46, withPlayer],
      ADD_FORWARD_ACK: [47, { player_id: id }],
      PACKET2_DATA: [48, fragment],
      PACKET2_ACK: [49, { message_guid: guid, packet_index: u32 }],
      I_AM_NAME_SERVER: [
        53,
        {
          to_player: id,
          player_id: id,
          flags: playerFlags,
          _addresses_size: size,
          addresses: addresses('_addresses_size'),
        },
      ],
      VOICE: [54, { from_player: id, to_player: id, data: chat(bytes(remaining())) }],
      MULTICAST_DELIVERY: [55, multicast],
      CREATE_PLAYER_VERIFY: [56, withPlayer],
    },
    unknownCommand,
  );

export type SystemMessage = Value<ReturnType<typeof systemMessageLayout>>;

/** Any of DirectPlay's messages, seen only for the session and the players that it may hold. */
interface Announcement {
  readonly type: string;
  readonly session?: Partial<Description>;
  readonly player?: PackedPlayer;
  readonly players?: readonly PackedPlayer[];
  readonly groups?: readonly PackedPlayer[];
}

/** A list of players can have the session's name without its description. */
export const descriptionIn = ({ session }: Announcement): Description | undefined =>
  session?.instance_guid === undefined ? undefined : (session as Description);

/** The players that a message announces. A group is packed like a player, and is left out. */
export const playersIn = ({ type, player, players }: Announcement): readonly PackedPlayer[] =>
  players ?? (player && type !== 'CREATE_GROUP' ? [player] : []);

export const groupsIn = ({ type, player, groups }: Announcement): readonly PackedPlayer[] =>
  groups ?? (player && type === 'CREATE_GROUP' ? [player] : []);

export const playerIds = record({ from_player: id, to_player: explained(id, { 0: 'everyone' }) });

export const contextFields = record({
  type: derived<string>('text', { choices: ['PLAYER_MESSAGE', 'RELIABLE_ACK', 'RELIABLE_FRAGMENT'] }),
  notification: harmless(derived<string>('text')),
  carried_in: harmless(derived<string>('text')),
});

/** What the local library tells the game on receiving each command. These never appear on the wire. */
export const NOTIFICATIONS: Readonly<Record<string, string>> = {
  CREATE_PLAYER: 'DPSYS_CREATEPLAYERORGROUP',
  CREATE_GROUP: 'DPSYS_CREATEPLAYERORGROUP',
  CREATE_PLAYER_VERIFY: 'DPSYS_CREATEPLAYERORGROUP',
  DELETE_PLAYER: 'DPSYS_DESTROYPLAYERORGROUP',
  DELETE_GROUP: 'DPSYS_DESTROYPLAYERORGROUP',
  ADD_PLAYER_TO_GROUP: 'DPSYS_ADDPLAYERTOGROUP',
  DELETE_PLAYER_FROM_GROUP: 'DPSYS_DELETEPLAYERFROMGROUP',
  YOU_ARE_DEAD: 'DPSYS_SESSIONLOST',
  // This one goes to the sender's own game.
  I_AM_NAME_SERVER: 'DPSYS_HOST',
  PLAYER_DATA_CHANGED: 'DPSYS_SETPLAYERORGROUPDATA',
  GROUP_DATA_CHANGED: 'DPSYS_SETPLAYERORGROUPDATA',
  PLAYER_NAME_CHANGED: 'DPSYS_SETPLAYERORGROUPNAME',
  GROUP_NAME_CHANGED: 'DPSYS_SETPLAYERORGROUPNAME',
};
