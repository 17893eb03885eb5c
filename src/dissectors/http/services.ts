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
