import { expect, test } from 'vitest';
import { bundled, dissect, expertIds, playshark, scratch, scrubbed, shownText } from './support/run.js';
import { cat, randomSource, u16, u32, Wire } from './support/wire.js';

const file = scratch();
const decodeAs = [{ transport: 'tcp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
let serial = 0;
const layoutOf = (text) => [file(`${++serial}.yaml`, `playshark_layout: 1\nname: game\napplies_to: data\n${text}`)];
const sized = (privacy = 'chat') => `stream: true
message_size: _length + 2
fields:
  - { name: _length, type: u16 }
  - { name: seq, type: u32 }
  - { name: line, type: text, size: rest, private: ${privacy} }
`;
const LINES = Array.from({ length: 40 }, (_, seq) => ({ seq, line: `marmalade ${'x'.repeat(seq % 7)}` }));
const framed = ({ seq, line }) => cat(u16(4 + line.length), u32(seq), line);
const connect = (options) => {
  const wire = new Wire();
  return { wire, ...wire.connect('192.0.2.1:50000', '192.0.2.2:9000', options) };
};

function cutAnywhere(bytes, seed = 1) {
  const { wire, client, server } = connect();
  const random = randomSource(seed);
  for (let at = 0, size = 0; at < bytes.length; at += size) {
    size = 1 + random.below(50);
    for (const end of [client, server]) end.send(bytes.subarray(at, at + size));
  }
  return wire;
}

async function read(wire, text) {
  const { records } = await dissect(wire, { decodeAs, layout: layoutOf(text) });
  const sent = records.filter(({ tcp }) => tcp.dstport === 9000);
  return { records, messages: sent.flatMap(({ game }) => game.messages ?? []), experts: expertIds(records) };
}

test.each([
  ['a length', sized(), framed],
  [
    'its own fields',
    'stream: true\nfields: [{ name: seq, type: u32 }, { name: line, type: cstring }]',
    ({ seq, line }) => cat(u32(seq), line, 0),
  ],
  [
    'one size',
    'stream: true\nmessage_size: 24\nfields: [{ name: seq, type: u32 }, { name: line, type: text, size: rest }]',
    ({ seq, line }) => Buffer.concat([cat(u32(seq), line)], 24),
  ],
  [
    'a length among bits',
    'stream: true\nmessage_size: _n + 2\nfields: [{ type: u8, bits: { _n: 0x7f } }, { name: seq, type: u8 }, { name: line, type: text, size: rest }]',
    ({ seq, line }) => cat(0x80 | line.length, seq, line),
  ],
  [
    'a delimiter',
    'stream: true\ndelimiter: 0xff\nfields: [{ name: seq, type: u8 }, { name: line, type: text, size: rest - 1 }, { name: _end, type: u8 }]',
    ({ seq, line }) => cat(seq, line, 0xff),
  ],
])('a stream framed by %s gives each message once, wherever it is cut', async (_, text, write) => {
  for (const seed of [1, 2, 3]) {
    const { messages, experts } = await read(cutAnywhere(cat(LINES.map(write)), seed), text);
    expect([messages, experts]).toEqual([LINES, []]);
  }
});

test('after a hole, bytes stay unread until messages fit again', async () => {
  const { wire, client, server } = connect();
  const [a, b, c, d] = LINES.map(framed);
  client.send(a, b.subarray(0, 3));
  client.lose(b.subarray(3), c.subarray(0, 8));
  client.send(c.subarray(8));
  client.send(d);
  server.ack();
  const { messages, experts } = await read(wire, sized());
  expect(messages).toEqual([LINES[0], LINES[3]]);
  expect(experts).toEqual(['tcp.gap', 'game.no_boundary', 'game.guessed_boundary']);
});

test('without the opening, a delimited stream is read from its first delimiter', async () => {
  const { wire, client } = connect({ handshake: false });
  client.send('lf\nwhole\nha');
  client.send('lf\n');
  const text = 'stream: true\ndelimiter: 10\nfields: [{ name: line, type: text, size: rest }]';
  const { messages, records } = await read(wire, text);
  expect([records[0].game.unread, messages]).toEqual(['6c660a', [{ line: 'whole\n' }, { line: 'half\n' }]]);
});

test("a relay's stream is joined over ENet too", async () => {
  const text =
    'playshark_layout: 1\nname: game\napplies_to: relay.type == PTP_DATA\nstream: true\nfields: [{ name: a, type: bytes, size: 14 }]';
  const { records } = await dissect(bundled('psp-relay-enet-loss.pcap'), {
    layout: [file('enet.yaml', text)],
    filter: 'game',
  });
  const sent = records.filter(({ udp }) => udp.srcport === records[0].udp.srcport);
  const joined = sent.map(({ relay }) => relay.data).join('');
  const messages = sent.flatMap(({ game }) => game.messages ?? []).map(({ a }) => a);
  expect(messages.length).toBeGreaterThan(0);
  expect(messages).toEqual(joined.match(/.{28}/g));
});

test('a size that cannot be is reported, and nothing is held for it', async () => {
  const { wire, client } = connect();
  client.send(u32(0xfffffff0), 'abc');
  const { records } = await read(wire, 'stream: true\nmessage_size: n\nfields: [{ name: n, type: u32 }]');
  expect(records[0]).toMatchObject({ game: { unread: 'f0ffffff616263' }, expert: [{ id: 'game.no_boundary' }] });
});

test('a secret is masked in every segment that has a part of it', async () => {
  const shown = await shownText(cutAnywhere(cat(LINES.map(framed))), { decodeAs, layout: layoutOf(sized('secret')) });
  expect(shown).toContain('seq=39');
  expect(shown).not.toMatch(/marm|lade|6d ?61 ?72|6c ?61 ?64/);
});

test.each([true, false])('scrub blanks a stream, with blanksPayloads %s', async (blanksPayloads) => {
  const wire = cutAnywhere(cat(LINES.map(framed)));
  const { bytes } = await scrubbed(wire, { decodeAs, layout: layoutOf(sized()), blanksPayloads });
  expect(bytes.toString('latin1')).not.toMatch(/marm|lade/);
});

test('a filter finds the packet in which a message ends', () => {
  const { wire, client } = connect();
  client.send(framed(LINES[7]).subarray(0, 9));
  client.send(framed(LINES[7]).subarray(9));
  const args = ['-d', 'tcp.port==9000,data', '--layout', ...layoutOf(sized()), '-Y', 'game.messages.seq == 7'];
  expect(playshark(wire, ...args, '-T', 'fields', '-e', 'frame.number', '-e', 'game.messages.line').stdout).toBe(
    '5\tmarmalade \n',
  );
});

test.each([
  ['stream: true\nfields: [{ name: a, type: bytes, size: rest }]', /:5: .*"rest" needs a "message_size"/],
  ['message_size: 4\nfields: []', /:4: .*needs "stream: true"/],
  ['stream: true\nmessage_size: n\nfields: []', /:5: "n" is not a whole number/],
  ['stream: true\ndelimiter: 300\nfields: []', /:5: .*a byte's number/],
])('%j is refused', (text, cause) => expect(read(new Wire(), text)).rejects.toThrow(cause));
