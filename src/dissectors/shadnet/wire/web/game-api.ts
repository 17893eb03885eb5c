import type { HttpService } from '../../../common/http/declaration.js';
import {
  BASE64_PAYLOAD,
  DATE,
  either,
  merged,
  NUMBER,
  OBJECT,
  PLAYER,
  vocabulary,
} from '../../../common/http/vocabulary.js';
import { WEB_PORTS } from '../ports.js';
import { ROUTES } from '../summon-fields.js';
import { ERROR_MEMBERS } from './errors.js';
import { readSsInfo } from './ss-info.js';

const GAME_MEMBERS = vocabulary(
  [
    `user_id UserId CharaId TargetUserId TargetCharaId HostUserId ResKind AreaId AreaRegionId ChannelId PosX PosY PosZ
    MatchingLevel SummonDataVersion SummonMethod SummonType NatType Region RegionFlag ClientVersion GetLimitCount
    GetMaxCount DistanceThreshold SummonWordMatchingType CoopOrNaturalEnemyRecruitNum IsInvationMultiPlayRequesting
    NaturalEnemy_BloodHunter NaturalEnemy_HunterOfHunter NaturalEnemy_Vileblood NaturalEnemy_VilebloodHunter
    UnlockedFlag UnlockFlag RegionId LanguageId Language IssuerId ApplicationVersion UserStatus ServerVersion CharaIdNum
    PublishCharaId Count BloodMessId PrevBloodMessId BloodDataVersion TombMessId WanderingGhostId`,
    NUMBER,
  ],
  [
    `SummonDataList SummonTypeList ClientSummonTypeList UnlockedFlagList UnlockFlagList PublishCharacterIdList NoticeList
    BloodMessList BloodMessIdList BloodMessEvaluationList TombMessList WanderingGhostList ChairMessList ChannelList
    ChannelInfoList`,
    either(OBJECT, NUMBER),
  ],
  ['SummonData HostData BloodData DeathVisionData', BASE64_PAYLOAD],
  ['PlatformAccountId', PLAYER],
  ['CheckTime', DATE],
);

const members = merged(ERROR_MEMBERS, GAME_MEMBERS);

export const SUMMON_SERVICE: HttpService<'summon'> = {
  name: 'summon',
  ports: WEB_PORTS,
  isDistinctive: true,
  prefix: '/summon_messenger/',
  routes: Object.keys(ROUTES).map((route) => ({ path: `/summon_messenger/${route}` })),
  members,
  loneReply: /"MessageId"\s*:\s*"SummonData[A-Za-z]+Response"/,
};

/** The rest of FromSoftware's online API. */
export const GAME_SERVICE: HttpService<'fromsoft'> = {
  name: 'fromsoft',
  ports: WEB_PORTS,
  isDistinctive: true,
  routes: [
    {
      path: '/ss.info',
      api: 'ss.info',
      isInAnyFolder: true,
      readText: (message, body) => readSsInfo(message, body, API_NAMES),
    },
    { path: '/basic_utils/login', api: 'Login' },
    { path: '/basic_utils/sync_chara_id', api: 'SyncCharaId' },
    { path: '/basic_utils/get_normal_notice', api: 'NoticeNormalGet' },
    { path: '/basic_utils/get_emergency_notice', api: 'NoticeEmergencyGet' },
    { path: '/basic_utils/get_datetime', api: 'ServerTimeGet' },
    { path: '/basic_utils/get_user_agreement', api: 'UserAgreementGet' },
    { path: '/basic_utils/check_user_priority_move_count', api: 'UserPropertiesMoveCountCheck' },
    { path: '/basic_utils/notify_user_properties_move_count', api: 'UserPropertiesMoveCount' },
    { path: '/penalty/check_user_priority_move_count', api: 'UserPropertiesMoveCountCheck' },
    { path: '/penalty/notify_user_properties_move_count', api: 'UserPropertiesMoveCount' },
    { path: '/penalty/notify_multi_play_error', api: 'MultiPlayNetError' },
    { path: '/blood_messenger/create', api: 'BloodMessCreate' },
    { path: '/blood_messenger/message_area', api: 'BloodMessGetList' },
    { path: '/blood_messenger/evaluation', api: 'BloodMessGetEvaluate' },
    { path: '/blood_messenger/exist_messages', api: 'BloodMessSearchAdd' },
    { path: '/blood_messenger/evaluate_message', api: 'BloodMessEvaluate' },
    { path: '/blood_messenger/delete', api: 'BloodMessRemove' },
    { path: '/tomb_messenger/create', api: 'TombMessCreate' },
    { path: '/tomb_messenger/message_area', api: 'TombMessGetList' },
    { path: '/tomb_messenger/death_vision_get', api: 'DeathVisionGet' },
    { path: '/tomb_messenger/delete', api: 'TombMessRemove' },
    { path: '/wandering_ghost/create', api: 'WanderingGhostCreate' },
    { path: '/wandering_ghost/get', api: 'WanderingGhostGet' },
    { path: '/chair_messenger/get', api: 'ChairMessGetList' },
    { path: '/chair_messenger/update', api: 'ChairMessRespawnPointNotice' },
    { path: '/messenger_shell/upload', api: 'MessengerShellUpload' },
    { path: '/channel/search', api: 'ChannelSearch', isDistinctive: false },
    { path: '/channel/word_search', api: 'ChannelWordSearch' },
    { path: '/channel/get_details_info', api: 'ChannelGetDetailsInfo' },
    { path: '/channel/get_info', api: 'ChannelGetInfo', isDistinctive: false },
    { path: '/channel/upload', api: 'ChannelUpload', isDistinctive: false },
    { path: '/channel/share', api: 'ChannelShare', isDistinctive: false },
    { path: '/channel/random_join', api: 'ChannelRandomJoin' },
    { path: '/channel/add_material', api: 'ChannelAddMaterial' },
    { path: '/channel/notify_add_material_complete', api: 'ChannelAddMaterialCompleteNotify' },
  ],
  members,
};

/** As `ss.info` lists them, the broker's four too. */
const API_NAMES: ReadonlySet<string> = new Set([
  ...GAME_SERVICE.routes.flatMap(({ api }) => api ?? []),
  ...['Create', 'GetList', 'Summon', 'Remove'].map((verb) => `SummonData${verb}`),
]);

const REPLY_MEMBERS = [/"MessageId"\s*:\s*"\w+Response"/, /"ResKind"\s*:/];

/** Every reply of both services has these two members. */
export const isGameReply = (text: string): boolean => REPLY_MEMBERS.every((member) => member.test(text));
