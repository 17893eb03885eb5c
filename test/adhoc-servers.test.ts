import { expect, test } from 'vitest';
import { ask } from './support/run.js';

test.each([
  ['ppsspp/relay-server', ['aemu_postoffice']],
  ['ppsspp/host-quits', ["PPSSPP's built-in server"]],
  ['ppsspp/fault-one-address', ["PPSSPP's built-in server or PRO 2012"]],
  ['ppsspp/p2p-host', []],
])('the signs in %s leave the servers %j', async (name, programs) => {
  expect((await ask(`recordings/${name}`))['adhocctl.framing'].programs).toEqual(programs);
});

test.each([
  ['adhocctl.duplicate_mac', 'ppsspp/fault-same-mac', 'the older login stayed'],
  ['adhocctl.idle_timeout', 'psp/fault-keepalive-timeout', 'measured 14.4 s'],
  ['adhocctl.per_address', 'ppsspp/fault-one-address', 'refused with 1 already up'],
  ['adhocctl.relay_only', 'ppsspp/p2p-host', 'real addresses'],
  ['adhocctl.strict_states', 'psp/fault-wrong-state', 'was dropped'],
])('%s is not settled by %s, whose server nothing else shows', async (id, name, seen) => {
  const { verdict, answer } = (await ask(`recordings/${name}`))[id];
  expect(verdict).toBe('inconclusive');
  expect(answer).toContain(seen);
});
