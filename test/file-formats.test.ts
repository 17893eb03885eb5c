import { describe, expect, test } from 'vitest';
import { constructedGame } from './support/directplay.js';
import { recordsOf } from './support/run.js';
import { cat, u16, u16be, u32, u32be, u64, zeros } from './support/wire.js';

const START = 1_700_000_000;
const [ETHERNET, RAW_IP] = [1, 101];
const LITTLE = { u16, u32, u64 };
const BIG = { u16: u16be, u32: u32be, u64: (value) => u64(value).reverse() };

/** Sixty-fourths of a second are exact in every resolution below. */
const { wire } = constructedGame();
wire.packets = wire.packets.slice(0, 40).map(({ bytes }, index) => ({ bytes, time: (5 * index) / 64 }));
const RECORDS = await recordsOf(wire);

function pcap(order, { magic = 0xa1b2c3d4, ticksPerSecond = 1e6, extraHeader = 0 }) {
  const packets = wire.packets.map(({ time, bytes }) => [
    [START + Math.floor(time), (time % 1) * ticksPerSecond, bytes.length, bytes.length].map(order.u32),
    zeros(extraHeader),
    bytes,
  ]);
  return cat(order.u32(magic), order.u16(2), order.u16(4), zeros(8), [65535, ETHERNET].map(order.u32), packets);
}

const padded = (...parts) => cat(parts, zeros(-cat(parts).length & 3));

function section(order, packets, { resolution = 6, ticksPerSecond = 1e6, offset = 0, linkType = ETHERNET }) {
  const block = (type, ...body) => {
    const length = order.u32(12 + padded(body).length);
    return cat(order.u32(type), length, padded(body), length);
  };
  const option = (code, value) => padded(order.u16(code), order.u16(cat(value).length), value);
  const packetBlock = ({ time, bytes }) => {
    const ticks = BigInt(START - offset) * BigInt(ticksPerSecond) + BigInt(time * ticksPerSecond);
    const data = linkType === RAW_IP ? bytes.subarray(14) : bytes;
    return block(6, [0, ticks >> 32n, ticks, data.length, data.length].map(order.u32), data);
  };
  return cat(
    block(0x0a0d0d0a, order.u32(0x1a2b3c4d), order.u16(1), order.u16(0), order.u64(-1)),
    block(1, order.u16(linkType), zeros(6), option(9, resolution), option(14, order.u64(offset)), zeros(4)),
    packets.map(packetBlock),
  );
}

test('the packets hold messages at fractions of a second', () => {
  expect(RECORDS.filter(({ frame }) => frame.time_relative % 1 !== 0).length).toBeGreaterThan(10);
});

describe.each([
  ['little-endian', LITTLE],
  ['big-endian', BIG],
])('the same records and times come from a %s', (_, order) => {
  test.each([
    ['microseconds', {}],
    ['nanoseconds', { magic: 0xa1b23c4d, ticksPerSecond: 1e9 }],
    ["Kuznetzov's longer headers", { magic: 0xa1b2cd34, extraHeader: 8 }],
  ])('pcap with %s', async (_, dialect) => {
    expect(await recordsOf(pcap(order, dialect))).toEqual(RECORDS);
  });

  test.each([
    ['microseconds', {}],
    ['nanoseconds', { resolution: 9, ticksPerSecond: 1e9 }],
    ['a binary resolution', { resolution: 0x80 | 10, ticksPerSecond: 1024 }],
    ['a time offset', { offset: 86_400 }],
  ])('pcapng with %s', async (_, described) => {
    expect(await recordsOf(section(order, wire.packets, described))).toEqual(RECORDS);
  });

  test('pcapng whose second section has another byte order, link type and resolution', async () => {
    const second = { linkType: RAW_IP, resolution: 9, ticksPerSecond: 1e9 };
    const sections = [
      section(order, wire.packets.slice(0, 20), {}),
      section(order === BIG ? LITTLE : BIG, wire.packets.slice(20), second),
    ];
    expect(await recordsOf(cat(sections))).toEqual(RECORDS);
  });
});
