import { describe, expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { bundled, dissect, playshark, scratch } from './support/run.js';
import { cat, f32, hex, u16, u16be, u24, u32, u64, Wire } from './support/wire.js';

const file = scratch();
const HEAD = 'playshark_layout: 1\nname: game\napplies_to: data\n';
const withFields = (...fields) => `${HEAD}fields:\n${fields.map((field) => `  - ${field}\n`).join('')}`;
const sending = (...payload) => new Wire().udp('192.0.2.1:9000', '192.0.2.2:9000', payload);

async function decode(text, ...payload) {
  const layouts = loadLayouts('game.yaml', text, PROTOCOLS, false);
  const { records } = await dissect(sending(payload), {
    decodeAs: [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' }],
    listener: { message: (message) => layouts.map((layout) => layout.apply(message)) },
  });
  return records[0];
}

describe('a layout file of format 1', () => {
  test('reads every type', async () => {
    const types = 'i8 u16 u16be u24 i32 u64 f32 bool mac ipv4 cstring'.split(' ');
    const text = withFields(
      ...types.map((type) => `{ name: ${type}, type: ${type} }`),
      '{ name: wide, type: utf16, size: 6 }',
      '{ name: ansi, type: ansi, size: 1 }',
      '{ type: u8, bits: { low: 0x0f, high: 0xf0 } }',
      '{ name: mode, type: u8, enum: { 0x10: ON } }',
      '{ name: tail, type: bytes, size: rest }',
    );
    const numbers = [0xff, u16(258), u16be(258), u24(70_000), u32(-5), u64(2n ** 63n), f32(1.5), 2];
    const { game, protocol } = await decode(
      text,
      numbers,
      hex('020304050607 c0000201'),
      'hi',
      0,
      hex('e900 6100 0000 80 a5 10 beef'),
    );
    expect(protocol).toBe('game');
    expect(game).toEqual({
      ...{ i8: -1, u16: 258, u16be: 258, u24: 70_000, i32: -5, u64: '9223372036854775808', f32: 1.5, bool: true },
      ...{ mac: '02:03:04:05:06:07', ipv4: '192.0.2.1', cstring: 'hi', wide: 'éa', ansi: '€', low: 5, high: 10 },
      ...{ mode: 16, mode_name: 'ON', tail: 'beef' },
    });
  });

  test('reads lists, groups and variants', async () => {
    const text = `endian: be\n${withFields(
      '{ name: _count, type: u8 }',
      '{ name: units, count: _count - 1, fields: [{ name: kind, type: u8 }, { switch: kind, cases: { 1: { name: ARCHER, fields: [{ name: range, type: u16 }] }, 2: { name: MONK } } }] }',
      '{ name: scores, type: u16, count: rest - 1 }',
      '{ name: sum, type: u8 }',
    )}`;
    expect((await decode(text, 3, 1, u16be(300), 2, u16be(1), u16be(2), 9)).game).toEqual({
      units: [
        { kind: 1, type: 'ARCHER', range: 300 },
        { kind: 2, type: 'MONK' },
      ],
      scores: [1, 2],
      sum: 9,
    });
  });

  test('a payload that partly fits shows what was read and where it stopped', async () => {
    const { game, expert } = await decode(withFields('{ name: a, type: u16 }', '{ name: b, type: u32 }'), 1, 0, 7);
    expect(game).toEqual({ a: 1, unread: '07' });
    expect(expert).toEqual([
      {
        severity: 'warning',
        id: 'game.partial_fit',
        message: 'stopped at byte 2 of the payload: b needs 4 bytes, but 1 remain',
      },
    ]);
  });

  test('a count from the wire makes nothing out of nothing', async () => {
    const text = withFields('{ name: n, type: u32 }', '{ name: items, type: bytes, size: 0, count: n }');
    expect((await decode(text, u32(-1))).expert[0].message).toContain('takes no bytes');
  });

  test('a later layout reads the inner payload of an earlier one', async () => {
    const inner = 'playshark_layout: 1\nname: inner\napplies_to: game.kind == 2\nfields: [{ name: x, type: u8 }]';
    const text = `${withFields('{ name: kind, type: u8 }', '{ name: body, type: payload, size: rest }')}---\n${inner}`;
    expect((await decode(text, 2, 44)).inner).toEqual({ x: 44 });
    expect((await decode(text, 1, 44)).inner).toBeUndefined();
  });

  test('a secret is masked in the carrier too', async () => {
    const record = await decode(withFields('{ name: pin, type: text, size: rest, private: secret }'), 'hunter22');
    expect(JSON.stringify(record)).not.toMatch(/hunter22|68756e74/);
  });

  test.each([
    [
      withFields('{ name: a, type: u8 }', '{ name: b, type: u61 }'),
      /^game.yaml:6: "type" cannot be "u61"; did you mean/,
    ],
    [withFields('{ name: a, typ: u8 }'), /:5: "typ" means nothing here; did you mean type/],
    [withFields('{ name: a, type: text }'), /:5: "size" is missing/],
    [
      withFields('{ name: a, type: text, size: b }', '{ name: b, type: u8 }'),
      /:5: "b" is not a whole number read earlier/,
    ],
    [withFields('{ name: a, type: u8 }', '{ name: a, type: u8 }'), /:6: there is already a field "a"/],
    [withFields('{ name: __proto__, type: u8 }'), /:5: "__proto__" cannot be a name/],
    [withFields('{ name: a, type: f32, enum: { 1: A } }'), /:5: "enum" is for whole numbers/],
    [withFields('{ name: a, type: !!js/function "x" }'), /:5: this is not valid YAML/],
    [withFields('&loop { name: a, fields: [*loop] }'), /nest too deeply/],
    [`${HEAD}fields:\n\t- a`, /:5: this is not valid YAML: Tabs/],
    [withFields('{ name: a, type: u8 }').replace('data', 'dat.length > 1'), /:3: applies_to.*did you mean data.length/],
    [withFields().replace('game', 'relay'), /:2: the name "relay" is taken/],
    [withFields().replace('layout: 1', 'layout: 2'), /:1: .*needs a newer playshark/],
    ['name: game', /:1: "playshark_layout" is missing/],
    ['# nothing', /holds no layout/],
  ])('mistake %# gets its line and cause', (text, words) => {
    expect(() => loadLayouts('game.yaml', text, PROTOCOLS, false)).toThrow(words);
  });
});

describe('--layout', () => {
  const coop = [bundled('shadnet-coop-three-players'), '--layout', 'layouts/coop-test-payload.yaml'];

  test('its fields work in -Y, -e, trees, fields and questions', () => {
    const events = playshark(
      ...coop,
      '-Y',
      'coop.type == EVENT && coop.text == "boss_fog"',
      '-T',
      'fields',
      '-e',
      'coop.seq',
    );
    expect(events.stdout).toMatch(/^8\n/);
    expect(playshark(...coop, '-c', '69', '-Y', 'coop', '-V').stdout).toContain('8+4  clock: 427630 ms');
    expect(playshark('fields', 'coop', ...coop.slice(1)).stdout).toMatch(/coop.seq .*counts the datagrams/);
    const claim = playshark('questions', ...coop, '--given', 'coop', '--expect', 'coop.magic == 0xb7', '-T', 'json');
    expect(JSON.parse(claim.stdout).questions[0]).toMatchObject({ verdict: 'confirmed', cases: 464 });
  });

  test('the example fits every payload, and changes no diagnosis', () => {
    expect(playshark(...coop, '-Y', 'coop && expert').stdout).toBe('');
    expect(playshark('diagnose', ...coop).stdout).toBe(playshark('diagnose', coop[0]).stdout);
  });

  test('a file that is missing or not UTF-8 ends the run before the capture is read', () => {
    const wide = file('wide.yaml', Buffer.from(`\ufeff${withFields()}`, 'utf16le'));
    expect(playshark(sending(cat(1)), '--layout', wide)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('UTF-8'),
    });
    expect(playshark(sending(cat(1)), '--layout', 'absent.yaml')).toMatchObject({ status: 1, stdout: '' });
  });
});
