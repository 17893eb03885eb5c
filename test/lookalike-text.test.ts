// Text from a capture that looks like playshark's own words changes no conclusion.
import { expect, test } from 'vitest';
import { ANN, BOB, datagram, gather, login, relayIds, relaySocket, SERVER } from './support/psp.js';
import { analyse, playshark, scratch } from './support/run.js';
import { Wire } from './support/wire.js';

const file = scratch();

test('a bad product code that holds "MAC" is not blamed on the MAC', async () => {
  const wire = new Wire();
  const { client, server } = wire.connect(`${ANN.ip}:40000`, `${SERVER}:27312`);
  client.send(login(ANN));
  client.close();
  server.close();
  const again = wire.connect(`${ANN.ip}:40001`, `${SERVER}:27312`);
  again.client.send(login(ANN, 'MAC-10001'));
  again.server.close();
  const { findings } = (await analyse(wire)).diagnosis;
  expect(findings.find(({ id }) => id === 'adhocctl.invalid_login').advice).toMatch(/^The code comes from the game/);
});

test('a player who is called "server 1.2.3.4" is not shown as the server', () => {
  const impostor = { ...ANN, name: 'server 1.2.3.4' };
  const wire = new Wire();
  gather(wire, [impostor, BOB], { announce: relayIds, inView: [impostor] });
  relaySocket(wire, impostor, 1000).client.send(datagram(BOB.mac, 1000, 'move'));
  const path = file('impostor.pcap', wire);
  expect(playshark('stats', path).stdout).toMatch(/^ +server 1\.2\.3\.4 +server +tcp /m);
  const { paths } = JSON.parse(playshark('stats', path, '-T', 'json').stdout);
  expect(new Set(paths.flatMap(({ from_server }) => from_server ?? []))).toEqual(new Set([SERVER]));
});
