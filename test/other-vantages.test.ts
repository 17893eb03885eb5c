// Real recordings as another machine, a later start or other settings would have given them.
import { describe, expect, test } from 'vitest';
import { diagnose, summarize } from '../src/index.js';
import { GUEST, HOST, IDS, join, OTHER_GUID, system, wide } from './support/directplay.js';
import { joined, runOn } from './support/directplay-faults.js';
import { ANN, BOB, gather, relayIds, SERVER } from './support/psp.js';
import { Session } from './support/psp-play.js';
import { analyse, fixture, scrubbed, selected } from './support/run.js';
import { address, u32, Wire } from './support/wire.js';

const recording = (name) => fixture(`recordings/ppsspp/${name}`);
const idsOf = ({ findings }) => findings.map(({ id }) => id);
const faultsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'note');

/** The records of a classic pcap that `keeps` accepts, and may have changed. */
function derived(pcap, keeps) {
  const records = [];
  for (let at = 24; at < pcap.length; at += records.at(-1).length)
    records.push(Buffer.from(pcap.subarray(at, at + 16 + pcap.readUInt32LE(at + 8))));
  return Buffer.concat([pcap.subarray(0, 24), ...records.filter(keeps)]);
}

/** Where the IP addresses and the ports are in a record of an Ethernet frame. */
const [ADDRESSES, PORTS] = [42, 50];
const isAt = (ip) => (record) =>
  [0, 4].some((at) => address(ip).equals(record.subarray(ADDRESSES + at, ADDRESSES + at + 4)));

describe('a blocked stream', () => {
  test('shows without the logins', async () => {
    const diagnosis = await diagnose(derived(recording('fault-tcp-blocked'), (_, index) => index >= 20));
    expect([diagnosis.outcome, faultsOf(diagnosis)[0].id]).toEqual(['failed', 'ptp.connect_unanswered']);
  });

  test.each(['Alice', 'Bob'])('shows with only %s chosen', async (player) => {
    const diagnosis = await diagnose(recording('fault-tcp-blocked'), { player });
    expect([diagnosis.outcome, faultsOf(diagnosis)[0].id]).toEqual(['failed', 'ptp.connect_unanswered']);
  });
});

describe('one chosen player', () => {
  test("gets a cause that only the other player's traffic shows", async () => {
    const diagnosis = await diagnose(recording('fault-relay-offset'), { player: 'Alice' });
    expect(faultsOf(diagnosis)).toMatchObject([{ id: 'relay.port_offset_mismatch', who_must_act: ['Bob'] }]);
    expect(diagnosis.steps.filter(({ players }) => !players.includes('Alice'))).toEqual([]);
  });

  test("does not get another's fault", async () => {
    expect(faultsOf(await diagnose(recording('fault-rejoin-ignored'), { player: 'Carol' }))).toEqual([]);
  });
});

test.each([
  [10_000, 5000, 'Bob', false],
  [5000, 10_000, 'Alice', false],
  [20_000, 10_000, 'Alice', false],
  [15_000, 5000, 'Bob', true],
  [30_000, 15_000, 'Alice', true],
])('with port offsets of %i and %i, %s must change', async (alice, bob, who, mayBeBoth) => {
  const shifted = derived(recording('fault-offset'), (record) => {
    if (record[ADDRESSES - 3] !== 17 || (record.readUInt16BE(ADDRESSES - 6) & 0x1fff) !== 0) return true;
    const shift = record[ADDRESSES + 3] === 11 ? alice - 10_000 : bob - 5000;
    for (const at of [PORTS, PORTS + 2]) record.writeUInt16BE(record.readUInt16BE(at) + shift, at);
    return true;
  });
  const [{ id, who_must_act, advice }] = faultsOf(await diagnose(shifted));
  expect([id, who_must_act]).toEqual(['pdp.port_offset_mismatch', [who]]);
  if (mayBeBoth) expect(advice).toMatch(/other player .* must check/);
});

test('three views of one session are joined, and show no fault', async () => {
  const whole = recording('relay-server');
  const diagnosis = await diagnose([recording('relay-guest'), derived(whole, isAt('192.168.77.13')), whole]);
  expect(diagnosis.files.map(({ read_as }) => read_as)).toEqual(['view', 'view', 'view']);
  expect([diagnosis.outcome, faultsOf(diagnosis)]).toEqual(['played', []]);
});

test('a finding does not ask for a view that was given', async () => {
  const viewAt = (player) => {
    const session = new Session([ANN, BOB])
      .play()
      .run(6, { senders: [ANN] })
      .run(3);
    return derived(session.pcap(), isAt(player.ip));
  };
  const [alone] = faultsOf(await diagnose(viewAt(ANN)));
  expect([alone.to_be_sure, alone.capture_at]).toEqual([expect.stringMatching(/^Capture at both/), alone.players]);
  const [pause] = faultsOf(await diagnose([viewAt(ANN), viewAt(BOB)]));
  expect([pause.id, pause.to_be_sure]).toEqual(['pdp.long_pause', expect.stringMatching(/already show/)]);
  expect(pause.capture_at).toEqual([]);
});

describe('a bare "played" does not hide', () => {
  test('traffic that stops at once, which is told once', async () => {
    const { diagnosis, faults } = await analyse(runOn(new Session().play().wire, 60));
    expect([diagnosis.outcome, faults]).toMatchObject(['failed', [{ id: 'adhocctl.traffic_stopped', count: 1 }]]);
  });

  test('lost fragments, which are told once', async () => {
    const { diagnosis } = await analyse('cases/diagnosis/pdp-fragments-lost');
    expect(diagnosis.headline).toMatch(/though the large datagrams/);
    expect(idsOf(diagnosis)).toEqual(['pdp.fragments_lost']);
  });

  test('a server that was shut down', async () => {
    expect((await diagnose(recording('host-quits'))).headline).toMatch(/though the adhoc server was shut down/);
  });
});

