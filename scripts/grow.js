// Makes a large capture from a small one, by playing it again and again, later and between other hosts.
import { closeSync, createReadStream, openSync, writeSync } from 'node:fs';
import { PcapngWriter } from '../dist/capture/pcapng-writer.js';
import { readPackets } from '../dist/capture/read.js';

const [ETHERTYPE_AT, SOURCE_AT, DESTINATION_AT] = [12, 26, 30];
const PCAP_HEADER = Buffer.from('d4c3b2a10200040000000000000000000000040001000000', 'hex');

function pcapWriter(write) {
  write(PCAP_HEADER);
  return {
    packet({ seconds, nanoseconds, bytes }) {
      write(Buffer.from(Uint32Array.of(seconds, Math.floor(nanoseconds / 1000), bytes.length, bytes.length).buffer));
      write(bytes);
    },
  };
}

/** A packet as the other end would record it: an hour ahead, a little later one way and earlier the other, or not at all. */
export function seenFromAfar(packet) {
  if (packet.number % 97 === 0) return undefined;
  const { bytes, seconds, nanoseconds } = packet;
  const isOutbound = bytes.compare(bytes, DESTINATION_AT, DESTINATION_AT + 4, SOURCE_AT, SOURCE_AT + 4) < 0;
  const later = nanoseconds + (isOutbound ? 20_000 : 0);
  return { ...packet, seconds: seconds + 3600 + Math.floor(later / 1e9), nanoseconds: later % 1e9 };
}

/**
 * `base` must be Ethernet, and the result has the format that its name says.
 * Returns the number of packets written, which is at least `packetCount`.
 */
export async function grow(base, packetCount, path, { view = (packet) => packet } = {}) {
  const packets = [];
  function keep(packet) {
    if (packet.linkType !== 1) throw new Error(`${base} is not an Ethernet capture`);
    packets.push({ ...packet, bytes: Buffer.from(packet.bytes) });
  }
  for await (const _ of readPackets(createReadStream(base), keep));
  const span = packets.at(-1).seconds - packets[0].seconds + 1;
  const rounds = Math.ceil(packetCount / packets.length);
  const file = openSync(path, 'w');
  const pending = [];
  const write = (bytes) => pending.push(bytes);
  const writer = base.endsWith('.pcapng') ? new PcapngWriter(write) : pcapWriter(write);
  for (let round = 0; round < rounds; round++) {
    for (const packet of packets) {
      packet.seconds += span;
      if (packet.bytes.readUInt16BE(ETHERTYPE_AT) === 0x0800)
        for (const at of [SOURCE_AT, DESTINATION_AT]) packet.bytes.writeUInt16BE(0x0a00 + round, at);
      const seen = view(packet);
      if (seen) writer.packet(seen);
    }
    writeSync(file, Buffer.concat(pending.splice(0)));
  }
  closeSync(file);
  return rounds * packets.length;
}
