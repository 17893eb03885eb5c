import { execFileSync } from 'node:child_process';
import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  CaptureError,
  diagnose,
  infer,
  questions,
  readRecords,
  report,
  scrub,
  select,
  summarize,
  UsageError,
} from '../src/index.js';
import { ANN, chat, login } from './support/psp.js';
import { BIN, bundled, playshark, ROOT } from './support/run.js';
import { Wire } from './support/wire.js';

const PATH = join(ROOT, 'captures', 'psp-p2p.pcapng');

async function collect(source, options, records = []) {
  for await (const record of readRecords(source, options)) records.push(record);
  return records;
}

test('a path, bytes and a stream all give the records of -T json', async () => {
  const printed = JSON.parse(playshark(PATH, '-T', 'json', '-Y', 'matching').stdout);
  expect(printed.length).toBeGreaterThan(10);
  for (const source of [PATH, new Uint8Array(bundled('psp-p2p')), createReadStream(PATH)])
    expect(await collect(source, { filter: 'matching' })).toEqual(printed);
});

test('damage is thrown after the records before it', async () => {
  const records = [];
  await expect(collect(bundled('psp-p2p').subarray(0, 5001), {}, records)).rejects.toBeInstanceOf(CaptureError);
  expect(records[0].adhocctl.nickname).toBe('Marlowe');
});

test('a missing file and a wrong filter are told apart', async () => {
  await expect(collect('absent.pcap')).rejects.toBeInstanceOf(CaptureError);
  await expect(collect(PATH, { filter: 'relay.prot' })).rejects.toBeInstanceOf(UsageError);
});

test('leaving the loop closes the input', async () => {
  const stream = createReadStream(PATH, { highWaterMark: 1024 });
  for await (const _ of readRecords(stream)) break;
  expect(stream.destroyed).toBe(true);
});

test('what was lost is reported', async () => {
  const wire = new Wire();
  wire.connect('192.0.2.10:40000', '192.0.2.1:27312').client.send(login(ANN)).lose(chat('lost')).send(chat('next'));
  const notices = [];
  await collect(wire.pcap(), { onNotice: ({ message }) => notices.push(message) });
  expect(notices.join()).toContain('lacks 65 bytes');
});

async function written(task, source, options) {
  const parts = [];
  await task(source, { write: (bytes) => parts.push(bytes) }, options);
  return Buffer.concat(parts);
}

test('each task gives the JSON of its command', async () => {
  const printed = (command) => JSON.parse(playshark(command, PATH, '-T', 'json').stdout);
  expect(await summarize(PATH)).toEqual(printed('summary'));
  expect(await diagnose(new Blob([bundled('psp-p2p')]))).toEqual(printed('diagnose'));
  expect(await questions({ [PATH]: PATH })).toEqual(printed('questions'));
  expect(await infer(PATH)).toMatchObject(printed('infer'));
}, 60_000);

test("select and report write their commands' bytes, also from a stream that can be read only once", async () => {
  const command = (...args) => execFileSync(process.execPath, [BIN, ...args], { stdio: 'pipe', maxBuffer: 2 ** 24 });
  const selected = await written(select, createReadStream(PATH), { filter: 'matching' });
  expect(selected.equals(command(PATH, '-Y', 'matching', '-w', '-'))).toBe(true);
  const page = await written(report, createReadStream(PATH), { title: 'psp-p2p.pcapng' });
  expect(page.equals(command('report', PATH, '-o', '-'))).toBe(true);
}, 60_000);

test('a damaged capture gives a result only to a caller that hears of the damage', async () => {
  const cut = bundled('psp-p2p').subarray(0, 5001);
  await expect(summarize(cut)).rejects.toBeInstanceOf(CaptureError);
  const heard = [];
  const { players } = await summarize(cut, { onDamage: (error) => heard.push(error) });
  expect([players[0].name, heard]).toEqual(['Marlowe', [expect.any(CaptureError)]]);
  await expect(summarize(Buffer.from('no capture'), { onDamage() {} })).rejects.toBeInstanceOf(CaptureError);
});

test('an abort in any pass of scrub throws, and the sink gets nothing', async () => {
  for (const last of [1, 2, 3]) {
    const controller = new AbortController();
    const parts = [];
    const options = {
      signal: controller.signal,
      onProgress: ({ pass }) => pass === last && controller.abort('enough'),
    };
    await expect(scrub(PATH, { write: (bytes) => parts.push(bytes) }, options)).rejects.toBe('enough');
    expect(parts).toEqual([]);
  }
});

test('an abort ends the wait for a silent stream', async () => {
  const silent = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  await expect(diagnose(silent, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('wrong arguments are refused', async () => {
  await expect(written(scrub, PATH, { keep: ['nicknames'] })).rejects.toBeInstanceOf(UsageError);
  await expect(questions(PATH)).rejects.toBeInstanceOf(UsageError);
  await expect(diagnose(PATH, { layoutTexts: { mine: 'not: [a layout' } })).rejects.toThrow(/mine/);
});

const EXAMPLES = [...readFileSync(join(ROOT, 'docs/library.md'), 'utf8').matchAll(/```js\r?\n(.*?)```/gs)];

test.each(EXAMPLES.map(([, code]) => code))(
  'example %# of the manual prints what its comments say',
  (code) => {
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', code], {
      cwd: ROOT,
      encoding: 'utf8',
    });
    expect(printed.trim().split('\n')).toEqual(code.match(/(?<=^\/\/ ).*/gm));
  },
  60_000,
);
