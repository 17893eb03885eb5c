// The messages of the server that the recordings were made with. Enumerations are declared as
// uint32, which is the same on the wire; bodies.ts names their values.

export const ACCOUNTS_AND_SCORES = `
message LoginRequest {
  string npid = 1; string password = 2; string token = 3; string title_id = 4; string title_name = 5;
  bool appear_offline = 6;
}
message SetAppearOfflineRequest { bool appear_offline = 1; }
message FriendEntry { string npid = 1; bool online = 2; bytes presence = 3; }
message LoginReply {
  string avatar_url = 1; uint64 user_id = 2; repeated FriendEntry friends = 3;
  repeated string friend_requests_sent = 4; repeated string friend_requests_received = 5;
  repeated string blocked = 6;
}
message RegistrationRequest {
  string npid = 1; string password = 2; string avatar_url = 3; string email = 4; string secret_key = 5;
}
message FriendCommandRequest { string npid = 1; }
message NotifyFriendQuery { string from_npid = 1; }
message NotifyFriendNew { string npid = 1; bool online = 2; }
message NotifyFriendLost { string npid = 1; }
message NotifyFriendStatus { string npid = 1; bool online = 2; uint64 timestamp = 3; }
message BoardInfo {
  uint32 rank_limit = 1; uint32 update_mode = 2; uint32 sort_mode = 3; uint32 upload_num_limit = 4;
  uint64 upload_size_limit = 5;
}
message RecordScoreRequest {
  uint32 board_id = 1; int32 pc_id = 2; int64 score = 3; string comment = 4; bytes data = 5;
  uint64 compare_date = 6;
}
message RecordScoreGameDataRequest { uint32 board_id = 1; int32 pc_id = 2; int64 score = 3; }
message GetScoreGameDataRequest { uint32 board_id = 1; string np_id = 2; int32 pc_id = 3; }
message GetScoreRangeRequest {
  uint32 board_id = 1; uint32 start_rank = 2; uint32 num_ranks = 3; bool with_comment = 4; bool with_game_info = 5;
}
message ScoreNpIdPcId { string npid = 1; int32 pc_id = 2; }
message GetScoreNpIdRequest {
  uint32 board_id = 1; repeated ScoreNpIdPcId npids = 2; bool with_comment = 3; bool with_game_info = 4;
}
message GetScoreFriendsRequest {
  uint32 board_id = 1; bool include_self = 2; uint32 max = 3; bool with_comment = 4; bool with_game_info = 5;
  uint32 start_rank = 6;
}
message ScoreAccountIdPcId { int64 account_id = 1; int32 pc_id = 2; }
message GetScoreAccountIdRequest {
  uint32 board_id = 1; repeated ScoreAccountIdPcId ids = 2; bool with_comment = 3; bool with_game_info = 4;
}
message GetScoreGameDataByAccountIdRequest { uint32 board_id = 1; int64 account_id = 2; int32 pc_id = 3; }
message ScoreRankData {
  string np_id = 1; int32 pc_id = 2; uint32 rank = 3; int64 score = 4; bool has_game_data = 5;
  uint64 record_date = 6; int64 account_id = 7; uint32 shared_rank = 8;
}
message ScoreInfo { bytes data = 1; }
message GetScoreResponse {
  repeated ScoreRankData rank_array = 1; repeated string comment_array = 2; repeated ScoreInfo info_array = 3;
  uint64 last_sort_date = 4; uint32 total_record = 5;
}
message GetTokenReply { string token = 1; uint64 user_id = 2; string npid = 3; }
// Field 2 depends on the server's lineage, which only other messages on the connection can show.
message ServerFeaturesReply { bool matching2_enabled = 1; bool second_feature_enabled = 2; }
message Empty {}
`;

