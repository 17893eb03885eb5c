import { expect, test } from 'vitest';
import { layersOf, scrubbed, shownText } from './support/run.js';
import { EVE, exchange, post, response } from './support/shadnet.js';
import { Wire } from './support/wire.js';

const [NAME, SECRET, UUID] = ['Moira_Quill', 'Zq7xK2mP9vLw4RtY', '0b1c2d3e-1111-2222-3333-444455556666'];
const get = (path) => `GET ${path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer ${SECRET}\r\n\r\n`;
const PARAMETERS = { user: NAME, online_id: NAME, token: SECRET, session: '7', item: '7', label: 'BBDLC00000000001' };

async function expectPrivate(wire) {
  expect(await shownText(wire)).not.toContain(SECRET);
  const { bytes, differences } = await scrubbed(wire);
  expect([[NAME, SECRET, UUID].filter((text) => bytes.includes(text)), differences]).toEqual([[], []]);
  expect((await layersOf(bytes, 'http')).map(({ route }) => route)).toEqual(
    (await layersOf(wire, 'http')).map(({ route }) => route),
  );
}

test.each([
  '/2.0/oauth/token/{token}',
  '/vl/api/v1/s2s/users/me/info',
  '/v2/accounts/map/onlineId2accountId/{online_id}',
  '/v1/users/{user}/entitlements',
  '/v1/users/{user}/entitlements/{label}',
  '/v1/gameCustomData/items',
  '/v1/users/{user}/gameCustomData/items/{item}',
  '/v1/playerSessions',
  '/v1/playerSessions/{session}/member/players/{user}',
  '/v1/playerSessions/{session}/member/spectators/{user}',
  '/v1/friends/playerSessions',
  '/v1/users/{user}/playerSessions',
  '/v5/container',
  '/stats/version',
  '/stats/trophies/player/{online_id}',
])('%s is a route', async (route) => {
  const path = route.replace(/\{(\w+)\}/g, (_, name) => PARAMETERS[name]);
  const wire = exchange(new Wire(), EVE, get(path), response({ online_id: NAME, user_uuid: UUID, dcim_id: UUID }));
  const service = route.startsWith('/stats') ? 'stats' : 'webapi';
  const shown = { route, service, path: path.replace(SECRET, '<redacted>') };
  expect(await layersOf(wire, 'http')).toMatchObject([shown, shown]);
  await expectPrivate(wire);
});

test('a token exchange shows its form and hides its credentials', async () => {
  const form = `grant_type=authorization_code&code=${SECRET}&client_secret=${SECRET}&subject_token=${SECRET}`;
  const granted = { access_token: SECRET, token_type: 'bearer', expires_in: 3599, scope: 'psn:s2s' };
  const wire = exchange(new Wire(), EVE, post('/2.0/oauth/token', form), response(granted));
  expect(await layersOf(wire, 'http')).toMatchObject([
    { route: '/2.0/oauth/token', text: form.replaceAll(SECRET, '<redacted>') },
    { body: { ...granted, access_token: '<redacted>' } },
  ]);
  await expectPrivate(wire);
});

test('a bare array holds names only on the routes that map accounts', async () => {
  const users = [{ onlineId: NAME, accountId: '7' }];
  const wire = exchange(new Wire(), EVE, post('/v2/accounts/map/onlineId2accountId', [NAME, '7']), response(users));
  exchange(wire, EVE, post('/v1/playerSessions', [SECRET]));
  expect((await layersOf(wire, 'http')).slice(0, 2).map(({ body }) => body)).toEqual([[NAME, '7'], users]);
  await expectPrivate(wire);
});

test.each([
  ['member', '/member/v1/password', 31360],
  ['admin', '/admin/v1/users/7', 31350],
])('the %s service is named, and its bodies are masked', async (service, path, port) => {
  const sent = post(path, { npid: NAME, email: `${NAME}@example.org`, password: SECRET, current: SECRET });
  const wire = exchange(new Wire(), EVE, sent, response({ token: SECRET, key: SECRET }), port);
  expect(await layersOf(wire, 'http')).toMatchObject([{ service }, { service }]);
  await expectPrivate(wire);
});
