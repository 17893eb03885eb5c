import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CaptureError, readRecords, UsageError } from '../src/index.js';
import { ANN, chat, login } from './support/psp.js';
import { bundled, playshark, ROOT } from './support/run.js';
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