test('a headline tells of a kick', async () => {
  expect((await diagnose(recording('kick'))).headline).toMatch(/Alice removed Bob/);
});

describe("a third player's view, without the traffic between the guests", () => {
  const LINK_HEADER_GROWTH = 6;
  const atCarol = (name) =>
    derived(recording(name), (record) => isAt('192.168.77.13')(record.subarray(LINK_HEADER_GROWTH)));

  test('names a guest who was kicked, and does not claim to know why', async () => {
    const diagnosis = await diagnose(atCarol('kick'));
    expect(diagnosis.headline).toContain('Bob left the lobby of Alice, was removed or dropped out');
    expect(idsOf(diagnosis)).toEqual(['matching.player_out']);
  });

  test('tells a crash by the lobby that misses the guest only after the server', async () => {
    const diagnosis = await diagnose(atCarol('fault-guest-killed'));
    expect(diagnosis.headline).toMatch(/^Bob dropped out, while Carol and Alice played on: the emulator of Bob seems/);
    expect(diagnosis.findings).toMatchObject([{ id: 'adhocctl.player_vanished', certainty: 'suggested' }]);
  });

  test('names a guest whose link was cut', async () => {
    const withoutBob = derived(recording('fault-guest-unplugged'), (record) => !isAt('192.168.77.12')(record));
    expect((await diagnose(withoutBob)).headline).toMatch(/^Carol and Alice played, though Bob .* dropped out\.$/);
  });

  test('says nothing of a lobby that winds up', async () => {
    const withoutCarol = derived(recording('p2p-guest'), (record) => !isAt('192.168.77.13')(record));
    expect((await diagnose(withoutCarol)).headline).toBe('Bob and Alice played.');
  });
});

describe('no connection to the relay', () => {
  const onlyAdhocPort = (name) =>
    derived(
      recording(name),
      (record) => record.length > PORTS + 4 && [0, 2].some((at) => record.readUInt16BE(PORTS + at) === 27312),
    );

  test('proves nothing where only the adhoc port was recorded', async () => {
    const filtered = onlyAdhocPort('relay-guest');
    for (const capture of [filtered, (await selected(filtered)).bytes, (await scrubbed(filtered)).bytes]) {
      const { outcome, headline, findings } = await diagnose(capture);
      expect([outcome, findings]).toEqual(['unknown', []]);
      expect(headline).toContain('it holds nothing but port 27312, so capture with no filter');
    }
  });

  test("nor where other players' packets on that port are left out", async () => {
    const diagnosis = await diagnose(onlyAdhocPort('relay-server'), { player: 'Bob' });
    expect([diagnosis.outcome, faultsOf(diagnosis)]).toEqual(['unknown', []]);
  });

  test("nor where scrub empties a stranger's packets on that port", async () => {
    const wire = new Wire();
    const { client } = gather(wire, [ANN, BOB], { announce: relayIds, inView: [BOB] }).get(BOB);
    wire.udp('203.0.113.9:5000', `${SERVER}:27312`, 'a scan').wait(10);
    client.send(0);
    expect((await diagnose((await scrubbed(wire)).bytes)).outcome).toBe('unknown');
  });

  test("is a fault where another program's packet shows that there was no filter, in a copy too", async () => {
    const wire = new Wire();
    const { client } = gather(wire, [ANN, BOB], { announce: relayIds, inView: [BOB] }).get(BOB);
    wire.udp(`${BOB.ip}:123`, `${SERVER}:123`, 'the time').wait(10);
    client.send(0);
    for (const capture of [wire.pcap(), (await selected(wire)).bytes, (await scrubbed(wire)).bytes])
      expect(idsOf(await diagnose(capture))).toEqual(['adhocctl.p2p_on_relay_only']);
  });
});

test.each(['fault-host-killed', 'fault-localhost'])('in %s, the host who runs the server has a name', async (name) => {
  expect((await diagnose(recording(name))).view).toContain("and Alice's machine (192.168.77.11)");
});

test("another program's lone fragment is no warning", async () => {
  const { diagnosis, faults } = await analyse(new Wire().ip(HOST, GUEST, 17, 'the rest', { fragment: 185 }));
  expect([idsOf(diagnosis), faults]).toEqual([['ip.incomplete_datagram'], []]);
});

test('the view does not deny UDP that was not decoded', async () => {
  expect((await diagnose(recording('gamemode-midstream'))).view).toMatch(/its UDP, if it sent any, was not decoded/);
});

test.each([
  ['after leaving is the same person', true, 1],
  ['beside the first is another', false, 2],
])('a DirectPlay namesake who joins from a new address %s', async (_, hasLeft, people) => {
  const game = joined().play(1);
  if (hasLeft) game.deletes(game.guest, IDS.guest).deletes(game.guest, IDS.guestSystem);
  const ids = { ...IDS, guestSystem: 0x41004, guest: 0x41005 };
  const options = {
    at: '192.0.2.8',
    ids,
    seq: 9000,
    session: { guid: OTHER_GUID },
    name: wide('Ford'),
    playerName: wide('Hal'),
  };
  join(game.wire, options).guest.end.send(system(16, [0, ids.guest, 24, 0].map(u32), wide('Gwen')));
  const { players } = await summarize(game.wire.pcap());
  expect(players.filter(({ name }) => name.startsWith('Gwen'))).toHaveLength(people);
});
