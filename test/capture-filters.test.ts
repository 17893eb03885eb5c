// Applies the filters of docs/capturing.md, as they stand in the page, with libpcap.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FAMILIES } from '../src/dissectors/index.js';
import { ENTRIES } from './support/manifests.js';
import { packetsOf } from './support/mutate.js';
import { analyse, fixture, hasTool, playshark, ROOT } from './support/run.js';
import { cat, hex, u16, u16be, u32, Wire, zeros } from './support/wire.js';

const PAGE = readFileSync(join(ROOT, 'docs', 'capturing.md'), 'utf8');
const filterOf = (game) => PAGE.match(new RegExp(`^\\| ${game}[^|]*\\| \`(.+)\` \\|$`, 'm'))[1];
const FILTERS = { psp: filterOf('PSP'), shadnet: filterOf('shadPS4'), directplay: filterOf('DirectPlay') };
const TCP_PORTS = {
  psp: [27_312, 27_313, 10_001, 1],
  shadnet: [31_313, 31_315, 31_316, 20_443, 20_444, 18_671],
  directplay: [2300, 2400],
};
/** Their server is on another port, for which the page says to use no filter. */
const OFF_PORT = ['recordings/shadnet/midstream-off-port', 'cases/privacy/shadnet-offport-midstream'];
/** Failed look-ups and tunnels may stand in the way of any family. */
const isOfEveryFamily = ({ family, name }) => family === 'common' && /^cases\/(network|protocols)\//.test(name);

function pcapOf(linkType, packets) {
  const records = packets.flatMap(({ seconds, nanoseconds = 0, bytes, originalLength = bytes.length }) => [
    Buffer.from(Uint32Array.of(seconds, nanoseconds, bytes.length, originalLength).buffer),
    bytes,
  ]);
  return Buffer.concat([cat(u32(0xa1b23c4d), u16(2), u16(4), zeros(8), u32(262_144), u32(linkType)), ...records]);
}

/** The packets that pass. tcpdump runs once for each link type, and each packet's index goes along as its time. */
async function passing(filter, packets) {
  const passed = new Set();
  for (const linkType of new Set(packets.map((packet) => packet.linkType))) {
    const numbered = packets.flatMap((packet, seconds) => (packet.linkType === linkType ? { ...packet, seconds } : []));
    const options = { input: pcapOf(linkType, numbered), maxBuffer: 1 << 28, stdio: 'pipe' };
    for (const { seconds } of await packetsOf(execFileSync('tcpdump', ['-r', '-', '-w', '-', filter], options)))
      passed.add(packets[seconds]);
  }
  return passed;
}

const withoutFrames = ({ diagnosis }) =>
  JSON.stringify(diagnosis, (key, value) => (/^frames?$/.test(key) ? undefined : value), 1).replace(/frame \d+/g, '');

const [A, B] = ['192.0.2.1', '192.0.2.2'];
const ipv4 = (send) => [0x0800, send(new Wire()).packets[0].bytes.subarray(14)];
const ipv6 = (next, payload) => [0x86dd, cat(hex('60000000'), u16be(payload.length), next, 64, zeros(32), payload)];
const tcpTo = (port) => ipv4((wire) => wire.segment(`${A}:50000`, `${B}:${port}`, 1, 0, 2));
const udpTo = (port) => ipv4((wire) => wire.udp(`${A}:50000`, `${B}:${port}`, 'x'));
const IPX = cat(hex('ffff 001e'), zeros(26));
const OVER_IP = [
  ...[53, 213, 443, 3478, 5353, 47_624, 54_792, 61_234].map(udpTo),
  tcpTo(53),
  ...[1, 47, 50].map((protocol) => ipv4((wire) => wire.ip(A, B, protocol, zeros(36)))),
  ...[6, 17].flatMap((protocol) => [
    ...[0x2000, 185].map((fragment) => ipv4((wire) => wire.ip(A, B, protocol, zeros(40), { fragment }))),
    ipv6(44, cat(protocol, 0, u16be(1448), zeros(44))),
  ]),
  ipv6(58, zeros(56)),
  ipv6(17, zeros(16)),
];
const ON_THE_LINK = [
  [0x0806, zeros(28)],
  [0x8137, IPX],
  ...['', 'e0e003', 'aaaa03 000000 8137'].map((llc) => [30 + hex(llc).length, cat(hex(llc), IPX)]),
];
/** A link type, its header for an EtherType, and whether it carries more than IP. */
const LINKS = [
  [1, (type) => [zeros(12), u16be(type)], true],
  [113, (type) => [zeros(14), u16be(type)], true],
  [276, (type) => [u16be(type), zeros(18)], true],
  [0, (type) => u32(type === 0x0800 ? 2 : 24), false],
  [101, () => [], false],
];

test('each family has a filter, and every example uses one', () => {
  expect(Object.keys(FILTERS).sort()).toEqual(FAMILIES.map(({ key }) => key).sort());
  const examples = [...(PAGE + playshark('--help').stdout).matchAll(/(?:tcpdump|dumpcap) -i .*\bport\b.*/g)];
  expect(examples.length).toBeGreaterThan(3);
  for (const [example] of examples) expect(example).toContain(FILTERS.psp);
});

describe.skipIf(!hasTool('tcpdump')).each(Object.entries(FILTERS))('the filter for %s', (family, filter) => {
  test('keeps what a diagnosis needs on each link, and leaves out HTTPS', async () => {
    const packets = LINKS.flatMap(([linkType, header, carriesMore]) => {
      const framed = ([type, bytes]) => ({ linkType, bytes: cat(header(type), bytes) });
      const needed = [...OVER_IP, ...TCP_PORTS[family].map(tcpTo), ...(carriesMore ? ON_THE_LINK : [])];
      return [...needed.map(framed), { ...framed(tcpTo(443)), isUnwanted: true }];
    });
    const passed = await passing(filter, packets);
    expect(packets.filter((packet) => !passed.has(packet))).toEqual(packets.filter(({ isUnwanted }) => isUnwanted));
  });

  test("leaves the diagnosis of the family's captures unchanged", { timeout: 60_000 }, async () => {
    const entries = ENTRIES.filter(
      (entry) => (entry.family === family || isOfEveryFamily(entry)) && !OFF_PORT.includes(entry.name),
    );
    const captures = await Promise.all(entries.map(({ capture }) => packetsOf(fixture(capture))));
    const passed = await passing(filter, captures.flat());
    expect(passed.size).toBeGreaterThan(100);
    for (const [index, { name, capture, options }] of entries.entries()) {
      const kept = captures[index].filter((packet) => passed.has(packet));
      if (kept.length === captures[index].length) continue;
      const copy = await analyse(pcapOf(captures[index][0].linkType, kept), options);
      expect.soft(withoutFrames(copy), name).toBe(withoutFrames(await analyse(capture, options)));
    }
  });
});
