import { describe, expect, test } from 'vitest';
import { bare, OTHER_GUID, playerList } from './support/directplay.js';
import {
  ALICE,
  atDosboxServer,
  BOB,
  CAROL,
  EVERYONE,
  ethernet,
  FRAMINGS,
  GUEST,
  HOST,
  ipx,
  nativeSession,
  offer,
  onLan,
  search,
} from './support/ipx.js';
import {
  analyse,
  dissect,
  expertIds,
  playshark,
  recordsOf,
  scratch,
  scrubbed,
  selected,
  shownText,
} from './support/run.js';
import { cat, hex, u16be, u32, Wire, zeros } from './support/wire.js';

const file = scratch();
const kindsOf = (records) => records.map(({ ipx, dplay }) => dplay?.type ?? ipx.type);
const outlineOf = async (capture) =>
  (await recordsOf(capture)).map(({ ipx, dplay, expert }) => [
    ipx.type,
    ipx.frame_type,
    ipx.length,
    ipx.dst_socket,
    dplay?.type,
    expert,
  ]);
const holds = (bytes, ...markers) => markers.filter((marker) => bytes.includes(marker));
const wide = (text) => Buffer.from(text, 'utf16le');

describe('native IPX', () => {
  test.each(Object.keys(FRAMINGS))('in %s frames is decoded, and scrubbed as such', async (frameType) => {
    const wire = nativeSession(frameType);
    const records = await recordsOf(wire);
    expect(records).toMatchObject([
      {
        ipx: { frame_type: frameType, src_node: '02:56:40:48:6d:aa', dst_socket: 42367 },
        dplay: { type: 'ENUM_SESSIONS' },
      },
      { dplay: { session: { name: 'Hill fort' } } },
      { protocol: 'ipx', ipx: { length: 34, data: cat('move').toString('hex') } },
    ]);
    expect(Object.keys(records[2])).toEqual(['frame', 'protocol', 'info', 'ipx']);
    const { bytes, differences } = await scrubbed(wire);
    expect(differences).toEqual([]);
    expect(await outlineOf(bytes)).toEqual(await outlineOf(wire));
    const nodes = [HOST[0], GUEST[0]].map(hex);
    expect(holds(bytes, ...nodes, 'FILESERVER', 'move', 'PPP', wide('OpenSesame'), wide('Hill fort'))).toEqual([]);
    const copy = (await selected(wire)).bytes;
    expect(await outlineOf(copy)).toEqual(await outlineOf(wire));
    expect(holds(copy, 'FILESERVER')).toEqual([]);
  });

  test.each(Object.keys(FRAMINGS))(
    'in %s frames is found under VLAN tags and in a cooked capture',
    async (frameType) => {
      const packet = ipx(GUEST, EVERYONE, search());
      const tagged = new Wire().frame(ethernet(packet, frameType, hex('88a8 0001 8100 0002')));
      const protocol = { 'Ethernet II': 0x8137, 802.3: 1 }[frameType] ?? 4;
      const header = cat(u16be(0), u16be(1), u16be(6), hex(GUEST[0]), zeros(2), u16be(protocol));
      const cooked = new Wire().frame(cat(header, FRAMINGS[frameType](packet).subarray(2))).pcap();
      cooked.writeUInt32LE(113, 20);
      for (const capture of [tagged, cooked, (await scrubbed(cooked)).bytes])
        expect(await recordsOf(capture)).toMatchObject([{ ipx: { frame_type: frameType }, protocol: 'dplay' }]);
    },
  );

  test("NetWare's and Windows' sockets give no record, and their neighbours do", async () => {
    const sockets = [0x450, 0x451, 0x457, 0x458, 0x54f, 0x550, 0x555, 0x556];
    const packets = sockets.flatMap((socket) => [
      ipx(GUEST, [HOST[0], socket], 'a'),
      ipx([HOST[0], socket], GUEST, 'b'),
    ]);
    const seen = (await recordsOf(onLan(packets))).map(({ ipx }) => Math.min(ipx.src_socket, ipx.dst_socket));
    expect(seen).toEqual([0x450, 0x450, 0x458, 0x458, 0x54f, 0x54f, 0x556, 0x556]);
  });

  test('has no ip or udp for a filter, and is the same in JSON', async () => {
    expect(await recordsOf(nativeSession(), { filter: 'ip || udp || ip.addr == 0.0.0.0/0' })).toEqual([]);
    const { stdout } = playshark(nativeSession().pcap(), '-T', 'ndjson');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(await recordsOf(nativeSession()));
  });

  test("another game's bytes go to a layout file", () => {
    const layout = file(
      'game.yaml',
      'playshark_layout: 1\nname: game\napplies_to: ipx.dst_socket == 0x869c\nfields:\n  - {name: opcode, type: u32}\n',
    );
    const { stdout } = playshark(
      nativeSession().pcap(),
      '--layout',
      layout,
      '-Y',
      'game',
      '-T',
      'fields',
      '-e',
      'game.opcode',
    );
    expect(stdout).toBe(`${cat('move').readUInt32LE()}\n`);
  });

  test('a packet recorded twice is one, and one sent in two frame types is two', async () => {
    const packet = ipx(GUEST, EVERYONE, search());
    const wire = new Wire();
    for (const frameType of ['802.2', '802.2', '802.3']) wire.frame(ethernet(packet, frameType)).wait(-0.001);
    expect((await recordsOf(wire)).map(({ ipx }) => ipx.frame_type)).toEqual(['802.2', '802.3']);
  });

  test('a wrong length or a cut gets a note', async () => {
    const withLength = (length) => cat(hex('ffff'), u16be(length), ipx(GUEST, HOST, zeros(40)).subarray(4));
    expect(expertIds(await recordsOf(onLan([withLength(12), withLength(900)])))).toEqual([
      'ipx.malformed',
      'ipx.bad_length',
    ]);
    const cut = onLan([withLength(70)]).pcap(50);
    for (const capture of [cut, (await scrubbed(cut)).bytes])
      expect(expertIds(await recordsOf(capture))).toEqual(['ipx.incomplete']);
    const { totals } = await dissect(onLan([withLength(70)]).pcap(30));
    expect(totals.notices.map(({ id }) => id)).toEqual(['capture.snapshot_length']);
  });

  test("the summary tells each machine's frame type", async () => {
    const { summary } = await analyse('cases/network/ipx-frame-types-differ');
    expect(summary.timeline.map(({ text }) => text)).toEqual(
      expect.arrayContaining([
        '00000000.025640486daa sends IPX in 802.3 frames',
        '00000000.02f851f55ba1 sends IPX in 802.2 frames',
      ]),
    );
  });
});

