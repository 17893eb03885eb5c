import { expect, test } from 'vitest';
import { constructedBattle, STALE_MEMORY } from './support/directplay.js';
import { analyse, expertIds, layersOf, recordsOf, scrubbed, shownText } from './support/run.js';
import { fixed, hex, u16, u24, zeros } from './support/wire.js';

const ordersTold = async (wire) =>
  (await analyse(wire)).summary.timeline
    .filter(({ text }) => text.includes('order'))
    .map(({ text, count }) => [text, count]);
const TWO_ORDERS = [
  ['Brynhild gives battle order 1', 1],
  ['Brynhild gives battle order 2', 1],
];

test('a single battle decodes without a note', async () => {
  const records = await recordsOf(constructedBattle().wire);
  expect(expertIds(records)).toEqual([]);
  expect(records.find(({ lotr2 }) => lotr2?.opcode === 86).lotr2).toMatchObject({ length: 121, file_name: 'ford.skr' });
  const orders = records.filter(({ lotr2 }) => lotr2?.type === 'BATTLE_ORDER');
  const [first, second] = [orders[0].frame.number, orders[3].frame.number];
  expect(orders.map(({ lotr2 }) => lotr2.first_send_frame)).toEqual([
    undefined,
    first,
    first,
    undefined,
    second,
    second,
  ]);
});

test.each([
  [119, []],
  [121, []],
  [123, ['lotr2.unexpected_length']],
])('BATTLE_SETUP of %i bytes', async (length, notes) => {
  const { wire, host } = constructedBattle();
  host.say(86, zeros(length));
  expect([...new Set(expertIds(await recordsOf(wire)))]).toEqual(notes);
});

test.each([0, 1, 2])('three sends are one order, when the capture lacks the first %i', async (firstRepeat) => {
  expect(await ordersTold(constructedBattle({ firstRepeat }).wire)).toEqual(TWO_ORDERS);
});

test("the other player's order of the same number, and the next battle's, are orders of their own", async () => {
  const { wire, host, guest } = constructedBattle({ orders: 1 });
  host.say(67, [u24(200), 1, zeros(18), u16(1), 0]);
  wire.wait(60);
  guest.say(67, [u24(200), 2, zeros(18), u16(1), 0]);
  expect(await ordersTold(wire)).toEqual([
    ['Brynhild gives battle order 1', 2],
    ['Aldous gives battle order 1', 1],
  ]);
});

test('hashes that differ in a single battle are not placed in a turn', async () => {
  const { wire, host, guest } = constructedBattle();
  host.say(12, [u24(130), 1, u16(0), hex('05000000000400010003')]);
  guest.say(12, [u24(130), 2, u16(0), hex('06000000000500010003')]);
  expect((await analyse(wire)).faults).toMatchObject([
    { message: expect.stringMatching(/^In the battle .*battlefield/) },
  ]);
});

test.each([[[]], [['chat', 'names']]])('the memory after a file name is not shared, with %j kept', async (keep) => {
  const { wire, host } = constructedBattle();
  host.say(93, [fixed(`ford.skr\0${STALE_MEMORY}`, 65), zeros(4)]);
  const { bytes } = await scrubbed(wire, { keep });
  expect(wire.pcap().includes('Wendeline')).toBe(true);
  expect(bytes.includes('Wendeline')).toBe(false);
  expect((await layersOf(bytes, 'lotr2')).map(({ checksum_ok }) => checksum_ok)).toEqual(
    (await layersOf(wire, 'lotr2')).map(() => true),
  );
});

test('only a layout that was not seen on the wire says so', async () => {
  const { wire, host } = constructedBattle();
  expect(await shownText(wire)).not.toContain('not been seen');
  host.say(63, []);
  expect(await shownText(wire)).toContain('not been seen');
});
