import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { deflateSync, gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { constructedGame, narrow, OTHER_GUID, system, wide } from './support/directplay.js';
import { ENTRIES } from './support/manifests.js';
import { ANN, aemu, BOB, chat, datagram, gather, login, relayIds, relaySocket, SERVER } from './support/psp.js';
import { BUNDLED, bundled, hasTool, playshark, recordsOf, scratch, scrubbed } from './support/run.js';
import {
  advertisement,
  body,
  connect,
  EVE,
  exchange,
  logIn,
  post,
  request,
  response,
  sized,
  varint,
} from './support/shadnet.js';
import { ACK, address, cat, fixed, hex, PSH, u16be, u32, Wire, zeros } from './support/wire.js';

const file = scratch();
const OUT = file('safe.pcapng');

/** The default copy, made in this process. */
async function safe(capture) {
  const { bytes, differences } = await scrubbed(capture);
  expect(differences).toEqual([]);
  return bytes;
}

/** The command itself, for its options and what it prints. */
function scrub(capture, ...options) {
  const { status, stdout, stderr } = playshark('scrub', capture, '-w', OUT, ...options);
  expect({ status, differences: stderr.match(/.*the result.*/g) }).toEqual({ status: 0, differences: null });
  return { bytes: readFileSync(OUT), stdout, stderr };
}
const expectNone = (bytes, ...originals) => expect(originals.filter((each) => bytes.includes(each))).toEqual([]);
const revealed = (capture) => recordsOf(capture, { showSecrets: true });

/** Everything about a record but free-form bodies, and the text that may be personal. */
const skeleton = (records) =>
  JSON.stringify(records, (key, value) =>
    ['peer_id', 'checksum', 'body', 'games', 'servers'].includes(key) ||
    (typeof value === 'string' && !['type', 'id', 'protocol', 'time_epoch'].includes(key))
      ? ''
      : value,
  );

function tsharkComplaints(path) {
  const checks = ['ip', 'tcp', 'udp'].flatMap((protocol) => ['-o', `${protocol}.check_checksum:TRUE`]);
  const filter = 'ip.checksum.status == 0 || tcp.checksum.status == 0 || udp.checksum.status == 0';
  return execFileSync('tshark', ['-r', path, ...checks, '-Y', filter], { encoding: 'utf8', stdio: 'pipe' });
}

describe('scrub keeps the messages', () => {
  test.each(BUNDLED)('of %s, and nothing personal', async (name) => {
    const [before, bytes] = [await revealed(bundled(name)), await safe(bundled(name))];
    expect(skeleton(await revealed(bytes))).toBe(skeleton(before));
    const personal = new Set(
      [
        ...JSON.stringify(before).matchAll(
          /"(?:nickname|\w*npid|online_id|password|token|email|SessionId|message)":"([^"\\]{5,})"/g,
        ),
      ].map(([, text]) => text),
    );
    // The server's own fixed words, which a diagnosis needs.
    personal.delete('PROMETHEUS HUB IS SHUTTING DOWN!');
    expectNone(bytes, ...personal);
    expectNone(
      JSON.stringify(await revealed(bytes)),
      ...new Set(before.map(({ ip }) => `"${ip.src}"`).filter((ip) => !/^"(127\.|::1")/.test(ip))),
    );
  });
});

describe('scrub, on every recording with secrets', () => {
  const recordings = ENTRIES.filter(({ name, expected }) => name.startsWith('recordings/') && expected.secrets);
  const copies = new Map();
  const copyOf = (capture) => copies.get(capture) ?? copies.set(capture, safe(capture)).get(capture);

  test('there are some', () => expect(recordings.length).toBeGreaterThan(10));

  test.each(recordings)('keeps the messages of $name', async ({ capture }) => {
    expect(skeleton(await revealed(await copyOf(capture)))).toBe(skeleton(await revealed(capture)));
  });

  test.skipIf(!hasTool('tshark'))('writes checksums that tshark accepts', async () => {
    // Files of pcapng, one after another, are one file.
    const sections = [];
    for (const { capture } of recordings) sections.push(await copyOf(capture));
    expect(tsharkComplaints(file('all.pcapng', Buffer.concat(sections)))).toBe('');
  });
});

