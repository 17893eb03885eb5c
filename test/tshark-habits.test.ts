import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ANN, chat, login, SERVER } from './support/psp.js';
import { BIN, bundled, hasTool, playshark, scratch } from './support/run.js';
import { Wire } from './support/wire.js';

const GAME = 'captures/lotr2-constructed.pcap';
const file = scratch();
const fields = (...names) => ['-T', 'fields', ...names.flatMap((name) => ['-e', name])];

describe('-T fields', () => {
  const roster = [
    GAME,
    '-Y',
    'lotr2.type == ROSTER && lotr2.copy == 1',
    ...fields('lotr2.player_count', 'lotr2.tick', 'lotr2.players.slot'),
  ];
  test.each([
    [[], '2\t\t1,2,3,4,5\n'],
    [['header=y', 'separator=,'], 'lotr2.player_count,lotr2.tick,lotr2.players.slot\n2,,"1,2,3,4,5"\n'],
    [['quote=d', 'occurrence=l', 'separator=/s'], '"2"  "5"\n'],
    [['quote=n', 'separator=,'], '2,,1,2,3,4,5\n'],
    [['aggregator=+'], '2\t\t1+2+3+4+5\n'],
  ])('with %j', (options, expected) => {
    expect(playshark(...roster, ...options.flatMap((option) => ['-E', option])).stdout).toBe(expected);
  });

  test('a spreadsheet gets text, never a formula or an extra cell', () => {
    const wire = new Wire();
    wire
      .connect(`${ANN.ip}:1`, `${SERVER}:27312`)
      .client.send(login(ANN), ['=1+1', ' @x', '-2+3', 'a,"b"\nc', 'a;=b', '-5'].map(chat));
    const { stdout } = playshark(wire, '-Y', 'adhocctl.message', ...fields('adhocctl.message'), '-E', 'separator=,');
    expect(stdout.split('\n')).toEqual(["'=1+1", "' @x", "'-2+3", '"a,""b""\\nc"', '"a;=b"', '-5', '']);
  });

  test.each([[fields('lotr2.tik')], [fields()], [['-e', 'info']], [[...fields('info'), '-E', 'quote=x']]])(
    '%j is refused',
    (flags) => {
      expect(playshark(GAME, ...flags)).toMatchObject({ status: 1, stdout: '' });
    },
  );
});

test('-r names the file, and -c counts packets', () => {
  expect(playshark('-r', GAME, '-n', '-c', '5', ...fields('frame.number')).stdout).toBe('1\n5\n');
});

test.each([
  ['r', '0.004000'],
  ['d', '0.001000'],
  ['dd', '0.004000'],
  ['e', '1700000000.005000'],
  ['a', '22:13:20.005000'],
  ['ad', '2023-11-14 22:13:20.005000'],
])('-t %s', (format, time) => {
  expect(playshark(GAME, '-c', '5', '-t', format).stdout.split('\n')[1]).toContain(` ${time} `);
});

test('-q prints nothing, and -2 changes nothing', () => {
  expect(playshark(GAME, '-q')).toMatchObject({ status: 0, stdout: '' });
  expect(playshark('-2', GAME)).toEqual(playshark(GAME));
});

test("-T json -e has tshark's shape", () => {
  const { stdout } = playshark(GAME, '-c', '1', '-T', 'json', '-e', 'frame.number', '-e', 'ip.addr', '-e', 'tcp.len');
  const layers = { 'frame.number': ['1'], 'ip.addr': [expect.any(String), expect.any(String)] };
  expect(JSON.parse(stdout)).toEqual([
    { _index: 'packets-2023-11-14', _type: 'doc', _score: null, _source: { layers } },
  ]);
});

test('-d takes ranges, and inner protocols', () => {
  const wire = new Wire();
  wire.connect(`${ANN.ip}:1`, `${SERVER}:7002`).client.send(login(ANN, 'bad code!'));
  expect(playshark(wire).stdout).toBe('');
  expect(playshark(wire, '-d', 'tcp.port==7000-7005,adhocctl').stdout).toContain('Ann logs in');
  expect(playshark(new Wire().udp(`${ANN.ip}:1`, `${SERVER}:2`, 9), '-d', 'udp.port==2,matching').stdout).toContain(
    'BYE',
  );
});

