import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { readRecords } from '../src/index.js';
import { ANN, chat, login, SERVER } from './support/psp.js';
import { analyse, fixture, fixturePath, hasTool, playshark, scratch } from './support/run.js';
import { cat, u16be, u32, Wire, zeros } from './support/wire.js';

const file = scratch();
const fields = (...names) => ['-T', 'fields', ...names.flatMap((name) => ['-e', name])];
const rowsOf = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
const column = (...args) => rowsOf(playshark(...args).stdout).map((row) => row.join(' '));

async function records(capture, options) {
  const all = [];
  for await (const record of readRecords(capture, options)) all.push(record);
  return all;
}

/** A login in two segments on a port that says nothing, with another program's connection in between. */
function lateLogin() {
  const wire = new Wire();
  const { client, server } = wire.connect(`${ANN.ip}:1`, `${SERVER}:27312`);
  wire.connect('203.0.113.1:2', '203.0.113.2:22').client.send('SSH-2.0-private');
  client.send(cat(login(ANN)).subarray(0, 9));
  client.send(cat(login(ANN)).subarray(9), chat('hi'));
  server.reset();
  return wire;
}

describe('--packets', () => {
  test("adds the game's other packets in order, and none of another program", () => {
    expect(column(lateLogin(), '--packets', ...fields('frame.number', 'protocol', 'tcp.flags'))).toEqual([
      '1 tcp 0x0002',
      '2 tcp 0x0012',
      '3 tcp 0x0010',
      '8 tcp 0x0018',
      '9 adhocctl 0x0018',
      '9 adhocctl 0x0018',
      expect.stringMatching(/^10 tcp 0x00.4$/),
    ]);
  });

  test.each([
    'captures/psp-relay-midstream',
    'captures/psp-relay-other-ports-one-player',
    'captures/shadnet-coop-lossy',
  ])('keeps the messages of %s as they are, and sorts them among the packets', async (name) => {
    const [plain, all] = [await records(fixture(name)), await records(fixture(name), { packets: true })];
    const byFrame = (a, b) => a.frame.number - b.frame.number;
    expect(all).toEqual(all.toSorted(byFrame));
    expect(all.filter(({ frame }) => frame.len === undefined)).toEqual(plain.toSorted(byFrame));
  });

  test('is implied by a filter on packets, and by no other', () => {
    const shown = (filter) => column(lateLogin(), '-Y', filter, ...fields('frame.number'));
    expect(shown('tcp.flags.syn == 1')).toEqual(['1', '2']);
    expect(shown('tcp.flags & 4')).toEqual(['10']);
    expect(shown('tcp.len >= 0')).toEqual(['9', '9']);
  });

  test("shows another program's frame only by its number, and never its bytes", () => {
    const { stdout } = playshark(lateLogin(), '-Y', 'frame.number == 7', '-V', '-x');
    expect(stdout).toMatch(/^Frame 7: \[PSH, ACK\] Seq=1 Ack=1 Len=15$/m);
    expect(stdout).toContain('** '.repeat(15));
    expect(playshark(lateLogin(), '-Y', 'frame.number == 7', '-x', '--show-secrets').stdout).toContain(
      'SSH-2.0-private',
    );
  });

  test('shows a frame with no bytes', () => {
    expect(playshark(lateLogin().frame(zeros(0)), '-Y', 'frame.number == 11').stdout).toContain('a packet of 0 bytes');
  });

  test('-w writes the packets that a filter chose', () => {
    playshark(lateLogin(), '-Y', 'tcp.flags.syn == 1', '-w', file('syn.pcapng'));
    expect(column(file('syn.pcapng'), '--packets', ...fields('tcp.flags'))).toEqual(['0x0002', '0x0012']);
  });

  test.each([
    'dplay-search-port-closed',
    'pdp-fragments-lost',
    'ptp-connect-refused',
    'ptp-connect-unanswered',
    'nat-router',
  ])('every frame that the diagnosis of %s cites can be shown', async (name) => {
    const capture = fixture(`cases/diagnosis/${name}`);
    const { findings, steps } = (await analyse(capture)).diagnosis;
    const cited = [...new Set([...findings, ...steps].flatMap(({ frames }) => frames))].sort((a, b) => a - b);
    const shown = await records(capture, { filter: `frame.number in {${cited}}` });
    expect(cited.length).toBeGreaterThan(0);
    expect([...new Set(shown.map(({ frame }) => frame.number))]).toEqual(cited);
  });
});

