import { describe, expect, test } from 'vitest';
import { checkTimeout, everyCase, judged, timed } from '../src/analysis/questions/measures.js';
import { ownClaim } from '../src/analysis/questions/own-claim.js';
import { fitsPeriod, isMultiple, rhythmOf } from '../src/analysis/questions/period.js';
import { nothingMissed } from '../src/analysis/questions/premises.js';
import { structureOf } from '../src/analysis/questions/structure.js';
import { Setup } from '../src/tasks/setup.js';
import { constructedGame } from './support/directplay.js';
import { packetsOf } from './support/mutate.js';
import { pcapngOf, shifted } from './support/partial-views.js';
import { ANN, chat, gather, SERVER } from './support/psp.js';
import { ask, askOnly, bundled, fixture, playshark, scratch } from './support/run.js';
import { EVE, exchange, post, SIGNALING, stunPing } from './support/shadnet.js';
import { randomSource, Wire } from './support/wire.js';

const file = scratch();

/** Ann says each line to the server. One in brackets is sent, but not captured. */
function saying(...lines) {
  const wire = new Wire();
  const { client, server } = gather(wire, [ANN]).get(ANN);
  for (const line of lines) {
    client[line.startsWith('[') ? 'lose' : 'send'](chat(line));
    server.ack();
    wire.wait(1);
  }
  return wire;
}

/** Puts a question that `record`s each line of chat. */
async function asking(record, captures, more) {
  let previous;
  const see = (message, evidence) => {
    const line = message.current.fields.message;
    if (line) record(evidence, line, message.frame, nothingMissed(message.direction, previous, message.frame));
    previous = message.frame;
  };
  return (await askOnly([{ id: 'q', claim: '', needs: 'more', see, judge: everyCase(), ...more }], captures)).q;
}

describe('a counter-example that rests on an absence', () => {
  const record = (evidence, line, frame, premise) =>
    evidence.check(line !== 'no', frame, 'no', premise).count(frame, line);

  test('refutes if nothing was missed', async () => {
    expect(await asking(record, [saying('a', 'no')])).toMatchObject({ verdict: 'refuted', cases: 2, setAside: [] });
  });

  test('is set aside, with its row, if loss explains it', async () => {
    expect(await asking(record, [saying('a', 'a', '[b]', 'no', 'a')])).toMatchObject({
      verdict: 'confirmed',
      cases: 3,
      setAside: [{ cases: 1, against: 1, reason: 'the capture missed packets there' }],
      table: { rows: [['a', 3, expect.anything()]] },
    });
  });

  test('stands in the way of confirming if nothing explains it', async () => {
    const unsure = (evidence, line, frame) => record(evidence, line, frame, nothingMissed(undefined, frame, frame));
    expect((await asking(unsure, [saying('a', 'no')])).verdict).toBe('consistent');
    expect((await asking(unsure, [saying('a', 'no', 'no')])).verdict).toBe('inconclusive');
  });

  test('counts when a fuller capture shows it too', async () => {
    const [whole, lossy] = [saying('a', 'b', 'no'), saying('a', 'b', 'no')];
    lossy.packets.splice(-4, 1);
    expect((await asking(record, [lossy])).verdict).not.toBe('refuted');
    expect(await asking(record, [lossy, whole])).toMatchObject({ verdict: 'refuted', cases: 3 });
  });
});

describe('a claim about one program', () => {
  const on = (programs, ...lines) =>
    asking(
      (evidence, line, frame) => evidence.on(line, () => programs[line]).check(line !== 'no', frame, 'not so'),
      [saying(...lines)],
      { about: ['ours'] },
    );

  test("is not refuted by another's cases", async () => {
    expect(await on({ a: 'ours', no: 'theirs' }, 'a', 'no')).toMatchObject({
      verdict: 'confirmed',
      programs: ['ours'],
      setAside: [{ against: 1, reason: 'seen on theirs, and the claim is about ours' }],
    });
  });

  test.each([[undefined], [['ours', 'theirs']]])('is inconclusive on %s, and says what was seen', async (program) => {
    expect(await on({ no: program }, 'no')).toMatchObject({
      verdict: 'inconclusive',
      answer: expect.stringContaining('not so'),
      counterexamples: 0,
    });
  });
});

test('a guess is not an answer, whatever the judge says', async () => {
  const sample = (evidence, line, frame) =>
    structureOf(evidence).sample(evidence, 'x', Buffer.from(line), frame, '', '');
  expect((await asking(sample, [saying('a')], { judge: judged('answered') })).verdict).toBe('inconclusive');
});

test.each([
  [5.8, [5], [], 'confirmed'],
  [5.8, [5], [6], 'refuted'],
  [1, [0.5], [], 'refuted'],
])('a time-out of %d s, claimed as %s with rivals %s, is %s', async (seconds, claimed, rivals, verdict) => {
  const record = (evidence, _, frame) => checkTimeout(evidence, seconds, claimed, frame, { rivals });
  expect((await asking(record, [saying('a')], { judge: timed })).verdict).toBe(verdict);
});

