import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { readPackets } from '../src/capture/read.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { ANN, BOB, chat, gather, SERVER } from './support/psp.js';
import {
  BUNDLED,
  bundled,
  dissect,
  hasShared,
  hasTool,
  ROOT,
  recordsOf,
  SHARED,
  scratch,
  scrubbed,
  selected,
} from './support/run.js';
import { body, request } from './support/shadnet.js';
import { ACK, address, cat, fixed, hex, RST, SYN, u16be, u32be, Wire, zeros } from './support/wire.js';

const file = scratch();
const hasTshark = hasTool('tshark');
const COMMANDS = { '-w': selected, scrub: (capture) => scrubbed(capture) };
const copy = async (command, capture, filter = undefined) => (await COMMANDS[command](capture, filter)).bytes;

/** What `diagnose` finds, for how long the capture ran, and what happened to the flows that gave messages. */
async function storyOf(capture) {
  const [analysis, events] = [new Analysis(FAMILIES), []];
  const event = (each) => events.push(each) && analysis.event(each);
  const { totals, messages } = await dissect(capture, { listener: { ...analysis, event } });
  const { diagnosis, summary } = analysis.finish(totals);
  const flows = new Set(messages.map(({ direction }) => direction.flow));
  return {
    // The note on traffic that was left out goes with that traffic.
    findings: diagnosis.findings
      .filter(({ id }) => id !== 'traffic.unclaimed')
      .map(({ id, severity }) => `${severity} ${id}`),
    messages: messages.length,
    // The file's nanoseconds run out after five centuries.
    duration: Math.min(1e9, summary.capture.duration).toFixed(6),
    events: events.filter(({ direction }) => flows.has(direction.flow)).map(({ kind, error }) => error?.reason ?? kind),
  };
}

async function packetsOf(capture) {
  const packets = [];
  async function* chunks() {
    yield capture;
  }
  for await (const _ of readPackets(chunks(), ({ bytes }) => packets.push(Buffer.from(bytes))));
  return packets;
}
const withoutPlaceholders = async (capture) => (await packetsOf(capture)).filter(({ length }) => length > 16);

