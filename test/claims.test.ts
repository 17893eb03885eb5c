import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { bare, system, wide } from './support/directplay.js';
import * as enet from './support/enet.js';
import { DATAGRAMS, STREAMS } from './support/foreign.js';
import { ANN, aemu, BOB, chunk, datagram, gather, joinGroup, login, open, SERVER } from './support/psp.js';
import { dissect, playshark, recordsOf } from './support/run.js';
import { body, post, request, response } from './support/shadnet.js';
import { ACK, cat, hex, RST, randomSource, SYN, u16be, u32, Wire, zeros } from './support/wire.js';

const GAME_PORTS = [27312, 27313, 31313, 31314, 31315, 31316, 31320, 20443, 18671, 2300, 2350, 47624, 54792];
const PORTS = [...GAME_PORTS, 80, 4000];
const get = (path, host = 'game.test') => `GET ${path} HTTP/1.1\r\nHost: ${host}\r\n\r\n`;
const protocolsOf = async (wire, options) => (await recordsOf(wire, options)).map(({ protocol }) => protocol);

async function analyse(wire) {
  const analysis = new Analysis(FAMILIES);
  const { totals, records } = await dissect(wire, { listener: analysis });
  const { summary, diagnosis } = analysis.finish(totals);
  const faults = diagnosis.findings.filter(({ severity }) => severity !== 'note').map(({ id }) => id);
  return { records, players: summary.players, timeline: summary.timeline, faults, findings: diagnosis.findings };
}
const NOTHING = { records: [], players: [], timeline: [], faults: [] };

/** One connection, on which the two ends take turns. */
function talk(port, turns, { wire = new Wire(), handshake = true, from = BOB.ip, to = SERVER } = {}) {
  const { client, server } = wire.connect(`${from}:${5000 + wire.packets.length}`, `${to}:${port}`, { handshake });
  for (const [index, bytes] of turns.entries()) (index % 2 ? server : client).send(bytes);
  return wire;
}

describe("other programs' traffic gives no record, player or fault", () => {
  test.each(Object.entries(STREAMS))('TCP: %s', async (_, make) => {
    const random = randomSource(1);
    const wire = new Wire();
    for (const port of PORTS) {
      for (const [index, handshake] of [true, false, true, false].entries()) {
        const ends = [`192.0.2.${index + 1}:50000`, `${SERVER}:${port}`];
        const { client, server } = wire.connect(...(index < 2 ? ends : ends.toReversed()), { handshake });
        for (let nth = handshake ? 0 : 1; nth < 12; nth++) {
          client.send(make(random, nth, true));
          server.send(make(random, nth, false));
        }
        server.reset();
      }
    }
    expect(await analyse(wire)).toMatchObject(NOTHING);
  });

  test.each(Object.entries(DATAGRAMS))('UDP: %s', async (_, make) => {
    const random = randomSource(2);
    const wire = new Wire();
    for (const port of PORTS) {
      for (const ends of [50000, port].map((own) => [`${ANN.ip}:${own}`, `${SERVER}:${port}`])) {
        for (let nth = 0; nth < 20; nth++)
          wire.udp(ends[0], ends[1], make(random, nth)).udp(ends[1], ends[0], make(random, nth));
      }
    }
    expect(await analyse(wire)).toMatchObject(NOTHING);
  });

  test.each([
    '/status',
    '/v1/sessions',
    '/v1/users/7/profile',
    '/v1/models',
    '/stats/usage',
    '/api/register',
    '/channel/search',
  ])("another program's %s", async (path) => {
    const answer = response({ error: { message: 'no' } }, '', '401 Unauthorized');
    expect(await analyse(talk(8080, [get(path), answer]))).toMatchObject(NOTHING);
  });

  test("a game's site does not vouch for another behind the same proxy", async () => {
    const wire = talk(3128, [get('http://game.test/bb-eu/ss.info'), response('')]);
    talk(3128, [get('http://bank.test/account', 'bank.test'), response('')], { wire });
    talk(3128, [get('http://game.test/new-route'), response('')], { wire });
    const paths = (await recordsOf(wire, { showSecrets: true })).map(({ http }) => new URL(http.path).host);
    expect(paths).toEqual(Array(4).fill('game.test'));
  });

  test('SSH between two members of a group is not their game', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    expect(await protocolsOf(talk(2222, ['SSH-2.0-x\r\n', 'SSH-2.0-y\r\n'], { wire, to: ANN.ip }))).not.toContain(
      'ptp',
    );
  });

  test('one failed connection that is no login is a fault only if its machine is seen to play', async () => {
    const refused = (wire, port) =>
      wire
        .segment(`${ANN.ip}:7000`, `${SERVER}:${port}`, 1, 0, SYN)
        .segment(`${SERVER}:${port}`, `${ANN.ip}:7000`, 0, 2, RST | ACK);
    expect(await analyse(refused(new Wire(), 2300))).toMatchObject({ ...NOTHING, findings: [] });
    expect(await analyse(refused(new Wire(), 27313))).toMatchObject({
      ...NOTHING,
      findings: [{ id: 'tcp.connection_refused', severity: 'note', certainty: 'suggested' }],
    });
    const playing = talk(27312, [login(ANN)], { from: ANN.ip });
    expect((await analyse(refused(playing, 27313))).faults).toEqual(['tcp.connection_refused']);
  });

  test("TLS is a warning only on the way to a game's server", async () => {
    const hello = cat(hex('160301 0020 01'), zeros(31));
    const noticesOf = async (wire) => (await dissect(talk(31315, [hello], { wire }))).totals.notices;
    expect(await noticesOf(new Wire())).toMatchObject([{ id: 'undecodable.tls', severity: 'note' }]);
    expect(await noticesOf(talk(27312, [login(ANN)]))).toMatchObject([{ id: 'undecodable.tls', severity: 'warning' }]);
  });
});