export const MATCHMAKING = `
message MatchingBinAttr { uint32 attr_id = 1; bytes data = 2; uint64 update_date = 3; uint32 update_member_id = 4; }
message MatchingIntAttr { uint32 attr_id = 1; uint32 attr_value = 2; }
message MatchingRoomGroup {
  uint32 group_id = 1; bool has_passwd = 2; bool has_label = 3; bytes label = 4; uint32 slot_count = 5;
  uint32 num_members = 6;
}
message MatchingRoomGroupConfig { uint32 slot_count = 1; bool has_label = 2; bytes label = 3; bool has_passwd = 4; }
message MatchingRoomDataInternal {
  uint32 public_slots = 1; uint32 private_slots = 2; uint32 open_public_slots = 3; uint32 open_private_slots = 4;
  uint32 max_slot = 5; uint32 server_id = 6; uint32 world_id = 7; uint32 lobby_id = 8; uint64 room_id = 9;
  uint64 passwd_slot_mask = 10; uint32 joined_slot_mask = 11; repeated MatchingRoomGroup groups = 12;
  uint32 flags = 13; repeated MatchingBinAttr bin_attrs_internal = 14;
}
message MatchingRoomMemberData {
  string npid = 1; uint32 member_id = 2; uint32 team_id = 3; bool is_owner = 4; MatchingRoomGroup group = 5;
  repeated MatchingBinAttr bin_attrs_internal = 6; uint64 join_date = 7; uint32 nat_type = 8; uint32 flag_attr = 9;
  string addr = 10; uint32 port = 11; uint32 group_id = 12; uint64 account_id = 13; uint32 platform = 14;
}
message MatchingRoomMemberDataExternal {
  string npid = 1; uint32 member_id = 2; uint64 account_id = 3; uint32 platform = 4; uint64 join_date = 5;
  uint32 role = 6;
}
message MatchingRoomDataExternal {
  uint32 max_slot = 1; uint32 cur_members = 2; uint32 flags = 3; uint32 server_id = 4; uint32 world_id = 5;
  uint64 lobby_id = 6; uint64 room_id = 7; uint64 passwd_slot_mask = 8; uint64 joined_slot_mask = 9;
  uint32 public_slots = 10; uint32 private_slots = 11; uint32 open_public_slots = 12;
  uint32 open_private_slots = 13; repeated MatchingRoomGroup groups = 14;
  repeated MatchingIntAttr external_search_int_attrs = 15; repeated MatchingBinAttr external_search_bin_attrs = 16;
  repeated MatchingBinAttr external_bin_attrs = 17; string owner_npid = 18; uint64 owner_account_id = 19;
  uint32 owner_platform = 20;
}
message CreateJoinRoomResponse {
  MatchingRoomDataInternal room_data = 1; repeated MatchingRoomMemberData members = 2; uint32 me_member_id = 3;
  uint32 owner_member_id = 4;
}
message ContextStartRequest { uint32 ctx_id = 1; }
message ContextStopRequest { uint32 ctx_id = 1; }
message CreateRoomRequest {
  uint32 req_id = 1; uint32 max_slots = 2; uint32 team_id = 3; uint32 world_id = 4; uint32 lobby_id = 5;
  uint32 flags = 6; uint32 group_config_count = 7; uint32 allowed_user_count = 8; uint32 blocked_user_count = 9;
  uint32 internal_bin_attr_count = 10; repeated MatchingIntAttr external_search_int_attrs = 11;
  repeated MatchingBinAttr external_search_bin_attrs = 12; repeated MatchingBinAttr external_bin_attrs = 13;
  repeated MatchingBinAttr member_bin_attrs = 14; bool join_group_label_present = 15;
  bool room_password_present = 16; uint32 sig_type = 17; uint32 sig_flag = 18; uint32 sig_main_member = 19;
  repeated MatchingBinAttr internal_bin_attrs = 20; uint32 user_id_kind = 21;
  repeated string allowed_online_ids = 22; repeated string blocked_online_ids = 23;
  repeated uint64 allowed_account_ids = 24; repeated uint64 blocked_account_ids = 25;
  repeated MatchingRoomGroupConfig group_configs = 26; bytes room_password = 27; bool has_passwd_slot_mask = 28;
  uint64 passwd_slot_mask = 29; bytes join_group_label = 30;
}
message JoinRoomRequest {
  uint64 room_id = 1; uint32 req_id = 2; uint32 team_id = 3; uint32 join_flags = 4; uint32 blocked_user_count = 5;
  repeated MatchingBinAttr member_bin_attrs = 6; bool room_password_present = 7; bool join_group_label_present = 8;
  uint32 user_id_kind = 9; repeated string blocked_online_ids = 10; repeated uint64 blocked_account_ids = 11;
}
message LeaveRoomRequest { uint64 room_id = 1; uint32 req_id = 2; }
message RequestSignalingInfosRequest { string target_npid = 1; }
message SetRoomDataInternalRequest {
  uint32 req_id = 1; uint64 room_id = 2; uint32 flag_filter = 3; uint32 flag_attr = 4;
  repeated MatchingBinAttr bin_attrs = 5; bool has_passwd_mask = 6; uint64 passwd_slot_mask = 7;
}
message SetRoomDataExternalRequest {
  uint32 req_id = 1; uint64 room_id = 2; repeated MatchingIntAttr search_int_attrs = 3;
  repeated MatchingBinAttr search_bin_attrs = 4; repeated MatchingBinAttr ext_bin_attrs = 5;
}
message KickoutRoomMemberRequest {
  uint64 room_id = 1; uint32 req_id = 2; uint32 target_member_id = 3; uint32 block_kick_flag = 4;
}
message CreateRoomReply {
  uint64 room_id = 1; uint32 server_id = 2; uint32 world_id = 3; uint32 lobby_id = 4; uint32 member_id = 5;
  uint32 max_slots = 6; uint32 flags = 7; uint32 cur_members = 8; CreateJoinRoomResponse details = 9;
}
message JoinRoomReply {
  uint64 room_id = 1; uint32 member_id = 2; uint32 max_slots = 3; uint32 flags = 4; uint32 cur_members = 5;
  CreateJoinRoomResponse details = 6;
}
message MatchingIntSearchFilter { uint32 op = 1; uint32 attr_id = 2; uint32 attr_value = 3; }
message MatchingBinSearchFilter { uint32 op = 1; uint32 attr_id = 2; bytes data = 3; }
message SearchRoomRequest {
  uint32 world_id = 1; uint64 lobby_id = 2; uint32 range_filter_start = 3; uint32 range_filter_max = 4;
  uint32 flag_filter = 5; uint32 flag_attr = 6; repeated MatchingIntSearchFilter int_filters = 7;
  repeated MatchingBinSearchFilter bin_filters = 8; repeated uint32 attr_ids = 9;
}
message SearchRoomReply {
  repeated MatchingRoomDataExternal rooms = 1; uint32 range_start = 2; uint32 range_total = 3;
  uint32 range_result = 4;
}
message GetRoomDataExternalListRequest { repeated uint64 room_ids = 1; repeated uint32 attr_ids = 2; }
message GetRoomDataExternalListReply { repeated MatchingRoomDataExternal rooms = 1; }
message GetRoomMemberDataExternalListRequest { uint64 room_id = 1; }
message GetRoomMemberDataExternalListReply { repeated MatchingRoomMemberDataExternal members = 1; }
message MatchingUserInfo {
  string npid = 1; uint64 account_id = 2; uint32 platform = 3; repeated MatchingBinAttr user_bin_attrs = 4;
}
message SetUserInfoRequest { uint32 server_id = 1; repeated MatchingBinAttr user_bin_attrs = 2; }
message SetUserInfoReply {}
message GetUserInfoListRequest { repeated string npids = 1; repeated uint32 attr_ids = 2; int32 option = 3; }
message GetUserInfoListReply { repeated MatchingUserInfo users = 1; }
message MatchingWorld {
  uint32 world_id = 1; uint32 lobbies_num = 2; uint32 max_lobby_members = 3; uint32 lobby_members_num = 4;
  uint32 rooms_num = 5; uint32 room_members_num = 6;
}
message GetWorldInfoListRequest { uint32 server_id = 1; }
message GetWorldInfoListReply { repeated MatchingWorld worlds = 1; }
message RequestSignalingInfosReply {
  string target_npid = 1; string target_ip = 2; uint32 target_port = 3; uint32 target_member_id = 4;
}
message LeaveRoomReply { uint64 room_id = 1; }
message SetRoomDataInternalReply { uint64 room_id = 1; }
message SetRoomDataExternalReply { uint64 room_id = 1; }
message KickoutRoomMemberReply { uint64 room_id = 1; }
message SendRoomMessageRequest {
  uint64 room_id = 1; uint32 cast_type = 2; repeated uint32 dst_member_ids = 3; bytes msg = 4; int32 option = 5;
}
message SendRoomMessageReply { uint64 room_id = 1; }
message NotifyRoomEvent {
  uint32 ctx_id = 1; uint64 room_id = 2; uint32 event = 3; uint32 event_cause = 4; int32 error_code = 5;
  MatchingRoomMemberData member = 6; repeated MatchingBinAttr bin_attrs = 7; uint32 flags = 8;
  bool has_passwd_mask = 9; uint64 passwd_slot_mask = 10;
}
message NotifyRoomMessage {
  uint32 ctx_id = 1; uint64 room_id = 2; uint32 src_member_id = 3; uint32 event = 4; uint32 cast_type = 5;
  repeated uint32 dst_member_ids = 6; string src_npid = 7; uint64 src_account_id = 8; uint32 src_platform = 9;
  bytes msg = 10;
}
`;
