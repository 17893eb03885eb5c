import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { BIN, bundled, playshark, ROOT, scratch } from './support/run.js';

const file = scratch();
const PSP = file('psp.pcapng', bundled('psp-p2p'));
const COOP = file('coop.pcapng', bundled('shadnet-coop-three-players'));
/** As 0.1.0 shipped it. Never edit it. */
const VERSION_1 = readFileSync(join(ROOT, 'test/golden/layout-version-1.yaml'), 'utf8');
const HEAD = 'playshark_layout: 1\nname: g\napplies_to: pdp\n';

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const numbers = (count) => lines(count, (index) => `  - { name: f${index}, type: u8 }`);
const load = (text) => loadLayouts('g.yaml', text, PROTOCOLS, false);

describe('a layout file of 0.1.0', () => {
  const firstOfEachType = (content) => {
    const { stdout } = playshark(COOP, '--layout', file('v1.yaml', content), '-Y', 'coop', '-T', 'json');
    const layers = JSON.parse(stdout).map(({ coop }) => coop);
    return layers.filter((layer) => layer === layers.find(({ type }) => type === layer.type));
  };
  const RELEASED = [
    {
      magic: 183,
      kind: 1,
      seq: 0,
      clock: 427630,
      member: 17,
      type: 'STATE',
      position: [126.0873031616211, -35.3139533996582, -193.06056213378906],
      heading: -2.7966065406799316,
      health: 1400,
      animation: 1,
      animation_name: 'WALK',
      checksum: 26,
    },
    {
      magic: 183,
      kind: 2,
      seq: 8,
      clock: 428986,
      member: 17,
      type: 'EVENT',
      event_id: 12410365,
      text: 'boss_fog',
      checksum: 155,
    },
    { magic: 183, kind: 3, seq: 65529, clock: 750015, member: 34, type: 'ACK', acked_seq: 8, checksum: 25 },
  ];

  test.each([
    ['as it was', VERSION_1],
    ['with CR line ends', VERSION_1.replaceAll('\n', '\r')],
    ['with CRLF and a byte order mark', `\ufeff${VERSION_1.replaceAll('\n', '\r\n')}`],
  ])('reads the same %s', (_, text) => expect(firstOfEachType(text)).toEqual(RELEASED));

  test('may close a bracket under its key', () => {
    const text = `${HEAD}fields: [\n  { name: a, type: u8, enum: {\n    0: A,\n  } },\n]\n`;
    expect(load(text)).toHaveLength(1);
    expect(load(`${HEAD}fields:\n  - name: a\n    type: u8\n    enum: {\n      0: A\n    } # done\n`)).toHaveLength(1);
  });

  test.each([
    ['no-break spaces', VERSION_1.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length)), /:9: .*no-break space/],
    ['one after a value', VERSION_1.replace('endian: le', 'endian: le\u00a0'), /:7: .*no-break space/],
    ['tabs', VERSION_1.replace(/^ {2}/gm, '\t'), /:9: .*Tabs/],
    ['a Markdown fence', `\`\`\`yaml\n${VERSION_1}\`\`\`\n`, /take out the ``` lines/],
    ['UTF-16 with no mark', Buffer.from(VERSION_1, 'utf16le'), /not UTF-8/],
    ['Windows-1252', Buffer.from(`# Zoë\n${VERSION_1}`, 'latin1'), /not UTF-8/],
  ])('with %s gets a message that names the cause', (_, content, words) => {
    expect(playshark('fields', '--layout', file('odd.yaml', content))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(words),
    });
  });
});

test.each([
  [
    'a later layout',
    `${HEAD}fields: []\n---\n---\n${HEAD.replace(': g', ': h')}fields:\n  - name: a\n    type: u9`,
    ':12: ',
  ],
  [
    'a case in hex',
    `${HEAD}fields:\n${numbers(1)}  - switch: f0\n    cases:\n      1: {}\n      0x10: { nam: A }`,
    ':9: ',
  ],
  ['a filter on itself', `${HEAD.replace('pdp', 'g.f0 == 1')}fields:\n${numbers(1)}`, ':3: applies_to can use only'],
])('a mistake in %s gets its line', (_, text, words) => expect(() => load(text)).toThrow(words));

