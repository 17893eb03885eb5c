import type { Traits } from '../../../core/field.js';
import { ProtobufSchema } from '../../common/protobuf.js';
import { ESSENTIALS, EVENT_CAUSES, ROOM_EVENTS } from './body-members.js';
import { ACCOUNTS_AND_SCORES, MATCHMAKING } from './schema-base.js';
import { ICE_FORK, LATER_UPSTREAM, SEAMLESS_FORK } from './schema-later.js';

const each = (names: string, traits: Partial<Traits>): Record<string, Partial<Traits>> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, traits]));
const numbered = (first: number, names: string): Partial<Traits> => ({
  names: Object.fromEntries(names.split(/\s+/).map((name, index) => [first + index, name])),
});
const explainedBy = (meanings: Readonly<Record<number, string>>): Partial<Traits> => ({
  explain: (value: number) => meanings[value],
});

const YEAR_ONE_TO_1970_SECONDS = 62_135_596_800;
const date = (ticksPerSecond: number, epochSeconds = 0): Partial<Traits> => ({
  explain(ticks: string) {
    const time = new Date((Number(ticks) / ticksPerSecond - epochSeconds) * 1000);
    return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
  },
});

function attributeMeaning(id: number): string | undefined {
  if (id >= 0x4c && id <= 0x53) return `searchable integer ${id - 0x4b}`;
  return [
    'searchable bytes',
    'external bytes 1',
    'external bytes 2',
    'internal bytes 1',
    'internal bytes 2',
    'member bytes',
  ][id - 0x54];
}

const ROOM_FLAGS = {
  0x80000000: 'OWNER_PASSES_ON',
  0x40000000: 'CLOSED',
  0x20000000: 'FULL',
  0x10000000: 'HIDDEN',
  0x04000000: 'NAT_RESTRICTION',
  0x02000000: 'PROHIBITIVE_MODE',
};

export const bodies = new ProtobufSchema(
  [ACCOUNTS_AND_SCORES, MATCHMAKING, LATER_UPSTREAM, SEAMLESS_FORK, ICE_FORK].join(''),
  {
    // An ICE description, in `payload`, holds the ICE password.
    ...each('password token secret_key room_password credential GetAuthorizationCodeReply.code payload', {
      privacy: 'secret',
    }),
    ...each(
      `npid np_id from_npid owner_npid target_npid src_npid leader_npid source_npid peer_npid owner_np_id owner_np_ids
     last_changed_author_np_id is_last_changed_author_np_id friend_requests_sent friend_requests_received blocked
     allowed_online_ids blocked_online_ids GetUserInfoListRequest.npids username virtual_user virtual_users`,
      { privacy: 'name' },
    ),
    email: { privacy: 'email' },
    ...each('comment comment_array avatar_url', { privacy: 'chat' }),
    ...each('addr target_ip', { kind: 'ip', privacy: 'address' }),
    ...each('title_id title_name version client_id scope party_id label join_group_label', { privacy: 'harmless' }),
    // A server's prose can quote whatever it was sent.
    ...each('NotifyClientRejected.message failure_reason SeamlessControlReply.reason', { privacy: 'unknown' }),
    host: { privacy: 'address' },
    ...each('data msg presence info', { privacy: 'payload' }),

    'NotifyRoomEvent.event': {
      hex: true,
      ...numbered(0x1101, ROOM_EVENTS.join(' ')),
    },
    'NotifyRoomMessage.event': { hex: true, ...numbered(0x2102, 'MESSAGE') },
    event_cause: numbered(1, EVENT_CAUSES.join(' ')),
    cast_type: numbered(1, 'BROADCAST UNICAST MULTICAST'),
    user_id_kind: numbered(0, 'ONLINE_ID ACCOUNT_ID'),
    phase: numbered(1, 'TRAVEL_BEGIN TRAVEL_READY TRAVEL_COMMIT TRAVEL_ARRIVED TRAVEL_FAILED HEARTBEAT LEAVE_PARTY'),
    state: numbered(
      1,
      'CONNECTED TRAVEL_PREPARING TRAVELING WORLD_LOADING REBINDING RECOVERING_ROOM RECOVERING_PEER DISCONNECTED',
    ),

    flags: { flags: ROOM_FLAGS },
    'MatchingRoomMemberData.flag_attr': { flags: { 0x80000000: 'OWNER' } },
    attr_id: { hex: true, explain: attributeMeaning },
    member_id: { explain: (id: number) => `slot ${id >> 4}` },
    role: explainedBy({ 1: 'member', 2: 'owner' }),
    sig_type: explainedBy({ 1: 'mesh', 2: 'star' }),
    op: explainedBy({ 1: '=', 2: '≠', 3: '<', 4: '≤', 5: '>', 6: '≥' }),
    update_mode: explainedBy({ 1: 'overwrite' }),
    sort_mode: explainedBy({ 1: 'ascending' }),
    kind: explainedBy({ 1: 'candidate', 2: 'gathering done' }),
    service: explainedBy({ 1: 'matchmaking' }),
    'NotifyServiceUnavailable.reason': explainedBy({ 1: 'server full', 2: 'account barred', 3: 'switched off' }),
    'NotifyClientRejected.reason': explainedBy({ 1: 'client version' }),
    error_code: { hex: true },
    ...each('join_date update_date', date(1e6)),
    'NotifyFriendStatus.timestamp': date(1e9),
    record_date: date(1e6, YEAR_ONE_TO_1970_SECONDS),
  },
  ESSENTIALS,
);
