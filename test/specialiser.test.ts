import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { Malformed } from '../src/core/cursor.js';
import { REDACTED } from '../src/core/field.js';
import { Message } from '../src/core/message.js';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { interpret } from '../src/schema/interpret.js';
import { list, record } from '../src/schema/layout.js';
import { LayoutReader } from '../src/schema/reader.js';
import { bytes, text, u8, u32 } from '../src/schema/scalars.js';
import { secret } from '../src/schema/traits.js';
import { unreadNames, withInnerLayouts } from './support/layout-tree.js';

import { BIN, BUNDLED, bundled, dissect, playshark, ROOT } from './support/run.js';
import { randomSource } from './support/wire.js';

const RANDOM_INPUTS = 12;
const REAL_INPUTS = 6;

const NUMBERS = ['u16', 'i16', 'u24', 'i24', 'u32', 'i32', 'u64', 'i64', 'f32', 'f64'];
const FIXED_TYPES = ['u8', 'i8', 'bool', 'mac', 'ipv4', 'guid', ...NUMBERS, ...NUMBERS.map((type) => `${type}be`)];
const EVERY_FORM = `playshark_layout: 1
name: forms
applies_to: data
fields:
${FIXED_TYPES.map((type) => `  - { name: a_${type}, type: ${type} }`).join('\n')}
  - { type: u32be, bits: { high: 0xc0000000, _low: 0x3 } }
  - { name: key, type: text, size: 4, private: secret }
  - { name: words, type: utf16, size: _low, count: _low + 1, private: secret }
  - { name: line, type: cstring }
  - { name: codes, type: u8, count: 2, enum: { 0: NONE } }
  - { name: inner, type: payload, size: high - 1 }
  - { name: rows, count: rest - 2, fields: [{ name: n, type: u8 }, { switch: n, cases: { 0: {}, 1: { name: ONE } } }] }`;

const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');
const USER_LAYOUTS = [
  ...readdirSync(join(ROOT, 'layouts')).map((name) => read('layouts', name)),
  /^```yaml\n(.*?)^```/ms.exec(read('docs', 'layouts.md'))[1],
  EVERY_FORM,
].flatMap((source) => loadLayouts('example.yaml', source, PROTOCOLS, false));

const MODES = [false, true].flatMap((trace) => [
  { trace },
  { trace, showSecrets: true },
  { trace, masksPayloads: true },
  { trace, isSecretFree: true, isFromLayoutFile: true },
]);

/** All that reading an input leaves behind. */
function outcome(fill, { bytes, at = 0, end = bytes.length, base = 0, fields = {}, hidden = {} }, mode) {
  const { trace, showSecrets = false, masksPayloads = false, isSecretFree, isFromLayoutFile } = mode;
  const options = { trace, showSecrets, secretFree: new Set(isSecretFree ? ['test', ''] : []) };
  const message = Object.assign(new Message(undefined, undefined, { bytes }, 0, options), { masksPayloads });
  const into = message.begin({ key: 'test' }, structuredClone(fields));
  Object.assign(message.current, { isFromLayoutFile });
  const cursor = Object.assign(message.cursorOver(message.source, at, end), { base });
  Object.assign(cursor.scratch, hidden);
  let fault;
  try {
    fill(cursor, into);
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    fault = error.reason;
  }
  const { payload, holdsSecrets, fieldCount } = message;
  return {
    // As text, so that the order of the keys counts.
    fields: JSON.stringify(into),
    spans: message.current.spans,
    fault,
    cursor: [cursor.at, cursor.end, cursor.reading, cursor.scratch],
    message: [payload, holdsSecrets, fieldCount],
  };
}

function specialised(layout) {
  for (const each of withInnerLayouts(layout))
    for (const isTraced of [false, true]) expect(each.specialise(isTraced)).toBe(true);
  return (cursor, into) => layout.fill(cursor, into);
}

