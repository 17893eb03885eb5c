import type { LayerKind } from '../../../../core/layer-kind.js';
import type { HttpDeclaration } from '../../../common/http/declaration.js';
import { HTTP, type HttpMessage } from '../../../common/http/fields.js';
import { httpFor } from '../../../common/http/http.js';
import { matching, NUMBER, oneOf, vocabulary, words } from '../../../common/http/vocabulary.js';
import { BBSC_SERVICE } from '../bbsc.js';
import { PLACEMENT_FORM, PLACEMENT_HEADER, SEAMLESS_HEADER } from '../placement.js';
import { ERROR_MEMBERS } from './errors.js';
import { GAME_SERVICE, isGameReply, SUMMON_SERVICE } from './game-api.js';
import { LATER_SERVICES } from './later-routes.js';
import { SS_INFO_MEANINGS, type SsInfo, ssInfoFields } from './ss-info.js';
import { LOBBY_ID, STATS_SERVICE, TITLE_ID, USER, WEBAPI_SERVICE } from './webapi.js';

const SERVICES = [
  SUMMON_SERVICE,
  BBSC_SERVICE,
  GAME_SERVICE,
  WEBAPI_SERVICE,
  STATS_SERVICE,
  ...LATER_SERVICES,
] as const;

export type WebMessage = HttpMessage & { service?: (typeof SERVICES)[number]['name']; ss_info?: SsInfo };

/** The HTTP layer, with the types of what this family adds to it. */
export const WEB = HTTP as LayerKind<typeof HTTP.key, WebMessage, keyof typeof HTTP.experts>;

const HEADERS = vocabulary(
  [`sp-res-kind ${SEAMLESS_HEADER} x-shadps4-bloodborne-claim-accepted`, NUMBER],
  [
    'content-description',
    oneOf('session-request session-image session-data changeable-session-data invitation-request invitation-data'),
  ],
  [`${PLACEMENT_HEADER} x-shadps4-bloodborne-advertiser-placement`, matching(PLACEMENT_FORM)],
);

const DECLARATION: HttpDeclaration = {
  services: SERVICES,
  isOwnReply: isGameReply,
  headers: HEADERS,
  replyMembers: ERROR_MEMBERS,
  secretMembers: [
    'SessionId',
    'SummonWord',
    'AuthorizationCode',
    'RecoveryCode',
    'Token',
    'client_secret',
    'subject_token',
    'current',
    'key',
  ],
  booleanMembers: ['Force', 'SeamlessLeave', 'isOfficiallyVerified', 'sessionLockFlag'],
  pathWords: words(`v5 vl 2.0 s2s accounts map onlineId2accountId accountId2onlineId info users me profile profiles
    presence friendList blockList friends sessions members member players player spectators invitations entitlements
    gameCustomData items playerSessions container trophyTitles trophies admin stats usage registered scorelist score
    version status register verify resend login summon_messenger create get request delete basic_utils penalty
    blood_messenger tomb_messenger wandering_ghost chair_messenger messenger_shell channel ss.info bb-eu bb-jp bb-us
    bb-asia`),
  pathPartsAfter: vocabulary(
    ['users members players spectators player onlineId2accountId', USER],
    ['sessions playerSessions invitations', LOBBY_ID],
    ['score', TITLE_ID],
  ),
  payloadPart: /^content-description: *(session-image|(changeable-)?session-data|invitation-data)\r$/im,
  fields: ssInfoFields,
  meanings: SS_INFO_MEANINGS,
};

export const http = httpFor(WEB, DECLARATION);
