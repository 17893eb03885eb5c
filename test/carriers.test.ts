import { readdirSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bare, frame, GUEST, HOST, IDS, join, OTHER_GUID, system, wide } from './support/directplay.js';
import * as enet from './support/enet.js';
import { ANN, aemu, BOB, chat, datagram, gather, login, open, SERVER } from './support/psp.js';
import {
  bundled,
  dissect,
  expertIds,
  hasShared,
  layersOf,
  playshark,
  recordsOf,
  SHARED,
  shared,
} from './support/run.js';
import { exchange, response } from './support/shadnet.js';
import { address, cat, hex, randomSource, u16be, u32, Wire, zeros } from './support/wire.js';

describe('ENet', () => {
  const CLIENT = `${ANN.ip}:5000`;
  const sent = (port, ...datagrams) =>
    datagrams.reduce((wire, bytes) => wire.udp(CLIENT, `${SERVER}:${port}`, bytes), new Wire());
  const each = (...commands) => commands.map((command) => enet.datagram(command));
  const chats = async (wire) => (await layersOf(wire, 'adhocctl')).flatMap(({ message }) => message ?? []);

  test('reliable data is ordered, and repeats dropped, on any port', async () => {
    const wire = sent(
      9000,
      enet.connect(),
      ...each(
        enet.reliable(3, chat('two')),
        enet.reliable(1, login(ANN)),
        enet.reliable(1, login(ANN)),
        enet.reliable(2, chat('one')),
      ),
    );
    expect(await chats(wire)).toEqual(['one', 'two']);
    expect((await layersOf(wire, 'enet')).filter(({ retransmission }) => retransmission)).toHaveLength(1);
  });

  test('mid-stream, across the wrap, with a fragment whose first piece is missing', async () => {
    const [, orphan] = enet.fragments(65532, chat('x'.repeat(60)));
    const wire = sent(
      9000,
      ...each(
        orphan,
        enet.reliable(65534, chat('one')),
        enet.reliable(0, chat('three')),
        enet.reliable(65535, chat('two')),
      ),
    );
    expect(await chats(wire)).toEqual(['one', 'two', 'three']);
  });

  test('an acknowledgement of a command that was never captured ends the wait', async () => {
    const wire = sent(27312, enet.connect(), ...each(enet.reliable(1, login(ANN)), enet.reliable(3, chat('after'))));
    wire
      .udp(`${SERVER}:27312`, CLIENT, enet.datagram(enet.ack(2)))
      .udp(CLIENT, `${SERVER}:27312`, enet.datagram(enet.ping()));
    const records = await recordsOf(wire);
    expect(records.slice(-3).map(({ info }) => info)).toEqual(['Ann: after', 'acknowledges 2 on channel 0', 'ping']);
    expect(expertIds(records)).toEqual(['enet.gap']);
  });

  test('unsequenced datagrams stay out of the fragments around them', async () => {
    const pdp = (text) => datagram(BOB.mac, 7, text);
    const [first, second] = enet.fragments(2, pdp('big'));
    const commands = [
      enet.reliable(1, open(4, ANN.mac, 7)),
      first,
      enet.unsequenced(1, pdp('a')),
      enet.unsequenced(1, pdp('a')),
      second,
      enet.unreliable(1, pdp('b')),
      ...enet.fragments(2, pdp('c'), 12).reverse(),
    ];
    const payloads = (await layersOf(sent(27313, enet.connect(), ...each(...commands)), 'relay')).slice(1);
    expect(payloads.map(({ src_mac, data }) => `${src_mac} ${hex(data)}`)).toEqual(
      ['a', 'big', 'b', 'c'].map((text) => `${ANN.mac} ${text}`),
    );
  });

  test('a new connect id starts a new connection on the same ports', async () => {
    const hello = (player) => enet.datagram(enet.reliable(1, login(player)));
    const logins = await layersOf(
      sent(27312, enet.connect(1), hello(ANN), enet.connect(1), hello(ANN), enet.connect(2), hello(BOB)),
      'adhocctl',
    );
    expect(logins.map(({ nickname }) => nickname)).toEqual(['Ann', 'Bob']);
  });

  test('a bad command is an error, and the next datagram decodes', async () => {
    const records = await recordsOf(
      sent(
        27312,
        enet.connect(),
        ...each(cat(15, 0, 0, 0), enet.reliable(1, login(ANN)).subarray(0, 50), enet.reliable(1, login(ANN))),
      ),
    );
    expect(expertIds(records)).toEqual(['enet.malformed', 'enet.malformed']);
    expect(records.at(-1).adhocctl.type).toBe('LOGIN');
  });

  test('acknowledgements and pings are records, but not lines', () => {
    const wire = sent(27312, enet.datagram(enet.ack(1), enet.ping()));
    expect(playshark(wire).stdout).toBe('');
    expect(JSON.parse(playshark(wire, '-T', 'json').stdout).map(({ enet }) => enet.type)).toEqual([
      'ACKNOWLEDGE',
      'PING',
    ]);
  });
});

