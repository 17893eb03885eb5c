import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { ANN, chat, login, SERVER } from './support/psp.js';
import { BIN, bundled, playshark, recordsOf } from './support/run.js';
import { Wire } from './support/wire.js';

const GAME = 'captures/lotr2-constructed.pcap';

describe('golden outputs; refresh them with `npm test -- -u`', () => {
  test.each([
    ['lotr2-lines', [GAME]],
    ['psp-lines', ['captures/psp-fault-shared-ip.pcap']],
    ['psp-tree-and-bytes', ['captures/psp-fault-shared-ip.pcap', '-V', '-x']],
    ['psp-records', ['captures/psp-fault-shared-ip.pcap', '-T', 'ndjson']],
  ])('%s', async (name, args) => {
    const { status, stdout, stderr } = playshark(...args);
    expect([status, stderr]).toEqual([0, '']);
    await expect(stdout).toMatchFileSnapshot(`golden/${name}.txt`);
  });
});

test('-T json is one array of the records that the engine makes, from a file or a pipe', async () => {
  const records = await recordsOf(bundled('lotr2-constructed.pcap'));
  expect(JSON.parse(playshark(GAME, '-T', 'json').stdout)).toEqual(records);
  expect(JSON.parse(playshark('dissect', bundled('lotr2-constructed.pcap'), '-T', 'json').stdout)).toEqual(records);
});

test('-O opens only the layers that it names', () => {
  const { stdout } = playshark(GAME, '-O', 'lotr2');
  expect(stdout).toContain(
    'DirectPlay (dplay): PLAYER_MESSAGE\nLords of the Realm 2 (lotr2): CHAT\n       28+1  opcode: CHAT (6)',
  );
  expect(playshark(GAME, '-O', 'lotr3')).toMatchObject({ status: 1, stdout: '' });
});

test('colour is for terminals, or for those who ask', () => {
  expect(playshark(GAME).stdout).not.toContain('\x1b[');
  expect(playshark(GAME, '--color', 'always').stdout).toContain('\x1b[');
});

test('captured text cannot repaint a terminal', () => {
  const wire = new Wire();
  wire
    .connect(`${ANN.ip}:1`, `${SERVER}:27312`)
    .client.send(login({ ...ANN, name: 'a\x1b[2J\u009b\u202e' }), chat('b\r\nc'));
  for (const flags of [[], ['-V', '-x'], ['-T', 'ndjson']]) {
    const { stdout } = playshark(wire, ...flags);
    expect(stdout).toContain('b\\r\\nc');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

test('a cut file prints what came before, then one line, and exits 2', () => {
  const { status, stdout, stderr } = playshark(bundled('lotr2-constructed.pcap').subarray(0, 3000), '-T', 'json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).length).toBeGreaterThan(5);
  expect(stderr).toMatch(/^playshark: standard input: the file is cut short after packet \d+\n$/);
});

test('a missing file exits 2, and a wrong command line 1', () => {
  expect(playshark('nowhere.pcap')).toEqual({
    status: 2,
    stdout: '',
    stderr: 'playshark: nowhere.pcap: cannot be read: no such file or directory\n',
  });
  expect(playshark(GAME, '-T', 'xml').status).toBe(1);
  expect(playshark(GAME, '-d', 'tcp.port==1,nothing').status).toBe(1);
});

test('a capture with no game says what it holds, and -d then shows it', () => {
  const wire = new Wire().udp('192.0.2.1:50000', '192.0.2.2:9000', 'hello');
  expect(playshark(wire)).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('-d udp.port==9000,data'),
  });
  expect(playshark(wire, '-d', 'udp.port==9000,data').stdout).toContain('5 bytes: 68656c6c6f');
});

test('a closed pipe ends the run quietly', async () => {
  const child = spawn(process.execPath, [BIN, '-', '-V', '-x']);
  child.stdin.on('error', () => {}).end(bundled('psp-relay-midstream.pcap'));
  child.stdout.once('data', () => child.stdout.destroy());
  const errors = child.stderr.toArray();
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(await errors).toEqual([]);
});
