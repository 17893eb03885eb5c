// One capture or folder: npx vitest run test/manifests.test.ts -t ppsspp/kick

import { describe, expect, test } from 'vitest';
import { ENTRIES, FIXTURE_FILES, loggedRecords } from './support/manifests.js';
import { analyse, ask, dissect, expertIds, fixture, recordsOf, scrubbed, shownText } from './support/run.js';

const pattern = (source) => new RegExp(source, 'iu');
const wordsOf = ({ id, message, advice }) => `${id}: ${message} ${advice}`;
const faultIds = ({ faults }) => [...new Set(faults.map(({ id }) => id))];

/** The logs give each direction's order, but not how the directions interleave. */
function byDirection(records, layerKeys) {
  const directions = {};
  for (const record of records.filter((each) => layerKeys.some((key) => key in each))) {
    const { ip, tcp, udp } = record;
    const { srcport, dstport } = tcp ?? udp;
    const direction = `${tcp ? 'TCP' : 'UDP'} ${ip.src}:${srcport} to ${ip.dst}:${dstport}`;
    directions[direction] ??= [];
    directions[direction].push(record);
  }
  return directions;
}

/** The values that `bytes` holds as text, as UTF-16, in a JSON string, or in hex, which a dump breaks into rows. */
function leaked(values, bytes) {
  const unspaced = bytes.toString('latin1').replaceAll(' ', '');
  return values.filter((value) => {
    const encodings = [Buffer.from(value), Buffer.from(value, 'utf16le')];
    const hexRuns = encodings.flatMap((encoded) => encoded.toString('hex').match(/.{16}/g) ?? []);
    const spellings = [...encodings, JSON.stringify(value).slice(1, -1)];
    return spellings.some((each) => bytes.includes(each)) || hexRuns.some((run) => unspaced.includes(run));
  });
}

/** The values that a capture holds, in its bytes or once it is decoded. */
async function heldIn(bytes, values, options) {
  const decoded = JSON.stringify(await recordsOf(bytes, { ...options, showSecrets: true }));
  return leaked(values, Buffer.concat([bytes, Buffer.from(decoded)]));
}

/** Values that were never there would be hidden by any program. */
const expectPresent = async (values, capture, options) =>
  expect(await heldIn(fixture(capture), values, options), 'the values in the original').not.toEqual([]);

/** By manifest key. Each gets the key's value, the capture as `analyse` read it, and the manifest's entry. */
const CHECKS = {
  async records(layerKeys, _, entry) {
    const logged = byDirection(loggedRecords(entry), layerKeys);
    const decoded = byDirection(await recordsOf(entry.capture, { ...entry.options, showSecrets: true }), layerKeys);
    expect(Object.keys(decoded).sort()).toEqual(Object.keys(logged).sort());
    expect(decoded).toMatchObject(logged);
  },
  async messages(counts, _, { capture, options }) {
    for (const [filter, count] of Object.entries(counts))
      expect((await dissect(capture, { ...options, filter })).messages.length, filter).toBe(count);
  },
  players(names, { summary }) {
    expect(summary.players.map(({ name }) => name).sort()).toEqual(names.toSorted());
  },
  outcome(allowed, { diagnosis }) {
    expect([allowed].flat(), diagnosis.headline).toContain(diagnosis.outcome);
  },
  faults(ids, result) {
    expect(faultIds(result)).toEqual(ids);
  },
  firstFault({ says = '', names = [], once, ...fields }, { faults }) {
    const [first] = faults;
    expect(first).toMatchObject({ ...fields, players: expect.arrayContaining(names) });
    expect(wordsOf(first)).toMatch(pattern(says));
    if (once) expect(faults.filter(({ id }) => id === first.id)).toHaveLength(1);
  },
  proved(ids, { faults }) {
    expect(faultIds({ faults: faults.filter(({ certainty }) => certainty === 'proved') })).toEqual(ids);
  },
  mentions(source, { diagnosis }) {
    expect([diagnosis.headline, ...diagnosis.findings.map(wordsOf)].join('\n')).toMatch(pattern(source));
  },
  never(source, { diagnosis, summary }) {
    const sentences = [...diagnosis.findings.map(wordsOf), ...summary.timeline.map(({ text }) => text)];
    expect(sentences.filter((sentence) => pattern(source).test(sentence))).toEqual([]);
  },
  async verdicts(allowed, _, { capture }) {
    const results = await ask(capture);
    for (const [id, verdicts] of Object.entries(allowed)) expect([verdicts].flat(), id).toContain(results[id].verdict);
  },
  async hidden(values, _, { capture, options }) {
    await expectPresent(values, capture, options);
    expect(leaked(values, Buffer.from(await shownText(capture, options)))).toEqual([]);
  },
  async scrubbed(values, _, { capture, options }) {
    await expectPresent(values, capture, options);
    expect(await heldIn((await scrubbed(capture, options)).bytes, values, options)).toEqual([]);
  },
  async secrets(values, result, entry) {
    await CHECKS.hidden(values, result, entry);
    await CHECKS.scrubbed(values, result, entry);
  },
  async scrubKeepsFaults(isKept, result, { capture, options }) {
    const copy = await analyse((await scrubbed(capture, options)).bytes, options);
    expect(faultIds(copy).join() === faultIds(result).join(), `the copy has ${faultIds(copy)}`).toBe(isKept);
  },
};

describe('a capture gives what its manifest expects', () => {
  for (const entry of ENTRIES)
    test(`${entry.name} (${entry.family}): ${entry.truth}`, async () => {
      const result = await analyse(entry.capture, entry.options);
      expect(result.failure).toBeUndefined();
      expect(expertIds(result.records)).not.toContain('playshark.bug');
      for (const [key, value] of Object.entries(entry.expected)) {
        expect(Object.keys(CHECKS)).toContain(key);
        await CHECKS[key](value, result, entry);
      }
    });
});

test('every capture and every log has an entry that states its truth', () => {
  const named = (entries) => entries.map(({ name }) => name);
  const stems = (ending) => FIXTURE_FILES.filter((path) => ending.test(path)).map((path) => path.replace(ending, ''));
  expect(named(ENTRIES.filter(({ truth }) => !truth))).toEqual([]);
  expect(stems(/\.pcap(ng)?(\.gz)?$/).filter((stem) => !named(ENTRIES).includes(stem))).toEqual([]);
  expect(named(ENTRIES.filter(({ expected }) => expected.records)).sort()).toEqual(
    stems(/\.expected\.ndjson\.gz$/).sort(),
  );
});

test('a leak is seen in each spelling', () => {
  const secret = 'correct "horse"';
  const dump = Buffer.from(secret).toString('hex').replace(/../g, '$& ');
  for (const shown of [secret, JSON.stringify(secret), dump, Buffer.from(secret, 'utf16le')])
    expect(leaked([secret, 'other'], Buffer.from(shown))).toEqual([secret]);
});
