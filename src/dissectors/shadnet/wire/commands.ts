import type { Field, Layout } from '../../../core/field.js';
import { list, record, region, type Shape, struct, when } from '../../../schema/layout.js';
import { bytes, payload, remaining, terminatedText, text, u32, u64 } from '../../../schema/scalars.js';
import { harmless, measured, playerName, secret, unknown } from '../../../schema/traits.js';
import { bodies } from './bodies.js';

/** The fork or generation of the server that has a message. The recorded one is `base`; `old` numbered matchmaking differently. */
export type Lineage = 'base' | 'old' | 'seamless' | 'upstream' | 'ice';

export interface Command<Type extends string = CommandType> {
  readonly type: Type;
  readonly id: number;
  readonly lineage: Lineage;
  /** For a notification, its payload. */
  readonly request: Payload;
  readonly reply: Payload;
}

export interface Payload {
  readonly layout: Layout<unknown>;
  /** The parts in order, each a fixed number of bytes or preceded by its size. Undefined if it has no such form. */
  readonly parts: readonly (number | 'sized')[] | undefined;
}

const size = measured(u32, 'bytes');
const sized = (shape: Shape): Layout<unknown> => record({ _size: size, rest: region('_size', shape) });
const COM_ID_SIZE = 12;
const com_id = harmless(text(COM_ID_SIZE));
const blob = sized({ data: payload() });
const protobuf = (name: string): Layout<unknown> => sized({ body: bodies.message(name) });

const form = (parts: Payload['parts'], shape: Shape): Payload => ({ parts, layout: record(shape) });
const NONE = form([], {});
const BLOB = form(['sized'], { blob });
const body = (name: string): Payload => form(['sized'], { message: protobuf(name) });
const titled = (name: string): Payload => form([COM_ID_SIZE, 'sized'], { com_id, message: protobuf(name) });
/** The server has no handler, so the layout is unknown, and a password could be anywhere. */
const UNHANDLED = form(undefined, {
  any: when((_, cursor) => cursor.remaining > 0, { data: secret(bytes(remaining())) }),
});

const sizedText = (name: string, field: Field<string> = harmless(text(remaining()))): Layout<unknown> =>
  sized({ [name]: field });
const onlineId = playerName(text(remaining()));
const hasMore = (shape: Shape): Layout<unknown> => when((_, cursor) => cursor.remaining > 0, shape);
const PUSH_EVENT = form(undefined, {
  body: struct({
    service: sizedText('np_service_name'),
    np_service_label: u32,
    type: sizedText('data_type'),
    // The server's own JSON, not a game's bytes.
    blob: sized({ data: unknown(bytes(remaining())) }),
    from: sizedText('from_npid', onlineId),
    to: sizedText('to_npid', onlineId),
    extended: hasMore({
      _count: u32,
      extd_data: list(
        '_count',
        struct({ key: sizedText('key'), value: sizedText('value', unknown(text(remaining()))) }),
      ),
    }),
    accounts: hasMore({ from_account_id: u64, to_account_id: u64 }),
  }),
});

type Row = readonly [id: number, request?: Payload, reply?: Payload];
const rows = <Type extends string>(lineage: Lineage, table: Record<Type, Row>): Command<Type>[] =>
  (Object.entries(table) as [Type, Row][]).map(([type, [id, request = NONE, reply = NONE]]) => ({
    type,
    id,
    lineage,
    request,
    reply,
  }));
const pair = (id: number, name: string): Row => [id, body(`${name}Request`), body(`${name}Reply`)];
const scores = body('GetScoreResponse');
const variables = body('TusVariableResponse');
const statuses = body('TusDataStatusResponse');

