import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { constructedBattle, description, frame, GUEST, HOST, IDS, join, narrow, system } from './support/directplay.js';
import { packetsOf } from './support/mutate.js';
import { partialViews, pcapngOf } from './support/partial-views.js';
import { askOnly, hasShared, playshark, QUESTIONS, scratch, shared } from './support/run.js';
import { randomSource, u32, Wire } from './support/wire.js';
import { game, hostLeaves, leaving } from './verdicts/lotr2.js';

const LAST_SEED = Number(process.env.SEEDS?.split('-').at(-1) ?? 2);
const file = scratch();
const ASKED = QUESTIONS.filter(({ id }) => id.startsWith('lotr2.'));
const ask = (capture) => askOnly(ASKED, [capture]);
const refuted = async (capture) =>
  Object.values(await ask(capture)).flatMap(({ id, verdict }) => (verdict === 'refuted' ? id : []));
const wireOf = (packets) => Object.assign(new Wire(), { packets });
const sourceOf = ({ bytes }) => bytes.subarray(26, 30).join('.');

test.each([
  ['a departure', () => leaving(true)],
  ['a change of host', () => hostLeaves(true)],
])('no lost packets and no single direction refute anything in %s', async (_, build) => {
  const { packets } = build();
  const truly = await refuted(wireOf(packets));
  expect(truly.filter((id) => id !== 'lotr2.triple_send')).toEqual([]);
  const views = [
    ...[1, 4].flatMap((lost) => packets.map((_, at) => packets.toSpliced(at, lost))),
    ...[HOST, GUEST].map((address) => packets.filter((packet) => sourceOf(packet) === address)),
    ...[HOST, GUEST].map((address) => packets.filter((packet) => sourceOf(packet) !== address)),
  ];
  for (const view of views) expect(truly).toEqual(expect.arrayContaining(await refuted(wireOf(view))));
});

test.each([
  ['a game', () => game({ sentOnce: [10] }).pcap()],
  ['a battle', () => constructedBattle().wire.pcap()],
  ['a departure', () => leaving(true).pcap()],
  ['a change of host', () => hostLeaves(true).pcap()],
  ...(hasShared ? [['the real lobby', () => shared('public/lotr2/chat.pcapng')]] : []),
])(
  'no partial view of %s refutes what the whole does not',
  async (_, build) => {
    const [truly, packets, falsely] = [await refuted(build()), await packetsOf(build()), []];
    for (let seed = 1; seed <= LAST_SEED; seed++)
      for (const [view, part] of Object.entries(partialViews(packets, randomSource(seed), true)))
        for (const id of await refuted(pcapngOf(part))) if (!truly.includes(id)) falsely.push(`${view}: ${id}`);
    expect(falsely).toEqual([]);
  },
  120_000,
);

test('a battle order is not said to be sent once', async () => {
  const { wire } = constructedBattle();
  expect((await ask(wire))['lotr2.triple_send'].answer).toMatch(
    /^opcode 84 is also sent once; opcode 67 has no copies, but each order is sent again/,
  );
});

test('datagrams that lack a copy, or a number, are set aside', async () => {
  const wire = new Wire();
  join(wire);
  for (const seq of [0, 0x80, 1, 0x41, 0x81, 0x43, 4])
    wire.udp(`${HOST}:2350`, `${GUEST}:2350`, u32(IDS.host), u32(0), frame(20, seq, u32(seq & 0x3f)));
  const results = await ask(wire);
  for (const id of ['lotr2.triple_send', 'lotr2.retry_bits', 'lotr2.sequence']) {
    expect(results[id]).toMatchObject({ counterexamples: 0, cases: expect.toSatisfy((cases) => cases > 0) });
    expect(results[id].verdict).not.toBe('confirmed');
  }
});

test('a description that was changed before the capture began refutes nothing', async () => {
  const wire = new Wire();
  const { client } = wire.connect(`${HOST}:1040`, `${GUEST}:2300`);
  client.send(system(1, description({ flags: 0x64, most: 2 }), u32(92), narrow('Lords2 Session1')));
  expect((await ask(wire))['lotr2.session_flags']).toMatchObject({
    verdict: 'inconclusive',
    setAside: [{ against: 1 }],
  });
});

test('two captures that give an opcode different lengths refute its fixed length', async () => {
  const [short, long] = [4, 8].map((size) => game({}, ({ host }) => host.say(21, Buffer.alloc(size))));
  expect((await askOnly(ASKED, [short, long]))['lotr2.opcode_lengths'].answer).toBe('opcode 21 has lengths 4 and 8');
});

test('a scrubbed copy refutes nothing new', async () => {
  const original = file('game.pcap', game());
  const copy = `${original}.scrubbed.pcap`;
  expect(playshark('scrub', original, '-w', copy).status).toBe(0);
  expect(await refuted(readFileSync(copy))).toEqual(['lotr2.triple_send']);
});

test.skipIf(!hasShared).each(['chat', 'lotr2'])(
  'dropping packets of the real %s capture refutes nothing new',
  async (name) => {
    const packets = await packetsOf(shared(`public/lotr2/${name}.pcapng`));
    for (let seed = 1; seed <= LAST_SEED; seed++) {
      const random = randomSource(seed);
      const results = await ask(pcapngOf(packets.filter(() => random.below(100) > seed % 3)));
      expect(Object.values(results).filter(({ verdict }) => verdict === 'refuted')).toMatchObject([
        { id: 'lotr2.triple_send', answer: expect.stringMatching(/^opcodes 14(, 35)? and 84 are also sent once$/) },
      ]);
      expect(results['lotr2.sequence'].answer).toMatch(/wraps from 39 to 1 \(\d+ times?\)$|undecided/);
    }
  },
  120_000,
);
