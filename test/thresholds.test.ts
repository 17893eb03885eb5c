// Each rule is tried on both sides of its edge.

import { expect, test } from 'vitest';
import { ANN, BOB, gather, relayIds, relaySocket, socket } from './support/psp.js';
import { analyse, ask, playshark } from './support/run.js';
import {
  advertisement,
  body,
  connect,
  EVE,
  exchange,
  FINN,
  logIn,
  post,
  refusal,
  request,
  response,
} from './support/shadnet.js';
import { Wire } from './support/wire.js';

const [LOGIN, WRONG_PASSWORD] = [0, 8];
const PTP_CONNECT = 2;

function refusedLogin(wire, player) {
  const { client, server } = connect(wire, player);
  client.send(request(LOGIN, 1, body({ 1: player.name, 2: 'incorrect-horse' })));
  server.send(refusal(LOGIN, 1, WRONG_PASSWORD));
  return wire;
}

test('a refused login is only a note once that player has logged in, and --check passes it', async () => {
  const thenLogsIn = (player) => logIn(refusedLogin(new Wire(), EVE), player).wire;
  const findingsOf = async (wire) => (await analyse(wire)).diagnosis.findings;
  expect(await findingsOf(thenLogsIn(EVE))).toMatchObject([{ id: 'shadnet.login_failed', severity: 'note' }]);
  expect(await findingsOf(thenLogsIn(FINN))).toMatchObject([{ id: 'shadnet.login_failed', severity: 'error' }]);
  expect(playshark('diagnose', thenLogsIn(EVE), '--check').status).toBe(0);
});

test('25 findings of one id are listed, and the rest are counted', async () => {
  const wire = new Wire();
  for (let index = 1; index <= 30; index++) refusedLogin(wire, { name: `player${index}`, ip: `192.0.2.${index}` });
  const { faults, diagnosis } = await analyse(wire);
  expect([faults.length, diagnosis.omitted]).toEqual([25, { 'shadnet.login_failed': 5 }]);
});

test.each([
  [65, false],
  [66, true],
  [27, false],
  [26, true],
])('a host of level 46 has a range of 19, so for a guest of %i the level is to blame: %s', async (level, isBlamed) => {
  const wire = new Wire();
  exchange(wire, FINN, post('/summon_messenger/create', { ...advertisement(FINN), MatchingLevel: level }));
  const search = post('/summon_messenger/get', { SessionId: 'session-of-1-0000', UserId: 1, MatchingLevel: 46 });
  for (let count = 0; count < 3; count++)
    exchange(wire.wait(2), EVE, search, response({ ResKind: 0, SummonDataList: [] }));
  const { diagnosis } = await analyse(wire);
  expect(diagnosis.findings.some(({ message }) => message.includes("outside the host's range"))).toBe(isBlamed);
});

test.each([
  [2, 'refuted'],
  [5, 'confirmed'],
  [9, 'refuted'],
])('a wait of %i s, where 5 s is claimed, is %s', async (seconds, verdict) => {
  const wire = new Wire();
  gather(wire, [ANN, BOB], { announce: relayIds });
  relaySocket(wire, BOB, 10001);
  const { server } = relaySocket(wire, ANN, 4000, PTP_CONNECT, socket(BOB.mac, 4000));
  wire.wait(seconds);
  server.close();
  expect((await ask(wire))['relay.listen_wait'].verdict).toBe(verdict);
});
