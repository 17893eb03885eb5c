import { describe, expect, test } from 'vitest';
import { Study } from '../src/analysis/infer/study.js';
import { PROTOCOLS } from '../src/dissectors/index.js';
import * as bb from './support/bbsc.js';
import { analyse, dissect, expertIds, layersOf, recordsOf, scrubbed, selected, shownText } from './support/run.js';
import { EVE, FINN, fillRoom, matching2, SIGNALING, sized } from './support/shadnet.js';
import { ACK, cat, hex, RST, SYN, u32, Wire, zeros } from './support/wire.js';

const overUdp = (packet, vport = 3173) => new Wire().udp(EVE.udp, FINN.udp, bb.vports(vport), packet);
function overChannel(...packets) {
  const wire = new Wire();
  const { client, server } = wire.connect(`${EVE.ip}:51000`, bb.CHANNEL);
  server.send(bb.peerCount(1));
  client.send(packets.map((packet) => sized(packet)));
  return wire;
}

describe('packets', () => {
  const at = { placement_text: bb.PLACEMENT, placement_ok: true, placement: { x: -192.6875, area: -241109 } };
  test.each([
    [bb.follow(-1), { type: 'FOLLOW', map: 'm24_01_00_00', x: 1.5, heading: 0.25, seq: 7, lamp: -1 }],
    [bb.follow(), { type: 'FOLLOW', seq: 7 }],
    [bb.worldFlags(8, 1000), { type: 'WORLD_FLAGS', snapshot: 3, chunk: 1, chunk_count: 2, present: 3 }],
    [bb.worldFlags(2, 250), { group_count: 2, data: '00'.repeat(250) }],
    [bb.mod(0x23, u32(9), 1, u32(2)), { type: 'LIFE', player: 9, dead: 1, seq: 2 }],
    [bb.scaling(), { enemy_health: 100, boss_health: 110, damage: 120, enemy_stagger: 130, boss_stagger: 140 }],
    [bb.mod(0x25, 1, 1, u32(4)), { type: 'DUEL', kind_name: 'GUEST_REQUEST', on: 1, seq: 4 }],
    [bb.mod(0x26, 2, u32(5), u32(6)), { type: 'PROGRESS', count: 2, flags: [5, 6] }],
    [bb.mod(0x27, u32(-1)), { type: 'HOST_BOSS', boss: -1 }],
    [bb.mod(0x28, 2, 0xab), { type: 'KEY_ITEMS', kind_name: 'HOST_ANSWER', data: 'ab' }],
    [bb.mod(0x30, bb.PLACEMENT), { type: 'PLACEMENT', ...at }],
    [bb.mod(0x31, '12|', bb.PLACEMENT), { type: 'AIMED_PLACEMENT', target_user_id: 12, ...at }],
  ])('%# reads the same on all three carriers', async (packet, fields) => {
    const inEnvelope = { ...fields, sender: bb.HOST, session: bb.HOST };
    for (const [wire, expected] of [
      [overUdp(packet, 65535), fields],
      [overUdp(bb.enveloped(packet)), inEnvelope],
      [overChannel(bb.enveloped(packet)), { ...inEnvelope, direction: 'c2s' }],
    ]) {
      const records = await recordsOf(wire);
      expect([records.at(-1).bbscmod, expertIds(records)]).toMatchObject([expected, []]);
    }
  });

  test.each([
    [bb.enveloped(bb.scaling().subarray(0, 9)), 'malformed'],
    [bb.enveloped(bb.worldFlags(9, 1000)), 'malformed'],
    [bb.enveloped(bb.worldFlags(8, 100)), 'malformed'],
    [bb.enveloped(bb.mod(0x26, 200, u32(1))), 'malformed'],
    [bb.enveloped(bb.mod(0x31, bb.PLACEMENT)), 'malformed'],
    [bb.enveloped(cat('other')), 'malformed'],
    [bb.enveloped(bb.mod(0x30, '1,0,0,0,0,0,0')), 'bad_placement'],
    [bb.enveloped(cat(bb.scaling(), 0)), 'trailing_bytes'],
    [bb.scaling(), 'no_envelope'],
  ])('%# gets a note, and decoding goes on', async (packet, note) => {
    const records = await recordsOf(overChannel(packet, [], bb.enveloped(bb.mod(0x77))));
    expect(expertIds(records)).toEqual([`bbscmod.${note}`]);
    expect(records.slice(2).map(({ bbscmod }) => bbscmod.type)).toEqual(['EMPTY', 'UNKNOWN']);
  });

  test('are no sign of play', async () => {
    const wire = overUdp(bb.enveloped(bb.follow())).udp(FINN.udp, EVE.udp, bb.vports(3173), bb.enveloped(bb.follow()));
    expect((await analyse(wire)).diagnosis).toMatchObject({ outcome: 'unknown', working: [] });
  });
});

