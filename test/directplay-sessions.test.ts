import { describe, expect, test } from 'vitest';
import { UNDECODED_GAMES } from '../src/dissectors/directplay/games/titles.js';
import {
  bare,
  description,
  envelope,
  envelopeFrom,
  fragment,
  GUEST,
  HOST,
  IDS,
  join,
  OTHER_GUID,
  packed,
  reliable,
  system,
  wide,
  withPlayer,
} from './support/directplay.js';
import { analyse, expertIds, hasShared, layersOf, recordsOf, shared } from './support/run.js';
import { hex, u32, Wire, zeros } from './support/wire.js';

const words = (...values) => values.map(u32);
const namesIn = async (capture) => (await analyse(capture)).summary.players.map(({ name }) => name);
function joined(options) {
  const wire = new Wire();
  const session = { guid: OTHER_GUID, ...options?.session };
  return { wire, ...join(wire, { name: wide('s'), playerName: wide('Kyle'), ...options, session }) };
}

test.each([0, 48])('fragments are joined when their offset field is %i', async (offsetField) => {
  const whole = bare(5, u32(9));
  const parts = [whole.subarray(0, 5), whole.subarray(5)];
  const { wire, guest } = joined({ steps: 0 });
  for (const index of [1, 0]) guest.end.send(envelope(fragment(parts, index, { offsetField })));
  expect((await layersOf(wire, 'dplay')).at(-1)).toMatchObject({
    type: 'REQUEST_PLAYER_ID',
    carried_in: 'PACKET2_DATA',
  });
});

describe('a join inside the reliable protocol', () => {
  const request = (wire, serial) => wire.udp(`${GUEST}:2350`, `${HOST}:2350`, reliable(1, bare(5, u32(9)), serial));
  const typesIn = async (wire) => (await layersOf(wire, 'dplay')).flatMap((m) => (m.reliable ? m.type : []));

  test('is known without the offer, and so is what follows it', async () => {
    const wire = request(new Wire()).udp(`${HOST}:2350`, `${GUEST}:2350`, 0, 0, 2, 1, 1, 0, words(18, 5));
    expect(await typesIn(wire)).toEqual(['REQUEST_PLAYER_ID', 'RELIABLE_ACK']);
  });

  test('a retry is told once, and a later join anew', async () => {
    const { wire } = joined({ steps: 0, session: { flags: 0x2000 } });
    request(request(request(wire).wait(2), 1).wait(20));
    expect(await typesIn(wire)).toEqual(['REQUEST_PLAYER_ID', 'RELIABLE_FRAGMENT', 'REQUEST_PLAYER_ID']);
  });

  test('its header alone claims no flow', async () => {
    const wire = new Wire().udp(`${GUEST}:2350`, `${HOST}:2350`, reliable(1, 'player one is ready'));
    expect(await recordsOf(wire)).toEqual([]);
  });
});

test.each([
  [0, 'DP_OK', undefined],
  [0x88770154, 'DPERR_INVALIDPASSWORD', 'the password is wrong'],
  [0x887700f0, 'DPERR_TIMEOUT', 'error DPERR_TIMEOUT'],
  [0x88771234, 'UNKNOWN', 'error 0x88771234'],
])('result %i is %s', async (result, result_name, reason) => {
  const { wire, host } = joined({ steps: 3 });
  host.end.send(system(36, u32(result)));
  const { records, faults } = await analyse(wire);
  expect(records.at(-1).dplay).toMatchObject({ result, result_name });
  expect(faults.map(({ message }) => message.split(': ')[1])).toEqual(reason ? [`${reason}.`] : []);
});

test('a game is named by its GUID, and no GUID is listed twice', async () => {
  const { records, summary } = await analyse(
    joined({ session: { guid: hex('60a269fb 3150 d311 a2d4 006097ba6550') } }).wire,
  );
  const game = 'Age of Empires II';
  expect(records.slice(0, 2).map(({ dplay }) => dplay)).toMatchObject([{ game }, { session: { game } }]);
  expect(summary.sessions).toMatchObject([{ game }]);
  expect(new Set(UNDECODED_GAMES.map(({ guid }) => guid)).size).toBe(134);
});

test('a group is no player, even when it sends', async () => {
  const { wire, host, guest } = joined({ steps: 4 });
  host.end.send(withPlayer(9, { id: 77, name: wide('Red') }));
  host.end.send(system(18, words(0, 77, 24, 0), wide('Blue')));
  guest.end.send(envelope(words(77, IDS.host), 'abc'));
  const { records, summary } = await analyse(wire);
  expect(records.at(-1).info).toContain('group "Blue" → Kyle');
  expect(summary.players.map(({ name, id }) => [name, id])).toEqual([
    ['Kyle', `${IDS.host}`],
    [GUEST, undefined],
  ]);
});

describe('machines', () => {
  const create = (id, name, ip) => bare(8, words(0, id, 0, 28, 0), packed({ id, name: wide(name), ip }));

  test('two at one address are told apart without the join', async () => {
    const wire = new Wire();
    wire.connect(`${GUEST}:1033`, `${HOST}:2300`).client.send(envelopeFrom(2300, create(5, 'Jan')));
    wire.connect(`${GUEST}:1034`, `${HOST}:2300`).client.send(envelopeFrom(2301, create(6, 'Mara')));
    expect(await namesIn(wire)).toEqual(['Jan', HOST, 'Mara']);
  });

  test('one that is announced at one address and heard from another is listed once', async () => {
    const { wire, host } = joined({ steps: 4 });
    host.end.send(envelope(create(9, 'Mara', '10.0.0.7')));
    wire.connect('198.51.100.9:1033', `${GUEST}:2300`).client.send(envelope(words(9, 0), 'abc'));
    expect((await analyse(wire)).summary.players.filter(({ name }) => name === 'Mara')).toMatchObject([
      { address: '198.51.100.9' },
    ]);
  });

  test('a join goes to the session of the port that it is sent to', async () => {
    const wire = new Wire();
    for (const [instance, name] of ['first', 'second'].entries()) {
      const offer = bare(1, description({ guid: OTHER_GUID, instance }), u32(92), wide(name));
      wire.connect(`${HOST}:${1040 + instance}`, `${GUEST}:2300`).client.send(envelopeFrom(2300 + instance, offer));
    }
    const { client } = wire.connect(`${GUEST}:1033`, `${HOST}:2300`);
    client.send(system(5, u32(9)));
    client.send(withPlayer(19, { id: 5, flags: 9 }, zeros(4)));
    expect((await analyse(wire)).summary.timeline.at(-1).text).toBe(`${GUEST} asks to join "first"`);
  });
});

test.each([
  [0, 1],
  [60, 2],
])('a description from another address %i s later makes %i in the summary', async (seconds, sessions) => {
  const { wire } = joined({ steps: 0 });
  const { client } = wire.wait(seconds).connect('10.0.0.1:1040', '10.0.0.2:2300');
  client.send(system(1, description({ guid: OTHER_GUID }), u32(92), wide('s')));
  expect((await analyse(wire)).summary.sessions).toHaveLength(sessions);
});

test.skipIf(!hasShared)('a real join of Anno 1602, seen on both sides of a proxy, is one session', async () => {
  const { records, summary, faults } = await analyse(shared('public/anno1602/lobby.pcapng'));
  expect([records.length, expertIds(records), faults]).toEqual([48, [], []]);
  expect(summary.sessions.map(({ game, members }) => [game, members.length])).toEqual([['Anno 1602', 2]]);
  expect(summary.players).toHaveLength(2);
});
