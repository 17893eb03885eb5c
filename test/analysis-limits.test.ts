// Whatever the analysis leaves out for its size, it says so.
import { expect, test } from 'vitest';
import { diagnose, summarize } from '../src/index.js';
import { IDS, join, withPlayer } from './support/directplay.js';
import { ANN, gather } from './support/psp.js';
import { EVE, fillRoom, logIn } from './support/shadnet.js';
import { u32, Wire, zeros } from './support/wire.js';

const some = (length, make) => Array.from({ length }, (_, index) => make(index + 1));
const host = (number) => `10.0.${number >> 8}.${number & 255}`;
const shadPlayer = (number) => ({
  name: `Hunter${number}`,
  ip: host(number),
  udp: `${host(number)}:3658`,
  member: number,
  user: number,
});

const sharingMac = (wire, count) =>
  gather(
    wire,
    some(count, (number) => ({ name: `Twin${number}`, mac: ANN.mac, ip: host(number) })),
  );

function announceMachines(wire, count) {
  const { end } = join(wire).host;
  for (let number = 1; number <= count - 2; number++)
    end.send(withPlayer(8, { id: IDS.guest + number, flags: 1, ip: host(number) }, zeros(6)));
}

test.each([
  [32, 'players who share one MAC', sharingMac],
  [64, 'members of one room', (wire, count) => fillRoom(wire, some(count, shadPlayer))],
  [256, 'machines of one DirectPlay session', announceMachines],
  [8, 'addresses of one shadNet player', (wire, count) => some(count, (at) => logIn(wire, { ...EVE, ip: host(at) }))],
  [
    16,
    'shadNet players at one address',
    (wire, count) => some(count, (number) => logIn(wire, { ...shadPlayer(number), ip: EVE.ip })),
  ],
])('more than %i %s get a note', async (most, what, build) => {
  const notesFor = async (count) => {
    const wire = new Wire();
    build(wire, count);
    const { findings } = await diagnose(wire.pcap());
    return findings.filter(({ id, message }) => id.startsWith('limit.') && message.includes(`${most} ${what}`));
  };
  expect([(await notesFor(4)).length, (await notesFor(most + 1)).length]).toEqual([0, 1]);
});

test('after a thousand DirectPlay sessions the tables shrink, and every message is still read', async () => {
  const read = async (count) => {
    const wire = new Wire();
    for (let number = 0; number < count; number++)
      join(wire, { at: host(number + 1), session: { instance: u32(number) } });
    const { capture } = await summarize(wire.pcap());
    const { findings } = await diagnose(wire.pcap());
    const limits = findings.filter(({ id }) => id === 'limit.flows' || id === 'limit.analysis');
    return { each: capture.messages / count, limits: limits.map(({ message }) => message).join('\n') };
  };
  const [few, many] = [await read(990), await read(1010)];
  expect(few.limits).not.toMatch(/1,400/);
  expect(many.limits).toMatch(/limit of 1,400 flows/);
  expect(many.limits).toMatch(/at most 1,400 connections and 600 of anything else/);
  expect(many.each).toBe(few.each);
}, 60_000);
