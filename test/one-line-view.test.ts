// The one-line view leaves out work that it does not show, and remembers texts. None of that may change a line.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { routeText } from '../src/dissectors/common/route-text.js';
import { linePrinter } from '../src/output/messages/lines.js';
import { PLAIN } from '../src/output/palette.js';
import { ack, connect, datagram, ping, reliable } from './support/enet.js';
import { ENTRIES } from './support/manifests.js';
import { mutatePackets, packetsOf } from './support/mutate.js';
import { BUNDLED, bundled, dissect, playshark } from './support/run.js';
import { randomSource, Wire } from './support/wire.js';

async function viewOf(capture, options) {
  const { messages, totals } = await dissect(capture, options);
  const shown = messages.filter(({ isChatter }) => !isChatter);
  const printer = linePrinter(PLAIN, 'r');
  return { lines: shown.map((message) => printer.print(message)), notices: totals.notices, shown };
}

async function expectSameView(capture, options) {
  const [brief, full] = [await viewOf(capture, { ...options, isBrief: true }), await viewOf(capture, options)];
  expect(brief.lines).toEqual(full.lines);
  expect(brief.notices).toEqual(full.notices);
  expect(full.shown.filter(({ info }, index) => !full.lines[index].includes(info) && /^[ -~→…]*$/.test(info))).toEqual(
    [],
  );
}

describe('a brief reading gives the lines of a full one', () => {
  test('on every capture', { timeout: 120_000 }, async () => {
    for (const { capture, options } of ENTRIES) await expectSameView(capture, { decodeAs: options.decodeAs });
  });

  test.each(BUNDLED)('on %s, damaged', async (name) => {
    const [random, packets] = [randomSource(7), await packetsOf(bundled(name))];
    for (let round = 0; round < 3; round++) await expectSameView(mutatePackets(random, packets));
  });
});

describe('ENet', () => {
  const CLIENT = '192.0.2.1:4000';

  test('a capture of nothing but chatter says so', () => {
    const wire = new Wire();
    for (let seq = 1; seq <= 4; seq++) wire.udp(CLIENT, '192.0.2.2:27313', datagram(ack(seq), ping()));
    const { stdout, stderr } = playshark(wire);
    expect([stdout, stderr]).toEqual(['', expect.stringContaining("only ENet's acknowledgements and pings")]);
  });

  test('its data is masked where -d has put it on the port of a protocol with secrets', async () => {
    const SERVER = '192.0.2.2:2350';
    const wire = new Wire()
      .udp(CLIENT, SERVER, connect())
      .udp(CLIENT, SERVER, datagram(reliable(1, Buffer.from('hunter2'))));
    const decodeAs = [{ transport: 'udp', firstPort: 2350, lastPort: 2350, protocol: 'enet' }];
    expect((await dissect(wire, { decodeAs })).records[1]).toMatchObject({
      info: 'reliable packet 1, 7 bytes',
      enet: { data: '<redacted>' },
    });
    expect((await dissect(wire, { decodeAs, showSecrets: true })).records[1].info).toContain('68756e74657232');
  });
});

test('a subject of any length is written whole, and safe', async () => {
  const [message] = (await dissect('captures/psp-p2p')).messages;
  for (const length of [1, 127, 128, 100_000]) {
    message.describe(`${'ë'.repeat(length)}\x1b`, ' waits');
    expect(
      linePrinter(PLAIN, 'r')
        .print(message)
        .endsWith(` ${'ë'.repeat(length)}\\x1b waits\n`),
    ).toBe(true);
  }
});

test('a remembered route is that of its own ends', () => {
  const route = routeText((name, port) => `${name}:${port}`, '!');
  const socket = fc.tuple(fc.constantFrom(undefined, '', 'Ann', 'Aon'), fc.constantFrom(undefined, 0, 1));
  fc.assert(
    fc.property(
      socket,
      socket,
      (from, to) => route(...from, ...to).text === `${from[0]}:${from[1]} → ${to[0]}:${to[1]}!`,
    ),
    { seed: 1, numRuns: 2000 },
  );
});
