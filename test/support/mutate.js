import { readPackets } from '../../src/capture/read.js';
import { cat, u16, u32, zeros } from './wire.js';

const EDGES = [0, 1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff];
const HEADERS = 42;

export const pick = (random, items) => items[random.below(items.length)];

/** Flips a bit, plants a number from the edge of a range, or copies a run, somewhere from `from` on. */
export function mutateBytes(random, bytes, from = 0) {
  const at = from + random.below(Math.max(1, Math.min(bytes.length - from, pick(random, [16, 64, 1e9]))));
  if (at >= bytes.length) return;
  const number = u32(pick(random, EDGES)).subarray(0, pick(random, [1, 2, 4]));
  pick(random, [
    () => bytes.writeUInt8(bytes[at] ^ (1 << random.below(8)), at),
    () => bytes.writeUInt8(random.below(64), at),
    () => number.copy(bytes, at),
    () => number.reverse().copy(bytes, at),
    () => random.bytes(1 + random.below(8)).copy(bytes, at),
    () => bytes.copy(bytes, at, random.below(bytes.length)),
  ])();
}

export async function packetsOf(capture) {
  const packets = [];
  async function* chunks() {
    yield capture;
  }
  for await (const _ of readPackets(chunks(), (packet) =>
    packets.push({ ...packet, bytes: Buffer.from(packet.bytes) }),
  ));
  return packets;
}

/** A sound pcap file whose packets are damaged, cut, lost, repeated, moved or mistimed. */
export function mutatePackets(random, originals) {
  const packets = originals.map((packet) => ({ ...packet, bytes: Buffer.from(packet.bytes) }));
  for (let count = 1 + random.below(pick(random, [4, 30, 200])); count > 0 && packets.length > 1; count--) {
    const at = random.below(packets.length);
    const packet = packets[at];
    const inPayload = () => mutateBytes(random, packet.bytes, HEADERS + pick(random, [0, 12, 24, 24]));
    pick(random, [
      ...Array(10).fill(inPayload),
      () => mutateBytes(random, packet.bytes),
      () => Object.assign(packet, { bytes: packet.bytes.subarray(0, random.below(packet.bytes.length)) }),
      () => Object.assign(packet, { seconds: pick(random, EDGES) }),
      () => packets.splice(at, 1),
      () => packets.splice(random.below(packets.length), 0, packet),
      () => packets.splice(random.below(packets.length), 0, ...packets.splice(at, 1)),
    ])();
  }
  const linkType =
    random.below(20) === 0 ? pick(random, [0, 9, 101, 105, 113, 127, 147, 149, 192, 239, 276]) : originals[0].linkType;
  const records = packets.map(({ seconds, nanoseconds, bytes, originalLength }) =>
    Buffer.concat([Buffer.from(Uint32Array.of(seconds, nanoseconds, bytes.length, originalLength).buffer), bytes]),
  );
  return Buffer.concat([cat(u32(0xa1b23c4d), u16(2), u16(4), zeros(8), u32(262144), u32(linkType)), ...records]);
}

/** Text with some of its words dropped, repeated or swapped for others. */
export function mutateText(random, text, words) {
  const parts = text.split(/(?=[\s{}[\](),:])|(?<=[\s{}[\](),:])/);
  for (let count = 1 + random.below(3); count > 0; count--)
    parts.splice(
      random.below(parts.length),
      random.below(2),
      ...pick(random, [[], [pick(random, words)], [pick(random, parts)]]),
    );
  return parts.join('');
}