describe('periods', () => {
  const ticks = (period, phases, rounds = 20) =>
    Array.from({ length: rounds }, (_, round) => phases.map((phase) => round * period + phase)).flat();

  test.each([
    [2.5, [0], 5],
    [5, [0, 2], 2.5],
    [5, [0, 2], 5],
    [5, [0, 0.1], 5],
    [5, [0, 1, 3], 5],
    [0.5, [0], 0.35],
  ])('%d s with timers at %j is measured as it is, when %d s is claimed', (period, phases, claimed) => {
    expect(rhythmOf(ticks(period, phases), claimed)).toEqual({ period: expect.closeTo(period), timers: phases.length });
  });

  test.each([[[0]], [[0, 2]], [[0, 1]], [[0, 0.3]]])(
    'loss and jitter give timers at %j no period that refutes',
    (phases) => {
      const random = randomSource(16);
      for (let trial = 0; trial < 500; trial++) {
        const times = ticks(5, phases, 4 + random.below(16))
          .filter(() => random.below(10) > 0)
          .map((time) => time + random.below(30) / 1000);
        const { period = 5, timers } = (times.length > 5 && rhythmOf(times, 5)) || {};
        const waitsForVantage = period > 5 && (timers > 1 || isMultiple(period, 5));
        expect(fitsPeriod(period, 5) || waitsForVantage, times.join(' ')).toBe(true);
      }
    },
  );

  test('twice the period refutes nothing where every other datagram may be lost', async () => {
    const wire = new Wire();
    for (let round = 0; round < 8; round++)
      wire.udp(EVE.udp, `${SERVER}:31314`, SIGNALING, stunPing('Eve')).wait(10).id++;
    expect((await ask(wire))['shadstun.interval']).toMatchObject({
      verdict: 'inconclusive',
      setAside: [{ against: 1 }],
    });
  });
});

describe('evidence is counted once', () => {
  const framing = async (...captures) => (await ask(...captures))['lotr2.framing'];

  test('in another format, by another clock, and in files that overlap', async () => {
    const whole = bundled('lotr2-constructed');
    const packets = await packetsOf(whole);
    const { cases } = await framing(whole);
    for (const pair of [
      [whole, pcapngOf(packets)],
      [whole, pcapngOf(shifted(packets, 7.4))],
      [pcapngOf(packets.slice(0, 100)), whole],
    ])
      expect(await framing(...pair)).toMatchObject({
        cases,
        setAside: [{ reason: 'counted already in another file' }],
      });
  });

  test('in a series that two files share', async () => {
    const whole = fixture('captures/shadnet-coop-three-players');
    const late = pcapngOf((await packetsOf(whole)).slice(60));
    expect((await ask(whole, late))['shadstun.interval'].cases).toBe((await ask(whole))['shadstun.interval'].cases);
  });

  test('past the number of cases that are remembered', async () => {
    const many = (evidence, _, frame) => {
      for (let count = 0; count < 10_000; count++) evidence.check(true, frame);
    };
    expect((await asking(many, [saying('a', 'b', 'c'), saying('a', 'b', 'c')])).cases).toBe(30_000);
  });
});

describe("a claim of one's own", () => {
  async function claim(given, expected, capture, showSecrets) {
    const setup = await Setup.from({ showSecrets });
    const question = ownClaim('', await setup.filter(given), await setup.filter(expected));
    return (await askOnly([question], [capture], { showSecrets })).custom;
  }

  test('is not refuted by a cut field', async () => {
    const result = await claim('adhocctl.opcode == 7', 'adhocctl.message == "a"', saying('a', 'a').pcap(60));
    expect(result).toMatchObject({ verdict: 'inconclusive', counterexamples: 0 });
  });

  test('is not refuted by a masked one', async () => {
    const wire = exchange(new Wire(), EVE, post('/summon_messenger/get', { UserId: 2, Odd: 'abc' }));
    const filters = ['http.type == "REQUEST"', 'http.body.Odd == "abc"', wire];
    expect(await claim(...filters, false)).toMatchObject({ verdict: 'inconclusive', setAside: [{ cases: 1 }] });
    expect((await claim(...filters, true)).verdict).toBe('confirmed');
  });
});

test.each(['text', 'markdown'])('a row in %s has its claim, files, cases and what was set aside', (format) => {
  const paths = ['one.pcap', 'two.pcap'].map((name) => file(name, bundled('lotr2-constructed')));
  const row = playshark(
    'questions',
    ...paths,
    file('third.pcap', constructedGame({ wrapAfter: 20 }).wire),
    '--id',
    'lotr2.triple_send',
    '-T',
    format,
  ).stdout.replace(/\s+/g, ' ');
  expect(row).toMatch(
    /sent once.*against: \d+ cases \(one\.pcap, frames.*for: \d+ cases.*set aside: .*two\.pcap.*seen on.*files: one\.pcap, third\.pcap/,
  );
});
