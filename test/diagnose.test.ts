import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { constructedGame, join } from './support/directplay.js';
import { ANN, aemu, BOB, datagram, gather, relayIds, relaySocket, SERVER, sony } from './support/psp.js';
import { bundled, dissect, playshark } from './support/run.js';
import { advertisement, EVE, exchange, FINN, logIn, post, response } from './support/shadnet.js';
import { ACK, RST, SYN, Wire } from './support/wire.js';

async function analyse(capture) {
  const listener = new Analysis(FAMILIES);
  return listener.finish((await dissect(capture, { listener })).totals);
}
const faultsOf = async (capture) =>
  (await analyse(capture)).diagnosis.findings.filter(({ severity }) => severity !== 'note');

/** Two players in one group, who then repeat `round` for five seconds. */
function session(round, options = {}, prepare = () => undefined) {
  const wire = new Wire();
  gather(wire, [ANN, BOB], options);
  const prepared = prepare(wire);
  for (let count = 0; count < 10; count++) round(wire.wait(0.5), prepared);
  return wire;
}
const direct = (wire, from, sourcePort, to, port, payload = 'game state') =>
  wire.udp(`${from.ip}:${sourcePort}`, `${to.ip}:${port}`, payload);
const bothOnRelay = (wire) => [ANN, BOB].map((player) => relaySocket(wire, player, 10001));

function claimedButNeverJoined() {
  const wire = new Wire();
  for (const player of [EVE, FINN]) logIn(wire, player);
  exchange(wire, FINN, post('/summon_messenger/create', advertisement(FINN)));
  const claim = { SessionId: 'session-of-1-0000', UserId: 1, TargetUserId: 2 };
  exchange(wire, EVE, post('/summon_messenger/request', claim), response());
  return wire.wait(30).udp('192.0.2.99:53', '192.0.2.98:53', 'later');
}

/** Bob's login shows that the server is a game's. */
const withBob = () => {
  const wire = new Wire();
  gather(wire, [BOB]);
  return wire;
};
const connecting = (wire) => wire.segment(`${ANN.ip}:40000`, `${SERVER}:27312`, 1, 0, SYN);

const FAULTS = {
  'pdp.port_zero': [() => session((wire) => direct(wire, BOB, 10001, ANN, 0)), /Bob sends to Ann on UDP port 0/],
  'matching.port_rewritten': [
    () => session((wire) => direct(wire, BOB, 1024, ANN, 14099, aemu(1, 'lobby'))),
    /from port 1024 in place of 14099/,
  ],
  'relay.mixed_with_p2p': [
    () =>
      session(
        (wire, { client }) =>
          client.send(datagram(BOB.mac, 10001, 'game state')) && direct(wire, BOB, 10001, ANN, 10001),
        {},
        (wire) => relaySocket(wire, ANN, 10001),
      ),
    /Ann sends through the relay, while Bob sends straight/,
  ],
  'pdp.port_offset_mismatch': [
    () => session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 5001, ANN, 5001)),
    /differ by 5000/,
  ],
  'pdp.peer_silent': [() => session((wire) => direct(wire, ANN, 10001, BOB, 10001)), /10 datagrams to Bob/],
  'relay.member_silent': [
    () =>
      session(
        (_, { client }) => client.send(datagram(BOB.mac, 10001, 'game state')),
        { announce: relayIds, inView: [ANN] },
        (wire) => relaySocket(wire, ANN, 10001),
      ),
    /Ann sent 10 datagrams to Bob/,
  ],
  'relay.mac_first_byte': [
    () =>
      session(
        (_, [ann]) => ann.client.send(datagram(`04${BOB.mac.slice(2)}`, 10001, 'game state')),
        { announce: relayIds },
        bothOnRelay,
      ),
    /sends to 04:55:66:77:88:0b, but Bob is 06:55/,
  ],
  'matching.join_unanswered': [
    () =>
      session((wire) =>
        direct(direct(wire, ANN, 10001, BOB, 10001, aemu(1, 'lobby')), BOB, 10001, ANN, 10001, aemu(2, 'me')),
      ),
    /Bob sent JOIN to Ann 10 times/,
  ],
  'matching.dialect_mismatch': [
    () =>
      session((wire) =>
        direct(
          direct(wire, ANN, 10001, BOB, 10001, aemu(1, 'lobby')),
          BOB,
          10001,
          ANN,
          10001,
          sony(1, Buffer.alloc(24)),
        ),
      ),
    /Bob speaks Sony's dialect/,
  ],
  'tcp.connection_refused': [
    () => connecting(withBob()).segment(`${SERVER}:27312`, `${ANN.ip}:40000`, 0, 2, RST | ACK),
    /198\.51\.100\.1/,
  ],
  'tcp.connection_unanswered': [() => connecting(connecting(connecting(withBob()).wait(1)).wait(3)), /198\.51\.100\.1/],
  'summon.guest_never_joined': [claimedButNeverJoined, /last step that worked: the host claimed the sign/],
  'lotr2.desync': [() => constructedGame({ guestHash: '6a21993200000001003b' }).wire, /tick 570.*realms/],
  'lotr2.bad_checksum': [
    () => {
      const { wire, guest } = constructedGame();
      Object.assign(guest, { checksum: () => 0xee }).say(22, [1]);
      return wire;
    },
    /Brynhild sends frames with a bad checksum/,
  ],
  'lotr2.join_stalled': [
    () => {
      const wire = new Wire();
      join(wire, { steps: 3 });
      return wire.wait(10).udp('192.0.2.99:53', '192.0.2.98:53', 'later');
    },
    /never sent the list of players/,
  ],
};

