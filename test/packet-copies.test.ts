import { expect, test } from 'vitest';
import { ANN, aemu, BOB } from './support/psp.js';
import { dissect } from './support/run.js';
import { cat, u16be, Wire, zeros } from './support/wire.js';

const TTL_AT = 22;
const MORE_FRAGMENTS = 0x2000;
const decodeAs = [{ transport: 'udp', firstPort: 10001, lastPort: 10001, protocol: 'pdp' }];
const hello = (text) => cat(u16be(10001), u16be(10001), u16be(8 + 5 + text.length), zeros(2), aemu(1, text));

test.each([
  ['a hop further on, 20 ms later, is the capture seeing it twice', 1, 0.02, 1],
  ['at the same hop, 20 ms later, is the sender repeating it', 0, 0.02, 2],
  ['a hop further on, a second later, is the sender repeating it', 1, 1, 2],
])('the same packet %s', async (_, hops, seconds, messages) => {
  const wire = new Wire().ip(ANN.ip, BOB.ip, 17, hello('lobby'));
  const again = Buffer.from(wire.packets[0].bytes);
  again[TTL_AT] -= hops;
  const { totals } = await dissect(wire.wait(seconds).frame(again), { decodeAs });
  expect(totals).toMatchObject({ messages, duplicates: 2 - messages });
});

test("a lost datagram's fragment is not joined to a later datagram with the same id", async () => {
  const [lost, later] = [hello('a'.repeat(40)), hello('b'.repeat(40))];
  const wire = new Wire().ip(ANN.ip, BOB.ip, 17, lost.subarray(0, 24), { id: 9, fragment: MORE_FRAGMENTS }).wait(60);
  wire.ip(ANN.ip, BOB.ip, 17, later.subarray(24), { id: 9, fragment: 24 / 8 });
  wire.ip(ANN.ip, BOB.ip, 17, later.subarray(0, 24), { id: 9, fragment: MORE_FRAGMENTS });
  const { records, notices } = await dissect(wire, { decodeAs });
  expect(records.map(({ matching }) => matching.data)).toEqual(['62'.repeat(40)]);
  expect(notices).toEqual(['ip.incomplete_datagram']);
});
