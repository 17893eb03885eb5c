import { describe, expect, test } from 'vitest';
import * as enet from './support/enet.js';
import { ANN, aemu, BOB, chunk, datagram, gather, open, relayIds, relaySocket, SERVER, socket } from './support/psp.js';
import { dissect, recordsOf, scrubbed, selected } from './support/run.js';
import * as shad from './support/shadnet.js';
import { cat, hex, randomSource, u16, u32, Wire, zeros } from './support/wire.js';

/** The file, and what its messages unpack to. */
async function everythingIn(capture) {
  const { messages } = await dissect(capture, { showSecrets: true, trace: true });
  const sources = messages.flatMap(({ layers }) => layers.flatMap(({ spans }) => spans.map(({ source }) => source)));
  return cat(capture, ...[...new Set(sources)].map(({ bytes }) => bytes)).toString('latin1');
}

describe('scrub blanks a name that no declaration knows, and keeps the others', () => {
  const get = (target, headers = '') => cat(`GET ${target} HTTP/1.1\r\nHost: example.test\r\n${headers}\r\n`);
  const SS_INFO =
    '<ss>0</ss><gameurl2><api_Login>http://a.test</api_Login><api_moira>http://a.test</api_moira></gameurl2><moira>1</moira><SummonDataCreateInterval2>5</SummonDataCreateInterval2>';
  const MULTIPART = '--b\r\nContent-Type: application/json\r\nX-moira: 1\r\n\r\n{}\r\n--b--';
  test.each([
    [
      'a header',
      get('/v1/users/me/friendList', 'X-moira: 1\r\nmoira-token: abc\r\nmoira:\r\nCookie: a\r\n'),
      shad.response(),
      ['Host: ', 'Cookie: '],
    ],
    [
      'a query parameter',
      get('/v1/users/me/friendList?limit=5&moira=1&moira_key=&a.moira=2'),
      shad.response(),
      ['limit=5'],
    ],
    [
      'a form field',
      shad.post('/v1/sessions', 'limit=5&moira=1', 'Content-Type: application/x-www-form-urlencoded\r\n'),
      shad.response(),
      ['limit=5'],
    ],
    [
      "a part's header",
      shad.post('/v1/sessions', MULTIPART, 'Content-Type: multipart/mixed; boundary=b\r\n'),
      shad.response(),
      ['Content-Type: application/json'],
    ],
    [
      'a tag or an attribute',
      get('/status.xml'),
      shad.response(
        '<?xml version="1.0"?><prometheus usercount="1" moira="1"><moira><?moira a="b"?></moira></prometheus>',
      ),
      ['<?xml version="1.0"?><prometheus usercount="1" xxxxx="x"><xxxxx><?xxxxx x="x"?></xxxxx></prometheus>'],
    ],
    [
      'a tag in base64',
      get('/ss.info'),
      shad.response(cat(SS_INFO).toString('base64')),
      ['<ss>0</ss><gameurl2><api_Login>', '</SummonDataCreateInterval2>'],
    ],
  ])('%s', async (_, sent, answer, kept) => {
    const wire = new Wire();
    shad.exchange(wire, shad.EVE, shad.post('/summon_messenger/get', {}));
    shad.exchange(wire, shad.EVE, sent, answer);
    expect(await recordsOf(wire)).toHaveLength(4);
    const { bytes, differences } = await scrubbed(wire);
    const text = await everythingIn(bytes);
    expect([text.includes('moira'), differences]).toEqual([false, []]);
    for (const each of kept) expect(text).toContain(each);
  });
});

