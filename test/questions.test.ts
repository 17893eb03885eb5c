import { describe, expect, test } from 'vitest';
import { Model } from '../src/analysis/model.js';
import { Inquiry, questionsOf, testedQuestionsOf } from '../src/analysis/questions/inquiry.js';
import { FAMILIES } from '../src/dissectors/index.js';
import {
  constructedGame,
  envelope,
  IDS,
  join,
  Machine,
  narrow,
  ROSTER,
  system,
  withPlayer,
} from './support/directplay.js';
import { ANN, BOB, chunk, gather, relaySocket, SERVER, socket, sony } from './support/psp.js';
import { bundled, dissect, hasShared, playshark, scratch, shared } from './support/run.js';
import {
  advertisement,
  body,
  EVE,
  exchange,
  FINN,
  fillRoom,
  matching2,
  memberOf,
  notification,
  post,
  response,
  SIGNALING,
  stunPing,
} from './support/shadnet.js';
import { u16be, u32, u32be, Wire, zeros } from './support/wire.js';

const file = scratch();

async function ask(...captures) {
  const inquiry = new Inquiry(testedQuestionsOf(FAMILIES));
  for (const capture of captures) {
    const model = new Model(FAMILIES);
    inquiry.watch(model, 'capture');
    model.finish((await dissect(capture, { listener: model })).totals);
  }
  return Object.fromEntries(inquiry.results().map((result) => [result.id, result]));
}
const verdict = async (id, ...captures) => (await ask(...captures))[id].verdict;
const game = (options, more = () => {}) => {
  const made = constructedGame(options);
  more(made);
  return made.wire.wait(2).udp('192.0.2.50:1', '192.0.2.51:1', 'the capture runs on');
};

test.skipIf(!hasShared)('the real captures', async () => {
  const results = await ask(shared('public/lotr2/chat.pcapng'), shared('public/lotr2/lotr2.pcapng'));
  expect(results).toMatchObject({
    'lotr2.framing': { verdict: 'confirmed', cases: 3627 },
    'lotr2.checksum': { verdict: 'confirmed', cases: 3627 },
    'lotr2.session_flags': { verdict: 'confirmed' },
    'lotr2.provider': { verdict: 'answered', answer: expect.stringContaining('TCP/IP, by deduction') },
    'lotr2.sequence': { answer: expect.stringContaining('from 39 to 1') },
    'lotr2.triple_send': {
      verdict: 'refuted',
      counterexamples: 130,
      answer: 'opcodes 14, 35 and 84 are also sent once',
    },
  });
});

test('an unanswered handshake refutes the time-out, and confirms the retry period', async () => {
  expect(await ask(bundled('shadnet-fault-handshake-unanswered.pcapng'))).toMatchObject({
    'shadsig.dead_timeout': { verdict: 'refuted' },
    'shadsig.retry': { verdict: 'confirmed' },
  });
});

test('no cases is inconclusive, and says what to record', async () => {
  const results = Object.values(await ask(new Wire().udp('192.0.2.1:1', '192.0.2.2:2', 'x')));
  expect(results.filter((result) => result.verdict !== 'inconclusive' || result.needs === '')).toEqual([]);
});

