// Captures that look like a case for or against a claim about matching, and are none.

import { expect, test } from 'vitest';
import { ANN, aemu, BOB, sony } from './support/psp.js';
import { ask } from './support/run.js';
import { ack, data, earlyDeath, keepAlives, lobby, sonyLobby } from './verdicts/matching.js';

const lost = ([seconds, from, to]) => [seconds, from, to, undefined];

test.each([
  ['a kick is no time-out', 'aemu_timeout', () => 'recordings/ppsspp/kick', /removed/],
  ['nor is a kick whose CANCEL was missed', 'aemu_timeout', () => earlyDeath(lost([20.2, ANN, BOB])), /missed/],
  [
    "game data on the port after a BYE that was missed is not the lobby's",
    'aemu_layout',
    () =>
      lobby([
        [0, ANN, BOB, aemu(1, 'room')],
        lost([1, ANN, BOB]),
        [2, ANN, BOB, 'game data'],
        [2.1, ANN, BOB, Buffer.of(0)],
      ]),
    /may have closed/,
  ],
  [
    'a late acknowledgement may be of a repeat',
    'sony_data_ack',
    () => sonyLobby([data(1, 1), data(1.1, 1), lost(ack(1.2, 1)), data(1.3, 2), ack(1.4, 1)]),
    /repeated/,
  ],
  [
    'missed repeats are no back-off',
    'sony_data_retry',
    () =>
      sonyLobby(
        keepAlives(1, 20),
        [0, 1, 2, 3, 4, 5, 6].map((n) =>
          ([0, 1, 3, 6].includes(n) ? data : (...a) => lost(data(...a)))(5.1 + 0.3 * n, 1),
        ),
      ),
    /missed/,
  ],
  [
    'a host that removes its one guest has not been seen to stop',
    'sony_stop',
    () => sonyLobby(keepAlives(1, 4), [[4.5, ANN, BOB, sony(5)]]),
    /removed/,
  ],
])('%s', async (_, id, capture, reason) => {
  const result = (await ask(capture()))[`matching.${id}`];
  expect(result).toMatchObject({ verdict: 'inconclusive', counterexamples: 0 });
  expect(result.setAside.map((each) => each.reason).join()).toMatch(reason);
});
