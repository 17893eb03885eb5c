// A timeline or a headline claims no more than the packets show.
import { expect, test } from 'vitest';
import { GUEST, join } from './support/directplay.js';
import { analyse } from './support/run.js';
import { body, EVE, FINN, fillRoom, memberOf, notification } from './support/shadnet.js';
import { Wire } from './support/wire.js';

const timelineOf = async (capture) => (await analyse(capture)).summary.timeline.map(({ text }) => text).join('\n');

test.each([
  ['recordings/psp/fault-invalid-login', 'Marlowe sends an invalid login to play homebrew1', /logs in/],
  ['recordings/psp/fault-ptp-no-listener', 'tries to connect to PTP port 14500 of Marlowe', /connects to/],
  ['captures/shadnet-fault-handshake-unanswered', 'the server sees Eileen_Crow at 127.0.0.21:36580', /reachable/],
])('%s tells of an attempt, not of a success', async (name, told, untrue) => {
  const timeline = await timelineOf(name);
  expect(timeline).toContain(told);
  expect(timeline).not.toMatch(untrue);
});

test.each([
  [3, false],
  [4, true],
])('a DirectPlay machine has joined once it gets the list of players: %i messages', async (steps, hasJoined) => {
  const wire = new Wire();
  join(wire, { steps });
  const timeline = await timelineOf(wire);
  expect([timeline.includes(`${GUEST} asks to join`), timeline.includes(`${GUEST} joins`)]).toEqual([true, hasJoined]);
});

test('a shadNet member whom only the server reports is gone, and may not have left', async () => {
  const wire = new Wire();
  const [eve] = fillRoom(wire, [EVE, FINN]);
  eve.server.send(notification(10, body({ 2: 1, 3: 0x1102, 6: memberOf(FINN) })));
  expect(await timelineOf(wire)).toContain('Finn is gone from room 1');
});