describe('the channel', () => {
  test.each([20444, 9000])('is found on port %i, from its start or mid-stream', async (port) => {
    for (const handshake of [true, false]) {
      const wire = new Wire();
      const { client, server } = wire.connect(`${EVE.ip}:51000`, `198.51.100.10:${port}`, { handshake });
      server.send(handshake ? bb.peerCount(2) : sized(bb.enveloped(bb.follow())));
      client.send(sized(bb.enveloped(bb.scaling(), 0)));
      expect((await layersOf(wire, 'bbscmod')).map(({ direction }) => direction)).toEqual(['s2c', 'c2s']);
    }
  });

  test('names its player in the timeline', async () => {
    const wire = new Wire();
    fillRoom(wire, [EVE]);
    wire.connect(`${EVE.ip}:51000`, bb.CHANNEL).server.send(bb.peerCount(1));
    const { timeline } = (await analyse(wire)).summary;
    expect(timeline.map(({ text }) => text)).toContain(`${EVE.name} is on BBSC's channel, with 1 other player`);
  });

  test('resumes after a length that is too great', async () => {
    const wire = new Wire();
    const { server } = wire.connect(`${EVE.ip}:51000`, bb.CHANNEL);
    server.send(bb.peerCount(0)).send(u32(65_537), 'rubbish', sized(bb.enveloped(bb.scaling())));
    const records = await recordsOf(wire);
    expect([expertIds(records)[0], records.at(-1).bbscmod.type]).toEqual(['bbscmod.malformed', 'SCALING']);
  });

  test.each([
    ['error', false],
    ['note', true],
  ])('that refuses every 5 s is one %s', async (severity, usesUdp) => {
    const wire = usesUdp ? overUdp(bb.enveloped(bb.follow())) : new Wire();
    fillRoom(wire, [EVE]);
    for (const client of [1, 2, 3].map((port) => `${EVE.ip}:5200${port}`))
      wire
        .wait(5)
        .segment(client, bb.CHANNEL, 1, 0, SYN)
        .segment(bb.CHANNEL, client, 0, 2, RST | ACK);
    expect((await analyse(wire)).diagnosis.findings).toMatchObject([
      { id: 'tcp.connection_refused', severity, players: ['Eve'], count: 3 },
    ]);
  });
});

