export type Service = 'summon' | 'webapi' | 'fromsoft' | 'bbsc' | 'stats';

export interface Target {
  readonly service?: Service;
  readonly route?: string;
  readonly api?: string;
}

const ACCOUNT_SERVICE_PORT = 31316;

const WEBAPI_ROUTES = `/status /v1/profiles /v1/friendOnlineIdLists
  /v1/users/{user}/profile /v1/users/{user}/profile/personalDetail/isAvailable
  /v1/users/{user}/friendList /v1/users/{user}/blockList /v1/users/{user}/blockingUsers
  /v1/users/{user}/presence /v1/users/{user}/presence/gameStatus /v1/users/{user}/presence/gameData
  /v1/users/{user}/presence/inGamePresence /v1/users/{user}/sessions /v1/users/{user}/friends/sessions
  /v1/users/{user}/invitations /v1/users/{user}/invitations/{invitation}
  /v1/users/{user}/invitations/{invitation}/invitationData
  /v1/sessions /v1/sessions/{session} /v1/sessions/{session}/members /v1/sessions/{session}/members/{user}
  /v1/sessions/{session}/sessionData /v1/sessions/{session}/invitations`.split(/\s+/);

const STATS_ROUTES = ['usage', 'registered', 'scorelist', 'score/{com}', 'score/{com}/{board}'].map(
  (route) => `/stats/${route}`,
);

const moveCounts = {
  check_user_priority_move_count: 'UserPropertiesMoveCountCheck',
  notify_user_properties_move_count: 'UserPropertiesMoveCount',
};

/** FromSoftware's online API, by folder and file. */
const GAME_APIS = new Map<string, string>(
  Object.entries({
    basic_utils: {
      login: 'Login',
      sync_chara_id: 'SyncCharaId',
      get_normal_notice: 'NoticeNormalGet',
      get_emergency_notice: 'NoticeEmergencyGet',
      get_datetime: 'ServerTimeGet',
      get_user_agreement: 'UserAgreementGet',
      ...moveCounts,
    },
    penalty: { ...moveCounts, notify_multi_play_error: 'MultiPlayNetError' },
    blood_messenger: {
      create: 'BloodMessCreate',
      message_area: 'BloodMessGetList',
      evaluation: 'BloodMessGetEvaluate',
      exist_messages: 'BloodMessSearchAdd',
      evaluate_message: 'BloodMessEvaluate',
      delete: 'BloodMessRemove',
    },
    tomb_messenger: {
      create: 'TombMessCreate',
      message_area: 'TombMessGetList',
      death_vision_get: 'DeathVisionGet',
      delete: 'TombMessRemove',
    },
    wandering_ghost: { create: 'WanderingGhostCreate', get: 'WanderingGhostGet' },
    chair_messenger: { get: 'ChairMessGetList', update: 'ChairMessRespawnPointNotice' },
    messenger_shell: { upload: 'MessengerShellUpload' },
    channel: {
      search: 'ChannelSearch',
      word_search: 'ChannelWordSearch',
      get_details_info: 'ChannelGetDetailsInfo',
      get_info: 'ChannelGetInfo',
      upload: 'ChannelUpload',
      share: 'ChannelShare',
      random_join: 'ChannelRandomJoin',
      add_material: 'ChannelAddMaterial',
      notify_add_material_complete: 'ChannelAddMaterialCompleteNotify',
    },
  }).flatMap(([folder, files]) => Object.entries(files).map(([file, api]) => [`/${folder}/${file}`, api] as const)),
);

function routeOf(path: string, routes: readonly string[]): string | undefined {
  const parts = path.split('/');
  return routes.find((route) => {
    const pattern = route.split('/');
    return (
      pattern.length === parts.length &&
      pattern.every((part, index) => part === parts[index] || (part.startsWith('{') && parts[index] !== ''))
    );
  });
}

/** The same routes are served on several ports, so the path decides. */
export function targetOf(fullPath: string, serverPort: number, isAccountService: boolean): Target {
  // Through a proxy the target is a whole URL.
  const path = fullPath.replace(/^https?:\/\/[^/]*/, '');
  if (path.startsWith('/summon_messenger/')) return { service: 'summon' };
  if (
    (serverPort === ACCOUNT_SERVICE_PORT || isAccountService) &&
    /^\/api\/(register|verify|resend|status)$/.test(path)
  )
    return { service: 'bbsc' };
  const api = path.endsWith('/ss.info') ? 'ss.info' : GAME_APIS.get(path);
  if (api) return { service: 'fromsoft', api };
  if (path === '/status' || path.startsWith('/v1/')) {
    const route = routeOf(path, WEBAPI_ROUTES);
    return route ? { service: 'webapi', route } : { service: 'webapi' };
  }
  const route = routeOf(path, STATS_ROUTES);
  return route ? { service: 'stats', route } : {};
}

const [WEBAPI_PORT, STATS_PORT] = [31315, 31320];
const FROMSOFT_PORTS = [20443, 18671];

export const isGamePort = (port: number): boolean =>
  port === WEBAPI_PORT || port === ACCOUNT_SERVICE_PORT || port === STATS_PORT || FROMSOFT_PORTS.includes(port);

/** The web API's routes that no other program is likely to have. */
const PSN_ROUTE =
  /\/(friendOnlineIdLists|friendList|blockingUsers|isAvailable|gameStatus|gameData|inGamePresence|sessionData|invitationData)$/;
const ORDINARY_API = /\/(channel\/(search|upload|share|get_info))$/;

/** Whether a request proves its connection a game's: by a route that is the game's alone, or by a common one on its port. */
export function isGameRoute(path: string, serverPort: number): boolean {
  const { service, route } = targetOf(path, serverPort, false);
  if (service === 'webapi') return serverPort === WEBAPI_PORT || PSN_ROUTE.test(route ?? '');
  if (service === 'stats') return isGamePort(serverPort);
  if (service === 'fromsoft') return isGamePort(serverPort) || !ORDINARY_API.test(path);
  return service !== undefined;
}

const WEBAPI_REPLY = /"(onlineId|npId|npTitleId|sessionMaxUser|blockList)"\s*:|"code"\s*:\s*2[01]\d{5}\b|shadnet/i;
const STATUS_REPLY = /<prometheus[\s>/]|"games"\s*:\s*\[\s*\]\s*\}|"(usercount|game_ids|data_mode|status_xml)"\s*:/;
const SERVER_LIST_REPLY = /"servers"\s*:\s*\[/;

/** For a route that other programs have too, what only the game's server puts in its reply. */
export function replySignOf(path: string): RegExp | undefined {
  if (path.endsWith('/adhoc-servers.json')) return SERVER_LIST_REPLY;
  if (/\/(status\.xml|data\.json)$/.test(path)) return STATUS_REPLY;
  const { service, route } = targetOf(path, 0, false);
  return service === 'webapi' && route ? WEBAPI_REPLY : undefined;
}
