import { expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { compileFilter } from '../src/filter/filter.js';
import { list, pointedAt, record, region, struct, variants, when } from '../src/schema/layout.js';
import { Registry } from '../src/schema/registry.js';
import { bytes, i16, resolve, text, u8, u32 } from '../src/schema/scalars.js';
import { unreadNames } from './support/layout-tree.js';
import { bundled, playshark, scratch } from './support/run.js';

const file = scratch();

test.each(PROTOCOLS)('every count, offset and tag of $key names a number that was read before it', ({ layouts }) => {
  const known = new Set();
  expect(layouts().flatMap(({ root }) => unreadNames(root, known))).toEqual([]);
});

test.each([
  ['lenght', { data: bytes('lenght') }],
  ['lenght', { data: list('lenght', u8) }],
  ['lenght', { data: list(2, bytes('lenght')) }],
  ['lenght', { data: pointedAt('lenght', u8) }],
  ['lenght', { body: region('lenght', {}) }],
  ['lenght', { body: when('lenght', {}) }],
  ['lenght', { body: variants('lenght', {}) }],
  ['later', { data: bytes('later'), later: u8 }],
  ['name', { name: text(4), data: bytes('name') }],
  ['length', { inner: struct({ data: bytes('length') }) }],
  ['size', { body: variants('length', { A: [1, { size: u8 }], B: [2, { data: bytes('size') }] }) }],
])('that check finds a wrong "%s" (%#)', (name, shape) => {
  expect(unreadNames(record({ length: u8, ...shape }).root)).toEqual([name]);
});

test('a name that only a function uses is an error when it is read', () => {
  expect(() => resolve('lenght', undefined, { length: 1 })).toThrow('"lenght"');
});

test("in a layout file, an element's size may be a field before its list", () => {
  const layout = file(
    'sized.yaml',
    `playshark_layout: 1
name: game
applies_to: shadp2p.dst_vport == 3659
fields:
  - { name: magic, type: u8 }
  - { name: kind, type: u8 }
  - { name: parts, type: bytes, size: kind, count: 2 }`,
  );
  const options = ['--layout', layout, '-Y', 'game.kind == 2', '-T', 'fields', '-e', 'game.parts'];
  expect(playshark(bundled('shadnet-coop-three-players'), ...options).stdout).toMatch(/^([\da-f]{4},[\da-f]{4}\n)+$/);
});

test('the registry knows the size and sign of a whole number', () => {
  const layouts = () => [record({ id: u32, deltas: list(3, i16) })];
  const registry = new Registry([{ key: 'game', meanings: {}, experts: {}, layouts }]);
  expect(registry.field('game.id')).toMatchObject({ isSigned: false, largestValueSize: 4 });
  expect(registry.field('game.deltas')).toMatchObject({ isSigned: true, largestValueSize: 2 });
});

test('a misspelt expert.id in a filter is an error with a suggestion', () => {
  const filter = (id) => () => compileFilter(`expert.id == "${id}"`, new Registry(PROTOCOLS));
  for (const id of ['lotr2.bad_checksum', 'tcp.gap', 'relay.malformed']) expect(filter(id)).not.toThrow();
  expect(filter('lotr2.bad_cheksum')).toThrow(/did you mean.*lotr2\.bad_checksum/i);
});
