import { describe, expect, test } from 'vitest';
import { questionsOf } from '../src/analysis/questions/inquiry.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { constructedGame, narrow } from './support/directplay.js';
import { ANN, BOB } from './support/psp.js';
import { ask, bundled, hasShared, playshark, scratch, shared } from './support/run.js';
import { u16be, u32be, Wire, zeros } from './support/wire.js';

const file = scratch();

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
      counterexamples: 129,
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

describe('answers', () => {
  const xor = (payload) => payload.reduce((result, byte) => result ^ byte, 0);

  test('when the checksum claim fails, the rival that fits is named', async () => {
    expect((await ask(game({ checksum: xor })))['lotr2.checksum'].answer).toContain('the XOR of the payload fits all');
  });

  test('answers follow the bytes', async () => {
    const hello = (length) =>
      new Wire().udp(`${ANN.ip}:1`, `${BOB.ip}:1`, 1, 1, u16be(length), u32be(500_000), u32be(2_000_000), zeros(16));
    const answers = async (id, ...wires) => Promise.all(wires.map(async (wire) => (await ask(wire))[id].answer));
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
    const other = file('other.pcap', game({ session: { most: 4 } }));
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