const BASE = rows('base', {
  LOGIN: pair(0, 'Login'),
  TERMINATE: [1],
  CREATE: [2, body('RegistrationRequest')],
  DELETE: [
    3,
    form(undefined, { body: struct({ npid: playerName(terminatedText), password: secret(terminatedText) }) }),
  ],
  SEND_TOKEN: [4, UNHANDLED, UNHANDLED],
  SEND_RESET_TOKEN: [5, UNHANDLED, UNHANDLED],
  RESET_PASSWORD: [6, UNHANDLED, UNHANDLED],
  RESET_STATE: [7, UNHANDLED, UNHANDLED],
  ADD_FRIEND: [8, body('FriendCommandRequest')],
  REMOVE_FRIEND: [9, body('FriendCommandRequest')],
  ADD_BLOCK: [10, body('FriendCommandRequest')],
  REMOVE_BLOCK: [11, body('FriendCommandRequest')],
  GET_SERVER_FEATURES: [12, NONE, body('ServerFeaturesReply')],
  GET_BOARD_INFOS: [30, form([COM_ID_SIZE, 4], { com_id, body: struct({ board_id: u32 }) }), body('BoardInfo')],
  RECORD_SCORE: [31, titled('RecordScoreRequest'), form([4], { body: struct({ rank: u32 }) })],
  RECORD_SCORE_DATA: [
    32,
    form([COM_ID_SIZE, 'sized', 'sized'], { com_id, message: protobuf('RecordScoreGameDataRequest'), blob }),
  ],
  GET_SCORE_DATA: [33, titled('GetScoreGameDataRequest'), BLOB],
  GET_SCORE_RANGE: [34, titled('GetScoreRangeRequest'), scores],
  GET_SCORE_FRIENDS: [35, titled('GetScoreFriendsRequest'), scores],
  GET_SCORE_NPID: [36, titled('GetScoreNpIdRequest'), scores],
  GET_SCORE_ACCOUNT_ID: [37, titled('GetScoreAccountIdRequest'), scores],
  GET_SCORE_GAME_DATA_BY_ACC_ID: [38, titled('GetScoreGameDataByAccountIdRequest'), BLOB],
  GET_TOKEN: [39, NONE, body('GetTokenReply')],
  SET_APPEAR_OFFLINE: [40, body('SetAppearOfflineRequest')],
  CONTEXT_START: [100, body('ContextStartRequest')],
  CREATE_ROOM: pair(101, 'CreateRoom'),
  JOIN_ROOM: pair(102, 'JoinRoom'),
  LEAVE_ROOM: pair(103, 'LeaveRoom'),
  SEARCH_ROOM: pair(104, 'SearchRoom'),
  REQUEST_SIGNALING_INFOS: pair(105, 'RequestSignalingInfos'),
  CONTEXT_STOP: [106, body('ContextStopRequest')],
  SET_USER_INFO: pair(107, 'SetUserInfo'),
  SET_ROOM_DATA_INTERNAL: pair(108, 'SetRoomDataInternal'),
  SET_ROOM_DATA_EXTERNAL: pair(109, 'SetRoomDataExternal'),
  KICKOUT_ROOM_MEMBER: pair(110, 'KickoutRoomMember'),
  GET_WORLD_INFO_LIST: pair(111, 'GetWorldInfoList'),
  GET_ROOM_DATA_EXTERNAL_LIST: pair(112, 'GetRoomDataExternalList'),
  GET_USER_INFO_LIST: pair(113, 'GetUserInfoList'),
  GET_ROOM_MEMBER_DATA_EXTERNAL_LIST: pair(114, 'GetRoomMemberDataExternalList'),
  SEND_ROOM_MESSAGE: pair(115, 'SendRoomMessage'),
  UNLOCK_TROPHY: [301, titled('UnlockTrophyRequest')],
  SYNC_TROPHIES: [302, titled('SyncTrophiesRequest'), body('SyncTrophiesReply')],
});

type BaseType = (typeof BASE)[number]['type'];

const OLD_IDS: Readonly<Partial<Record<BaseType, number>>> = {
  CONTEXT_START: 12,
  CREATE_ROOM: 13,
  JOIN_ROOM: 14,
  LEAVE_ROOM: 15,
  SEARCH_ROOM: 16,
  REQUEST_SIGNALING_INFOS: 17,
  CONTEXT_STOP: 18,
  SET_ROOM_DATA_INTERNAL: 20,
  SET_ROOM_DATA_EXTERNAL: 21,
  KICKOUT_ROOM_MEMBER: 22,
  GET_WORLD_INFO_LIST: 23,
};