function tshark(capture, filter, ...fields) {
  const checks = ['ip', 'tcp', 'udp'].flatMap((protocol) => ['-o', `${protocol}.check_checksum:TRUE`]);
  const columns = ['-T', 'fields', ...fields.flatMap((field) => ['-e', field])];
  const options = { encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync('tshark', ['-nr', file('for-tshark', capture), ...checks, '-Y', filter, ...columns], options);
}
const BAD_CHECKSUM = ['ip', 'tcp', 'udp', 'icmp', 'icmpv6'].map((each) => `${each}.checksum.status == 0`).join(' || ');
const CONTROL = [
  'frame.time_epoch',
  'tcp.flags',
  'tcp.analysis.retransmission',
  'icmp.code',
  'icmp.mtu',
  'ip.frag_offset',
];

const lastIpPacket = (wire) => wire.packets.at(-1).bytes.subarray(14);
const icmpError = (wire, from, to, code, mtu = 0) =>
  wire.ip(from, to, 1, cat(3, code, zeros(4), u16be(mtu), lastIpPacket(wire)));
const udpHeader = (length, port = 10001) => cat(u16be(port), u16be(port), u16be(8 + length), zeros(2));

/** Every packet of it is part of the story. */
function troubledGame() {
  const wire = new Wire();
  wire
    .segment(`${ANN.ip}:39999`, `${SERVER}:27312`, 7, 0, SYN)
    .segment(`${SERVER}:27312`, `${ANN.ip}:39999`, 0, 8, RST | ACK);
  const { client, server } = gather(wire, [ANN, BOB]).get(ANN);
  const at = client.seq - client.start;
  client.send(chat('said twice'));
  wire.wait(0.3);
  client.sendAt(at, chat('said twice'));
  server.ack();
  for (const seconds of [1, 2]) wire.wait(seconds).segment(`${ANN.ip}:50000`, `${BOB.ip}:14000`, 9, 0, SYN);
  icmpError(wire, '192.0.2.1', ANN.ip, 13);
  wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 'a quoted payload');
  icmpError(wire, BOB.ip, ANN.ip, 3);
  wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 'a long payload');
  icmpError(wire, '192.0.2.1', ANN.ip, 4, 1400);
  wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:10001`, 'a payload recorded twice');
  wire.wait(-0.0009).frame(wire.packets.at(-1).bytes);
  const whole = cat(udpHeader(24), 'a payload in two pieces.');
  wire.ip(ANN.ip, BOB.ip, 17, whole.subarray(16), { id: 900, fragment: 2 });
  wire.ip(ANN.ip, BOB.ip, 17, whole.subarray(0, 16), { id: 900, fragment: 0x2000 });
  wire.ip(ANN.ip, BOB.ip, 17, cat(udpHeader(2000), 'payload with no end.....'), { id: 901, fragment: 0x2000 });
  wire.ip(BOB.ip, ANN.ip, 17, cat('payload with no start'), { id: 902, fragment: 185 });
  server.close();
  client.reset();
  return wire;
}

function otherTraffic(wire) {
  const { client } = wire.connect(`${ANN.ip}:51000`, `${BOB.ip}:22`);
  client.send('SSH-2.0-private').close();
  wire.segment(`${ANN.ip}:51001`, '203.0.113.9:443', 1, 0, SYN);
  icmpError(wire.udp(`${ANN.ip}:51002`, '203.0.113.9:4000', 'private'), '203.0.113.9', ANN.ip, 3);
  return failedLookups(
    wire.ip(ANN.ip, '203.0.113.9', 17, cat(udpHeader(2000, 4000), 'private.'), { fragment: 0x2000 }),
  );
}

function failedLookups(wire) {
  const [asker, resolver] = [`${ANN.ip}:5000`, '192.0.2.53:53'];
  const dns = (flags, name) => cat(7, 7, u16be(flags), u16be(1), zeros(6), name.length, name, 0, u16be(1), u16be(1));
  const arp = (operation, from, to) =>
    cat(
      hex('ffffffffffff'),
      hex(ANN.mac),
      hex('0806 0001 0800 0604 00'),
      operation,
      hex(ANN.mac),
      address(from),
      zeros(6),
      address(to),
    );
  wire.udp(asker, resolver, dns(0x100, 'private-bank')).udp(resolver, asker, dns(0x8180, 'private-bank'));
  wire.udp(asker, resolver, dns(0x100, 'private-unanswered'));
  wire.udp(asker, resolver, dns(0x100, 'mistyped')).udp(resolver, asker, dns(0x8183, 'mistyped'));
  wire.frame(arp(1, ANN.ip, '192.0.2.1')).frame(arp(2, '192.0.2.1', ANN.ip));
  return wire.frame(arp(1, ANN.ip, '192.0.2.16'));
}

function ipv6Game() {
  const wire = new Wire();
  const [client, server] = [hex('2a02000100020003021122fffe334455'), hex('0064ff9b0000000000000000cb00714d')];
  const packet = (from, to, next, ...body) => cat(u32be(0x60000000), u16be(cat(body).length), next, 64, from, to, body);
  const send = (bytes) => wire.frame(cat(zeros(12), u16be(0x86dd), bytes));
  const ping = cat(u16be(3658), u16be(31314), u16be(33), 1, 1, hex('ffffffff'), 1, 'Eileen_Crow', zeros(9));
  send(packet(client, server, 17, ping));
  send(packet(server, client, 58, 1, 4, zeros(6), packet(client, server, 17, ping)));
  const withOptions = cat(17, zeros(7), ping);
  send(packet(client, server, 44, 60, 0, u16be(1), u32be(5), withOptions.subarray(0, 24)));
  return send(packet(client, server, 44, 60, 0, u16be(24), u32be(5), withOptions.subarray(24)));
}

const capturesIn = (root, folders) =>
  folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.pcap(ng)?(\.gz)?$/.test(name))
      .map((name) => join(root, folder, name)),
  );

/** The smallest of each folder. `ALL_CAPTURES=1` takes every one, and the reference captures too. */
function representatives() {
  const own = capturesIn(join(ROOT, 'test'), ['recordings', 'cases']);
  if (process.env.ALL_CAPTURES) return [...own, ...(hasShared ? capturesIn(SHARED, ['captures', 'cases']) : [])];
  const largestFirst = own.toSorted((a, b) => statSync(b).size - statSync(a).size);
  return [...new Map(largestFirst.map((path) => [dirname(path), path])).values()];
}

test('an ICMP error is an event of the flow that it quotes', async () => {
  const errors = [];
  const event = ({ error, direction }) =>
    error && errors.push({ ...error, to: `${direction.dst}:${direction.dstport}` });
  for (const wire of [troubledGame(), ipv6Game()]) await dissect(wire, { listener: { event } });
  expect(errors).toEqual([
    { reason: 'prohibited', reporter: '192.0.2.1', to: `${BOB.ip}:14000` },
    { reason: 'port_closed', reporter: BOB.ip, to: `${BOB.ip}:10001` },
    { reason: 'too_big', reporter: '192.0.2.1', mtu: 1400, to: `${BOB.ip}:10001` },
    { reason: 'port_closed', reporter: '64:ff9b::cb00:714d', to: '64:ff9b::cb00:714d:31314' },
  ]);
});

describe.each(Object.keys(COMMANDS))('the copy that %s writes', (command) => {
  const expectSameStory = async (capture) =>
    expect(await storyOf(await copy(command, capture))).toEqual(await storyOf(capture));

  test.each(BUNDLED)('tells the story of %s', (name) => expectSameStory(bundled(name)));

  test.each(representatives().map((path) => relative(ROOT, path)))('tells the story of %s', (path) =>
    expectSameStory(readFileSync(join(ROOT, path))),
  );

  test.each([troubledGame, ipv6Game])('keeps every packet of %o', async (build) => {
    await expectSameStory(build());
    const written = await copy(command, build());
    expect(await withoutPlaceholders(written)).toHaveLength(build().packets.length);
    expect((await dissect(written)).totals.duplicates).toBe((await dissect(build())).totals.duplicates);
  });

  test.skipIf(!hasTshark)('shows Wireshark the same flags, resends, errors and fragments', async () => {
    const written = await copy(command, troubledGame());
    expect(tshark(written, 'frame', ...CONTROL)).toBe(tshark(troubledGame(), 'frame', ...CONTROL));
  });

  test("holds nothing of other programs' but the time at which the capture ended", async () => {
    const written = await copy(command, otherTraffic(troubledGame().wait(60)));
    expect(await withoutPlaceholders(written)).toHaveLength(troubledGame().packets.length);
    expect(['private', 'mistyped'].filter((text) => written.includes(text))).toEqual([]);
    expect(Number((await storyOf(written)).duration)).toBeGreaterThan(63);
  });

  test('keeps the look-ups that failed, where no game got through', async () => {
    const written = await copy(command, failedLookups(new Wire()));
    const [query, failure, arp, ...others] = await withoutPlaceholders(written);
    expect([query.readUInt16BE(44), failure.readUInt16BE(44), arp.readUInt16BE(12), others]).toEqual([
      0x100,
      0x8183,
      0x806,
      [],
    ]);
    const originals = ['private', 'mistyped', address('192.0.2.16'), hex(ANN.mac)];
    expect(originals.map((each) => written.includes(each))).toEqual([false, ...Array(3).fill(command === '-w')]);
  });

  test('names what cannot be decoded as the original does, without its content', async () => {
    const wire = new Wire();
    wire.connect(`${ANN.ip}:50000`, `${SERVER}:31313`).client.send(hex('1603010020 01'), zeros(19), 'host.example');
    for (const text of ['abcdefghijklmnop', 'the later packet'])
      wire.udp(`${ANN.ip}:51820`, `${SERVER}:51820`, 4, zeros(15), text);
    wire.frame(cat(zeros(12), u16be(0x88c8), 'radio frame'));
    await expectSameStory(wire);
    const written = await copy(command, wire);
    expect(['later packet', 'host.example'].map((text) => written.includes(text))).toEqual([false, command === '-w']);
  });
});

describe('scrub', () => {
  test('leaves no address or payload in an error or a fragment', async () => {
    const written = cat(await copy('scrub', troubledGame()), await copy('scrub', ipv6Game()));
    const originals = [
      'payload',
      'Eileen',
      hex('cb00714d'),
      hex('fe334455'),
      ...[ANN.ip, BOB.ip, '192.0.2.1'].map(address),
    ];
    expect(originals.filter((each) => written.includes(each))).toEqual([]);
  });

  test.skipIf(!hasTshark).each([troubledGame, ipv6Game, () => failedLookups(new Wire())])(
    'makes the checksums of %o right',
    async (build) => expect(tshark(await copy('scrub', build()), BAD_CHECKSUM, 'frame.number')).toBe(''),
  );
});

describe('-w with a filter', () => {
  test("keeps the control packets of the chosen message's flow, and no other flow", async () => {
    const bytes = await copy('-w', troubledGame(), 'adhocctl.message == "said twice"');
    const written = await withoutPlaceholders(bytes);
    // The handshake, the login that shows the protocol, the message, its resend, the acknowledgement, and the close.
    expect(written.map((packet) => packet[47])).toEqual([0x02, 0x12, 0x10, 0x18, 0x18, 0x18, 0x10, 0x11, 0x14]);
    expect((await recordsOf(bytes)).map(({ adhocctl }) => adhocctl.message)).toEqual([undefined, 'said twice']);
  });

  test("takes in one player's adhoc connection for a peer's datagrams, and none of its chat", async () => {
    const wire = new Wire();
    const ends = gather(wire, [ANN, BOB]);
    for (const { server } of ends.values()) server.send(chat('private'), fixed('Ann', 128));
    wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 'there').udp(`${BOB.ip}:10001`, `${ANN.ip}:10001`, 'back');
    const records = await recordsOf(await copy('-w', wire, 'pdp'));
    expect(records.map(({ adhocctl, pdp }) => adhocctl?.type ?? pdp.src_mac)).toEqual([
      'LOGIN',
      'CONNECT_BSSID',
      'CONNECT',
      ANN.mac,
      BOB.mac,
    ]);
  });

  test("never takes in another player's password to show whose server it is", async () => {
    const wire = new Wire();
    const login = request(0, 1, body({ 1: 'Eileen_Crow', 2: 'correct-horse' }));
    wire.connect(`${ANN.ip}:50000`, `${SERVER}:31313`, { handshake: false }).client.send(login).send(login);
    wire.connect(`${BOB.ip}:50000`, `${SERVER}:31313`).client.send('no message of any protocol', request(4, 2));
    const filter = `ip.src == ${BOB.ip}`;
    expect((await recordsOf(wire)).filter(({ ip }) => ip.src === BOB.ip)).not.toEqual([]);
    expect((await copy('-w', wire, filter)).includes('correct-horse')).toBe(false);
  });

  test('keeps what shows a relay on another port', async () => {
    const written = await copy('-w', bundled('psp-relay-other-ports-one-player'), 'relay.type == PTP_DATA');
    expect((await recordsOf(written)).filter(({ relay }) => relay?.type === 'PTP_DATA')).toHaveLength(2);
  });

  test('keeps the errors that quote a chosen flow', async () => {
    const { events } = await storyOf(await copy('-w', troubledGame(), 'pdp.length == 16'));
    expect(events.filter((kind) => kind !== 'gap')).toEqual(['port_closed', 'too_big']);
  });
});

describe('captures that release 0.1.0 wrote open whole', () => {
  test.each([
    ['psp-p2p-written.pcapng', 134, 133],
    ['shadnet-scrubbed.pcapng', 137, 92],
  ])('%s', async (name, packets, messages) => {
    const { totals, failure, records } = await dissect(readFileSync(join(ROOT, 'test', 'released', name)));
    expect([failure, totals.packets, totals.messages]).toEqual([undefined, packets, messages]);
    expect(records.filter(({ info }) => /malformed|incomplete/.test(info))).toEqual([]);
  });
});