test.each([
  [['-i', 'eth0'], 'tcpdump -U -w -'],
  [[GAME, '-z', 'conv,tcp'], 'playshark summary'],
  [[GAME, '-T', 'ek'], '-T ndjson'],
  [[GAME, '--export-objects', 'http,out'], 'playshark follow'],
  [[GAME, '-Y', 'tcp.analysis.ack_rtt > 1'], 'playshark stats'],
  [[GAME, ...fields('http.request.uri')], 'http.path'],
  [['sumary', GAME], 'did you mean summary?'],
])('%j names the nearest thing', (args, nearest) => {
  expect(playshark(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(nearest) });
});

test("a filter that names enet shows ENet's acknowledgements", () => {
  expect(playshark('captures/psp-relay-enet-loss.pcap', '-c', '9', '-Y', 'enet').stdout).toContain('acknowledges');
});

test('fields lists names, types and meanings', () => {
  expect(playshark('fields', 'lotr2').stdout).toMatch(/^lotr2\.checksum_ok +boolean +whether checksum is that sum$/m);
  expect(playshark('fields', 'lotr').stderr).toContain('did you mean lotr2?');
});

test('a live pipe is printed as it arrives, and Ctrl-C leaves valid JSON', async () => {
  const child = spawn(process.execPath, [BIN, '-', '-T', 'json']);
  child.stdin.write(bundled('lotr2-constructed.pcap').subarray(0, 3000));
  const chunks = [];
  await once(
    child.stdout.on('data', (chunk) => chunks.push(chunk)),
    'data',
  );
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(JSON.parse(Buffer.concat(chunks).toString()).length).toBeGreaterThan(5);
});

describe('-w', () => {
  const chosen = (path, filter) =>
    JSON.parse(playshark(path, '-Y', filter, '-T', 'json').stdout).map((record) => [
      record.frame.time_epoch,
      record.protocol,
      record[record.protocol].type,
      record[record.protocol].data,
    ]);

  test.each([
    ['lotr2-constructed.pcap', 'lotr2.type == CHAT'],
    ['psp-p2p.pcapng', 'pdp.length > 1500 || ptp.length < 20 || matching.type == BYE'],
    [
      'psp-relay-other-ports-one-player.pcapng',
      'matching.type == PING || relay.type == PTP_DATA || adhocctl.type == CHAT',
    ],
    ['psp-relay-enet-loss.pcap', 'relay.length > 1400'],
    ['shadnet-coop-lossy.pcap', 'shadnet.length > 20000 || shadp2p.length == 15'],
    ['http-bbsc-signup.pcap', 'bbsc.ok'],
  ])('keeps what it takes to decode the chosen messages again: %s', (name, filter) => {
    const [input, output] = [`captures/${name}`, file(`${name}.out`)];
    expect(playshark(input, '-Y', filter, '-w', output)).toMatchObject({ status: 0, stdout: '' });
    expect(chosen(input, filter).length).toBeGreaterThan(0);
    expect(chosen(output, filter).sort()).toEqual(chosen(input, filter).sort());
  });

  test.skipIf(!hasTool('tshark'))('Wireshark shows each info as a comment, from a pipe too', () => {
    playshark(bundled('lotr2-constructed.pcap'), '-Y', 'lotr2.text && lotr2.copy == 1', '-w', file('chat.pcapng'));
    const comments = execFileSync('tshark', ['-r', file('chat.pcapng'), '-T', 'fields', '-e', 'frame.comment'], {
      encoding: 'utf8',
      stdio: 'pipe',
    });
    expect(comments.split('\n').filter(Boolean)).toEqual([
      'Brynhild: ready when you are',
      'Aldous: then let the taxes begin',
    ]);
  });

  test('points to scrub only when the packets hold secrets', () => {
    const warning = (filter) =>
      playshark('captures/shadnet-fault-room-full.pcap', '-Y', filter, '-w', file('room.pcapng')).stderr;
    expect(warning('shadnet.type == LOGIN')).toContain('playshark scrub');
    expect(warning('shadstun')).not.toContain('scrub');
  });

  test('never overwrites its input, under any name', () => {
    const input = file('input.pcap', bundled('lotr2-constructed.pcap'));
    linkSync(input, file('link.pcap'));
    for (const output of [input, file('link.pcap')]) expect(playshark(input, '-w', output).status).toBe(1);
    expect(readFileSync(input).equals(bundled('lotr2-constructed.pcap'))).toBe(true);
  });
});

test('-T fields prints each time and frame number as JSON does', () => {
  const capture = bundled('psp-relay-enet-loss');
  const records = JSON.parse(playshark(capture, '-T', 'json').stdout);
  expect(playshark(capture, '-T', 'fields', '-e', 'frame.number', '-e', 'frame.time_relative').stdout).toBe(
    records.map(({ frame }) => `${frame.number}\t${frame.time_relative}\n`).join(''),
  );
});