describe('a constructed capture flips each kind of test', () => {
  const xor = (payload) => payload.reduce((result, byte) => result ^ byte, 0);
  const pings = (period) => {
    const wire = new Wire();
    const { client } = gather(wire, [ANN]).get(ANN);
    for (let round = 0; round < 8; round++) client.send(0).wire.wait(period);
    return wire;
  };
  const dropped = (seconds) => {
    const wire = new Wire();
    const { server } = gather(wire, [ANN]).get(ANN);
    wire.wait(seconds);
    return server.close().wire;
  };
  const streamed = (size) => {
    const wire = new Wire();
    relaySocket(wire, ANN, 7, 2, socket(BOB.mac, 9)).client.send(chunk(zeros(size)));
    return wire;
  };
  const offers = (count, period = 0.35) => {
    const wire = new Wire();
    for (let round = 0; round < count; round++)
      wire.udp(EVE.udp, FINN.udp, SIGNALING, matching2(1, EVE, FINN)).wait(period);
    return wire.wait(5).udp('192.0.2.50:1', '192.0.2.51:1', 'x');
  };
  const searched = (...ages) => {
    const wire = exchange(new Wire(), EVE, post('/summon_messenger/create', advertisement(EVE)));
    ages.forEach((age, index) => {
      wire.time = age;
      exchange(
        wire,
        FINN,
        post('/summon_messenger/get', { UserId: 2 }),
        response({ SummonDataList: index < ages.length - 1 ? [advertisement(EVE)] : [] }),
      );
    });
    return wire;
  };
  const signed = (nameAt) =>
    exchange(
      new Wire(),
      EVE,
      post('/summon_messenger/create', advertisement({ name: 'Eileen_Crow', user: 1 }, { nameAt })),
    );
  const afterLeaving = (port) => {
    const wire = new Wire();
    const [host] = fillRoom(wire, [EVE, FINN]);
    wire.udp(FINN.udp, `${SERVER}:31314`, SIGNALING, stunPing('Finn'));
    host.server.send(notification(10, body({ 2: 1, 3: 0x1102, 6: memberOf(FINN) })));
    return wire.udp(`${FINN.ip}:${port}`, `${SERVER}:31314`, SIGNALING, stunPing('Finn'));
  };
  const leaving = (sendsRoster) => {
    const wire = new Wire();
    const { host } = join(wire);
    host.end.send(
      withPlayer(8, { id: 77, ip: '192.0.2.9', name: narrow('Nobleman') }),
      system(11, [0, 77, 0, 0, 0].map(u32)),
    );
    if (sendsRoster) host.say(3, ROSTER);
    wire.wait(10);
    host.say(84, u32(0));
    return wire;
  };
  const acknowledged = (isEarly) => {
    const wire = new Wire();
    const data = (seq) => [ANN, BOB, sony(10, u32be(1), u32be(seq), 'x')];
    const ack = (seq) => [BOB, ANN, sony(11, u32be(2), u32be(seq))];
    for (const [from, to, bytes] of [
      [BOB, ANN, sony(2, zeros(16))],
      [ANN, BOB, sony(3, zeros(16))],
      data(1),
      ...(isEarly ? [data(2), ack(1)] : [ack(1), data(2)]),
      ack(2),
    ])
      wire.udp(`${from.ip}:10001`, `${to.ip}:10001`, bytes);
    return wire;
  };

  test.each([
    [
      'lotr2.framing',
      'confirmed',
      game(),
      game({}, ({ host }) => host.end.send(envelope(u32(IDS.host), u32(0), 10, 8, 0, 5, zeros(4)))),
    ],
    ['lotr2.checksum', 'confirmed', game(), game({ checksum: xor })],
    ['lotr2.triple_send', 'confirmed', game({ sentOnce: [10] }), game()],
    [
      'lotr2.sequence',
      'confirmed',
      game(),
      game({}, ({ host }) => Object.assign(host, { seq: host.seq + 5 }).say(84, u32(0))),
    ],
    ['lotr2.opcode_lengths', 'confirmed', game(), game({}, ({ host }) => host.say(10, zeros(5)))],
    ['lotr2.opcode_range', 'consistent', game(), game({}, ({ host }) => host.say(91, []))],
    ['lotr2.session_flags', 'confirmed', game(), game({ session: { flags: 0x40 } })],
    ['lotr2.player_name', 'confirmed', game(), game({ playerName: narrow('Peasant') })],
    [
      'lotr2.addressing',
      'confirmed',
      game(),
      game({}, ({ guest }) => new Machine(guest.end, IDS.host).say(84, u32(0))),
    ],
    ['lotr2.player_left', 'confirmed', leaving(true), leaving(false)],
    ['adhocctl.ping_interval', 'confirmed', pings(2.1), pings(3)],
    ['adhocctl.idle_timeout', 'confirmed', dropped(30), dropped(22)],
    ['relay.ptp_max_chunk', 'confirmed', streamed(51_200), streamed(51_201)],
    ['relay.ptp_max_chunk', 'consistent', streamed(100), streamed(60_000)],
    ['matching.sony_data_ack', 'confirmed', acknowledged(false), acknowledged(true)],
    ['shadsig.retry', 'confirmed', offers(10), offers(10, 0.5)],
    ['shadsig.dead_timeout', 'confirmed', offers(29), offers(40)],
    ['shadp2p.lifetime', 'confirmed', afterLeaving(3659), afterLeaving(3700)],
    ['summon.ttl', 'confirmed', searched(125, 135), searched(60, 70)],
    ['summon.data_layout', 'confirmed', signed(0x44), signed(0x40)],
  ])('%s: %s, then refuted', async (id, expected, holding, failing) => {
    expect([await verdict(id, holding), await verdict(id, failing)]).toEqual([expected, 'refuted']);
  });

  test('when the checksum claim fails, the rival that fits is named', async () => {
    expect((await ask(game({ checksum: xor })))['lotr2.checksum'].answer).toContain('the XOR of the payload fits all');
  });

  test('answers follow the bytes', async () => {
    const hello = (length) =>
      new Wire().udp(`${ANN.ip}:1`, `${BOB.ip}:1`, 1, 1, u16be(length), u32be(500_000), u32be(2_000_000), zeros(16));
    const answers = async (id, ...wires) => Promise.all(wires.map(async (wire) => (await ask(wire))[id].answer));
    expect(await answers('summon.name_offset', signed(0x40), signed(0x44))).toEqual([
      'the name is at 0x40',
      'the name is at 0x44',
    ]);
    expect(await answers('matching.sony_length', hello(24), hello(8))).toEqual([
      expect.stringContaining('is counted'),
      expect.stringContaining('is not counted'),
    ]);
    expect(await answers('lotr2.sequence', game({ wrapAfter: 20 }))).toEqual([expect.stringContaining('from 20 to 1')]);
  });
});