export const COMMANDS = [
  ...BASE,
  ...BASE.flatMap((command): Command<BaseType>[] => {
    const id = OLD_IDS[command.type];
    return id === undefined ? [] : [{ ...command, id, lineage: 'old' }];
  }),
  ...rows('seamless', { SEAMLESS_CONTROL: pair(116, 'SeamlessControl') }),
  ...rows('upstream', {
    SET_CLIENT_VERSION: [13, body('SetClientVersionRequest')],
    LOOKUP_ONLINE_ID: pair(41, 'LookupOnlineId'),
    GET_AUTHORIZATION_CODE: pair(42, 'GetAuthorizationCode'),
    SET_ROOM_MEMBER_DATA_INTERNAL: pair(116, 'SetRoomMemberDataInternal'),
    TUS_SET_DATA: [201, titled('TusSetDataRequest')],
    TUS_GET_DATA: [202, titled('TusGetDataRequest'), body('TusGetDataResponse')],
    TUS_SET_MULTI_SLOT_VARIABLE: [203, titled('TusSetMultiSlotVariableRequest')],
    TUS_GET_MULTI_SLOT_VARIABLE: [204, titled('TusGetMultiSlotVariableRequest'), variables],
    TUS_ADD_AND_GET_VARIABLE: [205, titled('TusAddAndGetVariableRequest'), variables],
    TUS_GET_MULTI_SLOT_DATA_STATUS: [206, titled('TusGetMultiSlotDataStatusRequest'), statuses],
    TUS_GET_MULTI_USER_DATA_STATUS: [207, titled('TusGetMultiUserDataStatusRequest'), statuses],
    TUS_GET_FRIENDS_DATA_STATUS: [208, titled('TusGetFriendsDataStatusRequest'), statuses],
    TUS_DELETE_MULTI_SLOT_DATA: [209, titled('TusDeleteMultiSlotDataRequest')],
    TUS_GET_MULTI_USER_VARIABLE: [210, titled('TusGetMultiUserVariableRequest'), variables],
    TUS_TRY_AND_SET_VARIABLE: [211, titled('TusTryAndSetVariableRequest'), variables],
    TUS_GET_FRIENDS_VARIABLE: [212, titled('TusGetFriendsVariableRequest'), variables],
    TUS_DELETE_MULTI_SLOT_VARIABLE: [213, titled('TusDeleteMultiSlotVariableRequest')],
    TSS_GET_DATA: [214, titled('TssGetDataRequest'), body('TssGetDataResponse')],
  }),
  ...rows('ice', {
    PEER_SESSION_BEGIN: pair(120, 'PeerSessionBegin'),
    PEER_SIGNAL: [121, body('PeerSignalRequest'), body('Empty')],
    PEER_SESSION_END: [122, body('PeerSessionEndRequest'), body('Empty')],
    GET_ICE_SERVERS: [123, body('Empty'), body('GetIceServersReply')],
  }),
];

export const NOTIFICATIONS = [
  ...rows('base', {
    FRIEND_QUERY: [5, body('NotifyFriendQuery')],
    FRIEND_NEW: [6, body('NotifyFriendNew')],
    FRIEND_LOST: [7, body('NotifyFriendLost')],
    FRIEND_STATUS: [8, body('NotifyFriendStatus')],
    ROOM_EVENT: [10, body('NotifyRoomEvent')],
    ROOM_MESSAGE: [11, body('NotifyRoomMessage')],
    WEB_API_PUSH_EVENT: [17, PUSH_EVENT],
  }),
  ...rows('seamless', { SEAMLESS_CONTROL: [18, body('NotifySeamlessControl')] }),
  ...rows('upstream', {
    SERVICE_UNAVAILABLE: [18, body('NotifyServiceUnavailable')],
    CLIENT_REJECTED: [19, body('NotifyClientRejected')],
  }),
  ...rows('ice', {
    PEER_SESSION_OPENED: [20, body('NotifyPeerSessionOpened')],
    PEER_SIGNAL: [21, body('NotifyPeerSignal')],
    PEER_SESSION_CLOSED: [22, body('NotifyPeerSessionClosed')],
  }),
];

export type CommandType = (typeof COMMANDS | typeof NOTIFICATIONS)[number]['type'];
export type MessageType = CommandType | 'SERVER_INFO' | 'UNKNOWN';

export const FEATURES_REPLIES: Readonly<Partial<Record<Lineage, Payload>>> = {
  seamless: body('SeamlessFeaturesReply'),
  upstream: body('UpstreamFeaturesReply'),
  ice: body('UpstreamFeaturesReply'),
};

/** In these, a byte out of place could move a secret into any field. */
export const HOLDS_SECRETS = new Set<CommandType>([
  'LOGIN',
  'CREATE',
  'DELETE',
  'GET_TOKEN',
  'CREATE_ROOM',
  'GET_AUTHORIZATION_CODE',
  'GET_ICE_SERVERS',
  'PEER_SIGNAL',
]);
