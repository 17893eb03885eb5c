import { expect, test } from 'vitest';
import { ANN, BOB, chat, gather } from './support/psp.js';
import { dissect, playshark } from './support/run.js';
import { Wire } from './support/wire.js';

/** Ann and Bob meet, and Ann says something after each of these changes of the clock. */
function talk(...waits) {
  const wire = new Wire().wait(100_000);
  const { client } = gather(wire, [ANN, BOB]).get(ANN);
  for (const seconds of waits) {
    wire.wait(seconds);
    client.send(chat('hello'));
  }
  return wire;
}

const durationOf = (wire) => JSON.parse(playshark('summary', wire, '-T', 'json').stdout).capture.duration;

test.each([['dissect'], ['summary'], ['diagnose'], ['report', '-o', '-']])(
  '%s notes a clock that steps back',
  (...args) => {
    const { stdout, stderr } = playshark(...args, talk(5, -3600, 5));
    expect(stdout + stderr).toMatch(/clock stepped back by 60 min/);
    expect(stdout + stderr).not.toMatch(/ -[\d.]+ (ms|s|min|h)\b/);
  },
);

test.each([
  ['a step back', [5, -3600, 5]],
  ['two steps back', [-3600, 5, -7200, 5]],
  ['one packet from another clock', [5, -86_400, 86_403, 2]],
  ['a long silence after a short step', [-2, 10]],
])('%s adds no time, and takes none', (_, waits) => {
  expect(durationOf(talk(...waits))).toBeCloseTo(10, 1);
});

test('packets a little out of order get no note, and no negative duration', async () => {
  expect((await dissect(talk(-0.5))).notices).toEqual([]);
  expect(durationOf(talk(-0.5))).toBe(0);
});

test("frame.time_relative stays Wireshark's", async () => {
  expect((await dissect(talk(-3600))).records.at(-1).frame.time_relative).toBeCloseTo(-3600, 1);
});
