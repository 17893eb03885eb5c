import { describe, expect, test } from 'vitest';
import { infer, readRecords } from '../src/index.js';
import { ANN, BOB, chunk, gather, relayIds, relaySocket, socket } from './support/psp.js';
import { cat, f32, randomSource, u16, u16be, u32, Wire } from './support/wire.js';

const decodeAs = [{ transport: 'tcp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
const COUNT = 150;
const body = (index, random) => cat(u16(index), f32(100 + index / 7), random.bytes(random.below(30)));
const sized = (header) => (index, random) => {
  const bytes = body(index, random);
  return cat(header(bytes.length, random), bytes);
};
const FRAMINGS = {
  'a length first': [sized((size) => u16(size)), { length: { offset: 0, size: 2, endian: 'le' }, plus: 2 }],
  'a type, then a length that counts the header': [
    sized((size, random) => cat(1 + random.below(3), u16be(size + 3))),
    { length: { offset: 1, size: 2, endian: 'be' }, plus: 0 },
  ],
  'a magic number and a wide length': [
    sized((size) => cat('GAME', u32(size))),
    { length: { offset: 4, size: 4, endian: 'le' }, plus: 8 },
  ],
  'one byte of length': [sized((size) => cat(size + 1, 0x42)), { length: { offset: 0, size: 1 }, plus: 1 }],
  'one size': [(index, random) => cat(0x7e, 3, u16(index), random.bytes(9)), { size: 13 }],
  lines: [(index, random) => cat(`move ${index} ${random.below(999)}\n`), { delimiter: 10 }],
};

/** Sends the messages in pieces of any size. */
function sendCut(send, messageOf, seed = 3) {
  const random = randomSource(seed);
  const bytes = cat(Array.from({ length: COUNT }, (_, index) => messageOf(index, random)));
  for (let [at, piece] = [0, 0]; at < bytes.length; piece++) {
    const size = 1 + random.below(70);
    send(bytes.subarray(at, at + size), piece);
    at += size;
  }
}

function overTcp(messageOf, { handshake = true, isLost = (_) => false } = {}) {
  const wire = new Wire();
  const { client, server } = wire.connect('192.0.2.1:50000', '192.0.2.2:9000', { handshake });
  sendCut((bytes, piece) => {
    wire.wait(0.05);
    if (isLost(piece)) client.lose(bytes);
    else client.send(bytes);
    server.ack();
  }, messageOf);
  return { wire, server };
}

async function decodedByDraft(capture, inference) {
  const layoutTexts = { draft: await inference.draftLayout() };
  const records = [];
  for await (const record of readRecords(capture, { decodeAs, layoutTexts })) records.push(record);
  expect(records.flatMap(({ expert = [] }) => expert.filter(({ id }) => id.startsWith('game')))).toEqual([]);
  return records.flatMap((record) => (record.game?.messages ?? []).concat(record.game2?.messages ?? []));
}

describe('infer on a stream that is cut anywhere', () => {
  test.each(Object.entries(FRAMINGS))('finds %s, and its draft decodes it', async (_, [messageOf, framing]) => {
    const capture = overTcp(messageOf).wire.pcap();
    const inference = await infer(capture, { decodeAs });
    expect(inference.streams).toMatchObject([{ framing, messages: COUNT, skipped: 0 }]);
    expect(await decodedByDraft(capture, inference)).toHaveLength(COUNT);
  });

  const [messageOf, framing] = FRAMINGS['a length first'];

  test.each([
    ['a capture that starts late', { handshake: false, isLost: (piece) => piece < 3 }],
    ['a hole', { isLost: (piece) => piece === 40 }],
  ])('finds its place after %s', async (_, options) => {
    const [stream] = (await infer(overTcp(messageOf, options).wire.pcap(), { decodeAs })).streams;
    expect([stream.framing, stream.messages > COUNT - 12 && stream.messages < COUNT]).toEqual([framing, true]);
  });

  test.each([
    ['random bytes', (_, random) => random.bytes(40)],
    ['mostly zeros', (_, random) => cat(Buffer.alloc(random.below(40)), random.bytes(3))],
    [
      'sizes that only the type gives',
      (_, random) => [cat(1, random.bytes(7)), cat(2, random.bytes(18)), cat(9, random.bytes(4))][random.below(3)],
    ],
  ])('claims no framing for %s', async (_, bytesOf) => {
    expect((await infer(overTcp(bytesOf).wire.pcap(), { decodeAs })).streams).toMatchObject([{ framing: null }]);
  });

  test('frames each direction in its own way', async () => {
    const { wire, server } = overTcp(messageOf);
    sendCut((bytes) => server.send(bytes), FRAMINGS['one size'][0]);
    const inference = await infer(wire.pcap(), { decodeAs });
    expect(inference.streams).toMatchObject([
      { name: 'data tcp to port 9000', framing },
      { name: 'data tcp from port 9000', framing: { size: 13 } },
    ]);
    expect(await decodedByDraft(wire.pcap(), inference)).toHaveLength(2 * COUNT);
  });

  test.each(['directly', 'through the relay'])('frames PTP %s', async (way) => {
    const wire = new Wire();
    gather(wire, [ANN, BOB], way === 'directly' ? {} : { announce: relayIds });
    if (way === 'directly') {
      const { client } = wire.connect(`${ANN.ip}:50000`, `${BOB.ip}:14000`);
      sendCut((bytes) => client.send(bytes), messageOf);
    } else {
      const ann = relaySocket(wire, ANN, 50_000, 2, socket(BOB.mac, 4000));
      const bob = relaySocket(wire, BOB, 4000, 3, socket(ANN.mac, 50_000));
      ann.server.send(socket(BOB.mac, 4000));
      bob.server.send(socket(ANN.mac, 50_000));
      sendCut((bytes) => ann.client.send(chunk(bytes)) && bob.server.send(chunk(bytes)), messageOf);
    }
    const inference = await infer(wire.pcap());
    expect(inference.streams).toMatchObject([{ framing, messages: COUNT, skipped: 0 }]);
    expect(await decodedByDraft(wire.pcap(), inference)).toHaveLength(way === 'directly' ? COUNT : 2 * COUNT);
  });

  test('keeps the fields of a layout for the stream', async () => {
    const capture = overTcp(messageOf).wire.pcap();
    const mine =
      'playshark_layout: 1\nname: mine\napplies_to: data\nstream: true\nmessage_size: size + 2\nfields:\n  - { name: size, type: u16 }\n';
    const inference = await infer(capture, { decodeAs, layoutTexts: { mine } });
    expect(inference.groups).toMatchObject([{ count: COUNT }]);
    expect(inference.groups[0].fields.slice(0, 2)).toMatchObject([{ name: 'size' }, { kind: 'counter', offset: 2 }]);
    expect(await inference.draftLayout()).toContain('counter_2');
  });
});