describe('lost or cut bytes are never a counter-example', () => {
  const refuted = async (capture) =>
    Object.values(await ask(capture)).flatMap(({ id, verdict }) => (verdict === 'refuted' ? id : []));

  test('whichever packet is lost, and wherever the capture starts or ends', async () => {
    const { packets } = game({ sentOnce: [10] });
    for (let at = 0; at < 75; at++) {
      for (const kept of [packets.toSpliced(at, 1), packets.slice(at), packets.slice(0, at)]) {
        expect([at, await refuted(Object.assign(new Wire(), { packets: kept }))]).toEqual([at, []]);
      }
    }
  });

  test('under a snapshot length', async () => {
    expect(await refuted(game({ sentOnce: [10] }).pcap(120))).toEqual([]);
  });
});

describe('the command', () => {
  const GAME = 'captures/lotr2-constructed.pcap';

  test('the default view', async () => {
    await expect(playshark('questions', GAME).stdout).toMatchFileSnapshot('golden/questions.txt');
  });

  test('pooled captures name the file of each frame', () => {
    const other = file('other.pcap', game());
    const [result] = JSON.parse(
      playshark('questions', GAME, other, '--id', 'lotr2.session_flags', '-T', 'json').stdout,
    ).questions;
    expect(result).toMatchObject({ cases: 2, frames: [5, 5], files: [GAME, other] });
  });

  test('--id shows the evidence, --check the status, and markdown escapes captured text', () => {
    expect(playshark('questions', GAME, '--id', 'lotr2.triple', '--check')).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/opcode +length +copies/),
    });
    expect(playshark('questions', game({ playerName: narrow('<b>|[x](y)') }), '-T', 'markdown').stdout).toContain(
      '"\\<b\\>\\|\\[x\\](y)"',
    );
    expect(playshark('questions', GAME, '--id', 'lotr2.cheksum').stderr).toContain('did you mean lotr2.checksum?');
  });

  test('with no file it lists the questions; --all gives reasons', () => {
    expect(playshark('questions').stdout).toContain('record until a minute after the host quits');
    expect(JSON.parse(playshark('questions', '--all', '-T', 'json').stdout).questions).toHaveLength(
      questionsOf(FAMILIES).length,
    );
    expect(playshark('questions', GAME, '--all').stdout).toContain('No capture can settle it.');
  });

  test.each([
    ['lotr2.opcode == 10', 'confirmed', 88],
    ['lotr2.opcode == 6', 'refuted', 6],
    ['lotr2.opcode == 73', 'inconclusive', 0],
  ])("a claim of one's own, given %s", (given, expected, cases) => {
    const { questions } = JSON.parse(
      playshark('questions', GAME, '--given', given, '--expect', 'lotr2.copy == 1', '-T', 'json').stdout,
    );
    expect(questions).toMatchObject([{ verdict: expected, cases }]);
  });
});
