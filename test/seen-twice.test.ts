import { describe, expect, test } from 'vitest';
import { packetsOf } from './support/mutate.js';
import { merged, pcapngOf, shifted } from './support/partial-views.js';
import { ANN, aemu, BOB, gather, SERVER } from './support/psp.js';
import { analyse, dissect, fixture, scrubbed, selected } from './support/run.js';
import { address, Wire } from './support/wire.js';

const AT = { id: 18, fragment: 20, ttl: 22, protocol: 23, source: 26, destination: 30, ports: 34 };
const PUBLIC = '203.0.113.5';

const read = (name) => packetsOf(fixture(name));
const lines = ({ messages }) => messages.map(({ direction: { src, dst }, info }) => `${src} ${dst} ${info}`);
const setAside = ({ diagnosis }) => diagnosis.findings.find(({ id }) => id === 'capture.seen_twice')?.message;
const story = (result) => [lines(result), result.diagnosis.headline, result.faults.map(({ id }) => id)];

/** What a router records on both its sides when it hides these addresses. Each packet is seen first where it arrives. */
function acrossNat(packets, hidden, portShift) {
  return packets.flatMap((packet) => {
    const { bytes } = packet;
    const isHidden = (at) => hidden.some((each) => address(each).equals(bytes.subarray(at, at + 4)));
    const [isOutbound, isInbound] = [isHidden(AT.source), isHidden(AT.destination)];
    if (bytes.readUInt16BE(12) !== 0x0800 || isOutbound === isInbound) return [packet];
    const outside = Buffer.from(bytes);
    const hiddenAt = isOutbound ? AT.source : AT.destination;
    const portAt = AT.ports + (isOutbound ? 0 : 2);
    if (bytes[AT.protocol] !== 1 && (bytes.readUInt16BE(AT.fragment) & 0x1fff) === 0)
      outside.writeUInt16BE((bytes.readUInt16BE(portAt) + portShift * bytes[hiddenAt + 3]) & 0xffff, portAt);
    address(PUBLIC).copy(outside, hiddenAt);
    outside[AT.ttl] += isOutbound ? -1 : 1;
    return (isOutbound ? [bytes, outside] : [outside, bytes]).map((each) => ({ ...packet, bytes: each }));
  });
}

describe('the same traffic twice is one session', () => {
  test.each([
    ['recordings/ppsspp/gamemode', 0.3],
    ['recordings/ppsspp/p2p-guest', 0.02],
    ['recordings/ppsspp/p2p-host', 7.4],
    ['recordings/ppsspp/one-machine', 7.4],
    ['recordings/ppsspp/fault-offset', 0.3],
    ['recordings/ppsspp/fault-tcp-blocked', 1],
    ['recordings/ppsspp/relay-server', 3600],
    ['captures/psp-relay-enet-loss', 0.3],
    ['captures/lotr2-constructed', 0.3],
  ])('%s, merged with itself %d s later', async (name, seconds) => {
    const packets = await read(name);
    const twice = await analyse(pcapngOf(merged(packets, shifted(packets, seconds))));
    expect(story(twice)).toEqual(story(await analyse(name)));
    expect(setAside(twice)).toMatch(/merged recordings/);
  });

  test.each(['lossy', 'nat', 'big-datagrams-lost'])('both ends of %s, merged', async (name) => {
    const [host, guest] = [await read(`cases/sides/${name}-host`), await read(`cases/sides/${name}-guest`)];
    const both = await analyse(pcapngOf(merged(host, guest)));
    const alone = [await analyse(pcapngOf(host)), await analyse(pcapngOf(guest))];
    expect(both.messages.length).toBeLessThan(1.15 * Math.max(...alone.map(({ messages }) => messages.length)));
  });

  test.each([
    ['p2p-guest', ['192.168.77.12'], 0],
    ['p2p-guest', ['192.168.77.12'], 7],
    ['relay-server', ['192.168.77.12', '192.168.77.13'], 7],
  ])('%s, on both sides of a router that hides %s and moves ports by %d', async (name, hidden, portShift) => {
    const capture = `recordings/ppsspp/${name}`;
    const bytes = pcapngOf(acrossNat(await read(capture), hidden, portShift));
    const twice = await analyse(bytes);
    expect(story(twice)).toEqual(story(await analyse(capture)));
    expect(setAside(twice)).toMatch(/both sides of a router/);
    expect(story(await analyse((await selected(bytes)).bytes))).toEqual(story(twice));
    const copy = await scrubbed(bytes);
    expect(copy.differences).toEqual([]);
    expect(copy.bytes.includes(address(PUBLIC))).toBe(false);
  });

  test('a listing still shows both sides', async () => {
    const [listed, analysed] = [
      await dissect('cases/diagnosis/nat-docker'),
      await analyse('cases/diagnosis/nat-docker'),
    ];
    expect(listed.messages).toHaveLength(2 * analysed.messages.length);
  });
});

describe('what a sender repeats is no copy', () => {
  const hellos = (idOf, { seconds = 0.3, to = () => BOB.ip } = {}) => {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    const start = wire.packets.length;
    for (let count = 0; count < 20; count++)
      wire.wait(seconds).udp(`${ANN.ip}:10001`, `${to(count)}:10001`, aemu(1, 'room'));
    for (const [index, { bytes }] of wire.packets.entries()) bytes.writeUInt16BE(idOf(index - start), AT.id);
    return wire;
  };

  test.each([
    ['with new IP ids', hellos((count) => 100 + count)],
    ['with no IP id', hellos(() => 0)],
    ['with one IP id throughout', hellos(() => 1)],
    ['when its IP ids come round', hellos((count) => (count < 0 ? 200 + count : 1 + (count % 10)), { seconds: 30 })],
    ['to two players at once', hellos(() => 0, { seconds: 0, to: (count) => [BOB.ip, SERVER][count % 2] })],
  ])('%s', async (_, wire) => {
    const result = await analyse(wire);
    expect([result.totals.duplicates, setAside(result)]).toEqual([0, undefined]);
  });
});
