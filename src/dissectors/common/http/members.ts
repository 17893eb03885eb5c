import type { MemberPrivacy } from '../json.js';
import type { HttpMessage } from './fields.js';
import {
  anyText,
  BASE64_PAYLOAD,
  DATE,
  either,
  HOST,
  LOBBY_ID,
  matching,
  NUMBER,
  OBJECT,
  oneOf,
  PLAIN_URL,
  PLAYER,
  type Rule,
  TITLE_ID,
  type Vocabulary,
  vocabulary,
} from './vocabulary.js';

// What each service's JSON members, form fields and query values are. `parent.name` holds only inside that member,
// and `.name` only at the top. What is not here, or lacks the declared form, is unknown.

const KNOWN_SECRETS = /^(SessionId|SummonWord|AuthorizationCode|RecoveryCode)$/;
/** Unknown values are masked anyway. Calling one a secret makes `scrub` look for its copies too. */
const SOUNDS_SECRET = /pass|^code$|token(?!_type)|secret|key$/i;
/** Members whose values need no rule, being secrets or booleans. `scrub` keeps their names. */
const USUAL_NAMES =
  /^(password|code|((access|refresh|id)_)?token|Force|SeamlessLeave|ok|success|isOfficiallyVerified|sessionLockFlag)$/;

/** An error's text can quote what was sent, so it is shown only if it keeps to the words of the servers' own. */
const ERROR_TEXT = oneOf(`a access account advertisement allowed already an and authorization bad be bearer body by
  cannot claim data delete denied does endpoint error exist exists expired failed for forbidden found friendStatus full
  header id implemented in internal invalid invitation is json malformed many member method missing must no not of only or
  ownership parameter permitted query removal remove request requests required resource search server session
  string such summon the to token too type unauthorized unknown unsupported user value`);

const ERRORS = vocabulary(
  [
    '.error',
    either(OBJECT, ERROR_TEXT, oneOf('invalid_request invalid_client invalid_grant invalid_token invalid_scope')),
  ],
  ['error.code .ResKind', NUMBER],
  ['error.message .Error .error_description', ERROR_TEXT],
  ['MessageId', matching(/^[A-Z][A-Za-z]{1,48}(Request|Response)$/)],
);

const GAME = vocabulary(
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

const WEBAPI = vocabulary(
  [
    `user users profiles personalDetail presence primaryInfo platformInfoList incontextInfoList gameTitleInfo friendList
    friendOnlineIdLists blockList blockingUsers sessions session sessionCreator members invitations fromUser
    localizedGameStatus localizedSessionNames localizedSessionStatus entitlements playerSessions containers`,
    OBJECT,
  ],
  [
    `accountId account_id user_id start size offset limit totalResults totalResult sessionMaxUser memberCount index
    priority sessionCreateTimestamp expires_in use_count use_limit`,
    NUMBER,
  ],
  ['accountIds', matching(/^\d{1,20}(,\d{1,20})*$/)],
  ['onlineId onlineIds online_id npId npid to firstName lastName displayName', PLAYER],
  ['aboutMe avatarUrl gameStatus sessionName sessionStatus message', anyText('chat')],
  ['gameData', BASE64_PAYLOAD],
  ['sessionId invitationId', LOBBY_ID],
  ['npTitleId', TITLE_ID],
  ['titleName', anyText('harmless')],
  ['receivedDate expiration', DATE],
  ['region country_code npLanguage languagesUsed', matching(/^[a-z]{2}(-[a-z]{2,4})?$/i)],
  [
    `service onlineStatus platform availablePlatforms sessionPrivacy sessionType friendStatus presenceType presenceDetail
    type grant_type token_type`,
    oneOf(`shadnet-webapi online offline standby PS3 PS4 PS5 PSVITA public private owner-bind owner-migration friend
      requesting requested primary platform incontext true false authorization_code bearer`),
  ],
  [
    'fields',
    oneOf(`@default user region npId avatarUrl aboutMe languagesUsed personalDetail isOfficiallyVerified presence members
      onlineId accountId displayName session sessionId sessionName sessionStatus sessionLockFlag`),
  ],
);

/** The account service is unpublished, so only what any sign-up must have is known. */
const ACCOUNTS = vocabulary(['username', PLAYER], ['email', anyText('email')], ['service', oneOf('bbsc-accounts')]);

/** The ad hoc servers' pages, which are known by their content. */
const STATUS_PAGES = vocabulary(
  ['.games games.groups groups.users .servers', OBJECT],
  ['games.usercount groups.usercount groups.channel users.pdp_ports users.ptp_ports', NUMBER],
  ['games.name games.game_ids groups.name', anyText('harmless')],
  ['servers.name servers.location servers.description servers.data_mode', anyText('harmless')],
  ['users.name', PLAYER],
  ['servers.host', HOST],
  [
    'servers.web servers.discord servers.status_data_json servers.status_data_json_2 servers.status_xml servers.status_web',
    PLAIN_URL,
  ],
);

function privacyBy(...vocabularies: readonly Vocabulary[]): MemberPrivacy {
  const rules = new Map(vocabularies.flatMap((each) => [...each]));
  const ruleFor = (name: string, parent: string): Rule | undefined =>
    rules.get(`${parent}.${name}`) ?? (name.includes('.') ? undefined : rules.get(name));
  const knows = (name: string, parent: string): boolean =>
    ruleFor(name, parent) !== undefined || KNOWN_SECRETS.test(name) || USUAL_NAMES.test(name);
  const privacyOf: MemberPrivacy = (name, value, parent) => {
    const rule = ruleFor(name, parent);
    // An array is judged by its elements.
    if (rule && Array.isArray(value)) return 'harmless';
    return rule?.(value) ?? (KNOWN_SECRETS.test(name) || SOUNDS_SECRET.test(name) ? 'secret' : 'unknown');
  };
  return Object.assign(privacyOf, { knows });
}

const [OF_GAME, OF_WEBAPI, OF_ACCOUNTS] = [privacyBy(ERRORS, GAME), privacyBy(ERRORS, WEBAPI), privacyBy(ACCOUNTS)];
const [OF_OTHER_REPLIES, OF_NOTHING] = [privacyBy(ERRORS, STATUS_PAGES), privacyBy()];
const SUMMON_ROUTE = /\/summon_messenger\/(create|get|request|delete)$/;
const SUMMON_REPLY = /"MessageId"\s*:\s*"SummonData[A-Za-z]+Response"/;

export function queryPrivacy({ type, service, route, api, path = '' }: HttpMessage): MemberPrivacy {
  if (api || (service === 'summon' && SUMMON_ROUTE.test(path))) return OF_GAME;
  if (service === 'webapi' && route) return OF_WEBAPI;
  if (service === 'bbsc') return OF_ACCOUNTS;
  return type === 'RESPONSE' ? OF_OTHER_REPLIES : OF_NOTHING;
}

/** A reply whose request was not captured can still say that it is the broker's. */
export const bodyPrivacy = (http: HttpMessage, body: Buffer): MemberPrivacy =>
  http.path === undefined && SUMMON_REPLY.test(body.toString('latin1')) ? OF_GAME : queryPrivacy(http);
