import { describe, expect, test } from 'vitest';
import { constructedGame, GUEST, HOST, IDS, join, OTHER_GUID, system } from './support/directplay.js';
import { bounce, joined, offered, refusedSyn, runOn, searches, syns, THIRD } from './support/directplay-faults.js';
import { packetsOf } from './support/mutate.js';
import { partialViews, pcapngOf } from './support/partial-views.js';
import { analyse, hasShared, shared } from './support/run.js';
import { randomSource, u32, Wire, zeros } from './support/wire.js';

/** The outcome, and then the ids of the warnings and errors. */
async function verdictOn(wire) {
  const { diagnosis, faults } = await analyse(wire);
  return [diagnosis.outcome, ...faults.map(({ id }) => id)];
}

const after = (game, then) => {
  then(game);
  return game.wire;
};
const playing = (then) => after(joined().playOnTcp().play(4), then);
const LOST = ['failed', 'dplay.peer_lost'];

describe('how a game ends', () => {
  test.each([
    ['a reset with no leave', (game) => game.guest.end.reset(), LOST],
    ['a reset after a leave', (game) => game.deletes(game.guest, IDS.guest).guest.end.reset(), ['played']],
    ['a reset after a removal', (game) => game.deletes(game.host, IDS.guest).guest.end.reset(), ['played']],
    [
      'a reset after bytes that the capture missed',
      ({ guest }) => guest.end.lose(zeros(48)).peer.ack().peer.reset(),
      ['played'],
    ],
    ['a silence, after which the other leaves', (game) => game.ping(4).deletes(game.host, IDS.host), LOST],
    ['pings to a player who has left', (game) => game.deletes(game.guest, IDS.guest).ping(4), ['played']],
    ['a steady sender who stops, with no pings', (game) => game.play(20, [game.fromHost]), LOST],
    ['a port that closes', (game) => game.ping(2, { each: ({ wire }) => bounce(wire, GUEST, HOST) }), LOST],
    ['a silence, and then a new join', (game) => joinAgain(game.ping(4)), LOST],
    ['a capture that just runs on', ({ wire }) => runOn(wire, 120), ['played']],
  ])('%s', async (_, ending, verdict) => {
    expect(await verdictOn(playing(ending))).toEqual(verdict);
  });

  function joinAgain(game) {
    game.guest.end.send(system(5, u32(9)));
    game.play(1);
  }

  test('a removal is told as one, and a leave as a leave', async () => {
    const told = async (who) =>
      (await analyse(playing((game) => game.deletes(game[who], IDS.guest)))).summary.timeline.at(-1).text;
    expect([await told('host'), await told('guest')]).toEqual(['Hal removes Gwen from "Ford"', 'Gwen leaves "Ford"']);
  });
});

describe('UDP', () => {
  test('a game on TCP is played though its pings are lost', async () => {
    const { wire } = joined().ping(4, { each: (game) => game.playOnTcp() });
    expect(await verdictOn(wire)).toEqual(['played', 'dplay.udp_blocked']);
  });

  test('datagrams both ways are no play if those of one side never arrive', async () => {
    const { diagnosis, faults } = await analyse(joined().ping(4, { each: (game) => game.play(1) }).wire);
    expect(diagnosis.steps.find(({ step }) => step === 'messages').state).toBe('failed');
    expect(faults).toMatchObject([{ id: 'dplay.udp_blocked', who_must_act: ['Gwen'] }]);
  });

  test('no forwarding is advised for a port that had been working', async () => {
    const game = joined().ping(1, { answered: true });
    const { faults } = await analyse(game.ping(4, { each: () => game.playOnTcp() }).wire);
    expect(faults.map(({ id }) => id)).toEqual(['dplay.udp_blocked']);
    expect(faults[0].advice).not.toMatch(/forward/);
  });
});

describe('before the game', () => {
  test('a machine that was only offered a session is no player', async () => {
    const { summary, diagnosis } = await analyse(runOn(offered(), 30));
    expect(summary.players.map(({ name }) => name)).toEqual([HOST]);
    expect(diagnosis).toMatchObject({ outcome: 'unknown', findings: [] });
  });

  test("a bystander's broadcasts do not fail a session", async () => {
    expect(await verdictOn(playing(({ wire }) => searches(4, { wire, from: THIRD })))).toEqual(['played']);
  });

  test('a refused connection to the host is proved, and told once', async () => {
    const { faults } = await analyse(refusedSyn(offered(), `${GUEST}:1033`, `${HOST}:2300`));
    expect(faults).toMatchObject([{ id: 'dplay.host_unreachable', certainty: 'proved', who_must_act: [HOST] }]);
  });

  test('no forwarding is advised on a LAN', async () => {
    const wire = syns(searches(1, { from: '192.168.1.7' }), '192.168.1.1:1040', '192.168.1.7:2300');
    const { faults } = await analyse(wire);
    expect(faults.map(({ id }) => id)).toEqual(['dplay.joiner_unreachable']);
    expect(faults[0].advice).not.toMatch(/forward/);
  });

  test('a wrong password and then the right one is a note', async () => {
    const wire = new Wire();
    join(wire, { session: { guid: OTHER_GUID }, steps: 3 }).host.end.send(system(36, u32(0x88770154)));
    const { diagnosis } = await analyse(wire);
    expect(diagnosis).toMatchObject({ outcome: 'failed', findings: [{ who_must_act: [GUEST] }] });
    const again = await analyse(joined(wire.wait(5), 9000).play(1).wire);
    expect(again.diagnosis).toMatchObject({
      outcome: 'played',
      findings: [{ id: 'dplay.join_refused', severity: 'note' }],
    });
  });
});

describe('partial views raise no alarm', () => {
  const [first, last = first] = (process.env.SEEDS ?? '1-2').split('-').map(Number);

  async function alarmsIn(capture) {
    const packets = await packetsOf(capture);
    const alarms = [];
    for (let seed = first; seed <= last; seed++)
      for (const [view, part] of Object.entries(partialViews(packets, randomSource(seed), true))) {
        const [outcome, ...faults] = await verdictOn(pcapngOf(part));
        if (outcome === 'failed' || faults.length > 0) alarms.push(`${view}: ${faults}`);
      }
    return alarms;
  }

  test('of constructed sessions', async () => {
    const left = playing((game) => game.ping(4, { answered: true }).deletes(game.guest, IDS.guest).guest.end.reset());
    for (const wire of [left, constructedGame().wire]) expect(await alarmsIn(runOn(wire, 30).pcap())).toEqual([]);
  }, 120_000);

  test.skipIf(!hasShared).each([
    ['lotr2/chat', 'played'],
    ['lotr2/lotr2', 'played'],
    ['anno1602/lobby', 'unknown'],
  ])(
    'of the real %s',
    async (name, outcome) => {
      const capture = shared(`public/${name}.pcapng`);
      expect(await verdictOn(capture)).toEqual([outcome]);
      expect(await alarmsIn(capture)).toEqual([]);
    },
    120_000,
  );
});