describe('nothing of what scrub blanks shows in the copy', () => {
  const PLACES = {
    'a datagram between players': (wire, bytes) => wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 0x77, bytes),
    'a stream between players': (wire, bytes) => wire.connect(`${ANN.ip}:50000`, `${BOB.ip}:14000`).client.send(bytes),
    "a lobby's data": (wire, bytes) => wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, aemu(1, bytes)),
    'a relayed datagram': (wire, bytes) => relaySocket(wire, ANN, 1).client.send(datagram(BOB.mac, 1, 0x77, bytes)),
    'a relayed stream': (wire, bytes) => relaySocket(wire, ANN, 1, 2, socket(BOB.mac, 2)).client.send(chunk(bytes)),
    'an unknown command': (wire, bytes) => shad.logIn(wire, shad.EVE).client.send(shad.request(999, 5, 0xff, bytes)),
    'an unknown body': (wire, bytes) =>
      shad.exchange(wire, shad.EVE, shad.post('/summon_messenger/other', cat(0xff, bytes))),
  };
  test.each(Object.keys(PLACES))('%s', async (place) => {
    const random = randomSource(1);
    const copies = new Set();
    for (let round = 0; round < 4; round++) {
      const wire = new Wire();
      gather(wire, [ANN, BOB]);
      PLACES[place](
        wire,
        cat(...Array.from({ length: 24 }, () => [0, 0xee, 'a', '\r\n'][random.below(4)]), zeros(24)).subarray(0, 24),
      );
      copies.add((await scrubbed(wire, { kept: ['ips', 'macs'] })).bytes.toString('hex'));
    }
    expect(copies.size).toBe(1);
  });
});

describe("garbage in the padding of a relay's OPEN over ENet costs the copy no message", () => {
  const padded = (mac, port) => cat(hex(mac), 'zq', u16(port));
  const OPENINGS = {
    'after the MAC': [cat(u32(0), padded(ANN.mac, 1), zeros(10)), datagram(BOB.mac, 1, 'data')],
    'in the unused end': [open(0, ANN.mac, 1, cat('moira-zq!!')), datagram(BOB.mac, 1, 'data')],
    'of a listener': [cat(u32(1), padded(ANN.mac, 1), 'moira-zq!!')],
    'of a pair': [cat(u32(2), padded(ANN.mac, 1), padded(BOB.mac, 2)), chunk('data')],
  };
  const cases = Object.keys(OPENINGS).flatMap((where) =>
    [true, false].flatMap((known) => [true, false].map((handshake) => [where, known, handshake])),
  );
  test.each(cases)('%s, players known: %s, handshake: %s', async (where, known, handshake) => {
    const wire = new Wire();
    if (known) gather(wire, [ANN, BOB], { announce: relayIds });
    const [client, relay] = [`${ANN.ip}:5000`, `${SERVER}:27313`];
    if (handshake) wire.udp(client, relay, enet.connect());
    const [opening, ...rest] = OPENINGS[where];
    [opening, ...rest, ...rest].forEach((data, index) => {
      wire.udp(client, relay, enet.datagram(enet.reliable(index + 1, data)));
      wire.udp(relay, client, enet.datagram(enet.ack(index + 1)));
    });
    const { bytes, differences } = await scrubbed(wire);
    const types = async (capture) => (await recordsOf(capture)).map(({ relay, enet }) => (relay ?? enet)?.type);
    expect(await types(bytes)).toEqual(await types(wire));
    expect([differences, bytes.includes('zq')]).toEqual([[], false]);
  });
});

describe('a flow that no protocol claims', () => {
  /** Remote desktop is never taken for a game's stream. */
  function withDesktop(to) {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 'a game datagram');
    const before = wire.packets.length;
    wire.connect(`${ANN.ip}:50000`, to).client.send('private');
    return { wire, packets: wire.packets.length - before };
  }

  test('keeps its headers in a scrubbed copy if it runs between two players, and never its payload', async () => {
    const { wire, packets } = withDesktop(`${BOB.ip}:3389`);
    for (const blanksPayloads of [true, false]) {
      const { bytes, report } = await scrubbed(wire, { blanksPayloads });
      expect(report).toMatchObject({ blanked: { unclaimedPackets: packets, otherPackets: 0 }, differences: [] });
      expect(bytes.includes('private')).toBe(false);
    }
    expect((await selected(wire)).bytes.includes('private')).toBe(false);
  });

  test.each([`${BOB.ip}:22`, `${SERVER}:3389`, '203.0.113.9:3389'])('is left out if it goes to %s', async (to) => {
    const { wire, packets } = withDesktop(to);
    expect((await scrubbed(wire)).report.blanked).toMatchObject({ unclaimedPackets: 0, otherPackets: packets });
  });
});
