import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { grow } from '../scripts/grow.js';
import { EVERY_ROW } from '../src/output/view/source.js';
import { openCaptures } from '../src/page/worker/open.js';
import { dissect, fixturePath, scratch } from './support/run.js';

const path = scratch()('long.pcap');
let bytes;
let source;
let expected;

// More messages than the worker keeps the trees of.
beforeAll(async () => {
  await grow(fixturePath('captures/psp-relay-midstream'), 20_000, path);
  bytes = readFileSync(path);
  source = (await openCaptures([new File([bytes], 'long.pcap')], () => {})).messages;
  expected = (await dissect(bytes)).messages;
}, 60_000);

async function messageRows(query) {
  const { rows } = await source.list(query);
  return (await source.rows(query, 0, rows)).filter(({ isEvent }) => !isEvent);
}
const brief = ({ frame, info }) => `${frame.number ?? frame} ${info}`;

test('every message is listed, and a filter passes what -Y does', async () => {
  expect(expected.length).toBeGreaterThan(6000);
  expect((await messageRows(EVERY_ROW)).map(brief)).toEqual(expected.map(brief));
  const filter = 'frame.number > 15000 && ip.ttl > 0';
  const { messages } = await dissect(bytes, { filter });
  expect(messages.length).toBeGreaterThan(0);
  expect((await messageRows({ filter, search: '' })).map(brief)).toEqual(messages.map(brief));
  expect(await source.list({ filter: 'relay.nonsense', search: '' })).toHaveProperty('mistake');
}, 60_000);

test("a row's bytes are its own, after steps forward and back", async () => {
  const rows = await messageRows(EVERY_ROW);
  for (const at of [1500, 4000, rows.length - 1, 0, 5200]) {
    const { dumps } = await source.detail(rows[at].id);
    expect(dumps[0].hex).toBe(expected[at].source.bytes.toString('hex'));
  }
}, 60_000);

test('a search gives way to the next one, which also finds text that only a tree has', async () => {
  const [first, second] = await Promise.all(
    ['no such words', '(relay)'].map((search) => source.list({ filter: '', search })),
  );
  expect(first.mistake).toMatch(/Stopped/);
  expect(second.rows).toBe(expected.filter((message) => message.layer('relay')).length);
}, 60_000);
