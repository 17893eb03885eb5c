// The members of protobuf bodies that playshark itself reads. Any may be absent: proto3 omits defaults.

export const ROOM_EVENTS = [
  'MEMBER_JOINED',
  'MEMBER_LEFT',
  'KICKEDOUT',
  'ROOM_DESTROYED',
  'ROOM_OWNER_CHANGED',
  'UPDATED_ROOM_DATA_INTERNAL',
  'UPDATED_ROOM_MEMBER_DATA_INTERNAL',
  'UPDATED_SIGNALING_OPT_PARAM',
] as const;
export const EVENT_CAUSES = [
  'LEAVE_ACTION',
  'KICKOUT_ACTION',
  'GRANT_OWNER_ACTION',
  'SERVER_OPERATION',
  'MEMBER_DISAPPEARED',
  'SERVER_INTERNAL',
  'CONNECTION_ERROR',
  'NP_SIGNED_OUT',
  'SYSTEM_ERROR',
  'CONTEXT_ERROR',
  'CONTEXT_ACTION',
] as const;

export type RoomEvent = (typeof ROOM_EVENTS)[number];
export type EventCause = (typeof EVENT_CAUSES)[number];

export interface Member {
  readonly npid?: string;
  readonly member_id?: number;
  readonly is_owner?: boolean;
  readonly addr?: string;
  readonly port?: number;
  readonly join_date?: string;
}

export interface Room {
  readonly room_id?: string;
  readonly owner_npid?: string;
}

export interface Body extends Room {
  readonly npid?: string;
  readonly from_npid?: string;
  readonly src_npid?: string;
  readonly user_id?: string;
  readonly title_id?: string;
  readonly title_name?: string;
  readonly version?: string;
  readonly online?: boolean;
  readonly board_id?: number;
  readonly score?: string;
  readonly rank?: number;
  readonly rank_array?: readonly unknown[];
  readonly data_type?: string;
  readonly max_slots?: number;
  readonly cur_members?: number;
  readonly member_id?: number;
  readonly sig_type?: number;
  readonly sig_main_member?: number;
  readonly details?: { readonly members?: readonly Member[]; readonly owner_member_id?: number };
  readonly member?: Member;
  readonly members?: readonly (Member & { readonly role?: number })[];
  readonly rooms?: readonly Room[];
  readonly event_name?: RoomEvent | 'MESSAGE' | 'UNKNOWN';
  readonly event_cause_name?: EventCause | 'UNKNOWN';
  readonly target_npid?: string;
  readonly target_ip?: string;
  readonly target_port?: number;
  readonly target_member_id?: number;
  readonly msg?: string;
  readonly message?: string;
  readonly second_feature_enabled?: boolean;
}

type Essential = keyof (Body & NonNullable<Body['details']> & NonNullable<Body['members']>[number]);

/** The same members, by name. The one-line view reads no others. */
export const ESSENTIALS: Readonly<Record<Essential, true>> = {
  npid: true,
  member_id: true,
  is_owner: true,
  addr: true,
  port: true,
  join_date: true,
  room_id: true,
  owner_npid: true,
  from_npid: true,
  src_npid: true,
  user_id: true,
  title_id: true,
  title_name: true,
  version: true,
  online: true,
  board_id: true,
  score: true,
  rank: true,
  rank_array: true,
  data_type: true,
  max_slots: true,
  cur_members: true,
  sig_type: true,
  sig_main_member: true,
  details: true,
  members: true,
  owner_member_id: true,
  member: true,
  role: true,
  rooms: true,
  event_name: true,
  event_cause_name: true,
  target_npid: true,
  target_ip: true,
  target_port: true,
  target_member_id: true,
  msg: true,
  message: true,
  second_feature_enabled: true,
};
