import { describe, expect, test } from 'vitest';
import { inferStructure } from '../src/analysis/infer/infer.js';
import { hasShared, playshark, scratch, shared } from './support/run.js';
import { exchange, judge, SHAPES } from './support/shapes.js';
import { cat, hex, u16 } from './support/wire.js';

const file = scratch();
const SEEDS = [101, 102];
const infer = (samples, steering) => inferStructure('', { samples, count: samples.length }, () => undefined, steering);
const fieldsOf = (name) => infer(exchange(SHAPES[name], 5))[0].fields;

describe('the accuracy of infer', () => {
  test.each(Object.entries(SHAPES))('%s: nothing false is claimed, and most is found', (name, shape) => {
    const results = SEEDS.map((seed) => {
      const samples = exchange(shape, seed);
      const groups = infer(samples);
      expect(groups[0].selector?.offset !== undefined).toBe(name.startsWith('types'));
      return judge(groups, samples);
    });
    const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
    expect(results.flatMap(({ wrong }) => wrong)).toEqual([]);
    expect(results.some(({ falseType }) => falseType)).toBe(false);
    expect(total('found')).toBeGreaterThanOrEqual(0.7 * total('real'));
  });

  test.each([
    ['doubles', { kind: 'float', offset: 8, size: 8, endian: 'le' }],
    ['varints', { kind: 'timestamp', offset: 2, size: 4, varint: true, rate: 1000 }],
    ['wide chat', { kind: 'text', offset: 6, utf16: true }],
    ['repeated records', { kind: 'length', offset: 2, size: 2, unit: 5 }],
    ['seeded CRC', { kind: 'checksum', algorithm: 'CRC-32 with an unknown seed' }],
    ['big-endian fixed point', { kind: 'unknown', offset: 4, size: 4, endian: 'be' }],
  ])('%s: the field is described whole', (name, field) => {
    expect(fieldsOf(name)).toContainEqual(expect.objectContaining(field));
  });

  test('a steady speed is neither a clock nor a counter', () => {
    const cruising = ({ me, random }) => [['other', u16((me.epoch % 9000) + 21 * me.sent + random.below(3))]];
    expect(infer(exchange(cruising, 1))[0].fields).toMatchObject([
      { kind: 'unknown', evidence: expect.stringContaining('never falling') },
    ]);
  });

  test('a clock is found in messages that arrive in bursts', () => {
    const bursts = exchange(SHAPES.doubles, 1, 600).map((sample) => ({
      ...sample,
      time: Math.ceil(sample.time * 5) / 5,
    }));
    expect(infer(bursts)[0].fields[0]).toMatchObject({ kind: 'timestamp', size: 4, rate: 1000 });
  });

  test('a counter is read under the flags that share its byte', () => {
    const flagged = ({ me, random }) => [['counter', cat((me.seq % 64) + (random.below(16) ? 0 : 64), 7)]];
    expect(infer(exchange(flagged, 1))[0].fields[0]).toMatchObject({
      kind: 'counter',
      evidence: expect.stringContaining('low 6 bits'),
    });
  });

  test.skipIf(!hasShared)('rediscovers the frame and the common opcodes of Lords of the Realm 2', () => {
    // Under another GUID the game's own dissector does not run.
    const capture = Buffer.from(shared('public/lotr2/lotr2.pcapng'));
    const guid = hex('c048821c 7297 cf11 b74f00c0df413ed1');
    for (let at = capture.indexOf(guid); at >= 0; at = capture.indexOf(guid)) capture[at] = 0;
    const { groups } = JSON.parse(playshark('infer', file('unknown.pcapng', capture), '-T', 'json').stdout);
    expect(groups.map(({ selector }) => selector.value)).toEqual(expect.arrayContaining([9, 10, 11, 14, 84]));
    const { fields } = groups.find(({ selector }) => selector.value === 10);
    expect(fields.map(({ kind, offset }) => `${kind} ${offset}`)).toEqual([
      'enum 0',
      'length 1',
      'checksum 2',
      'counter 3',
      'counter 4',
      'id 7',
    ]);
  });
});