describe('peer to peer', () => {
  test('members are found from the peer list, port 0 included, and other traffic is left alone', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB], { inView: [ANN] });
    wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'x').udp(`${ANN.ip}:41000`, `${BOB.ip}:41000`, aemu(1, 'not matching'));
    wire.udp(`${ANN.ip}:5353`, `${BOB.ip}:5353`, 'discovery').udp(`${ANN.ip}:10001`, '192.0.2.99:10001', 'stranger');
    wire.connect(`${ANN.ip}:14507`, `${BOB.ip}:14500`).client.send('abc');
    expect((await recordsOf(wire)).slice(4).map(({ protocol, info }) => `${protocol} ${info.split(': ')[0]}`)).toEqual([
      'pdp Bob:10001 → Ann:0 1 byte',
      'pdp Ann:41000 → Bob:41000 game mode, 17 bytes',
      'ptp Ann:14507 → Bob:14500 stream, 3 bytes',
    ]);
  });

  test('with no adhoc server, matching is found by its own test', async () => {
    const wire = new Wire();
    for (let round = 0; round < 3; round++) wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, aemu(1, 'room'));
    wire.udp('192.0.2.12:10001', `${ANN.ip}:10001`, 0);
    expect((await layersOf(wire, 'matching')).map(({ type }) => type)).toEqual(['HELLO', 'HELLO', 'HELLO', 'PING']);
  });

  test('IP fragments are joined in any order, and one that never completes is reported', async () => {
    const whole = cat(u16be(10001), u16be(10001), u16be(8 + 45), zeros(2), aemu(1, 'x'.repeat(40)));
    const wire = new Wire();
    for (const [id, start, end] of [
      [9, 32, 53],
      [9, 0, 16],
      [8, 0, 16],
      [9, 8, 32],
    ]) {
      wire.ip(ANN.ip, BOB.ip, 17, whole.subarray(start, end), { id, fragment: (end < 53 ? 0x2000 : 0) | (start / 8) });
    }
    const decodeAs = [{ transport: 'udp', firstPort: 10001, lastPort: 10001, protocol: 'pdp' }];
    const { records, notices } = await dissect(wire, { decodeAs });
    expect(records).toMatchObject([{ frame: { number: 4 }, matching: { length: 40 } }]);
    expect(notices).toEqual(['ip.incomplete_datagram']);
  });

  test('the tree names the player beside a MAC', () => {
    expect(playshark('captures/psp-p2p.pcapng', '-O', 'pdp').stdout).toContain(
      '[src_mac: 02:1f:a7:30:11:0a (Marlowe)]',
    );
  });
});

