import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { browserBundle } from '../scripts/browser.js';
import { BIN, playshark, ROOT, recordsOf } from './support/run.js';

const pathOf = (name) => join(ROOT, 'captures', name);
const printed = (...args) => JSON.parse(playshark(...args, '-T', 'json').stdout);

/** Only what every worker has: no `process`, `Buffer` or `require`, and no code made from strings. */
const worker = createContext(
  { TextDecoder, TextEncoder, URL, crypto, setTimeout },
  { codeGeneration: { strings: false } },
);

beforeAll(async () => runInContext(await browserBundle(), worker), 60_000);

/** Runs an expression in the worker, where `capture` holds the bytes, and brings its value back as JSON. */
async function inWorker(bytes, expression) {
  worker.handed = bytes;
  const code = `(async (capture) => JSON.stringify(await ${expression}))(new Uint8Array(handed))`;
  return JSON.parse(await runInContext(code, worker));
}

const CAPTURES = [
  'psp-fault-port-offset.pcap',
  'psp-status-pages.pcapng',
  'shadnet-fault-wrong-password.pcap',
  'http-summon-cross-map.pcapng',
  'lotr2-constructed.pcap',
];

test.each(CAPTURES)("diagnose gives the command's result on %s", async (name) => {
  const path = pathOf(name);
  expect(await inWorker(readFileSync(path), 'playshark.diagnose(capture)')).toEqual(printed('diagnose', path));
});

/** Some stand-ins are random: those of addresses and chat, which the test keeps, and those of sessions. */
const steadyRecords = async (capture) =>
  JSON.parse(JSON.stringify(await recordsOf(capture), (key, value) => (key === 'instance_guid' ? 'random' : value)));

test.each(CAPTURES)("scrub gives the command's copy of %s", async (name) => {
  const scrubbing = `(async (parts) => {
    await playshark.scrub(capture, { write: (part) => parts.push([...part]) }, { keep: ['ips', 'chat'] });
    return parts.flat();
  })([])`;
  const copy = Buffer.from(await inWorker(readFileSync(pathOf(name)), scrubbing));
  const command = execFileSync(process.execPath, [BIN, 'scrub', pathOf(name), '--keep', 'ips,chat', '-w', '-'], {
    stdio: 'pipe',
  });
  const records = await steadyRecords(copy);
  expect(records.length).toBeGreaterThan(0);
  expect(records).toEqual(await steadyRecords(command));
});

test('a gzipped capture and a filter work there too', async () => {
  const path = pathOf('lotr2-constructed.pcap');
  const filter = 'lotr2.text matches "TAX" && ip.src == 192.0.2.0/24';
  const reading = `(async (records) => {
    for await (const record of playshark.readRecords(capture, { filter: '${filter}' })) records.push(record);
    return records;
  })([])`;
  const records = await inWorker(gzipSync(readFileSync(path)), reading);
  expect(records.length).toBeGreaterThan(0);
  expect(records).toEqual(printed(path, '-Y', filter));
});
