import { expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { readDocuments } from '../src/layout-files/document.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';

const OLD = '%YAML 1.1\n---\n';
const SPELLINGS = [
  ['a: &x [1]\nb: *x', { a: [1], b: [1] }],
  [`${OLD}a: &x { c: 1 }\nb: { <<: *x, d: 2 }`, { a: { c: 1 }, b: { c: 1, d: 2 } }],
  [`${OLD}a: { <<: [{ c: 1 }, { c: 2, d: 3 }] }`, { a: { c: 1, d: 3 } }],
  ['!!merge <<: { c: 1 }', { c: 1 }],
  [`${OLD}a: [yes, no, on, 010, 0b11, 1_000, 1:30]`, { a: [true, false, true, 8, 3, 1000, 90] }],
  ['a: [yes, no, True, 010, 0b11, 1_000]', { a: ['yes', 'no', true, 10, '0b11', '1_000'] }],
  ['{ 0x10: A, 0o10: B, -1: C, +2: D, "3": E }', { 16: 'A', 8: 'B', '-1': 'C', 2: 'D', 3: 'E' }],
  ['a: x\x1by\nb: "\x07" # \x01', { a: 'x\x1by', b: '\x07' }],
  ['a: "x\ry"\nb: 1', { a: 'x\ry', b: 1 }],
  ['a:\t1\t# note\nb: [1,\t2]', { a: 1, b: [1, 2] }],
  ['# note\n---\na: 1\n...\n---\n', { a: 1 }],
  ['a: !!str 1\nb: !!int "2"\nc: ! 3', { a: '1', b: 2, c: '3' }],
  ['a: |\n  x\n  y\nb: >-\n  x\n  y\nc: x\n  y', { a: 'x\ny\n', b: 'x y', c: 'x y' }],
  ['   a:\n   -   b: 1\n       c: 2', { a: [{ b: 1, c: 2 }] }],
  ['a: [\n  1,\n]\r\nb: {\r\n  c: 1\r\n}', { a: [1], b: { c: 1 } }],
  ['? a\n: 1', { a: 1 }],
];

test.each(SPELLINGS)('%j means what it did in 0.1.0', (text, value) =>
  expect(readDocuments('g.yaml', text).map((entry) => entry.value)).toEqual([value]),
);

test('a repeated key is refused', () => expect(() => readDocuments('g.yaml', '1: A\n0x1: B')).toThrow(/:2: .*unique/));

const layout = (name, fields, filter = 'pdp') =>
  `---\nplayshark_layout: 1\nname: ${name}\napplies_to: ${filter}\nfields: [${fields}]\n`;
const times = (count, each) => Array.from({ length: count }, (_, index) => each(index));
const many = times(10_500, (index) => `{name: f${index},type: u8}`);

test.each([
  ['two large layouts', layout('g', many) + layout('h', many), 2],
  ['many layouts', times(2001, (index) => layout(`g${index}`, '')).join(''), 2001],
  ['a long name', layout('g', `{ name: ${'a'.repeat(300)}, fields: [{ name: b, type: u8 }] }`), 1],
  ['lookahead', layout('g', '', 'info matches "^(?!a)"'), 1],
])('a file with %s loads', (_, text, count) =>
  expect(loadLayouts('g.yaml', text, PROTOCOLS, false)).toHaveLength(count),
);
