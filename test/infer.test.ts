import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Study } from '../src/analysis/infer/study.js';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { constructedGame } from './support/directplay.js';
import { ANN, BOB, datagram, gather, relayIds, relaySocket } from './support/psp.js';
import { bundled, dissect, hasShared, playshark, scratch, shared } from './support/run.js';
import { cat, f32, fixed, hex, randomSource, u16, u16be, u32, u32be, u64, Wire } from './support/wire.js';

const file = scratch();
const RAW = { transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' };

async function groupsOf(capture, isChosen = () => true) {
  const study = new Study(PROTOCOLS);
  for (const message of (await dissect(capture, { decodeAs: [RAW] })).messages) {
    study.learn(message);
    if (isChosen(message)) study.add(message);
  }
  return study.conclude().flatMap(({ groups }) => groups);
}
const shapeOf = ({ fields }) =>
  fields.map(({ kind, offset, size, endian = '' }) => `${kind} ${offset}+${size}${endian}`);

/** Two machines that take turns, at uneven times. */
function conversation(payloadOf, count = 300) {
  const [wire, random] = [new Wire(), randomSource(7)];
  const ends = ['192.0.2.1:9000', '192.0.2.2:9000'];
  for (let index = 0; index < count; index++) {
    for (const side of [0, 1]) {
      wire.wait(0.01 + random.below(80) / 1000);
      wire.udp(ends[side], ends[1 - side], payloadOf({ index, side, random, time: wire.time }));
    }
  }
  return wire;
}
const sealed = (seal, ...parts) => cat(parts, seal(cat(parts)));
const xor = (bytes) => bytes.reduce((all, byte) => all ^ byte);

const SHAPES = {
  'a Unix time and stock phrases': [
    ({ time, random }) => {
      const phrase = ['hello all', 'good game', 'where are you?', 'wait for me please'][random.below(4)];
      return cat(phrase.length + 10, 0x42, u64(1_700_000_000_000 + Math.floor(1000 * time)), phrase);
    },
    ['length 0+1', 'timestamp 2+8le', 'text 10+18'],
  ],
  'a big-endian counter, a length and a CRC-32': [
    ({ index, random }) => {
      const body = random.bytes(4 + random.below(20));
      return sealed((bytes) => u32(crc32(bytes)), hex('cafe'), u16be(index + 200), u16be(body.length), body);
    },
    ['constant 0+2', 'counter 2+2be', 'length 4+2be', 'checksum -4+4le'],
  ],
  'a clock in microseconds, floats and an XOR': [
    ({ index, side, time }) =>
      sealed(
        xor,
        u32(Math.round(time * 1e6) + side * 777_000),
        f32(50 * Math.sin(index / 40 + side)).reverse(),
        f32(3 + index / 7).reverse(),
      ),
    ['timestamp 0+4le', 'float 4+4be', 'float 8+4be', 'checksum -1+1'],
  ],
  'a byte that wraps, a name and an id': [
    ({ index, side }) =>
      cat((index + 90 * side) & 255, 0x55, u16(0x1234 + 0x321 * side), fixed(side ? 'Brynhild' : 'Aldous', 12)),
    ['counter 0+1', 'id 2+2le', 'text 4+12'],
  ],
  'a sequence number and its acknowledgement': [
    ({ index, side, random }) =>
      cat(u32be(66_000 * side + 65_400 + index), u32be(66_000 * (1 - side) + 65_399 + index + side), random.bytes(6)),
    ['counter 0+4be', 'counter 4+4be'],
  ],
};

describe('infer', () => {
  test('recovers the co-op payload', async () => {
    const groups = await groupsOf(bundled('shadnet-coop-three-players'), ({ protocol }) => protocol === 'shadp2p');
    const header = ['constant 0+1', 'enum 1+1', 'counter 2+2le', 'timestamp 4+4be', 'id 8+2le', 'length 10+2le'];
    const floats = [12, 16, 20, 24].map((offset) => `float ${offset}+4le`);
    expect(groups.map(({ count }) => count)).toEqual([380, 42, 42]);
    expect(shapeOf(groups[0])).toEqual([
      ...header,
      ...floats,
      'unknown 28+2le',
      'enum 30+1',
      'constant 31+1',
      'checksum -1+1',
    ]);
    expect(shapeOf(groups[1])).toEqual(expect.arrayContaining([...header, 'length 16+1', 'text 17+12']));
    expect(groups[2].fields[6]).toMatchObject({ offset: 12, echoes: 2 });
    expect(groups[0].fields[3].rate).toBe(1000);
  });

  test.skipIf(!hasShared)('finds the tick and slot of opcode 10 in the real game', async () => {
    const [group] = await groupsOf(shared('public/lotr2/lotr2.pcapng'), ({ current }) => current.fields.opcode === 10);
    expect(shapeOf(group)).toEqual(['counter 0+3le', 'id 3+1']);
  });

  test.each(Object.entries(SHAPES))('finds %s', async (_, [payloadOf, expected]) => {
    const groups = await groupsOf(conversation(payloadOf));
    expect(groups).toHaveLength(1);
    expect(shapeOf(groups[0])).toEqual(expect.arrayContaining(expected));
  });

  test.each([
    [400, () => 32],
    [20, () => 64],
    [200, (random) => 8 + random.below(60)],
  ])('finds nothing in %i rounds of random bytes', async (count, sizeOf) => {
    const groups = await groupsOf(conversation(({ random }) => random.bytes(sizeOf(random)), count));
    expect(new Set(groups.flatMap(({ fields }) => fields.map(({ kind }) => kind)))).toEqual(new Set(['unknown']));
    expect(groups[0].note).toContain('random');
  });

  test('says when there are too few samples', async () => {
    const [group] = await groupsOf(conversation(({ index }) => cat(1, 2, index, 4), 3));
    expect([group.note, shapeOf(group)]).toEqual([expect.stringContaining('too few'), ['unknown 0+4']]);
  });

  test("counts the game's three copies once, and the relay's two", async () => {
    const [chat] = await groupsOf(constructedGame().wire, ({ current }) => current.fields.opcode === 6);
    expect(chat.count).toBe(2);
    const wire = new Wire();
    gather(wire, [ANN, BOB], { announce: relayIds });
    const [ann, bob] = [ANN, BOB].map((player) => relaySocket(wire, player, 10001));
    for (let index = 0; index < 40; index++) {
      const payload = cat(0x70, 0x71, u16(index), hex(ANN.mac));
      ann.client.send(datagram(BOB.mac, 10001, payload));
      bob.server.wire.wait(0.3);
      bob.server.send(datagram(ANN.mac, 10001, payload));
    }
    const [group] = await groupsOf(wire);
    expect(group.count).toBe(40);
    expect(group.fields.at(-1)).toMatchObject({ kind: 'id', offset: 4, evidence: "the sender's MAC" });
  });

  test('samples a long series, and still counts all of it', async () => {
    const [group] = await groupsOf(conversation(({ index }) => cat(u32(index), 9), 4000));
    expect([group.count, group.samples < 5000, shapeOf(group)[0]]).toEqual([8000, true, 'counter 0+4le']);
  });
});

describe('infer --emit-layout', () => {
  const raw = ['-d', 'udp.port==9000,data'];
  test.each([
    ['shadnet-coop-three-players', bundled('shadnet-coop-three-players')],
    ['psp-p2p', bundled('psp-p2p')],
    ['lotr2-constructed', bundled('lotr2-constructed')],
    ['two sizes', conversation(({ index, random }) => random.bytes(index % 2 ? 10 : 20))],
    ...Object.entries(SHAPES).map(([name, [payloadOf]]) => [name, conversation(payloadOf, 60)]),
  ])('the draft for %s loads, and fits every payload', (_, capture) => {
    const draft = file('draft.yaml', playshark('infer', capture, ...raw, '--emit-layout').stdout);
    const { status, stdout } = playshark(
      capture,
      ...raw,
      '--layout',
      draft,
      '-T',
      'fields',
      '-e',
      'protocol',
      '-e',
      'expert.id',
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/^game/m);
    expect(stdout).not.toMatch(/partial_fit|game\d*\.trailing_bytes/);
  });

  test('a path that cannot be written gets one line', () => {
    const { status, stderr } = playshark('infer', bundled('psp-p2p'), '--emit-layout', `${file('plain', 'x')}/a.yaml`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^playshark: .* cannot be written: .*\n$/)]);
  });

  test('does not overwrite a layout that the user may have edited', () => {
    const { status, stderr } = playshark('infer', bundled('psp-p2p'), '--emit-layout', file('mine.yaml', 'name: mine'));
    expect([status, stderr]).toEqual([1, expect.stringContaining('exists')]);
  });
});