describe('scrub reaches', () => {
  const logInRequest = request(0, 1, body({ 1: 'Eileen_Crow', 2: 'correct-horse' }));

  test('a password in split, reordered and repeated segments', async () => {
    const { wire, client } = connect();
    const cut = logInRequest.length - 6;
    client.sendAt(cut, logInRequest.subarray(cut)).sendAt(0, logInRequest.subarray(0, cut)).sendAt(0, logInRequest);
    const bytes = await safe(wire);
    expectNone(bytes, 'correct', '-horse', 'Eileen');
    const { npid, password } = (await revealed(bytes))[1].shadnet.body;
    expect([npid, password.length]).toEqual(['Anon1xxxxxx', 13]);
    // The retransmission agrees with what it repeats.
    expect(bytes.toString('latin1').match(/Anon1xxxxxx/g)).toHaveLength(2);
  });

  test('a name in IP fragments, and in a payload that came before the login', async () => {
    const wire = new Wire();
    const carol = { ...BOB, name: 'Caroline' };
    gather(wire, [ANN, { ...BOB, name: 'Bob' }]);
    const udp = cat(
      u16be(10001),
      u16be(10001),
      u16be(8 + 50),
      zeros(2),
      'hello CAROLINE!!',
      Buffer.from('Caroline', 'utf16le'),
      address(ANN.ip),
      hex(ANN.mac),
      zeros(8),
    );
    wire
      .ip(ANN.ip, BOB.ip, 17, udp.subarray(0, 16), { id: 9, fragment: 0x2000 })
      .ip(ANN.ip, BOB.ip, 17, udp.subarray(16), { id: 9, fragment: 2 });
    wire.connect('192.0.2.50:4000', `${SERVER}:27312`).client.send(login(carol));
    const { bytes, stdout, stderr } = scrub(wire, '--no-blank-payloads');
    expect(stderr).toMatch(/warning.*may hold.*another program/);
    expectNone(bytes, 'CA', 'ROLINE', Buffer.from('Caroline', 'utf16le'), address(ANN.ip), hex(ANN.mac).subarray(1));
    expect(hex((await revealed(bytes)).find(({ pdp }) => pdp).pdp.data).toString()).toMatch(/^hello Anon\dxxx!!/);
    expect(stdout).toContain('kept      1 opaque game payload');
    for (const options of [[], ['--blank-payloads']])
      expect((await revealed(scrub(wire, ...options).bytes)).find(({ pdp }) => pdp).pdp.data).toBe('00'.repeat(50));
  });

  test('a sign in base64, in JSON, in gzip', async () => {
    const content = gzipSync(
      JSON.stringify({ ...advertisement({ ...EVE, name: 'Eileen_Crow' }), HostData: btoa('..Eileen_Crow..') }),
      { level: 1 },
    );
    const bytes = await safe(
      exchange(new Wire(), EVE, post('/summon_messenger/create', content, 'Content-Encoding: gzip\r\n')),
    );
    const start = bytes.indexOf(hex('1f8b08'));
    const json = JSON.parse(gunzipSync(bytes.subarray(start, start + content.length)));
    expectNone(atob(json.SummonData) + atob(json.HostData) + json.SessionId, 'Eileen', 'session-of');
    expect((await revealed(bytes))[0].summon.sign.online_id).toBe('Anon1xxxxxx');
  });

  test('the fields that a layout file marks as private', async () => {
    const fields =
      '[{ name: who, type: utf16, size: 24, private: name }, { name: pin, type: text, size: rest, private: secret }]';
    const layout = file('game.yaml', `playshark_layout: 1\nname: game\napplies_to: data\nfields: ${fields}`);
    const options = ['-d', 'udp.port==9000,data', '--layout', layout];
    const wire = new Wire().udp('192.0.2.1:9000', '192.0.2.2:9000', Buffer.concat([wide('Brynhild')], 24), 'hunter22');
    const { stdout } = playshark(scrub(wire, ...options).bytes, ...options, '--show-secrets', '-T', 'ndjson');
    expect(JSON.parse(stdout).game).toEqual({ who: 'Anon1xxx', pin: 'xxxxxxx1' });
  });

  test('a password in a deflated body, and in UTF-16', async () => {
    const content = deflateSync(JSON.stringify({ username: 'Eileen_Crow', password: 'correct-horse' }));
    const wire = exchange(
      new Wire(),
      EVE,
      post('/api/register', content, 'Content-Encoding: deflate\r\n'),
      response(),
      31316,
    );
    wire.udp('192.0.2.7:1030', '192.0.2.255:47624', system(2, OTHER_GUID, u32(32), u32(1), wide('Zoë-sesame')));
    const records = await revealed(await safe(wire));
    expect(records[0].http.body).toEqual({ username: 'Anon1xxxxxx', password: 'xxxxxxxxxxxx1' });
    expect(records[2].dplay.password).toMatch(/^x{9}.$/);
  });

  test('a token and a name in HTTP, with the stand-ins that the login has', async () => {
    const { wire, client } = connect();
    client.send(request(0, 1, body({ 1: 'Zoë', 2: 'correct-horse', 3: 'Tok3nTok3nTok3n' })));
    const get =
      'GET /v1/users/Zo%C3%AB/profile HTTP/1.1\r\nHost: 198.51.100.10:31315\r\nAuthorization: Bearer Tok3nTok3nTok3n\r\n\r\n';
    const bytes = await safe(
      exchange(wire, EVE, get, response('{"onlineId":"Zo\\u00eb","note":"mail zoe@example.org at 2001:0DB8::77aa"}')),
    );
    const [, { shadnet }, asked, answered] = await revealed(bytes);
    expect(asked.http.headers).toEqual({
      host: `${asked.ip.dst}:31315`,
      authorization: `Bearer ${shadnet.body.token}`,
    });
    expect([decodeURI(asked.http.path).split('/')[3], answered.http.body.onlineId]).toEqual([
      shadnet.body.npid,
      shadnet.body.npid,
    ]);
    expectNone(bytes, 'Tok3n', 'Zo%', 'Zo\\', 'zoe@', '0DB8', '77aa', '198.51.100');
  });

  test("chat, the stale bytes behind it, and the game's checksum", async () => {
    const { wire, host } = constructedGame();
    host.say(6, [1, 0, 0, 0, Buffer.concat([cat('hi', 0, 'an older line')], 65)]);
    const bytes = await safe(wire);
    expectNone(bytes, 'Aldous', 'taxes', 'older', 'Nobleman');
    expect((await revealed(bytes)).filter(({ lotr2 }) => lotr2 && !lotr2.checksum_ok)).toEqual([]);
  });
});

