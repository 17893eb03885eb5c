import type { HttpService, Route } from '../../../common/http/declaration.js';
import {
  either,
  matching,
  merged,
  NUMBER,
  oneOf,
  PLAIN_URL,
  type Vocabulary,
  vocabulary,
} from '../../../common/http/vocabulary.js';
import { ADMIN_PORT, MEMBER_PORT } from '../ports.js';
import { LOBBY_ID, ONLINE_ID, WEBAPI_SERVICE } from './webapi.js';

// What later shadNet serves outside /v1/. These routes come from its source, and have not been seen on the wire.

/** A part of the WebAPI under a prefix of its own, with the members that only it has. */
const webapiUnder = (prefix: string, routes: readonly Route[], members?: Vocabulary): HttpService<'webapi'> => ({
  ...WEBAPI_SERVICE,
  prefix,
  routes,
  parameters: vocabulary(['{token}', () => 'secret'], ['{online_id}', ONLINE_ID]),
  members: merged(WEBAPI_SERVICE.members, members),
});

export const LATER_SERVICES = [
  webapiUnder(
    '/2.0/oauth/',
    [{ path: '/2.0/oauth/token' }, { path: '/2.0/oauth/token/{token}' }],
    vocabulary(
      ['client_id', LOBBY_ID],
      ['redirect_uri', either(matching(/^orbis:\/\/games$/), PLAIN_URL)],
      ['scope scopes', oneOf('psn s2s clientapp openid')],
    ),
  ),
  webapiUnder('/vl/api/', [{ path: '/vl/api/v1/s2s/users/me/info', isDistinctive: true }]),
  webapiUnder(
    '/v2/accounts/',
    [
      { path: '/v2/accounts/map/onlineId2accountId/{online_id}', isDistinctive: true },
      { path: '/v2/accounts/map/onlineId2accountId', isDistinctive: true },
      { path: '/v2/accounts/map/accountId2onlineId', isDistinctive: true },
    ],
    // The elements of a bare array have no name: they are account ids, online ids or users.
    vocabulary(['.', (value) => (typeof value === 'object' ? 'harmless' : (NUMBER(value) ?? ONLINE_ID(value)))]),
  ),
  // Their routes are known only in part, so their bodies stay masked.
  { name: 'member', ports: [MEMBER_PORT], prefix: '/member/v1/', routes: [] },
  { name: 'admin', ports: [ADMIN_PORT], prefix: '/admin/v1/', routes: [] },
] as const satisfies readonly HttpService[];
