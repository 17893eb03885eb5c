import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { ENTRIES } from './support/manifests.js';
import { mutatePackets, packetsOf } from './support/mutate.js';
import { ANN, BOB, gather } from './support/psp.js';
import { analyse, dissect, scrubbed, selected } from './support/run.js';
import {
  espInUdp,
  exchange,
  FAR,
  HOME,
  hamachiPeer,
  IDS,
  openVpnData,
  openVpnOpening,
  overTcp,
  overUdp,
  TUNNELS,
  withLengths,
  zeroTier,
} from './support/tunnels.js';
import { address, cat, f32, hex, randomSource, u16be, u32, u32be, Wire, zeros } from './support/wire.js';

function built(build, seed = 1) {
  const wire = new Wire();
  build(wire, randomSource(seed).bytes);
  return wire;
}
const notesOf = async (capture) =>
  (await dissect(capture)).totals.notices.filter(({ id }) => id === 'undecodable.tunnel').map(({ message }) => message);

describe.each(TUNNELS)('%s: %s', (words, _, build) => {
  test('is one note, with advice and no record', async () => {
    const { records, diagnosis } = await analyse(built(build));
    expect(records).toEqual([]);
    expect(diagnosis.findings).toMatchObject([
      {
        id: 'undecodable.tunnel',
        severity: 'note',
        message: expect.stringMatching(`^(1 flow )?${words}`),
        advice: expect.stringMatching(/capture on .*own adapter/),
      },
    ]);
  });

  test('is named again in a copy, and scrub keeps no id or address', async () => {
    const wire = built(build);
    const [notes, { bytes }] = [await notesOf(wire), await scrubbed(wire)];
    expect(await notesOf((await selected(wire)).bytes)).toEqual(notes);
    expect(await notesOf(bytes)).toEqual(notes);
    const personal = [...IDS.map((id) => id.subarray(0, 4)), address(HOME), address(FAR)];
    expect(personal.filter((each) => bytes.includes(each))).toEqual([]);
  });

  test('does no harm when it is damaged or cut', async () => {
    const wire = built(build);
    const [random, packets] = [randomSource(2), await packetsOf(wire.pcap())];
    const damaged = Array.from({ length: 6 }, () => mutatePackets(random, packets));
    for (const capture of [...damaged, ...[36, 44, 52, 60, 72, 86].map((length) => wire.pcap(length))])
      expect((await scrubbed(capture)).report).toBeDefined();
  });
});

test.each([1400, 3])("a tunnel on a game's port is named, in segments of %i bytes", async (most) => {
  const wire = new Wire();
  openVpnOpening(withLengths(overTcp(wire, 31313, { most })));
  const { notices } = await dissect(wire);
  expect(notices).toEqual(['undecodable.tunnel']);
});

test('-w leaves out what GRE carries in clear', async () => {
  const wire = new Wire().ip(HOME, FAR, 47, cat(hex('0000 0800'), 'a password'));
  expect((await selected(wire)).bytes.includes('a password')).toBe(false);
});

describe('no tunnel is seen in', () => {
  const PORTS = [500, 1194, 1723, 4000, 4500, 9993, 12_975, 17_301, 17_771];
  const state = (round) => [f32(100 + round / 8), f32(5), f32(-3), u32(100), zeros(40)];
  test.each([
    ['random bytes', (bytes) => () => bytes(20 + bytes(1)[0])],
    ['zeros', () => () => zeros(76)],
    ['an array of small numbers', () => () => Array(40).fill(u32(1))],
    ['a counter before zeros', () => (_, round) => [u32(round), zeros(14), 8, zeros(40)]],
    ["a game's constant and counter", () => (_, round) => [hex('48c0ffee'), u32be(round), state(round)]],
    ["a game's type byte", () => (side, round) => [0x30, side, u16be(round), state(round)]],
    ['text', () => (side, round) => `HELLO ${'.'.repeat(round % 7)}player ${side} is at square ${round * 7919}`],
    ['RTP', (bytes) => (side, round) => [0x80, 111, u16be(round), u32be(960 * round), IDS[side], bytes(80)]],
    ['QUIC', (bytes) => (side) => [0x40 | (bytes(1)[0] & 31), IDS[side], bytes(80)]],
    ['STUN', (bytes) => (side) => [side, 1, u16be(8), hex('2112a442'), bytes(20)]],
    ['TLS records', (bytes) => () => [hex('170303 0050'), bytes(80)]],
  ])('%s, on any port', async (_, payloads) => {
    const wire = built((each, bytes) => {
      for (const port of PORTS) {
        exchange(overUdp(each, port), 30, payloads(bytes));
        exchange(overTcp(each, port, { handshake: false }), 12, payloads(bytes));
      }
    });
    expect(await notesOf(wire)).toEqual([]);
  });

  test.each([
    ["Hamachi's pattern alone", (wire, bytes) => exchange(overUdp(wire, 4000), 20, hamachiPeer(bytes))],
    ["ESP's pattern off its port", (wire, bytes) => exchange(overUdp(wire, 4000), 20, espInUdp(bytes))],
    ["nine of OpenVPN's packets each way", (wire, bytes) => openVpnData(overUdp(wire, 1194), bytes, 9)],
    ["two of ZeroTier's each way", (wire, bytes) => exchange(overUdp(wire, 9993), 2, zeroTier(bytes))],
    [
      "lengths off Radmin VPN's port",
      (wire, bytes) => exchange(withLengths(overTcp(wire, 4899), u32be), 9, () => bytes(90)),
    ],
    ['lengths that do not chain', (wire, bytes) => exchange(overTcp(wire, 17_301), 9, () => [u32be(20), bytes(90)])],
    ['ping', (wire) => wire.ip(HOME, FAR, 1, cat(8, zeros(63)))],
  ])('%s', async (_, build) => expect(await notesOf(built(build))).toEqual([]));

  test("other programs' captures", async () => {
    for (const { capture } of ENTRIES.filter(({ name }) => name.startsWith('cases/foreign/')))
      expect(await notesOf(capture), capture).toEqual([]);
  });

  test('a flow that a game claims later', async () => {
    const wire = built((each, bytes) => {
      const ends = [ANN, BOB].map(({ ip }) => `${ip}:10001`);
      const send = (side, ...payload) => each.udp(ends[side], ends[1 - side], payload);
      openVpnData(send, bytes);
      gather(each, [ANN, BOB]);
      openVpnData(send, bytes, 1);
    });
    const { records, notices } = await dissect(wire);
    expect(records.map(({ protocol }) => protocol)).toContain('pdp');
    expect(notices).not.toContain('undecodable.tunnel');
  });
});

test('a tunnel beside a healthy session is a note', async () => {
  const { faults, notices } = await analyse('cases/network/lan-join-beside-vpn');
  expect([faults, notices]).toEqual([[], ['undecodable.tunnel']]);
});

test('the analysis learns which machine runs which tunnel, in a scrubbed copy too', async () => {
  const original = 'cases/network/search-on-wrong-adapter';
  for (const capture of [original, (await scrubbed(original)).bytes]) {
    const [analysis, heard] = [new Analysis(FAMILIES), []];
    analysis.model.tunnels.on('seen', ({ kind }) => heard.push(kind.name));
    const { messages, totals } = await dissect(capture, { listener: analysis });
    analysis.finish(totals);
    expect(heard).toEqual(['ZeroTier']);
    expect(analysis.model.tunnels.runBy(messages[0].direction.src)).toMatchObject([{ certainty: 'certain' }]);
    expect(analysis.model.tunnels.runBy('192.0.2.1')).toEqual([]);
  }
});
