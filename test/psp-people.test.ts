import { describe, expect, test } from 'vitest';
import { packetsOf } from './support/mutate.js';
import { pcapngOf } from './support/partial-views.js';
import { ANN, BOB, gather, joinGroup, leader, login, member, SERVER } from './support/psp.js';
import { analyse, fixture } from './support/run.js';
import { Wire } from './support/wire.js';

const namesIn = ({ summary }) => summary.players.map(({ name }) => name);
const PING = Buffer.of(0);

function enter(wire, player, port, server = SERVER) {
  const ends = wire.connect(`${player.ip}:${port}`, `${server}:27312`);
  ends.client.send(login(player)).send(joinGroup('ROOM'));
  ends.server.send(leader(player));
  return ends;
}

/** Two players in one group, who each send to the other's machine on their own ports. */
function exchange(annPorts, bobPorts, players = [ANN, BOB]) {
  const wire = new Wire();
  const [ann, bob] = players;
  gather(wire, players);
  for (let round = 0; round < 10; round++) {
    wire.wait(0.5);
    for (const port of annPorts) wire.udp(`${ann.ip}:${port}`, `${bob.ip}:${port}`, 'game state');
    for (const port of bobPorts) wire.udp(`${bob.ip}:${port}`, `${ann.ip}:${port}`, 'game state');
  }
  return wire;
}

describe('players are people', () => {
  test('two with the default nickname are told apart', async () => {
    const result = await analyse(
      exchange(
        [10001],
        [10001],
        [ANN, BOB].map((each) => ({ ...each, name: 'PPSSPP' })),
      ),
    );
    expect(namesIn(result)).toEqual(['PPSSPP (192.0.2.10)', 'PPSSPP (192.0.2.11)']);
    expect(result.summary.sessions.map(({ members }) => members)).toEqual([namesIn(result)]);
    expect(result.diagnosis.outcome).toBe('played');
  });

  describe.each([
    ['another address', '192.0.2.99'],
    ['the same address', ANN.ip],
  ])('a second login with the same name and MAC, from %s', (_, ip) => {
    function twoLogins(olderGoesOn) {
      const wire = new Wire();
      const older = enter(wire, ANN, 40_000);
      const newer = enter(wire.wait(1), { ...ANN, ip }, 40_001);
      older.server.send(member({ ...ANN, ip }));
      newer.server.send(member(ANN));
      for (let round = 0; round < 3; round++) {
        wire.wait(2);
        for (const { client } of olderGoesOn ? [older, newer] : [newer]) client.send(PING);
      }
      return analyse(wire);
    }

    test('is another person while the first goes on', async () => {
      const result = await twoLogins(true);
      expect(new Set(namesIn(result)).size).toBe(2);
      expect(result.faults).toMatchObject([{ id: 'adhocctl.duplicate_mac', players: namesIn(result) }]);
    });

    test('is the same person once the first has stopped', async () => {
      const result = await twoLogins(false);
      expect(namesIn(result)).toEqual(['Ann']);
      expect(result.faults).toEqual([]);
    });
  });

  test('groups of one name on two servers are two, and one MAC on both is no fault', async () => {
    const wire = new Wire();
    enter(wire, ANN, 40_000);
    enter(wire, { ...BOB, mac: ANN.mac }, 40_001, '198.51.100.2').client.send(PING);
    const { summary, faults } = await analyse(wire);
    expect(summary.sessions.map(({ members }) => members)).toEqual([['Ann'], ['Bob']]);
    expect(faults).toEqual([]);
  });

  test('crosslinked games share a group', async () => {
    const { summary } = await analyse('recordings/ppsspp/crosslink');
    expect(summary.sessions.map(({ members }) => members)).toEqual([['Alice', 'Bob']]);
  });

  test('a capture that starts inside a datagram does not take the relay for a player', async () => {
    const packets = await packetsOf(fixture('recordings/ppsspp/relay-server'));
    const result = await analyse(pcapngOf(packets.slice(281)));
    expect(namesIn(result).sort()).toEqual(['192.168.77.11', '192.168.77.12', '192.168.77.13']);
  });

  test('a late capture at the relay ties each address to its MAC', async () => {
    const { summary } = await analyse('captures/psp-relay-midstream');
    expect(summary.players.map(({ address }) => address).sort()).toEqual(['127.0.0.2', '127.0.0.3', '127.0.0.4']);
    expect(new Set(summary.players.map(({ id }) => id)).size).toBe(3);
  });
});

test.each([
  ['below the default', [10001, 13658], [5001, 8658], ['Bob']],
  ['above the default', [10001, 13658], [15001, 18658], ['Bob']],
  ['far above the default', [40001], [10001], ['Ann']],
  ['both off the default', [1], [5001], ['Ann', 'Bob']],
])('with a port offset %s, the right player must change', async (_, annPorts, bobPorts, mustAct) => {
  const { faults } = await analyse(exchange(annPorts, bobPorts));
  expect(faults).toMatchObject([{ id: 'pdp.port_offset_mismatch', who_must_act: mustAct, count: 1 }]);
});

test.each(['offset', 'localhost-any', 'relay-off', 'firewall', 'relay-offset', 'mixed'])(
  'no game data reached a socket that wanted it in fault-%s',
  async (fault) => {
    const { diagnosis } = await analyse(`recordings/ppsspp/fault-${fault}`);
    const states = diagnosis.steps.filter(({ step }) => step === 'exchange_data').map(({ state }) => state);
    expect(states).toEqual([expect.not.stringMatching('worked')]);
  },
);
