import type { HttpService } from '../../../common/http/declaration.js';
import {
  anyText,
  BASE64_PAYLOAD,
  DATE,
  either,
  matching,
  merged,
  NUMBER,
  OBJECT,
  oneOf,
  PLAYER,
  vocabulary,
} from '../../../common/http/vocabulary.js';
import { WEB_PORTS, WEBAPI_PORT } from '../ports.js';
import { ERROR_MEMBERS } from './errors.js';

/** The id of a session or an invitation, which the server lists to anyone. */
export const LOBBY_ID = either(NUMBER, matching(/^(\d{3}-)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i));
export const TITLE_ID = matching(/^[A-Z]{4}-?\d{5}(_\d\d)?$/);
export const ONLINE_ID = matching(/^[\p{L}\p{N}_-]{1,16}$/u, 'name');
export const USER = either(oneOf('me @users'), NUMBER, ONLINE_ID);
/** What a store calls a product or a shelf; a query may list several. */
const LABEL = matching(/^[A-Z\d_-]{1,48}([,:][A-Z\d_-]{1,48})*$/);

const MEMBERS = vocabulary(
  [
    `user users profiles personalDetail presence primaryInfo platformInfoList incontextInfoList gameTitleInfo friendList
    friendOnlineIdLists blockList blockingUsers sessions session sessionCreator members invitations fromUser
    localizedGameStatus localizedSessionNames localizedSessionStatus entitlements playerSessions containers member
    players spectators`,
    OBJECT,
  ],
  [
    `accountId account_id user_id start size offset limit totalResults totalResult sessionMaxUser memberCount index
    priority sessionCreateTimestamp expires_in use_count use_limit`,
    NUMBER,
  ],
  ['accountIds', matching(/^\d{1,20}(,\d{1,20})*$/)],
  ['onlineId onlineIds online_id npId npid to firstName lastName displayName', PLAYER],
  ['user_uuid dcim_id', matching(/^[\w-]{1,64}$/, 'name')],
  ['containerIds', LABEL],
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

/** shadNet's stand-in for PSN's WebAPI. */
export const WEBAPI_SERVICE: HttpService<'webapi'> = {
  name: 'webapi',
  ports: [WEBAPI_PORT],
  replySignature: /"(onlineId|npId|dcim_id|npTitleId|sessionMaxUser|blockList)"\s*:|"code"\s*:\s*2[01]\d{5}\b|shadnet/i,
  prefix: '/v1/',
  showsRoute: true,
  routes: [
    { path: '/status' },
    { path: '/v1/profiles' },
    { path: '/v1/friendOnlineIdLists', isDistinctive: true },
    { path: '/v1/users/{user}/profile' },
    { path: '/v1/users/{user}/profile/personalDetail/isAvailable', isDistinctive: true },
    { path: '/v1/users/{user}/friendList', isDistinctive: true },
    { path: '/v1/users/{user}/blockList' },
    { path: '/v1/users/{user}/blockingUsers', isDistinctive: true },
    { path: '/v1/users/{user}/presence' },
    { path: '/v1/users/{user}/presence/gameStatus', isDistinctive: true },
    { path: '/v1/users/{user}/presence/gameData', isDistinctive: true },
    { path: '/v1/users/{user}/presence/inGamePresence', isDistinctive: true },
    { path: '/v1/users/{user}/sessions' },
    { path: '/v1/users/{user}/friends/sessions' },
    { path: '/v1/users/{user}/invitations' },
    { path: '/v1/users/{user}/invitations/{invitation}' },
    { path: '/v1/users/{user}/invitations/{invitation}/invitationData', isDistinctive: true, replyIsPayload: true },
    { path: '/v1/sessions' },
    { path: '/v1/sessions/{session}' },
    { path: '/v1/sessions/{session}/members' },
    { path: '/v1/sessions/{session}/members/{user}' },
    { path: '/v1/sessions/{session}/sessionData', isDistinctive: true, replyIsPayload: true },
    { path: '/v1/sessions/{session}/invitations' },
    // The rest come from later shadNet's source, and have not been seen on the wire.
    { path: '/v1/users/{user}/entitlements' },
    { path: '/v1/users/{user}/entitlements/{label}' },
    { path: '/v1/gameCustomData/items', isDistinctive: true },
    { path: '/v1/users/{user}/gameCustomData/items', isDistinctive: true },
    { path: '/v1/users/{user}/gameCustomData/items/{item}', isDistinctive: true },
    { path: '/v1/playerSessions' },
    { path: '/v1/playerSessions/{session}' },
    { path: '/v1/playerSessions/{session}/member/players' },
    { path: '/v1/playerSessions/{session}/member/players/{user}' },
    { path: '/v1/playerSessions/{session}/member/spectators' },
    { path: '/v1/playerSessions/{session}/member/spectators/{user}' },
    { path: '/v1/friends/playerSessions' },
    { path: '/v1/users/{user}/playerSessions' },
    { path: '/v5/container' },
  ],
  parameters: vocabulary(['{user}', USER], ['{session} {invitation} {item}', LOBBY_ID], ['{label}', LABEL]),
  members: merged(ERROR_MEMBERS, MEMBERS),
};

/** The server's public statistics. */
export const STATS_SERVICE: HttpService<'stats'> = {
  name: 'stats',
  ports: WEB_PORTS,
  prefix: '/stats/trophies',
  showsRoute: true,
  routes: [
    { path: '/stats/usage' },
    { path: '/stats/registered' },
    { path: '/stats/scorelist' },
    { path: '/stats/score/{com}' },
    { path: '/stats/score/{com}/{board}' },
    { path: '/stats/version' },
    { path: '/stats/trophies' },
    { path: '/stats/trophies/player/{online_id}' },
  ],
  parameters: vocabulary(['{com}', TITLE_ID], ['{board}', NUMBER], ['{online_id}', ONLINE_ID]),
};