describe('status pages', () => {
  test('all three kinds are told by their bodies', async () => {
    const pages = await layersOf(bundled('psp-status-pages.pcapng'), 'adhocstatus');
    expect(pages.map(({ type, user_count }) => [type, user_count])).toEqual([
      ['SERVER_LIST', undefined],
      ['DATA_JSON', 3],
      ['STATUS_XML', 4],
      ['DATA_JSON', 4],
    ]);
  });

  test.each(['<prometheus>a & b</prometheus>', `<prometheus>${'<a>'.repeat(30_000)}`])(
    'bad XML is an error: %#',
    async (page) => {
      expect(
        expertIds(await recordsOf(exchange(new Wire(), ANN, 'GET /status.xml HTTP/1.1\r\n\r\n', response(page), 80))),
      ).toEqual(['adhocstatus.malformed']);
    },
  );
});

describe('the rest of DirectPlay, constructed from its specification', () => {
  const words = (...values) => values.map(u32);
  const tick = cat(words(IDS.guest, 0), frame(10, 1, [10, 0, 0, 2]));
  const afterJoin = async (send, session = {}) => {
    const wire = new Wire();
    const { guest } = join(wire, { session });
    const before = (await recordsOf(wire)).length;
    send(guest.end, (...bytes) => wire.udp(`${GUEST}:2350`, `${HOST}:2350`, bytes));
    return (await recordsOf(wire)).slice(before).map((record) => record[record.protocol].type);
  };

  test('wrapped, multicast and signed messages give their inner message', async () => {
    const types = await afterJoin((end) =>
      end.send(
        system(25, tick),
        system(55, words(9, IDS.guest, 20), tick),
        system(34, words(1, 28, 8, 2, 1), bare(24), 'sg'),
      ),
    );
    expect(types).toEqual(['PLAYER_WRAPPER', 'TICK', 'MULTICAST_DELIVERY', 'TICK', 'SIGNED', 'YOU_ARE_DEAD']);
  });

  const piece = (whole, index) =>
    system(
      48,
      Buffer.alloc(16, 1),
      words(index, whole.length / 2, (index * whole.length) / 2, 2, whole.length, 48),
      whole.subarray((index * whole.length) / 2).subarray(0, whole.length / 2),
    );

  test('fragments are joined in any order, once', async () => {
    const types = await afterJoin((_, udp) => [1, 0, 0].map((index) => udp(piece(tick, index))));
    expect(types).toEqual(['PACKET2_DATA', 'PACKET2_DATA', 'TICK', 'PACKET2_DATA']);
  });

  test('a password in fragments shows nowhere', () => {
    const whole = bare(2, OTHER_GUID, words(32, 1), wide('swordfish'));
    const { stdout } = playshark(
      new Wire().udp(`${GUEST}:1`, `${HOST}:2`, piece(whole, 0)).udp(`${GUEST}:1`, `${HOST}:2`, piece(whole, 1)),
      '-V',
      '-x',
    );
    expect(stdout).toContain('password: <redacted>');
    expect(stdout).not.toMatch(/w\.o\.r|77 ?00 ?6f/);
  });

  test('the reliable protocol is read once the session has asked for it', async () => {
    const types = await afterJoin(
      (_, udp) => {
        udp(0x83, 1, 0, 0x39, 1, 1, 0, tick);
        udp(0x83, 1, 0, 0x39, 1, 1, 1, tick);
        udp(3, 0, 0x29, 2, 0, 0, tick.subarray(5));
        udp(3, 0, 0x31, 2, 255, 0, tick.subarray(0, 5));
        udp(3, 0, 0x03, 2, 0, 0, words(99, 1000));
      },
      { flags: 0x2000 },
    );
    expect(types).toEqual([
      'TICK',
      'RELIABLE_FRAGMENT',
      'RELIABLE_FRAGMENT',
      'RELIABLE_FRAGMENT',
      'TICK',
      'RELIABLE_ACK',
    ]);
  });

  test("IPXWrapper's UDP carries messages without an envelope", async () => {
    const ipx = (payload) =>
      cat(
        0,
        zeros(4),
        Buffer.alloc(6, 255),
        u16be(42367),
        zeros(4),
        hex('020000000001'),
        u16be(1024),
        u16be(payload.length),
        payload,
      );
    const wire = new Wire();
    for (const payload of [bare(2, OTHER_GUID, words(0, 1)), tick, cat('another game')])
      wire.udp(`${GUEST}:50000`, `${HOST}:54792`, ipx(payload));
    expect(await recordsOf(wire)).toMatchObject([
      { ipxwrapper: { dst_socket: 42367 }, dplay: { type: 'ENUM_SESSIONS' } },
      { protocol: 'lotr2' },
      { protocol: 'ipxwrapper' },
    ]);
  });
});

