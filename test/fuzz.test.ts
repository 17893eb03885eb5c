// A short seeded run. For a long one: FUZZ_ROUNDS=5000 FUZZ_SEED=7 npx vitest run test/fuzz.test.ts
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { Study } from '../src/analysis/infer/study.js';
import { Inquiry, testedQuestionsOf } from '../src/analysis/questions/inquiry.js';
import { UsageError } from '../src/core/errors.js';
import { FAMILIES, PROTOCOLS } from '../src/dissectors/index.js';
import { compileFilter } from '../src/filter/filter.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { KeptMessages } from '../src/output/html/kept-messages.js';
import { withHexDump } from '../src/output/messages/hex.js';
import { treePrinter } from '../src/output/messages/tree-text.js';
import { PLAIN } from '../src/output/palette.js';
import { diagnosisText } from '../src/output/text/diagnosis.js';
import { BRIEF, summaryText } from '../src/output/text/summary.js';
import { Registry } from '../src/schema/registry.js';
import { Identities } from '../src/tasks/scrub/identities/identities.js';
import { MessageScrubber } from '../src/tasks/scrub/messages/message-scrubber.js';
import { constructedBattle } from './support/directplay.js';
import { CAP, ROUNDS, rounds } from './support/fuzzing.js';
import { atDosboxServer, nativeSession } from './support/ipx.js';
import { mutateBytes, mutatePackets, mutateText, packetsOf, pick } from './support/mutate.js';
import { BUNDLED, bundled, dissect, expertIds, fixture, ROOT } from './support/run.js';

const sources = { registry: new Registry(PROTOCOLS), nameOf: () => undefined };
const printer = withHexDump(treePrinter(PLAIN, sources, undefined), PLAIN);
const CONTROL = /[^\P{Cc}\n]/u;

/** Puts a capture through all that any command does with one. */
async function exercise(capture, isThorough) {
  const [analysis, inquiry, study] = [
    new Analysis(FAMILIES),
    new Inquiry(testedQuestionsOf(FAMILIES)),
    new Study(PROTOCOLS),
  ];
  inquiry.watch(analysis.model, 'fuzz');
  const listener = {
    ...analysis,
    message: (message) => [analysis, inquiry].map((each) => each.message(message)),
  };
  const { messages, records, totals } = await dissect(capture, {
    trace: true,
    provenance: true,
    showSecrets: isThorough,
    listener,
  });
  expect(expertIds(records)).not.toContain('playshark.bug');
  const { summary, diagnosis } = analysis.finish(totals);
  const text = summaryText(summary, BRIEF, PLAIN, 100) + diagnosisText(diagnosis, PLAIN, 100);
  expect(text + messages.map((message) => printer.print(message)).join('')).not.toMatch(CONTROL);
  if (!isThorough) return;
  const identities = new Identities(new Set());
  const [report, scrubber] = [new KeptMessages(sources, new Set()), new MessageScrubber(identities)];
  for (const message of messages)
    [report.message(message), study.learn(message), study.add(message), scrubber.scrub(message)];
  const keeper = new MessageScrubber(identities, { keepsPayloads: true });
  expect(messages.filter((message) => keeper.scrub(message).bytes.length !== message.source.bytes.length)).toEqual([]);
  expect(report.json.join()).not.toContain('<');
  inquiry.results();
  study.conclude();
}

test.each(BUNDLED)('damaged packets of %s', CAP, async (name) => {
  const packets = await packetsOf(bundled(name));
  await rounds(ROUNDS, (random, index) => exercise(mutatePackets(random, packets), index % 4 === 0));
});

test.each([
  ['native IPX', nativeSession('802.2')],
  ["DOSBox's IPX", atDosboxServer()],
  ['a single battle', constructedBattle().wire],
])('damaged packets of %s', CAP, async (_, wire) => {
  const packets = await packetsOf(wire.pcap());
  await rounds(10 * ROUNDS, (random, index) => exercise(mutatePackets(random, packets), index % 4 === 0));
});

test.each(['bbsc-packets', 'bbsc-udp-relay-works', 'dplay-fragments-offset-zero', 'dplay-reliable-join'])(
  'damaged packets of %s',
  CAP,
  async (name) => {
    const packets = await packetsOf(fixture(`cases/protocols/${name}`));
    await rounds(10 * ROUNDS, (random, index) => exercise(mutatePackets(random, packets), index % 4 === 0));
  },
);

test('damaged containers', CAP, () =>
  rounds(10 * ROUNDS, (random) => {
    const original = bundled(pick(random, BUNDLED)).subarray(0, 6000);
    const bytes = random.below(6) === 0 ? gzipSync(original) : Buffer.from(original);
    for (let count = 1 + random.below(6); count > 0; count--)
      mutateBytes(random, bytes, random.below(2) * random.below(bytes.length));
    return exercise(bytes, false);
  }),
);

/** The result of `load`, or nothing if it is refused as a user's mistake. */
function unlessRefused(load) {
  try {
    return load();
  } catch (error) {
    expect(error, error.stack).toBeInstanceOf(UsageError);
    return undefined;
  }
}

const coop = async (listener) =>
  (await dissect(bundled('shadnet-coop-three-players').subarray(0, 16_000), { trace: true, listener })).messages;

test('damaged filters', CAP, async () => {
  const messages = await coop();
  const filters = [
    'shadnet.error != 0 && (ip.addr == 127.0.0.0/8 || !udp)',
    'shadp2p.data[0:2] == b7:01 and len(shadp2p.data) >= 0x10',
    'shadsig.type in {OFFER, ACCEPT} xor tcp.port in {1..31313}',
    'lower(info) matches "^e.*crow" or frame contains "SHAD"',
    'shadnet.command & 0x40 == 64 && count(shadnet.body.details.members) > 1',
  ];
  const words = [
    '-1',
    '1e999',
    '"\\',
    '[',
    '[-9:]',
    '..',
    '""',
    'any',
    'all',
    '~',
    '===',
    '(a+)+',
    'expert',
    '__proto__',
    '::1',
    '/99',
    '\0',
  ];
  await rounds(100 * ROUNDS, (random) => {
    const filter = unlessRefused(() =>
      compileFilter(mutateText(random, pick(random, filters), words), sources.registry),
    );
    expect(messages.filter((message) => filter && typeof filter.matches(message) !== 'boolean')).toEqual([]);
  });
});

test('damaged layout files', CAP, async () => {
  const example = readFileSync(join(ROOT, 'layouts', 'coop-test-payload.yaml'), 'utf8').replace(/^#.*\n/gm, '');
  const words = [
    'rest',
    'rest - 99',
    '-1',
    '4294967295',
    'null',
    '[]',
    '{}',
    '&a',
    '*a',
    'kind',
    'seq',
    'text',
    'payload',
    'cstring',
    'u64',
    'type',
    ', count: seq',
    ', count: rest',
    '---',
  ];
  await rounds(20 * ROUNDS, async (random) => {
    const layouts = unlessRefused(() => loadLayouts('fuzz.yaml', mutateText(random, example, words), PROTOCOLS, false));
    if (!layouts) return;
    const messages = await coop({ message: (message) => layouts.map((layout) => layout.apply(message)) });
    expect(
      messages
        .slice(-20)
        .map((message) => printer.print(message))
        .join(''),
    ).not.toMatch(CONTROL);
  });
});
