import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { bundled, expertIds, layersOf, playshark, recordsOf, shownText } from './support/run.js';
import { advertisement, EVE, exchange, post, response, SERVER } from './support/shadnet.js';
import { cat, Wire, zeros } from './support/wire.js';

const connection = (port = 31315) => {
  const wire = new Wire();
  return { wire, ...wire.connect(`${EVE.ip}:5000`, `${SERVER}:${port}`) };
};
const LOBBY = '001-3e2a17c2-5d9c-4fb6-b015-979de9aea56c';
const GET = 'GET /status HTTP/1.1\r\n\r\n';
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';

test('pipelined exchanges pair up, one byte at a time, with every kind of body', async () => {
  const { wire, client, server } = connection();
  const answers = cat(
    'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n',
    'HTTP/1.1 100 Continue\r\n\r\n',
    CHUNKED,
    '2;x\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n',
    response(gzipSync('[1]'), 'Content-Encoding: gzip\r\n'),
    'HTTP/1.0 200 OK\r\n\r\nto the end',
  );
  for (const byte of cat('HEAD /a HTTP/1.1\r\n\r\n', GET, GET, GET)) client.send(byte);
  for (const byte of answers) server.send(byte);
  server.close();
  const records = await recordsOf(wire, { showSecrets: true });
  expect(expertIds(records)).toEqual([]);
  expect(records.slice(4).map(({ http }) => [http.exchange, http.status, http.text ?? http.body])).toEqual([
    [1, 200, undefined],
    [2, 100, undefined],
    [2, 200, 'abc'],
    [3, 200, [1]],
    [4, 200, 'to the end'],
  ]);
});

test('after a lost response, the next one answers the latest request', async () => {
  const { wire, client, server } = connection();
  client.send('GET /lost HTTP/1.1\r\n\r\n');
  server.lose(response());
  client.send(GET);
  server.send(response());
  expect((await layersOf(wire, 'http')).at(-1)).toMatchObject({ status: 200, path: '/status' });
});

test('JSON keeps every digit, and any member name', async () => {
  const [{ body }] = await layersOf(
    exchange(
      new Wire(),
      EVE,
      post(
        '/v1/x',
        '{"a":18446744073709551615,"b":4294967295,"c":-2147483649,"d":1.5e300,"__proto__":{"é":"\\u00e9é"}}',
      ),
    ),
    'http',
    { showSecrets: true },
  );
  expect(JSON.stringify(body)).toBe(
    '{"a":"18446744073709551615","b":4294967295,"c":"-2147483649","d":1.5e+300,"__proto__":{"é":"éé"}}',
  );
});

test.each([
  ['deep nesting', response('['.repeat(200_000))],
  ['a gzip bomb', response(gzipSync(zeros(40_000_000)), 'Content-Encoding: gzip\r\n')],
  ['broken gzip', response('nonsense', 'Content-Encoding: gzip\r\n')],
  ['a huge length', 'HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\nabc'],
  ['a negative length', 'HTTP/1.1 200 OK\r\nContent-Length: -5\r\n\r\n'],
  ['a negative chunk', `${CHUNKED}-5\r\nabc\r\n`],
  ['a chunk size that is no number', `${CHUNKED}zz\r\nabc\r\n\r\n`],
])('%s gets an error, and the rest decodes', async (_, bad) => {
  const { wire, client, server } = connection();
  client.send(GET);
  server.send(bad);
  client.send(GET);
  server.send(response({ ok: true }));
  const records = await recordsOf(wire);
  expect(records[1].expert).toMatchObject([{ id: 'http.malformed', severity: 'error' }]);
  expect(records.at(-1).http).toMatchObject({ exchange: 2, body: { ok: true } });
});