describe('DirectPlay in IPX', () => {
  test("is found behind a provider's header, which stays hidden", async () => {
    const header = 'HeaderOfTwentyBytes!';
    const payloads = [offer('Hill fort'), cat(u32(7), u32(0), 'turn')];
    const wire = onLan(payloads.map((payload) => ipx(HOST, GUEST, [header, payload])));
    const expected = [{ dplay: { type: 'ENUM_SESSIONS_REPLY' } }, { dplay: { from_player: 7 } }];
    const { bytes } = await scrubbed(wire, { blanksPayloads: false });
    for (const capture of [wire, bytes]) expect(await recordsOf(capture)).toMatchObject(expected);
    expect(holds(bytes, header)).toEqual([]);
    expect(await shownText(wire)).not.toContain(cat('Header').toString('hex'));
  });

  test('is masked behind a header of any other size', async () => {
    const [record] = await recordsOf(onLan([ipx(GUEST, EVERYONE, [zeros(12), search('OpenSesame')])]));
    expect(record.ipx.data).toBe('<redacted>');
  });

  test('is not any packet that starts with "play"', async () => {
    expect(await recordsOf(onLan([ipx(GUEST, HOST, 'player one is ready')]))).toMatchObject([{ protocol: 'ipx' }]);
  });

  test.each([
    ['on the link', (packets) => onLan(packets)],
    [
      'under DOSBox',
      (packets) => packets.reduce((wire, each) => wire.udp('192.0.2.150:213', ALICE.udp, each), new Wire()),
    ],
  ])("a player's announced address gets the stand-in of that player's node, %s", async (_, send) => {
    const player = cat([16, 5, 77, 4, 14].map(u32), 14, hex(`0600 00000000 ${CAROL.end[0]} 4040`));
    const list = playerList({ guid: OTHER_GUID }, zeros(2), [player]).subarray(20);
    const { bytes } = await scrubbed(send([ipx(BOB.end, ALICE.end, list), ipx(CAROL.end, ALICE.end, search())]));
    const [listed, own] = await recordsOf(bytes);
    expect(listed.dplay.players[0].provider_data).toBe(`060000000000${own.ipx.src_node.replaceAll(':', '')}4040`);
    expect(holds(bytes, hex(CAROL.end[0]))).toEqual([]);
  });

  test('a message joined from fragments says who sent it', async () => {
    const inner = offer('Hill fort');
    const fragment = bare(48, Buffer.alloc(16, 9), [0, inner.length, 0, 1, inner.length, 48].map(u32), inner);
    const records = await recordsOf(onLan([ipx(HOST, GUEST, fragment)]));
    expect(records[1]).toMatchObject({ ipx: { src_socket: HOST[1] }, dplay: { type: 'ENUM_SESSIONS_REPLY' } });
  });
});

