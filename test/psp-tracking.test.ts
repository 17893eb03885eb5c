import { describe, expect, test } from 'vitest';
import { ANN, BOB, gather, joinGroup } from './support/psp.js';
import { analyse, recordsOf } from './support/run.js';
import { Wire } from './support/wire.js';

describe('names and members, as the dissector tracks them', () => {
  test.each([
    ['the server', 2],
    ["one player's machine", 1],
  ])('a shared MAC is one fault that names both players, at %s', async (_, playersInView) => {
    const wire = new Wire();
    const players = [ANN, { ...BOB, mac: ANN.mac }];
    gather(wire, players, { inView: players.slice(0, playersInView) });
    const { faults } = await analyse(wire);
    expect(faults.map(({ id }) => id)).toEqual(['adhocctl.duplicate_mac']);
    expect(faults[0].message).toMatch(/Bob.*Ann/);
  });

  test.each([
    ['100.101.7.0', 'at 100.101.7.0', '100.101.7.0'],
    ['1.1.0.0', 'with id 257', undefined],
  ])('a member announced as %s is "%s"', async (ip, where, address) => {
    const wire = new Wire();
    gather(wire, [ANN, { ...BOB, ip }], { inView: [ANN] });
    const { records, summary } = await analyse(wire);
    expect(records.at(-1).info).toContain(where);
    expect(summary.players.find(({ name }) => name === 'Bob').address).toBe(address);
  });

  test.each([
    ['ROOM', 1],
    ['OTHER', 0],
  ])('long after joining %s, a datagram to a member of ROOM gives %i records', async (group, count) => {
    const wire = new Wire();
    gather(wire, [ANN, BOB], { inView: [ANN] })
      .get(ANN)
      .client.send(joinGroup(group));
    wire.wait(20);
    wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, 'game data');
    expect((await recordsOf(wire)).filter(({ pdp }) => pdp)).toHaveLength(count);
  });
});
