// What later servers add. These come from source, and have not been seen on the wire.

export const LATER_UPSTREAM = `
message UpstreamFeaturesReply { bool matching2_enabled = 1; bool trophies_enabled = 2; }
message SetClientVersionRequest { string version = 1; }
message LookupOnlineIdRequest { string npid = 1; }
message LookupOnlineIdReply { uint64 account_id = 1; string npid = 2; }
message GetAuthorizationCodeRequest { string client_id = 1; string scope = 2; }
message GetAuthorizationCodeReply { string code = 1; uint32 expires_in = 2; }
message SetRoomMemberDataInternalRequest {
  uint32 req_id = 1; uint64 room_id = 2; uint32 member_id = 3; uint32 team_id = 4; uint32 flag_filter = 5;
  uint32 flag_attr = 6; repeated MatchingBinAttr bin_attrs = 7;
}
message SetRoomMemberDataInternalReply { uint64 room_id = 1; }
message NotifyServiceUnavailable { uint32 service = 1; uint32 reason = 2; uint32 in_use = 3; uint32 limit = 4; }
message NotifyClientRejected { uint32 reason = 1; string message = 2; string version = 3; }
message TusVariable {
  string owner_np_id = 1; bool set = 2; int64 variable = 3; int64 old_variable = 4; uint64 last_changed_date = 5;
  string last_changed_author_np_id = 6; int64 owner_account_id = 7; int64 last_changed_author_account_id = 8;
}
message TusDataStatus {
  string owner_np_id = 1; bool set = 2; uint64 last_changed_date = 3; string last_changed_author_np_id = 4;
  uint64 data_size = 5; bytes info = 6; int64 owner_account_id = 7; int64 last_changed_author_account_id = 8;
}
message TusSetMultiSlotVariableRequest {
  string owner_np_id = 1; repeated int32 slot_ids = 2; repeated int64 values = 3; int64 owner_account_id = 4;
  string virtual_user = 5;
}
message TusGetMultiSlotVariableRequest {
  string owner_np_id = 1; repeated int32 slot_ids = 2; int64 owner_account_id = 3; string virtual_user = 4;
}
message TusAddAndGetVariableRequest {
  string owner_np_id = 1; int32 slot_id = 2; int64 in_value = 3; int64 owner_account_id = 4;
  string virtual_user = 5; bool has_author_check = 6; int64 is_last_changed_author = 7; bool has_date_check = 8;
  uint64 is_last_changed_date = 9; string is_last_changed_author_np_id = 10;
}
message TusVariableResponse { repeated TusVariable variables = 1; uint32 total = 2; }
message TusSetDataRequest {
  string owner_np_id = 1; int32 slot_id = 2; bytes data = 3; bytes info = 4; int64 owner_account_id = 5;
  string virtual_user = 6; bool has_author_check = 7; int64 is_last_changed_author = 8; bool has_date_check = 9;
  uint64 is_last_changed_date = 10; string is_last_changed_author_np_id = 11;
}
message TusGetDataRequest {
  string owner_np_id = 1; int32 slot_id = 2; int64 owner_account_id = 3; string virtual_user = 4;
}
message TusGetDataResponse { TusDataStatus status = 1; bytes data = 2; }
message TusGetMultiSlotDataStatusRequest {
  string owner_np_id = 1; repeated int32 slot_ids = 2; int64 owner_account_id = 3; string virtual_user = 4;
}
message TusGetMultiUserDataStatusRequest {
  int32 slot_id = 1; repeated string owner_np_ids = 2; repeated string virtual_users = 3;
  repeated int64 owner_account_ids = 4;
}
message TusGetFriendsDataStatusRequest {
  int32 slot_id = 1; bool include_self = 2; uint32 max = 3; int32 sort_type = 4; uint32 start_offset = 5;
}
message TusGetFriendsVariableRequest {
  int32 slot_id = 1; bool include_self = 2; uint32 max = 3; int32 sort_type = 4; uint32 start_offset = 5;
}
message TusDataStatusResponse { repeated TusDataStatus statuses = 1; uint32 total = 2; }
message TusTryAndSetVariableRequest {
  string owner_np_id = 1; int64 owner_account_id = 2; string virtual_user = 3; int32 slot_id = 4;
  int32 ope_type = 5; int64 value = 6; bool has_compare = 7; int64 compare_value = 8; bool has_author_check = 9;
  int64 is_last_changed_author = 10; bool has_date_check = 11; uint64 is_last_changed_date = 12;
  string is_last_changed_author_np_id = 13;
}
message TusDeleteMultiSlotDataRequest {
  string owner_np_id = 1; repeated int32 slot_ids = 2; int64 owner_account_id = 3; string virtual_user = 4;
}
message TusDeleteMultiSlotVariableRequest {
  string owner_np_id = 1; string virtual_user = 2; repeated int32 slot_ids = 3; int64 owner_account_id = 4;
}
message TusGetMultiUserVariableRequest {
  int32 slot_id = 1; repeated int64 owner_account_ids = 2; repeated string virtual_users = 3;
  repeated string owner_np_ids = 4;
}
message TssGetDataRequest {
  int32 slot_id = 1; bool has_offset = 2; uint64 offset = 3; bool has_last_byte = 4; uint64 last_byte = 5;
  bool has_if_param = 6; int32 if_type = 7; uint64 if_last_modified = 8;
}
message TssGetDataResponse {
  int32 status_code_type = 1; uint64 last_modified = 2; uint64 content_length = 3; bytes data = 4;
}
message TrophyEntry { int32 trophy_id = 1; uint64 timestamp = 2; }
message UnlockTrophyRequest { int32 trophy_id = 1; uint64 timestamp = 2; }
message SyncTrophiesRequest { repeated TrophyEntry trophies = 1; }
message SyncTrophiesReply { repeated TrophyEntry trophies = 1; }
`;