describe.each([213, 10000])("DOSBox's server on port %d", (port) => {
  const wire = atDosboxServer(port);
  const server = `192.0.2.150:${port}`;

  test('gives one record for a packet that it passes on, and two for one that is sent twice', async () => {
    const { records, summary } = await analyse(wire);
    expect(kindsOf(records).slice(4)).toEqual([
      'REGISTER',
      'REGISTERED',
      'ENUM_SESSIONS',
      'ENUM_SESSIONS',
      'ENUM_SESSIONS_REPLY',
      'DATA',
      'DATA',
    ]);
    expect(records[8]).toMatchObject({ ip: { src: '203.0.113.66' }, udp: { dstport: port } });
    expect(summary.timeline.map(({ text }) => text)).toContain(`${BOB.udp} is registered as 00000000.${BOB.end[0]}`);
  });

  test('has machines that are their IPX addresses', async () => {
    const { players } = (await analyse(wire)).summary;
    expect(players.map(({ address }) => address)).toContain(`00000000.${BOB.end[0]}`);
    expect(players.map(({ address }) => address)).not.toContain('192.0.2.150');
  });

  test("counts a broadcast once when the sender's own leg was not captured", async () => {
    const outbound = new Wire();
    for (let count = 0; count < 2; count++)
      for (const { udp } of [BOB, CAROL]) outbound.udp(server, udp, ipx(ALICE.end, EVERYONE, search()));
    expect(await recordsOf(outbound)).toHaveLength(2);
  });

  test.each([true, false])(
    'is scrubbed of the addresses in its nodes (payloads blanked: %s)',
    async (blanksPayloads) => {
      const { bytes, differences } = await scrubbed(wire, { blanksPayloads });
      expect(differences).toEqual([]);
      expect(await outlineOf(bytes)).toEqual(await outlineOf(wire));
      const addresses = [ALICE, BOB, CAROL].map(({ end }) => hex(end[0]).subarray(0, 4));
      expect(holds(bytes, ...addresses, 'CAROLS-PC', wide('OpenSesame'), wide('Hill fort'))).toEqual([]);
      const [, answer] = await recordsOf((await scrubbed(wire, { kept: ['macs'] })).bytes);
      expect(answer.info).toContain(`${answer.ip.dst}:56481`);
    },
  );

  test("is copied without Windows' own packets, and with what a chosen message needs", async () => {
    const { bytes } = await selected(wire);
    expect(await outlineOf(bytes)).toEqual(await outlineOf(wire));
    expect(holds(bytes, 'CAROLS-PC')).toEqual([]);
    const filter = 'ipx.dst_socket == 0x869c';
    expect(await recordsOf((await selected(wire, filter)).bytes, { filter })).toHaveLength(2);
  });
});

describe('IPX in UDP is claimed', () => {
  const count = async (port, packets) => {
    const wire = new Wire();
    for (const packet of packets) wire.udp(ALICE.udp, `192.0.2.150:${port}`, packet);
    return (await recordsOf(wire)).length;
  };
  const move = ipx(ALICE.end, BOB.end, 'move');

  test('on any port by three sound datagrams, and not by two', async () => {
    expect([await count(9000, [move, move]), await count(9000, [move, move, move])]).toEqual([0, 3]);
  });

  test("never by its port alone, nor by NetWare's tunnel", async () => {
    const netware = ipx(ALICE.end, [BOB.end[0], 0x451], 'login');
    expect(await count(213, [cat(move, 0), zeros(40), netware, netware, netware])).toBe(0);
  });
});