describe('the relay', () => {
  const signal = (kind, from, to) => cat(SIGNALING, matching2(kind, from, to, kind > 2 ? 5 : 0));
  const direct = (wire, from, to, datagram) => wire.udp(from.udp, to.udp, datagram);
  /** Eve's offers go unanswered, and the relay then carries a handshake and ten datagrams each way. */
  function session({ vantage = 'Eve', hasRoom = true, finn = FINN } = {}) {
    const wire = new Wire();
    const isAtRelay = vantage === 'the relay';
    if (hasRoom) fillRoom(wire, [EVE, FINN]);
    for (const player of isAtRelay ? [EVE, finn] : [EVE]) bb.register(wire, player);
    const pass = (from, to, datagram, legs = [bb.send, direct]) => {
      for (const leg of isAtRelay ? [bb.send, bb.deliver] : from === EVE ? legs : [bb.deliver])
        leg(wire, from, to, datagram);
    };
    for (let count = 0; count < 6 && !isAtRelay; count++) direct(wire.wait(0.35), EVE, FINN, signal(1, EVE, finn));
    for (let count = 0; count < 6; count++) pass(EVE, finn, signal(1, EVE, finn), [bb.send]);
    pass(finn, EVE, signal(2, finn, EVE));
    pass(EVE, finn, signal(3, EVE, finn));
    pass(finn, EVE, signal(4, finn, EVE));
    for (let count = 0; count < 10; count++) {
      wire.wait(0.6);
      // The same bytes each time: a repeat is no copy.
      pass(EVE, finn, cat(bb.vports(30), 'play'));
      pass(finn, EVE, cat(bb.vports(30), 'back'));
    }
    return wire;
  }

  describe.each([
    ['at a player', {}],
    ['at a player, without the room', { hasRoom: false }],
    ["where the peer's reflected port is not the room's", { finn: { ...FINN, udp: `${FINN.ip}:40000` } }],
    ['at the relay', { vantage: 'the relay' }],
  ])('captured %s', (_, options) => {
    test('is a healthy session of two players, whose datagrams count once', async () => {
      const { diagnosis, faults, summary, messages, records } = await analyse(session(options));
      expect([diagnosis.outcome, faults, expertIds(records)]).toEqual(['played', [], []]);
      expect(summary.players.map(({ name, address }) => `${name} ${address}`).sort()).toEqual([
        `Eve ${EVE.ip}`,
        `Finn ${FINN.ip}`,
      ]);
      const told = Object.fromEntries(summary.timeline.map(({ text, count }) => [text, count]));
      expect(told).toMatchObject({
        'Eve sends game data': 10,
        'Finn sends game data': 10,
        [`Finn is relayed to Eve by BBSC's relay at ${bb.RELAY}`]: 1,
      });
      const counted = Object.fromEntries(summary.types.map(({ type, messages }) => [type, messages]));
      expect(counted).toMatchObject({ '': 20, OFFER: 6, CHECK: 1 });
      const study = new Study(PROTOCOLS);
      for (const message of messages) study.add(message);
      expect(study.payloads - study.copies).toBe(20);
    });

    test('decodes the same in a scrubbed copy, and in a selection', async () => {
      const wire = session(options);
      const { bytes, differences } = await scrubbed(wire);
      expect(differences).toEqual([]);
      expect(await shownText(bytes)).not.toMatch(/\bEve\b|Finn|192\.0\.2\.2[12]/);
      const filter = 'bbscrelay && shadp2p.dst_vport == 30';
      const lines = async (capture) => (await dissect(capture, { filter })).records.map(({ info }) => info);
      expect(await lines((await selected(wire, filter)).bytes)).toEqual(await lines(wire));
    });
  });

  test.each([
    [/Finn is not registered.*SHADPS4_P2P_RELAY/, (wire) => bb.notRegistered(wire, EVE, FINN)],
    [/no answer from it.*forward/, (wire) => wire],
  ])('that does not help leaves a failed handshake: %s', async (pattern, answer) => {
    const wire = new Wire();
    fillRoom(wire, [EVE, FINN]);
    for (let count = 0; count < 8; count++)
      for (const leg of [bb.send, direct]) leg(wire.wait(0.25), EVE, FINN, signal(1, EVE, FINN));
    const { faults } = await analyse(answer(wire));
    expect(faults).toMatchObject([{ id: 'shadsig.handshake_unanswered', players: ['Eve', 'Finn'] }]);
    expect(faults[0].message).toContain('8 times');
    expect(faults[0].message + faults[0].advice).toMatch(pattern);
  });

  test("carries later upstream's framing and BBSC's packets", async () => {
    const wire = bb.send(new Wire(), EVE, FINN, hex('ff83'), bb.vports(3173), bb.enveloped(bb.scaling()));
    expect(await recordsOf(wire)).toMatchObject([
      { bbscrelay: { type: 'SEND' }, shadp2p: { framing: 'ps4', dst_online_id: 'Finn' }, bbscmod: { damage: 120 } },
    ]);
  });

  test("leaves its port's STUN, TURN and bbhost traffic alone", async () => {
    const wire = new Wire();
    for (const start of ['000100002112a442', '40000010', 'fb52'])
      wire.udp('192.0.2.9:5000', bb.RELAY, hex(start), zeros(12));
    const { records, notices } = await dissect(wire);
    expect([records, notices]).toEqual([[], []]);
  });
});