describe('scrub blanks what it cannot explain', () => {
  const INSTALL_PATH = 'C:\\Users\\moira';

  test("another program's stream between two group members", async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    wire.connect(`${ANN.ip}:50000`, `${BOB.ip}:2121`).client.send('USER moira\r\nPASS hunter2\r\n');
    expectNone(await safe(wire), 'moira', 'hunter2');
  });

  test('a TCP option that it does not know, while a timestamp stays', async () => {
    const timestamp = hex('080a 11223344 55667788');
    const header = [u32(0x100), u32(0x100), 10 << 4, PSH | ACK, u16be(65535), zeros(4), timestamp, 254, 10, 'moira-pc'];
    const bytes = await safe(new Wire().transport(`${ANN.ip}:4000`, `${SERVER}:27312`, 6, [header, login(ANN)], 16));
    expectNone(bytes, 'moira');
    expect(bytes.includes(timestamp)).toBe(true);
  });

  test('without turning a payload into a ping', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    for (const payload of [aemu(1, 'hello'), cat(0x42), cat(0)])
      wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, payload);
    const types = (await revealed(await safe(wire))).filter(({ pdp }) => pdp).map(({ matching }) => matching?.type);
    expect(types).toEqual(['HELLO', undefined, 'PING']);
  });

  test("the bytes after a string's NUL, whatever the string is", async () => {
    const { wire, guest } = constructedGame({ playerName: narrow(`Odo\0${INSTALL_PATH}`) });
    guest.say(5, [u32(2), u32(2), fixed(`Brynhild\0${INSTALL_PATH}`, 32)]);
    guest.say(29, fixed('a.sav\0moira', 16));
    gather(wire, [ANN]).get(ANN).client.send(2, 'A\0moira!');
    for (const options of [[], ['--no-blank-payloads']]) {
      const { bytes } = scrub(wire, ...options);
      expectNone(bytes, 'moira', 'Users');
      expect(skeleton(await revealed(bytes))).toBe(skeleton(await revealed(wire)));
    }
  });

  test('an unknown command, and unknown protobuf fields, which still parse', async () => {
    const { wire, client } = connect();
    client.send(request(0, 1, sized(0x0a, 3, 'Eve', 0x78, varint(19_840_229), 0x72, 7, 'hunter2')));
    client.send(request(999, 2, 'hunter2'));
    const bytes = await safe(wire);
    expectNone(bytes, 'hunter2', varint(19_840_229));
    expect((await revealed(bytes))[1].shadnet.body.unknown_fields).toMatchObject([{ number: 15 }, { number: 14 }]);
  });

  test('unknown headers, query values, path parts, members and their names', async () => {
    const content = { Moira_a: true, Moira_b: { Moira_c: 19_840_229 }, Moira_token_9: 1, list: ['Moira_d'], size: 7 };
    const sent = post('/v1/sessions?who=Moira_e', content, 'X-Note: Moira_f\r\n');
    const wire = exchange(new Wire(), EVE, sent, response('dear Moira_g'));
    const bytes = await safe(exchange(wire, EVE, post('/v1/users/me/Moira_h', {})));
    expectNone(bytes, 'Moira', '19840229');
    expect((await revealed(bytes))[0].http).toMatchObject({ path: '/v1/sessions', body: { size: 7 } });
  });

  test("a gzip header's file name, though the content needs no change", async () => {
    const packed = gzipSync('{"ResKind":0}');
    const named = cat(packed.subarray(0, 3), 8, packed.subarray(4, 10), 'moira.json', 0, packed.subarray(10));
    const bytes = await safe(
      exchange(new Wire(), EVE, post('/summon_messenger/get', {}), response(named, 'Content-Encoding: gzip\r\n')),
    );
    expectNone(bytes, 'moira');
    expect((await revealed(bytes))[1].http.body).toEqual({ ResKind: 0 });
  });

  test.each([
    ['of the wrong size', fixed(cat(zeros(64), 'Eileen_Crow'), 227).toString('base64')],
    ['that is not base64', 'Eileen_Crow'.padEnd(300, '!')],
  ])('a sign %s, which keeps its fault', async (_, SummonData) => {
    const wire = exchange(new Wire(), EVE, post('/summon_messenger/create', { ...advertisement(EVE), SummonData }));
    const [[before], [after]] = [await revealed(wire), await revealed(await safe(wire))];
    expect(after.http.body.SummonData).toMatch(/^(x+=*|\*+)$/);
    expect([after.expert, after.expert[0].id]).toEqual([before.expert, 'summon.bad_sign']);
  });

  test("a layout's undeclared text, its unread rest, and all of a payload that it does not fit", () => {
    const fields =
      '[{ name: hp, type: u32 }, { name: map, type: text, size: 4, private: false }, { name: who, type: text, size: 5 }]';
    const layout = file('game.yaml', `playshark_layout: 1\nname: game\napplies_to: data\nfields: ${fields}`);
    const options = ['-d', 'udp.port==9000,data', '--layout', layout];
    const wire = new Wire();
    for (const payload of [cat(u32(77), 'cave', 'moira', 'rest'), 'PASS x'])
      wire.udp('192.0.2.1:9000', '192.0.2.2:9000', payload);
    const { bytes } = scrub(wire, ...options);
    expectNone(bytes, 'moira', 'rest', 'PASS');
    const [first] = playshark(bytes, ...options, '-T', 'ndjson').stdout.split('\n');
    expect(JSON.parse(first).game).toEqual({ hp: 77, map: 'cave', who: 'xxxxx', unread: '00000000' });
  });
});