describe('diagnose, on constructed faults', () => {
  test.each(Object.entries(FAULTS))('%s is the first finding', async (id, [build, words]) => {
    const [first] = await faultsOf(build());
    expect(first).toMatchObject({ id, message: expect.stringMatching(words), advice: expect.stringMatching(/\w/) });
    expect(first.frames.length).toBeGreaterThan(0);
  });

  test('silence seen from one side is only suggested, and says what to capture', async () => {
    const { diagnosis } = await analyse(FAULTS['relay.member_silent'][0]());
    expect(diagnosis.findings[0]).toMatchObject({ certainty: 'suggested', to_be_sure: expect.stringContaining('Bob') });
    expect(diagnosis.view).toContain(`one machine, ${ANN.ip}`);
  });

  test('a join that the capture merely ends in has not stalled', async () => {
    const wire = new Wire();
    join(wire, { steps: 3 });
    expect(await faultsOf(wire)).toEqual([]);
  });
});

describe('diagnose, on recordings', () => {
  test.each([
    ['psp-fault-port-offset', 'relay.port_offset_mismatch'],
    ['shadnet-fault-room-full', 'shadnet.room_full'],
    ['shadnet-fault-wrong-password', 'shadnet.login_failed'],
    ['shadnet-fault-handshake-unanswered', 'shadsig.handshake_unanswered'],
    ['http-fault-search-word', 'summon.search_empty'],
  ])('%s: %s', async (name, id) => {
    expect((await faultsOf(bundled(name)))[0].id).toBe(id);
  });

  test.each(['psp-p2p', 'psp-relay-midstream', 'http-summon-cross-map', 'lotr2-constructed'])(
    '%s is healthy, and says what worked',
    async (name) => {
      expect(await faultsOf(bundled(name))).toEqual([]);
      expect((await analyse(bundled(name))).diagnosis.working.length).toBeGreaterThan(0);
    },
  );

  test('--check exits with 3 only on a fault', () => {
    expect(playshark('diagnose', bundled('psp-fault-port-offset'), '--check').status).toBe(3);
    expect(playshark('diagnose', bundled('psp-fault-port-offset')).status).toBe(0);
    expect(playshark('diagnose', bundled('psp-p2p'), '--check').status).toBe(0);
  });
});

describe('summary', () => {
  test('names the players and folds the repeats', async () => {
    const { summary } = await analyse(constructedGame().wire);
    expect(summary.players.map(({ name }) => name)).toEqual(['Aldous', 'Brynhild']);
    expect(summary.timeline.filter(({ text }) => text.includes('ready when you are'))).toHaveLength(1);
    expect(summary.timeline.find(({ text }) => text.includes('clocks')).count).toBe(88);
  });

  test('a server with a thousand players fits two screens, and JSON has them all', () => {
    const wire = new Wire();
    for (let pair = 0; pair < 500; pair++) {
      const player = (side) => ({
        name: `player${pair}${side}`,
        mac: `02:00:00:${(0x10000 + pair).toString(16).slice(1).replace(/../, '$&:')}:0${side}`,
        ip: `10.${side}.${pair >> 8}.${pair & 255}`,
      });
      gather(wire, [player(1), player(2)]);
    }
    const { stdout } = playshark('summary', wire);
    expect(stdout.split('\n').length).toBeLessThan(110);
    expect(stdout).toContain('… and 984 more');
    expect(JSON.parse(playshark('summary', wire, '-T', 'json').stdout).players).toHaveLength(1000);
  });
});
