import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { follow } from '../src/index.js';
import * as enet from './support/enet.js';
import { ANN, BOB, datagram, gather, relaySocket } from './support/psp.js';
import { BUNDLED, bundled, playshark, recordsOf, scratch } from './support/run.js';
import { cat, Wire } from './support/wire.js';

const file = scratch();
const [A, B] = ['192.0.2.1:5000', '192.0.2.2:9000'];
const AS_DATA = ['-d', 'tcp.port==9000,data'];

async function followed(capture, options) {
  const parts = [];
  const bytes = Buffer.isBuffer(capture) ? capture : capture.pcap();
  const report = await follow(bytes, { write: (part) => parts.push(part) }, options);
  return { ...report, output: Buffer.concat(parts).toString('latin1') };
}

function relayed(send) {
  const wire = new Wire();
  gather(wire, [ANN, BOB]);
  send(relaySocket(wire, ANN, 7), relaySocket(wire, BOB, 8));
  return wire;
}

test("a relay's headers and second leg are taken off", async () => {
  const wire = relayed((ann, bob) => {
    for (const word of ['one', 'one', 'two']) {
      ann.client.send(datagram(BOB.mac, 8, word));
      bob.server.send(datagram(ANN.mac, 7, word));
    }
    bob.client.send(datagram(ANN.mac, 7, 'back'));
  });
  expect(await followed(wire, { format: 'raw', stream: 1 })).toMatchObject({
    output: 'oneonetwo',
    copies: 3,
    streams: [{ from: 'Ann:7', to: 'Bob:8', gapCount: 0 }],
  });
  expect((await followed(wire)).streams.map(({ conversation }) => conversation)).toEqual([1, 1]);
  await expect(followed(wire, { format: 'raw' })).rejects.toThrow(/--stream N:\n.*Ann:7 → Bob:8.*\n.*Bob:8 → Ann:7/);
  await expect(followed(wire, { stream: 3 })).rejects.toThrow('there is no stream 3');
});

test('a hole is marked though the filter leaves out the message after it', async () => {
  const wire = relayed(({ client }) => {
    client.send(datagram(BOB.mac, 8, 'one')).lose(datagram(BOB.mac, 8, 'two'));
    client.send(datagram(BOB.mac, 9, 'other')).send(datagram(BOB.mac, 8, 'three'));
  });
  expect(await followed(wire, { format: 'raw', filter: 'relay.dst_port == 8' })).toMatchObject({
    output: 'onethree',
    streams: [{ gaps: [{ offset: 3 }] }],
  });
});

test('a gap is marked in text, and beside raw bytes', () => {
  const wire = new Wire();
  wire.connect(A, B).client.send('abc').lose('de').send('fg');
  expect(playshark('follow', wire, ...AS_DATA, '-T', 'text').stdout).toMatch(
    / {2}abc\n\[gap in stream 1: .*\n.*\n {2}fg/,
  );
  const { stderr } = playshark('follow', wire, ...AS_DATA, '-T', 'raw', '-w', file('raw'));
  expect(readFileSync(file('raw'), 'latin1')).toBe('abcfg');
  expect(stderr).toContain('gap at offset 3 of the output');
});

test('a payload that the snapshot length cut is a gap', async () => {
  const wire = new Wire().udp(A, B, 'x'.repeat(40)).udp(A, B, 'y');
  const decodeAs = [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
  const { output, streams } = await followed(wire.pcap(52), { format: 'raw', decodeAs });
  expect(output).toBe('y');
  expect(streams[0].gaps).toMatchObject([{ offset: 0, reason: 'the message in frame 1 is cut short or malformed' }]);
});

test("ENet's reliable packets come in order and once, with their losses marked", async () => {
  const wire = new Wire().udp(A, B, enet.connect());
  for (const seq of [2, 1, 2, 5]) wire.udp(A, B, enet.datagram(enet.reliable(seq, cat(`<${seq}>`))));
  const decodeAs = [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'enet' }];
  const { output, streams } = await followed(wire, { format: 'raw', decodeAs });
  expect(output).toBe('<1><2><5>');
  expect(streams[0].gaps).toMatchObject([{ offset: 6 }]);
});

test('a stream is the bytes of its records', async () => {
  const [capture, filter] = [bundled('shadnet-coop-lossy'), 'shadp2p.data && ip.src == 127.0.0.22'];
  const expected = (await recordsOf(capture, { filter })).map(({ shadp2p }) => shadp2p.data).join('');
  expect(expected).not.toBe('');
  expect(Buffer.from((await followed(capture, { filter, format: 'raw' })).output, 'latin1').toString('hex')).toBe(
    expected,
  );
});

test("a game's own header stays, and DirectPlay's goes", async () => {
  const { output } = await followed(bundled('lotr2-constructed'), { filter: 'frame.number == 42', format: 'raw' });
  expect([output.length, output.charCodeAt(0), output.charCodeAt(1)]).toEqual([73, 6, 69]);
});

test('interleaved conversations stay apart past what memory holds', async () => {
  const wire = new Wire();
  const ends = [wire.connect(A, B), wire.connect('192.0.2.3:5000', B)];
  for (let round = 0; round < 8; round++)
    for (const [index, { client }] of ends.entries()) client.send('ab'[index].repeat(60_000));
  const decodeAs = [{ transport: 'tcp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
  const parts = (await followed(wire, { decodeAs })).output.split('Conversation 2');
  expect(parts.map((part) => [part.match(/a{16}/g)?.length, part.match(/b{16}/g)?.length])).toEqual([
    [30_000, undefined],
    [undefined, 30_000],
  ]);
});

test.each([
  { messages: true },
  { decodeAs: [{ transport: 'tcp', firstPort: 31313, lastPort: 31313, protocol: 'data' }] },
])('a password is masked in every format: %j', async (options) => {
  const capture = bundled('shadnet-coop-lossy');
  const filter = 'frame.number == 6';
  const [{ shadnet }] = await recordsOf(capture, { filter, showSecrets: true });
  const { password } = shadnet.body;
  expect((await followed(capture, { ...options, filter, format: 'raw', showSecrets: true })).output).toContain(
    password,
  );
  for (const format of ['hex', 'text', 'raw']) {
    const { output, streams } = await followed(capture, { ...options, filter, format });
    expect(output).not.toContain(password.slice(0, 6));
    expect(streams[0].masked).toBeGreaterThanOrEqual(password.length);
  }
});

test('captured text cannot drive a terminal or pass for a mark', () => {
  const wire = new Wire();
  wire.connect(A, B).client.send('\x1b[2J\n[gap in stream 1: no]');
  expect(playshark('follow', wire, ...AS_DATA, '-T', 'text').stdout).toContain('\n  .[2J\n  [gap');
});

test('without a payload it says why, and writes no file', () => {
  const { stderr } = playshark('follow', 'captures/psp-p2p.pcapng', '-Y', 'adhocctl', '-w', file('none'));
  expect(stderr).toContain('--messages');
  expect(existsSync(file('none'))).toBe(false);
});

test.each(BUNDLED.filter((name) => /p2p|three|lotr2|summon/.test(name)))(
  '%s is whole, and has no gap',
  async (name) => {
    expect((await followed(bundled(name))).streams.flatMap(({ gaps }) => gaps)).toEqual([]);
  },
);