describe("a layout's text", () => {
  const NASTY = '\\e[2J\\x9b\\u202e\\r';
  const RAW = /[^\n\P{Cc}]|\u202e/u;
  const escapes = file(
    'escapes.yaml',
    `${HEAD}title: "T${NASTY}."
fields:
  - { name: a, type: u8, doc: "${NASTY}.", enum: { ${lines(256, (value) => `${value}: "E${NASTY}.",`).replaceAll('\n', ' ')} } }
  - { name: b, type: u8, unit: "${NASTY}." }
  - { name: c, type: u8, flags: { ${lines(8, (bit) => `${1 << bit}: "F${NASTY}.",`).replaceAll('\n', ' ')} } }
  - { switch: a, cases: { ${lines(256, (value) => `${value}: { name: "C${NASTY}." },`).replaceAll('\n', ' ')} } }`,
  );

  test.each([
    [[PSP]],
    [[PSP, '-V', '-x']],
    [[PSP, '-T', 'ndjson']],
    [[PSP, '-T', 'fields', '-e', 'g.type']],
    [[PSP, '-Y', 'g.type == X']],
    [['fields', 'g']],
    [['fields', 'g', '-T', 'json']],
    [['summary', PSP]],
    [['report', PSP, '-o', '-']],
  ])('is escaped in %j', (args) => {
    const { stdout, stderr } = playshark(...args, '--layout', escapes);
    expect(stdout + stderr).toContain('x1b[2J');
    // The report's own code has tabs in its strings.
    expect(stdout.replace(/<script type="module">.*<\/script>/s, '') + stderr).not.toMatch(RAW);
  });

  test.each([
    `${HEAD}"a\\n${NASTY}": 1`,
    `${HEAD}fields: [{ name: "a\\n${NASTY}", type: u8 }]`,
    `${HEAD}fields: [{ name: a, type: "u8\\n${NASTY}" }]`,
    `${HEAD}fields: *a\u202e`,
  ])('is escaped in the error for %j', (text) => {
    const { stderr } = playshark('fields', '--layout', file('wrong.yaml', text));
    expect(stderr).toMatch(/^playshark: .*\n$/);
    expect(stderr).not.toMatch(RAW);
  });
});

describe("a layout's cost", () => {
  const emptyFields = (count) => lines(count, (index) => `    - { name: f${index}, type: bytes, size: 0 }`);

  test.each([
    [
      'many cases',
      `fields:\n${numbers(3000)}  - switch: f0\n    cases:\n${lines(3000, (value) => `      ${value}: {}`)}`,
    ],
    ['the most fields', `fields:\n${numbers(20_000)}`],
    [
      'a long enumeration',
      `fields:\n  - name: a\n    type: u16\n    enum:\n${lines(50_000, (value) => `      ${value}: N${value}`)}`,
    ],
    [
      'a list of empty fields',
      `fields:\n  - name: l\n    count: rest\n    fields:\n    - { name: a, type: u8 }\n${emptyFields(5000)}`,
    ],
  ])('%s fits in a small heap', (_, fields) => {
    const args = ['--max-old-space-size=110', BIN, PSP, '--layout', file('large.yaml', HEAD + fields), '-Y', 'g'];
    expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/ g /),
    });
  });

  const doubling = lines(40, (level) => `  - &l${level + 1} { name: a, fields: [*l${level}, *l${level}] }`);
  test.each([
    ['aliases that double', `${HEAD}fields:\n  - &l0 { name: a, type: u8 }\n${doubling}`, 'alias'],
    ['too many fields', `${HEAD}fields:\n${numbers(20_001)}`, '20,000 fields'],
    ['too many items', `${HEAD}fields: [${'a,'.repeat(300_000)}]`, 'YAML tokens'],
  ])('%s are refused', (_, text, words) => expect(() => load(text)).toThrow(words));
});
