import { describe, expect, test } from 'vitest';
import { infer, readRecords } from '../src/index.js';
import { cat, f32, randomSource, u16, u16be, u32, Wire } from './support/wire.js';

const decodeAs = [{ transport: 'udp', firstPort: 9000, lastPort: 9001, protocol: 'data' }];
const shapeOf = ({ fields }) => fields.map(({ kind, name = kind, offset }) => `${name} ${offset}`);
const namesOf = ({ groups }) => groups.map(({ name }) => name);

function talk(payloadOf, { ends = ['192.0.2.1:50000', '192.0.2.2:9000'], count = 120, wire = new Wire() } = {}) {
  const random = randomSource(5);
  for (let index = 0; index < count; index++)
    for (const side of [0, 1])
      wire.wait(0.02 + random.below(60) / 1000).udp(ends[side], ends[1 - side], payloadOf({ index, side, random }));
  return wire;
}
const position = (index, phase) => f32(200 + 90 * Math.sin(index / 30 + phase));
const alike = ({ index, side }) => cat(u32(index + 500 * side), position(index, side), position(index, 2 + side));
const unlike = ({ index, side }) =>
  side
    ? cat(position(index, 1), position(index, 2), u32(index))
    : cat(u32(index), position(index, 3), position(index, 4));

async function recordsWith(capture, draft) {
  const records = [];
  for await (const record of readRecords(capture, { decodeAs, layoutTexts: { draft } })) records.push(record);
  expect(records.filter(({ expert, protocol }) => expert || protocol === 'data')).toEqual([]);
  return records;
}

describe('infer on mixed traffic', () => {
  test('takes each port on its own', async () => {
    const wire = talk(alike, { ends: ['192.0.2.1:50001', '192.0.2.2:9001'], wire: talk(alike) });
    expect(namesOf(await infer(wire.pcap(), { decodeAs }))).toEqual(['data udp port 9000', 'data udp port 9001']);
  });

  test.each([
    ['a client from its server', undefined, ['data udp to port 9000', 'data udp from port 9000']],
    [
      'a host from its guest',
      ['192.0.2.1:9000', '192.0.2.2:9000'],
      ['data udp port 9000 from 192.0.2.1:9000', 'data udp port 9000 from 192.0.2.2:9000'],
    ],
  ])('tells %s, in the draft too', async (_, ends, names) => {
    const capture = talk(unlike, { ends }).pcap();
    const inference = await infer(capture, { decodeAs });
    expect(namesOf(inference)).toEqual(names);
    expect(inference.groups.map(shapeOf)).toEqual([
      ['counter 0', 'float 4', 'float 8'],
      ['float 0', 'float 4', 'counter 8'],
    ]);
    const records = await recordsWith(capture, await inference.draftLayout());
    expect([records[2].game.counter_0, records[3].game2.counter_8]).toEqual([1, 1]);
  });

  test('splits a small capture, or sides that are alike, only when told to', async () => {
    expect((await infer(talk(unlike, { count: 7 }).pcap(), { decodeAs })).groups).toHaveLength(1);
    expect((await infer(talk(alike).pcap(), { decodeAs, split: 'sender' })).groups).toHaveLength(2);
    expect((await infer(talk(unlike).pcap(), { decodeAs, split: 'none', typeField: 'none' })).groups).toHaveLength(1);
  });

  test('pools unrelated sessions, though they share addresses and not ids', async () => {
    const sessions = [0, 1].map((session) => {
      const payloadOf = ({ index, side }) =>
        cat(u16(0x1234 + 0x321 * side + 0x1111 * session), u16(index + 200), position(index, side + 2 * session));
      return talk(payloadOf, { wire: new Wire().wait(5000 * session) }).pcap();
    });
    const { groups } = await infer(sessions, { decodeAs });
    expect(groups).toMatchObject([{ count: 480, senders: 4 }]);
    expect(shapeOf(groups[0])).toEqual(['id 0', 'counter 2', 'float 4']);
  });
});

describe('steering infer', () => {
  const capture = talk(({ index, side, random }) =>
    random.below(2)
      ? cat(u16be(0x101), u16(index + 200), position(index, side), position(index, 5))
      : cat(u16be(0x102), u16(index + 200), u32(index * 3)),
  ).pcap();

  test('takes the type field that the user names, or none', async () => {
    const inference = await infer(capture, { decodeAs, typeField: '0:U16be' });
    expect(inference.groups.map(({ selector }) => selector.value)).toEqual([0x101, 0x102]);
    expect((await recordsWith(capture, await inference.draftLayout()))[0].game.type).toMatch(/^TYPE_10[12]$/);
    expect((await infer(capture, { decodeAs, typeField: 'none' })).groups).toHaveLength(1);
  });

  const head =
    'playshark_layout: 1\nname: mine\napplies_to: data\nendian: be\nfields:\n  # My own words\n  - { name: op, type: u16 }\n';

  test.each(['0:u12', 'op', '-1'])('refuses the type field %s', async (typeField) => {
    await expect(infer(capture, { decodeAs, typeField })).rejects.toThrow('must be an offset');
  });

  test('refuses a name that the layout lacks', async () => {
    await expect(infer(capture, { decodeAs, typeField: 'opp', layoutTexts: { head } })).rejects.toThrow('"opp"');
  });

  test.each([
    ['a header', head, 'op'],
    [
      'one case',
      `${head}  - { name: unknown, type: bytes, size: 2 }\n  - switch: op\n    cases:\n      0x101: { name: MOVE, fields: [{ name: x, type: f32le }] }\n    default: [{ name: unknown_body, type: bytes, size: rest }]\n`,
      undefined,
    ],
  ])('keeps %s, and adds only what is missing', async (_, mine, typeField) => {
    const inference = await infer(capture, { decodeAs, typeField, layoutTexts: { mine } });
    expect(shapeOf(inference.groups[0])).toEqual(['op 0', 'counter 2', typeField ? 'float 4' : 'x 4', 'float 8']);
    const draft = await inference.draftLayout();
    expect(draft).toContain('# My own words');
    const moves = (await recordsWith(capture, draft)).filter((record) => record.mine.op === 0x101);
    expect(Math.abs(moves[0].mine.float_8 - 200)).toBeLessThan(91);
    expect(await (await infer(capture, { decodeAs, layoutTexts: { draft } })).draftLayout()).toBe(draft);
  });
});