describe('secrets', () => {
  const SECRET = 'Zq9-hunter2-Xv';
  const json = JSON.stringify({ SessionId: SECRET });
  const packed = gzipSync(json, { level: 0 });
  test.each([
    ['cut JSON', post('/summon_messenger/get', json.slice(0, -3))],
    ['JSON inside a string', post('/summon_messenger/request', { HostData: json })],
    ['an escaped member name', post('/basic_utils/login', `{"Session\\u0049d":"${SECRET}"}`)],
    ['a compressed body', post('/summon_messenger/get', packed, 'Content-Encoding: gzip\r\n')],
    ['a damaged compressed body', post('/api/verify', packed.subarray(0, -4), 'Content-Encoding: gzip\r\n')],
    ['an unknown encoding', post('/api/verify', SECRET, 'Content-Encoding: br\r\n')],
    [
      'a chunked body',
      `POST /api/verify HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n14\r\n${json.slice(0, 20)}\r\na\r\n${json.slice(20)}\r\n0\r\n\r\n`,
    ],
    ['a trailer', `POST /api/verify HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX-BB-Token: ${SECRET}\r\n\r\n`],
    ['a folded header', `GET /api/verify HTTP/1.1\r\nAuthorization: Bearer\r\n ${SECRET}\r\n\r\n`],
    ['a header without a colon', `GET /api/verify HTTP/1.1\r\nAuthorization Bearer ${SECRET}\r\n\r\n`],
    ['a cut head', `GET /api/verify HTTP/1.1\r\nCookie: ${SECRET}`],
    ['a body that the capture cut', post('/api/verify', `${json}   `).subarray(0, -2)],
    ['a query', `GET /api/verify?username=a&code=${SECRET} HTTP/1.1\r\n\r\n`],
    ['a form', post('/api/register', `username=a&passwd=${SECRET}`)],
    [
      'a multipart form',
      post('/api/verify', `--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${SECRET}\r\n--b--`),
    ],
    ['a body of unknown form', post('/api/verify', SECRET)],
    ['a nested member', post('/api/verify', { auth: { Keys: [SECRET] } })],
  ])('no output shows the secret in %s', async (_, sent) => {
    const { wire, client } = connection(31316);
    client.send(sent);
    const output = await shownText(wire);
    expect(output).toContain('"http":{');
    expect(output.replaceAll(' ', '')).not.toMatch(/hunt|ter2|68756e74|74657232/);
  });

  test('bytes skipped after a gap are counted, never shown', () => {
    const { wire, client } = connection();
    client.lose('GET /x HTTP/1.1\r\nAuthoriz').send(`ation: ${SECRET}\r\n\r\n`, GET);
    const { stdout } = playshark(wire, '-V', '-x');
    expect(stdout).toContain('25 bytes around them had to be skipped');
    expect(stdout).not.toContain('hunt');
  });

  test("the WebAPI's lobby id and error code are no secrets", async () => {
    const wire = exchange(
      new Wire(),
      EVE,
      post('/v1/sessions', {}),
      response({ sessionId: LOBBY, error: { code: 7 } }),
    );
    expect((await layersOf(wire, 'http'))[1]).toMatchObject({
      route: '/v1/sessions',
      body: { sessionId: LOBBY, error: { code: 7 } },
    });
  });
});

describe('summon', () => {
  test('the broker is followed through a summon across maps', async () => {
    const states = (await layersOf(bundled('http-summon-cross-map.pcapng'), 'summon')).flatMap(
      ({ state }) => state ?? [],
    );
    expect(states).toEqual(['ADVERTISED', 'PREPARING', 'ADVERTISED', 'CLAIMED', 'DELIVERED', 'DELIVERED', 'CONSUMED']);
  });

  test.each([
    [0x40, []],
    [0x44, ['summon.name_offset']],
  ])('the tree says when a name fits the other offset: %i', async (nameAt, notes) => {
    const records = await recordsOf(
      exchange(
        new Wire(),
        EVE,
        post('/summon_messenger/create', advertisement({ name: 'Eileen_Crow', user: 1 }, { nameAt })),
      ),
    );
    expect(records[0].summon.sign.name_offset).toBe(nameAt);
    expect(records[0].info).toContain('Eileen_Crow offers help');
    expect(expertIds(records)).toEqual(notes);
  });
});

test('bbsc depends on its routes alone', async () => {
  const wire = exchange(
    new Wire(),
    EVE,
    post('/api/resend', zeros(3)),
    response('no', '', '429 Too Many Requests'),
    31316,
  );
  expect(await layersOf(wire, 'bbsc')).toEqual([{ type: 'RESEND' }, { type: 'RESEND_REPLY', ok: false }]);
});
