import { layerKind } from '../../../core/layer-kind.js';
import type { EventCause, RoomEvent } from './bodies.js';
import type { MessageType } from './commands.js';
import type { ErrorName } from './errors.js';
import type { Header } from './header.js';

// The members of protobuf bodies that playshark itself reads. Any may be absent: proto3 omits defaults.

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

export type ShadnetMessage = Omit<Header, 'type'> & {
  type: MessageType;
  error?: number;
  error_name?: ErrorName;
  version?: number;
  body?: Body;
  data?: string;
};

export const SHADNET = layerKind<ShadnetMessage>()('shadnet', {
  wrong_direction: ['warning', 'A client sends a packet type that only servers send, or the reverse'],
  unknown_command: ['note', 'No known server has this command id, so the payload is not decoded'],
  ambiguous_feature: [
    'note',
    'The second feature flag means different things on different forks, and the fork is not known yet',
  ],
});