export const SEAMLESS_FORK = `
message SeamlessFeaturesReply { bool matching2_enabled = 1; bool bloodborne_seamless_control_enabled = 2; }
message SeamlessTravelEvent {
  uint32 protocol_version = 1; uint32 phase = 2; string party_id = 3; uint64 generation = 4;
  uint64 travel_sequence_id = 5; uint64 leader_user_id = 6; string leader_npid = 7; uint64 active_room_id = 8;
  uint32 source_map = 9; uint32 destination_map = 10; sint32 warp_param_id = 11; uint32 mode = 12;
  float position_x = 13; float position_y = 14; float position_z = 15; float orientation = 16;
  int64 timestamp_ms = 17; string failure_reason = 18;
}
message SeamlessControlRequest { SeamlessTravelEvent event = 1; }
message SeamlessControlReply {
  bool accepted = 1; string reason = 2; string party_id = 3; uint64 generation = 4; uint64 travel_sequence_id = 5;
  uint32 state = 6;
}
message NotifySeamlessControl { SeamlessTravelEvent event = 1; uint64 source_user_id = 2; string source_npid = 3; }
`;

export const ICE_FORK = `
message PeerSessionBeginRequest { string target_npid = 1; string title_id = 2; uint32 attempt = 3; }
message PeerSessionBeginReply {
  uint64 session_id = 1; uint32 generation = 2; bool is_offerer = 3; uint32 local_virtual_addr = 4;
  uint32 peer_virtual_addr = 5; string peer_npid = 6;
}
message PeerSignalRequest { uint64 session_id = 1; uint32 generation = 2; uint32 kind = 3; string payload = 4; }
message PeerSessionEndRequest { uint64 session_id = 1; uint32 generation = 2; uint32 reason = 3; }
message NotifyPeerSessionClosed { uint64 session_id = 1; uint32 generation = 2; uint32 reason = 3; }
message IceServer {
  string host = 1; uint32 port = 2; bool is_turn = 3; string username = 4; string credential = 5;
  uint64 expires_at = 6;
}
message GetIceServersReply { repeated IceServer servers = 1; }
message NotifyPeerSessionOpened {
  uint64 session_id = 1; uint32 generation = 2; bool is_offerer = 3; string peer_npid = 4;
  uint32 local_virtual_addr = 5; uint32 peer_virtual_addr = 6; string title_id = 7;
}
message NotifyPeerSignal {
  uint64 session_id = 1; uint32 generation = 2; uint32 kind = 3; string payload = 4; string from_npid = 5;
}
`;