describe('what cannot be decoded is named once', () => {
  const { bytes } = randomSource(4);
  const [A, B] = ['192.0.2.1', '192.0.2.2'];
  const linkFrame = (type) => (wire) => wire.frame(cat(zeros(12), u16be(type), bytes(40)));
  test.each([
    ['psp_radio', linkFrame(0x88c8)],
    ['directplay8', (wire) => wire.udp(`${A}:2302`, `${B}:6073`, hex('0002 1234 02'))],
    ['directplay8', (wire) => wire.udp(`${A}:2302`, `${B}:2302`, hex('8801 0000 06000100'), bytes(8))],
    [
      'tls',
      (wire) =>
        wire.connect(`${A}:${5000 + wire.packets.length}`, `${B}:31315`).client.send(hex('160301 0020 01'), bytes(31)),
    ],
    [
      'compressed_enet',
      (wire) => wire.udp(`${A}:5000`, `${B}:27313`, hex('c001'), u16be(30 * wire.packets.length), bytes(20)),
    ],
    ['tunnel', (wire) => wire.udp(`${A}:5000`, `${B}:6000`, u32(4), bytes(92))],
    ['tunnel', (wire) => wire.udp(`${A}:41641`, `${B}:41641`, 'TS💬', bytes(60))],
  ])('%s', async (id, send) => {
    const wire = new Wire();
    for (let round = 0; round < 4; round++) send(wire);
    const { records, totals } = await dissect(wire);
    expect(records).toEqual([]);
    expect(totals.notices).toMatchObject([{ id: `undecodable.${id}`, advice: expect.stringMatching(/\w/) }]);
  });

  test('encrypted Wi-Fi', async () => {
    const capture = new Wire().frame(cat(8, 0x41, zeros(2), address(A), bytes(80))).pcap();
    capture.writeUInt32LE(105, 20);
    expect((await dissect(capture)).notices).toEqual(['undecodable.encrypted_wifi']);
  });
});

describe('unrelated traffic is no game', () => {
  test('seeded random bytes, from the start and mid-stream', async () => {
    const { below, bytes } = randomSource(5);
    const wire = new Wire();
    for (let flow = 0; flow < 600; flow++) {
      const ends = [`192.0.2.1:${1024 + below(20_000)}`, `192.0.2.2:${1024 + below(20_000)}`];
      const { client, server } = wire.connect(...ends, { handshake: flow % 2 === 0 });
      for (let round = 0; round < 5; round++) {
        (below(2) ? client : server).send(bytes(1 + below([8, 64, 300][below(3)])));
        wire.udp(ends[0], flow % 2 ? ends[1] : ends[0].replace('.1:', '.2:'), bytes(below([8, 64, 300][below(3)])));
      }
    }
    expect(await dissect(wire)).toMatchObject({ records: [], notices: ['traffic.unclaimed'] });
  });

  test.skipIf(!hasShared)("other projects' captures", async () => {
    const files = readdirSync(joinPath(SHARED, 'captures/public/formats'), { recursive: true }).filter((name) =>
      /\.pcap(ng)?$/.test(name),
    );
    const protocols = new Set();
    for (const file of files)
      for (const { protocol } of await recordsOf(shared(`public/formats/${file}`))) protocols.add(protocol);
    expect([...protocols]).toEqual([]);
  });
});
