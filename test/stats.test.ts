import { describe, expect, test } from 'vitest';
import { RoundTrips } from '../src/analysis/stats/round-trips.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { stats } from '../src/index.js';
import { ANN, BOB, datagram, gather, relayIds, relaySocket } from './support/psp.js';
import { fixture, fixturePath, playshark, scrubbed } from './support/run.js';
import { Wire } from './support/wire.js';

const [SERVER, GUEST] = ['server', 'guest'].map((side) => `cases/sides/relay-laggard-${side}`);
const byName = ({ players }) => Object.fromEntries(players.map((player) => [player.name, player]));
const playersOf = async (capture) => byName(await stats(typeof capture === 'string' ? fixture(capture) : capture));
const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** Ann sends through the relay, as captured at her machine. */
function annSends(play) {
  const wire = new Wire();
  gather(wire, [ANN, BOB], { announce: relayIds, inView: [ANN] });
  const ends = relaySocket(wire, ANN, 1000);
  play(() => ends.client.send(datagram(BOB.mac, 1000, 'move')), wire, ends);
  return wire.pcap();
}

describe('round trips', () => {
  test("at a server, each is within a tenth of its link's", async () => {
    const result = await stats(fixture(SERVER));
    expect(result.players.map(({ name }) => name)).toEqual(['Carol', 'Bob', 'Alice']);
    for (const [at, link] of [180, 40, 10].entries())
      expect(Math.abs(result.players[at].rtt_ms / link - 1)).toBeLessThan(0.1);
    expect(result.headline).toMatch(/^Carol has the longest round trip/);
  });

  test('behind a relay a player cannot be timed, but their datagrams count', async () => {
    const result = await stats(fixture(GUEST));
    expect(byName(result).Carol).toMatchObject({ rtt_ms: null, resends: null, bytes_sent: expect.any(Number) });
    expect(byName(result).Bob.is_at_capture_point).toBe(true);
    expect(result.headline).toMatch(/from Bob to server 192.168.77.10 is 40 ms. This capture cannot time 2 players/);
  });

  test.each([
    ["ENet's acknowledgements", 'captures/psp-relay-enet-loss'],
    ["shadPS4's checks", 'captures/shadnet-coop-three-players'],
    ["DirectPlay's pings", 'captures/lotr2-constructed'],
  ])('%s time a UDP path', async (_, name) => {
    const { paths } = await stats(fixture(name));
    expect(paths.filter(({ transport, rtt_ms }) => transport === 'udp' && rtt_ms !== null)).not.toEqual([]);
  });

  test('a lone ACK that a timer may have held back is no sample', () => {
    const [held, timed] = [new RoundTrips(), new RoundTrips()];
    timed.add(0, 0.02, true);
    for (let time = 2; time < 20; time += 2) for (const each of [held, timed]) each.add(time, 0.22, false);
    expect([held.finish().rtt_ms, timed.finish().rtt_ms]).toEqual([null, 20]);
  });

  test('a scrubbed copy gives the same', async () => {
    const times = async (capture) => (await stats(capture)).players.map(({ rtt_ms }) => rtt_ms);
    expect(await times((await scrubbed(SERVER)).bytes)).toEqual(await times(fixture(SERVER)));
  });
});

describe('traffic', () => {
  test('every family says whose its flows are', () => {
    expect(FAMILIES.filter(({ attribute }) => !attribute)).toEqual([]);
  });

  test('a series adds up to its total, and a relayed datagram counts once', async () => {
    const result = await stats(fixture(SERVER));
    for (const { name, series, bytes_sent, bytes_received } of result.players) {
      expect([total(series.bytes_sent), total(series.bytes_received)]).toEqual([bytes_sent, bytes_received]);
      expect(result.paths.find(({ from, transport }) => from === name && transport === 'tcp').bytes).toBe(bytes_sent);
    }
  });

  test("a pause is found, and another program's packets neither count nor end it", async () => {
    const capture = (other) =>
      annSends((send, wire) => {
        send();
        other(wire.wait(2));
        wire.wait(2);
        send();
      });
    const { Ann } = await playersOf(capture((wire) => wire.udp(`${ANN.ip}:5000`, '203.0.113.9:5001', 'voice')));
    expect(Ann.longest_silence).toBeCloseTo(4, 1);
    expect(Ann.bytes_sent).toBe((await playersOf(capture(() => {}))).Ann.bytes_sent);
  });

  test('a player of whom nothing was heard has no figures', async () => {
    const { Bob } = await playersOf(annSends((send) => send()));
    expect(Bob).toMatchObject({ bytes_sent: null, send_rate: null, longest_silence: null, rtt_ms: null });
  });

  test("an unplugged player's silence never ends", async () => {
    const { Bob } = await playersOf('recordings/ppsspp/fault-guest-unplugged');
    expect(Bob.silences[0].has_ended).toBe(false);
    expect(Bob.longest_silence).toBeGreaterThan(10);
  });

  test('resends are counted for TCP and ENet, and unknown for plain UDP', async () => {
    expect((await playersOf('captures/psp-relay-enet-loss')).Marlowe.resends).toBeGreaterThan(0);
    const { paths } = await stats(fixture('captures/shadnet-coop-lossy'));
    expect(paths.some(({ transport, resends }) => transport === 'tcp' && resends > 0)).toBe(true);
    expect(paths.every(({ transport, resends }) => transport !== 'udp' || resends === null)).toBe(true);
  });
});

describe('the command', () => {
  test('its text fits 80 columns and has a plot, also from a pipe', () => {
    const { stdout, status } = playshark('stats', fixture(SERVER));
    expect(status).toBe(0);
    expect(stdout).toMatch(/Round trip, up to 18\d ms\n.*\n {2}Carol +█/);
    expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(80);
  });

  test('two views are measured apart, and the one that times most players sums them up', () => {
    const result = JSON.parse(playshark('stats', fixturePath(GUEST), fixturePath(SERVER), '-T', 'json').stdout);
    expect(result.captures).toHaveLength(2);
    expect(byName(result).Bob.rtt_ms).toBeCloseTo(40, 0);
    expect(byName(result).Bob.silences[0].evidence[0].file).toContain('server');
  });
});