describe('scrub', () => {
  test.each(['ROOM', 'ULUS'])('leaves the group and the product code to a player called %s', async (name) => {
    const wire = new Wire();
    gather(wire, [{ ...ANN, name }]);
    for (const options of [[], ['--no-blank-payloads']]) {
      const [hello, joining] = (await revealed(scrub(wire, ...options).bytes)).map(({ adhocctl }) => adhocctl);
      expect([hello.nickname, hello.product_code, joining.group]).toEqual(['A1xx', 'ULUS10001', 'ROOM']);
    }
  });

  test("replaces a host's name, and the same name alike", async () => {
    const get = 'GET /v1/sessions HTTP/1.1\r\nHost: moira.example.org:31315\r\n\r\n';
    const [first, , second] = await revealed(await safe(exchange(exchange(new Wire(), EVE, get), EVE, get)));
    expect(first.http.headers.host).toMatch(/^h\w{4}\.h\w{6}\.h\w{2}:31315$/);
    expect(second.http.headers.host).toBe(first.http.headers.host);
  });

  test('scrubs its own result', async () => {
    const { wire, client } = connect();
    for (const password of ['correct-horse1', 'correct-horse2'])
      client.send(request(0, 1, body({ 1: 'Eve', 2: password })));
    expect(scrub(await safe(wire)).stdout).toContain('replaced  2 secrets');
  });

  test('blanks other traffic and unframed bytes, and keeps frame numbers', async () => {
    const wire = new Wire().udp('192.0.2.10:5353', '192.0.2.53:53', 'my-bank.example');
    exchange(wire, ANN, 'GET /my-diary HTTP/1.1\r\nHost: x\r\n\r\n', response('dear diary'), 80);
    const { client } = gather(wire, [ANN, BOB]).get(ANN);
    client.lose(chat('lost').subarray(0, 9)).send(chat('the tail of a private line').subarray(9)).send(chat('next'));
    const { bytes, stdout } = scrub(wire);
    expectNone(bytes, 'my-bank', 'diary', 'private', address('192.0.2.53'));
    expect(stdout).toMatch(/blanked {3}6 packets.*\n.*blanked {3}56 bytes/);
    expect((await revealed(bytes)).at(-1).frame.number).toBe(wire.packets.length);
  });

  test('keeps a fault that lies in the addresses themselves', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB], { announce: relayIds });
    relaySocket(wire, ANN, 10001).client.send(datagram(`04${BOB.mac.slice(2)}`, 10001, 'game state'));
    expect(playshark('diagnose', await safe(wire)).stdout).toContain('relay.mac_first_byte');
  });

  test('--keep spares a kind, and only that', () => {
    const { bytes } = scrub(logIn(new Wire(), { ...EVE, name: 'Eileen_Crow' }).wire, '--keep', 'names,ip');
    expect([bytes.includes('Eileen_Crow'), bytes.includes(address(EVE.ip)), bytes.includes('correct-horse')]).toEqual([
      true,
      true,
      false,
    ]);
    expect(playshark('scrub', new Wire(), '-w', OUT, '--keep', 'nmaes').stderr).toContain('did you mean names');
  });

  test('writes nothing if a secret would survive', () => {
    const { wire } = logIn(new Wire(), EVE);
    exchange(wire, EVE, post('/v1/sessions', { password: 'Pa55-w0rd!', titleName: 'Pa55-w0rd!' }));
    const { status, stderr } = playshark('scrub', wire, '-w', file('never.pcapng'));
    expect([status, stderr]).toEqual([2, expect.stringContaining('a secret would survive in frame')]);
    expect(readdirSync(dirname(OUT)).filter((name) => name.startsWith('never'))).toEqual([]);
  });

  test('never overwrites its input, and writes nothing for a file that is no capture', () => {
    const input = file('in.pcap', bundled('psp-p2p'));
    expect(playshark('scrub', input, '-w', input).status).toBe(1);
    expect(readFileSync(input).equals(bundled('psp-p2p'))).toBe(true);
    expect(playshark('scrub', file('text', 'this is not a capture at all'), '-w', file('no.pcapng')).status).toBe(2);
    expect(existsSync(file('no.pcapng'))).toBe(false);
  });
});