describe('payloads', () => {
  test('tcp.payload masks the password and nothing else of a login', () => {
    const args = ['captures/shadnet-fault-wrong-password.pcap', '-Y', 'frame.number == 6', ...fields('tcp.payload')];
    const [[masked], [clear]] = [column(...args), column(...args, '--show-secrets')];
    expect(masked).toContain('**');
    expect(masked).toContain(Buffer.from('Eileen_Crow').toString('hex'));
    expect(clear).toMatch(new RegExp(`^${masked.replaceAll('*', '.')}$`));
  });

  test('data.data is the undecoded payload of any carrier, and no decoded one', () => {
    const args = fields('pdp.data', 'ptp.data', 'matching.data', 'data.data');
    const rows = rowsOf(playshark('captures/psp-p2p.pcapng', '-Y', 'data.data', ...args).stdout);
    expect(rows.length).toBeGreaterThan(50);
    for (const row of rows) expect(row[3]).toBe(row.slice(0, 3).join(''));
    expect(column('captures/lotr2-constructed.pcap', '-Y', 'lotr2.type == CHAT && data.data')).toEqual([]);
  });

  test('a command that reads once refuses them', () => {
    expect(playshark('infer', lateLogin(), '-Y', 'len(tcp.payload) > 1')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('data.data'),
    });
  });
});

/** The same packets in Linux's cooked framing. */
function cooked(wire) {
  for (const packet of wire.packets)
    packet.bytes = cat(zeros(2), u16be(1), u16be(6), zeros(8), packet.bytes.subarray(12));
  const bytes = wire.pcap();
  u32(113).copy(bytes, 20);
  return bytes;
}

/** The same packets over IPv6. */
function overIpv6(wire) {
  const widened = (address) => cat(0x20, 1, 0x0d, 0xb8, zeros(8), address);
  for (const packet of wire.packets) {
    const [link, ip, rest] = [[0, 12], [14, 34], [34]].map((range) => packet.bytes.subarray(...range));
    const ends = [widened(ip.subarray(12, 16)), widened(ip.subarray(16))];
    packet.bytes = cat(link, u16be(0x86dd), 0x60, zeros(3), u16be(rest.length), ip[9], 57, ends, rest);
  }
  return wire.pcap();
}

describe.skipIf(!hasTool('tshark'))("the values are tshark's", () => {
  const NAMES =
    `frame.number frame.len frame.time frame.time_delta eth.src eth.dst ip.ttl ip.len ip.id ipv6.hlim tcp.len
    tcp.seq tcp.ack tcp.flags tcp.flags.syn tcp.flags.ack tcp.flags.fin tcp.flags.reset tcp.flags.push
    tcp.analysis.retransmission tcp.analysis.out_of_order tcp.analysis.lost_segment tcp.payload udp.length udp.payload
    icmp.type icmp.code frame.protocols`.split(/\s+/);
  // Later versions of tshark spell booleans out, and each program has its own dissectors above the transport.
  const comparable = (row) =>
    row.map((cell) => ({ True: '1', False: '0' })[cell] ?? cell.replace(/(:tcp|:udp):.*|:data$/, '$1'));

  test.each([
    ['Ethernet and retransmissions', () => fixturePath('captures/shadnet-coop-lossy')],
    ['fragments', () => fixturePath('captures/psp-p2p')],
    ['lost fragments', () => fixturePath('cases/diagnosis/pdp-fragments-lost')],
    ['ICMP errors', () => fixturePath('cases/diagnosis/dplay-search-port-closed')],
    ['a cooked capture', () => file('cooked.pcap', cooked(lateLogin()))],
    ['IPv6', () => file('ipv6.pcap', overIpv6(lateLogin()))],
  ])('over %s', { timeout: 30_000 }, (_, path) => {
    const options = { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28, env: { ...process.env, TZ: 'UTC' } };
    const theirs = rowsOf(execFileSync('tshark', ['-r', path(), ...fields(...NAMES)], options)).map(comparable);
    const ours = rowsOf(playshark(path(), '--packets', '--show-secrets', ...fields(...NAMES)).stdout).map(comparable);
    expect(ours.length).toBeGreaterThan(5);
    expect(ours).toEqual(ours.map(([frame]) => theirs[frame - 1]));
  });
});
