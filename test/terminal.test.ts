import { spawnSync } from 'node:child_process';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { PLAIN } from '../src/output/palette.js';
import { tableText } from '../src/output/table.js';
import { clipped, folded } from '../src/output/width.js';
import { ANN, BOB, gather } from './support/psp.js';
import { BIN, playshark, ROOT, scratch } from './support/run.js';
import { cat, Wire } from './support/wire.js';

const file = scratch();

const RELAY = 'captures/psp-relay-enet-loss.pcap';
const AS_TERMINAL = `data:text/javascript,for (const stream of [process.stdout, process.stderr]) Object.assign(stream, { isTTY: true, columns: 80 })`;

function onTerminal(...args) {
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', AS_TERMINAL, BIN, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1' },
  });
  // A slow run also draws a progress bar there.
  return stdout || stderr;
}

test.each([
  [RELAY],
  [RELAY, '-c', '110', '-V', '-x'],
  ['summary', RELAY, '--all'],
  ['diagnose', RELAY],
  ['stats', RELAY],
  ['compare', RELAY, 'captures/psp-fault-port-offset.pcap'],
  ['questions', RELAY, '--all'],
  ['infer', RELAY],
  ['follow', RELAY],
  ['fields'],
  ['--help'],
  ['questions', '--help'],
  ['fields', 'no-such-protocol'],
])('%s %s fits 80 columns', (...args) => {
  const lines = onTerminal(...args).split('\n');
  expect(lines.length).toBeGreaterThan(2);
  expect(lines.filter((line) => stringWidth(line) > 80)).toEqual([]);
});

test('lines name the players, even those whose login the filter leaves out', () => {
  expect(onTerminal(RELAY, '-Y', 'adhocctl', '-c', '101')).toMatch(
    /ゆきんこ★ → server +adhocctl ゆきんこ★: よろしく！/,
  );
  expect(onTerminal(RELAY, '-Y', 'adhocctl.type == CHAT')).toMatch(/^ +93 +3\.365 Marlowe → server /);
});

test("a packet's line has its own direction, and the ports of unknown ends", () => {
  const lines = onTerminal('captures/shadnet-coop-lossy.pcap', '--packets');
  expect(lines).toMatch(/ 2 +0\.000 127\.0\.0\.10:31313 → 127\.0\.0\.21:54637 tcp/);
  expect(lines).toMatch(/ 143 +3\.149 Eileen_Crow → server/);
});

test('a route stands once in its line, also where a name has a space or an arrow', () => {
  const [ann, bob] = [
    { ...ANN, name: 'Ann → A' },
    { ...BOB, name: 'Big Bob' },
  ];
  const wire = new Wire();
  gather(wire, [ann, bob]);
  for (let count = 0; count < 4; count++) wire.udp(`${ann.ip}:10001`, `${bob.ip}:10001`, 'move');
  expect(onTerminal(file('names.pcap', wire), '-Y', 'pdp')).toMatch(
    /^ +\d+ +[\d.]+ Ann → A:10001 → Big Bob:10001 pdp 4 bytes/,
  );
});

test('a packet of no flow has a line', () => {
  const wire = new Wire().ip('192.0.2.1', '192.0.2.2', 1, cat(8, 0, 0, 0, 0, 0, 0, 0));
  wire.udp('192.0.2.1:1', '192.0.2.2:9000', 'x');
  const args = [file('ping.pcap', wire), '-d', 'udp.port==9000,data', '-Y', 'icmp || data'];
  expect(onTerminal(...args)).toMatch(/192\.0\.2\.1 → 192\.0\.2\.2 /);
});

test('piped lines keep their addresses and their length', () => {
  expect(playshark(RELAY, '-c', '3').stdout).toContain(
    '    3    0.017291       127.0.0.2:40100 → 127.0.0.1:27312       adhocctl Marlowe logs in to play ULUS99107, as 02:1f:a7:30:11:0a\n',
  );
});

test('raw bytes do not go to a terminal, and JSON is not folded', () => {
  for (const more of [[], ['-w', '-']])
    expect(onTerminal('follow', RELAY, '-T', 'raw', '--stream', '1', ...more)).toMatch(/^playshark: raw bytes could/);
  expect(onTerminal('fields', 'relay', '-T', 'json')).toBe(playshark('fields', 'relay', '-T', 'json').stdout);
});

test('folding loses no character, and counts wide ones twice', () => {
  const line = `  name  ${'ゆきんこ'.repeat(30)} and the end`;
  const rows = folded(line, 41).split('\n');
  expect(Math.max(...rows.map(stringWidth))).toBeLessThanOrEqual(41);
  expect(rows.join('').replaceAll(' ', '')).toBe(line.replaceAll(' ', ''));
  expect(clipped('ゆきんこ', 6)).toBe('ゆき…');
});

test('a table folds its widest column, and keeps the indent of a cell', () => {
  const table = { head: ['step', 'who'], rows: [['  join a group', 'ゆきんこ']] };
  expect(tableText(table, { ...PLAIN, columns: 22 })).toBe('  step      who\n    join a  ゆきんこ\n    group\n');
});