describe('what is left out is counted, with the -d that decodes it', () => {
  const keepAlives = (wire) => {
    for (let nth = 0; nth < 5; nth++) wire.udp(`${BOB.ip}:50000`, '203.0.113.7:4000', hex('0100 0100 0a00'), u32(nth));
  };
  test.each([
    ['http', 'tcp.port==80', (wire) => talk(80, [get('/status'), response()], { wire })],
    [
      'adhocctl',
      'tcp.port==27312',
      (wire) => talk(27312, [cat(19, 'BitTorrent protocol')], { wire, to: '203.0.113.7' }),
    ],
    ['enet', 'udp.port==4000', keepAlives],
  ])('%s', (protocol, port, send) => {
    const wire = talk(27312, [login(ANN)], { from: ANN.ip });
    send(wire);
    const plain = playshark(wire);
    expect(plain.stdout).not.toContain(BOB.ip);
    expect(plain.stderr).toMatch(new RegExp(`note: left out 1 flow .* add -d ${port},${protocol}\n`));
    const forced = playshark(wire, '-d', `${port},${protocol}`, '-T', 'ndjson');
    expect(forced.stdout).toMatch(new RegExp(`"${BOB.ip}".*"${protocol}":`));
    expect(forced.stderr).not.toContain('left out');
  });
});

describe("a game's traffic is still found", () => {
  const page = gzipSync('{"games":[{"usercount":1,"groups":[]}]}');
  test.each([
    ['a login on another port', 'adhocctl', 4000, [login(ANN)]],
    ['a login with a bad product code', 'adhocctl', 27312, [login(ANN, '?????????')]],
    ['a login with no nickname', 'adhocctl', 27312, [login({ ...ANN, name: '' })]],
    ['a request before the login', 'adhocctl', 27312, [joinGroup('ROOM')]],
    ['a login after a damaged first message', 'adhocctl', 27312, [hex('99'), [], login(ANN)]],
    ['a relay socket on another port', 'relay', 4000, [cat(open(0, ANN.mac, 10001), datagram(BOB.mac, 10001, 'x'))]],
    ['a shadNet request with no greeting', 'shadnet', 31313, [request(0, 1, body({ 1: 'Eve' }))]],
    ['the summon broker on another port', 'summon', 8080, [post('/summon_messenger/get', {}), response()]],
    ['the web API by its reply', 'http', 8080, [get('/status'), response({ service: 'shadnet-webapi' })]],
    ['an unknown route before a known one', 'http', 8080, [get('/new'), response(), get('/v1/users/me/friendList')]],
    ['a packed status page', 'adhocstatus', 80, [get('/data.json'), response(page, 'Content-Encoding: gzip\r\n')]],
  ])('%s', async (_, protocol, port, turns) => {
    const protocols = await protocolsOf(talk(port, turns));
    expect(protocols.at(-1)).toBe(protocol);
    expect(protocols).toHaveLength(turns.filter(({ length }) => length > 0).length + Number(protocol === 'relay'));
  });

  test.each([
    ['an idle player', 'adhocctl', 27312, [hex('00'), [], hex('00')], 2],
    [
      "the broker's reply alone",
      'summon',
      8080,
      [[], response({ MessageId: 'SummonDataGetListResponse', ResKind: 0 })],
      1,
    ],
  ])('mid-stream, %s', async (_, protocol, port, turns, count) => {
    expect(await protocolsOf(talk(port, turns, { handshake: false }))).toEqual(Array(count).fill(protocol));
  });

  test("mid-stream, bare length prefixes are the relay's only on an adhoc server's machine", async () => {
    const streamed = (wire) => protocolsOf(talk(27313, [chunk('a'), chunk('bb')], { wire, handshake: false }));
    expect(await streamed(new Wire())).toEqual([]);
    expect(await streamed(talk(27312, [login(BOB)]))).toEqual(['adhocctl', 'relay', 'relay']);
  });

  test('a login that the snapshot length cut', async () => {
    expect(await protocolsOf(talk(27312, [login(ANN)]).pcap(96))).toEqual(['adhocctl']);
  });

  test('a faulty client and an unknown route, on a server that another client has shown', async () => {
    const wire = talk(4000, [login(ANN)], { from: ANN.ip });
    talk(4000, [hex('63')], { wire });
    talk(8080, [get('/summon_messenger/get')], { wire });
    talk(8080, [get('/new-route')], { wire });
    expect(await protocolsOf(wire)).toEqual(['adhocctl', 'adhocctl', 'summon', 'http']);
  });

  test.each([
    ['pings', (nth) => [cat(0x85, 255, u16be(nth)), cat(1, 255, u16be(nth), u16be(nth), zeros(2))]],
    ['unreliable packets', (nth) => [enet.unreliable(nth, 'state'), enet.unreliable(nth + 900, 'state')]],
  ])('ENet mid-stream on any port, by its %s', async (_, round) => {
    const wire = new Wire();
    const ends = [`${ANN.ip}:5000`, `${SERVER}:6000`];
    for (const nth of [7, 8]) {
      const [there, back] = round(nth);
      wire.udp(ends[0], ends[1], enet.datagram(there)).udp(ends[1], ends[0], enet.datagram(back));
    }
    expect(await protocolsOf(wire)).toEqual(Array(4).fill('enet'));
  });

  test('a lobby with no adhoc server, by a JOIN that is accepted, and then its earlier HELLO', async () => {
    const [ann, bob] = [`${ANN.ip}:10001`, `${BOB.ip}:10001`];
    const wire = new Wire()
      .udp(ann, '192.0.2.255:10001', aemu(1, 'room'))
      .udp(bob, ann, aemu(2))
      .udp(ann, bob, aemu(3));
    expect((await recordsOf(wire)).map(({ matching }) => matching.type)).toEqual(['JOIN', 'ACCEPT', 'HELLO']);
  });
});