/** Mostly zeros and small numbers, so that counts and offsets often fit. */
function randomInput(layout, random) {
  const density = [2, 8, 32][random.below(3)];
  const largest = [4, 40, 256][random.below(3)];
  const bytes = Buffer.from(Array.from({ length: 420 }, () => (random.below(density) ? 0 : random.below(largest))));
  const input = { bytes: random.below(6) ? bytes : random.bytes(420), at: random.below(4), fields: {}, hidden: {} };
  for (const name of unreadNames(layout.root))
    input[name.startsWith('_') ? 'hidden' : 'fields'][name] = random.below(16);
  return input;
}

/** The input whole, as a message that is too short, and as one that the capture cut. */
function withCuts(input, random) {
  const { bytes, at, end = bytes.length } = input;
  const cut = () => at + random.below(Math.min(end - at, random.below(2) ? 24 : 420) + 1);
  return [input, { ...input, end: cut() }, { ...input, end, bytes: bytes.subarray(0, cut()) }];
}

const realInputs = new Map();

beforeAll(async () => {
  const { fill } = LayoutReader.prototype;
  LayoutReader.prototype.fill = function (cursor, into) {
    const inputs = realInputs.get(this) ?? realInputs.set(this, []).get(this);
    const { message, bytes, at, end, base, scratch } = cursor;
    if (inputs.length < REAL_INPUTS)
      inputs.push({
        key: message.protocol,
        bytes: Buffer.from(bytes),
        at,
        end,
        base,
        fields: structuredClone(into),
        hidden: { ...scratch },
      });
    fill.call(this, cursor, into);
  };
  const listener = { message: (message) => USER_LAYOUTS.map((layout) => layout.apply(message)) };
  for (const name of BUNDLED) await dissect(bundled(name), { listener });
  LayoutReader.prototype.fill = fill;
  expect(realInputs.size).toBeGreaterThan(40);
}, 60_000);

test.each([...PROTOCOLS, ...USER_LAYOUTS.map(({ protocol }) => protocol)])(
  'specialised code reads every layout of $key as the interpreter does',
  ({ key, layouts }) => {
    const random = randomSource(13);
    const used = [...realInputs].filter(([, [first]]) => first.key === key).map(([layout]) => layout);
    for (const layout of new Set([...layouts(), ...used].flatMap(withInnerLayouts))) {
      const readers = [specialised(layout), (cursor, into) => interpret(layout.root, cursor, into)];
      const made = Array.from({ length: RANDOM_INPUTS }, () => randomInput(layout, random));
      for (const input of [...made, ...(realInputs.get(layout) ?? [])].flatMap((each) => withCuts(each, random)))
        for (const mode of MODES) {
          const [actual, expected] = readers.map((fill) => outcome(fill, input, mode));
          if (!isDeepStrictEqual(actual, expected)) expect(actual, JSON.stringify(mode)).toStrictEqual(expected);
        }
    }
  },
  60_000,
);

test.each([false, true])('specialised code masks secrets and undeclared text (traced: %s)', (trace) => {
  const layout = record({ pin: secret(u32), size: u8, key: secret(bytes('size')), notes: list(1, text(2)) });
  const { fields } = outcome(specialised(layout), { bytes: Buffer.from('1234\x01kab') }, { trace });
  expect(JSON.parse(fields)).toEqual({ pin: REDACTED, size: 1, key: REDACTED, notes: [REDACTED] });
});

test('a name is only ever a key in specialised code', () => {
  const name = '"]; throw 1; //\n`\\';
  const layout = record({ [name]: u8, data: list(name, u8) });
  const { fields } = outcome(specialised(layout), { bytes: Buffer.of(1, 7) }, { trace: false });
  expect(JSON.parse(fields)).toEqual({ [name]: 1, data: [7] });
});

test('the output is the same where code generation is forbidden', () => {
  const args = [join(ROOT, 'captures', 'psp-relay-midstream.pcap'), '-T', 'ndjson'];
  const { stdout } = spawnSync(process.execPath, ['--disallow-code-generation-from-strings', BIN, ...args], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  expect(stdout.length).toBeGreaterThan(1000);
  expect(stdout).toBe(playshark(...args).stdout);
});
