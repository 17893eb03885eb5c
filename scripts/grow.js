// Makes a large capture from a small one, by playing it again and again, later and between other hosts.
import { closeSync, createReadStream, openSync, writeSync } from 'node:fs';
import { readPackets } from '../dist/capture/read.js';

const [RECORD_HEADER, ETHERTYPE_AT, SOURCE_AT, DESTINATION_AT] = [16, 12, 26, 30];
const PCAP_HEADER = Buffer.from('d4c3b2a10200040000000000000000000000040001000000', 'hex');

/** `base` must be Ethernet. Returns the number of packets written, which is at least `packetCount`. */
export async function grow(base, packetCount, path) {
  const records = [];
  function keep({ seconds, nanoseconds, bytes, linkType }) {
    if (linkType !== 1) throw new Error(`${base} is not an Ethernet capture`);
    const header = Uint32Array.of(seconds, Math.floor(nanoseconds / 1000), bytes.length, bytes.length);
    records.push(Buffer.concat([Buffer.from(header.buffer), bytes]));
  }
  for await (const _ of readPackets(createReadStream(base), keep));
  const span = records.at(-1).readUInt32LE() - records[0].readUInt32LE() + 1;
  const rounds = Math.ceil(packetCount / records.length);
  const file = openSync(path, 'w');
  writeSync(file, PCAP_HEADER);
  for (let round = 0; round < rounds; round++) {
    for (const record of records) {
      record.writeUInt32LE(record.readUInt32LE() + span);
      if (record.readUInt16BE(RECORD_HEADER + ETHERTYPE_AT) !== 0x0800) continue;
      for (const at of [SOURCE_AT, DESTINATION_AT]) record.writeUInt16BE(0x0a00 + round, RECORD_HEADER + at);
    }
    writeSync(file, Buffer.concat(records));
  }
  closeSync(file);
  return rounds * records.length;
}
