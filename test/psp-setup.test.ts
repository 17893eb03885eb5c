import { expect, test } from 'vitest';
import { ANN, BOB, gather, relayIds, SERVER } from './support/psp.js';
import { analyse } from './support/run.js';
import { ACK, RST, SYN, Wire } from './support/wire.js';

const CY = { name: 'Cy', mac: '0a:01:02:03:04:0c', ip: BOB.ip };

/** Ann's own capture of a group, in which `round` is repeated for five seconds. */
function atAnn(round, players = [ANN, BOB], options = {}) {
  const wire = new Wire();
  gather(wire, players, { inView: [ANN], ...options });
  for (let count = 0; count < 10; count++) round(wire.wait(0.5));
  return analyse(wire);
}
const toBob = (wire, from, to) => wire.udp(`${ANN.ip}:${from}`, `${BOB.ip}:${to}`, 'game state');

test.each([
  ['a port below the default offset', 5001, 5001, /Ann must set "Port offset"/],
  ['ports without the offset', 10001, 1, /Ann must turn off "UPnP use original port"/],
])('silence with %s is laid at the sender', async (_, from, to, advice) => {
  const { faults } = await atAnn((wire) => toBob(wire, from, to));
  expect(faults).toMatchObject([
    { id: 'pdp.peer_silent', who_must_act: ['Ann'], advice: expect.stringMatching(advice) },
  ]);
});

test('two silent members in one home are one fault', async () => {
  const { faults, diagnosis } = await atAnn((wire) => toBob(wire, 10001, 10001), [ANN, BOB, CY]);
  expect(faults).toMatchObject([{ id: 'adhocctl.shared_ip', players: ['Bob', 'Cy'] }]);
  expect(diagnosis.outcome).toBe('failed');
});

test('silence in a capture that missed the meeting is no fault', async () => {
  const wire = new Wire();
  for (let count = 0; count < 10; count++) toBob(wire.wait(0.5), 10001, 10001);
  const { faults, diagnosis } = await analyse(wire, {
    decodeAs: [{ transport: 'udp', firstPort: 10001, lastPort: 10001, protocol: 'pdp' }],
  });
  expect([faults, diagnosis.outcome]).toEqual([[], 'unknown']);
});

test.each([
  ['gives out addresses', {}, /Ann must set "Try to use server-provided packet relay".* to No/],
  ['gives out only ids', { announce: relayIds }, /Tell its operator/],
])('a refused relay on a server that %s', async (_, options, advice) => {
  const refuse = (wire) => {
    const [client, relay] = [`${ANN.ip}:${50_000 + wire.packets.length}`, `${SERVER}:27313`];
    wire.segment(client, relay, 999, 0, SYN).segment(relay, client, 0, 1000, RST | ACK);
  };
  const { faults } = await atAnn(refuse, [ANN, BOB], options);
  expect(faults).toMatchObject([{ id: 'relay.unavailable', advice: expect.stringMatching(advice) }]);
});