describe('-d …,data masks a flow that can hold secrets', () => {
  const SECRET = 'hunter2pw';
  const shadLogin = request(0, 1, body({ 1: 'Eve', 2: SECRET }));
  const search = [zeros(16), u32(32), u32(0), wide(SECRET)];
  const dataOf = async (wire, transport, port, showSecrets = false) => {
    const decodeAs = [{ transport, firstPort: port, lastPort: port, protocol: 'data' }];
    return (await recordsOf(wire, { decodeAs, showSecrets })).map(({ data }) => data.data);
  };
  const expectMasked = async (...args) => {
    expect(new Set(await dataOf(...args))).toEqual(new Set(['<redacted>']));
    expect(await dataOf(...args, true)).not.toContain('<redacted>');
  };

  test.each([
    ['a port of shadNet, where nothing parses', 31313, [SECRET], true],
    ['a port of DirectPlay', 2300, [SECRET], true],
    ['shadNet mid-stream', 4000, [shadLogin], false],
    ['shadNet that a later segment shows', 4000, [shadLogin.subarray(20), [], shadLogin], false],
    ['shadNet inside a segment', 4000, [cat(shadLogin.subarray(20), shadLogin)], false],
    ['HTTP in pieces', 4000, [`GET /${SECRET}`, [], ' HTTP/1.1\r\n\r\n'], true],
    ['HTTP that only the reply shows', 4000, [`Cookie: ${SECRET}\r\n\r\n`, response()], false],
    ['DirectPlay on another port', 4000, [system(2, search)], true],
  ])('TCP: %s', (_, port, turns, handshake) => expectMasked(talk(port, turns, { handshake }), 'tcp', port));

  test.each([
    ['a port of DirectPlay, where nothing parses', 47624, SECRET],
    ['the port of IPXWrapper', 54792, SECRET],
    ['an envelope on another port', 4000, system(2, search)],
    ['a message behind another header', 4000, cat(zeros(27), bare(2, search))],
  ])('UDP: %s', (_, port, bytes) =>
    expectMasked(new Wire().udp(`${ANN.ip}:5000`, `${SERVER}:${port}`, bytes), 'udp', port),
  );

  test("an unknown game's bytes stay visible", async () => {
    const random = randomSource(3);
    const payloads = Array.from({ length: 300 }, (_, nth) => STREAMS['mostly zeros'](random, nth));
    const wire = talk(4000, payloads, { handshake: false });
    for (const bytes of payloads) wire.udp(`${ANN.ip}:5000`, `${SERVER}:4000`, bytes);
    const expected = payloads.map((bytes) => bytes.toString('hex'));
    expect(await dataOf(wire, 'tcp', 4000)).toEqual(expected);
    expect(await dataOf(wire, 'udp', 4000)).toEqual(expected);
  });
});
