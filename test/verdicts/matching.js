import { ANN, aemu, BOB, joinGroup, leader, login, member, SERVER, sony } from '../support/psp.js';
import { fixture } from '../support/run.js';
import { cat, hex, u16, u32, u32be, Wire, zeros } from '../support/wire.js';

const CAT = { name: 'Cat', mac: '0a:99:aa:bb:cc:0c', ip: '192.0.2.12' };
const EVERYONE = { ip: '192.0.2.255' };
const CONSTRUCTED = 'captures/psp-sony-matching-constructed';

/** Players in one group. Each event is [seconds, from, to, bytes], and IP ids count each direction's packets. */
export function lobby(events, { product, until = 0 } = {}) {
  const wire = new Wire();
  const players = [ANN, BOB, CAT];
  const ends = players.map((player) => {
    const { client, server } = wire.connect(`${player.ip}:40000`, `${SERVER}:27312`);
    client.send(login(player, product), joinGroup('ROOM'));
    server.send(players.filter((other) => other !== player).map(member), leader(ANN));
    return client;
  });
  const ids = new Map();
  for (const [seconds, from, to, bytes] of events.toSorted(([a], [b]) => a - b)) {
    wire.time = Math.max(wire.time, 1 + seconds);
    wire.id = ids.get(from.ip + to.ip) ?? 1000 * (ids.size + 1);
    if (bytes) wire.udp(`${from.ip}:10001`, `${to.ip}:10001`, bytes);
    ids.set(from.ip + to.ip, wire.id + (bytes ? 0 : 1));
  }
  wire.time = Math.max(wire.time, 1 + until);
  ends[0].send(0);
  return wire;
}

const at = (times, ...event) => times.map((seconds) => [seconds, ...event]);
const every = (period, start, count, ...event) =>
  at(
    Array.from({ length: count }, (_, index) => start + index * period),
    ...event,
  );
const macs = (count) => Array.from({ length: count }, (_, index) => cat(2, zeros(4), index));

const [PING, HELLO] = [cat(0), aemu(1, 'room')];
const aemuJoin = (accept = aemu(3)) => [
  [0, ANN, BOB, HELLO],
  [0.1, BOB, ANN, aemu(2)],
  [0.2, ANN, BOB, accept],
];
const aemuLobby = (...more) => lobby([...aemuJoin(), ...more.flat()]);
export const earlyDeath = (...more) =>
  aemuLobby(
    every(1, 1, 30, ANN, BOB, PING),
    every(1, 1, 30, BOB, ANN, PING),
    [[20.3, ANN, CAT, cat(8, hex(BOB.mac))]],
    more,
  );

const hello = sony(1, u32be(500_000), u32be(1_000_000), zeros(16));
const [join, accept] = [sony(2, zeros(16)), sony(3, zeros(16))];
const list = (...more) => sony(6, hex(ANN.mac), hex(BOB.mac), more);
export const data = (seconds, seq) => [seconds, ANN, BOB, sony(10, u32be(1), u32be(seq), 'x')];
export const ack = (seconds, seq) => [seconds, BOB, ANN, sony(11, u32be(2), u32be(seq))];
const sonyJoin = [
  [0, ANN, BOB, hello],
  [0.1, BOB, ANN, join],
  [0.2, ANN, BOB, accept],
];
export const sonyLobby = (...more) => lobby([...sonyJoin, ...more.flat()], { until: 40 });
export const keepAlives = (period, count, members = list()) => [
  ...every(period, 1, count, ANN, BOB, members),
  ...every(period, 1.05, count, BOB, ANN, sony(7)),
];
const silentFor = (rounds) =>
  sonyLobby(keepAlives(1, 20), every(1, 21, rounds, ANN, BOB, list()), [[21 + rounds, ANN, BOB, sony(5)]]);
const [STEADY, BACKING_OFF] = [
  [5.1, 5.4, 5.7, 6],
  [5.1, 5.4, 6, 7.2],
];
const joinsAt = (times) =>
  lobby([[0, ANN, BOB, hello], ...at(times, BOB, ANN, join), ...every(1, 1, 20, BOB, ANN, sony(7))]);
const dataAt = (times) =>
  sonyLobby(
    keepAlives(1, 20),
    times.map((seconds) => data(seconds, 1)),
  );
const acrossDialects = (...more) => lobby([...every(0.5, 0, 10, ANN, BOB, HELLO), [1.1, BOB, ANN, join], ...more]);

const ENET = 'recordings/psp/relay-enet';

/** The recording, with each lobby socket opened as type 4. */
function unreliableLobby() {
  const bytes = Buffer.from(fixture(ENET));
  const portAndPeer = cat(zeros(2), u16(10_001), zeros(10));
  for (let found = bytes.indexOf(portAndPeer); found >= 0; found = bytes.indexOf(portAndPeer, found + 1))
    if (bytes.readUInt32LE(found - 10) === 0) bytes[found - 10] = 4;
  return bytes;
}

export default {
  'matching.games': {
    verdict: 'consistent',
    asksForValue: true,
    holds: () => lobby(aemuJoin(), { product: 'UCUS98751' }),
    refutes: () => lobby(aemuJoin(), { product: 'ULUS10566' }),
  },
  'matching.max_members': {
    verdict: 'consistent',
    holds: ['recordings/ppsspp/relay-server', () => lobby(aemuJoin(cat(3, u32(0), u32(14), macs(14))))],
    refutes: [
      () => lobby(aemuJoin(cat(3, u32(0), u32(15), macs(15)))),
      () => sonyLobby(keepAlives(1, 1, list(macs(15)))),
    ],
  },
  'matching.aemu_layout': {
    verdict: 'confirmed',
    holds: 'recordings/ppsspp/relay-server',
    refutes: () =>
      aemuLobby([
        [1, ANN, BOB, cat(5, u32be(2), 'hi')],
        [1.5, ANN, BOB, HELLO],
      ]),
  },
  'matching.aemu_ping': {
    verdict: 'consistent',
    asksForValue: true,
    holds: 'recordings/ppsspp/relay-server',
    refutes: () => aemuLobby(every(2, 1, 8, ANN, BOB, PING)),
  },
  'matching.aemu_hello': {
    verdict: 'consistent',
    asksForValue: true,
    holds: 'recordings/ppsspp/relay-server',
    refutes: () => aemuLobby(every(2, 2, 8, ANN, BOB, HELLO)),
  },
  'matching.aemu_timeout': {
    verdict: 'consistent',
    holds: 'recordings/ppsspp/fault-guest-killed',
    refutes: () => earlyDeath(),
  },
  'matching.dialects_apart': {
    verdict: 'consistent',
    holds: () => acrossDialects(),
    refutes: () => acrossDialects([1.2, ANN, BOB, aemu(3)]),
  },
  'matching.relay_reliable': { verdict: 'confirmed', holds: ENET, refutes: unreliableLobby },
  'matching.sony_layout': {
    verdict: 'confirmed',
    holds: CONSTRUCTED,
    refutes: () =>
      sonyLobby([
        [1, ANN, BOB, cat(1, 6, u16(6), hex(ANN.mac))],
        [1.5, ANN, BOB, hello],
      ]),
  },
  'matching.sony_length': {
    verdict: 'answered',
    holds: CONSTRUCTED,
    refutes: 'recordings/psp/sony-matching-trailer-constructed',
  },
  'matching.sony_hello': {
    verdict: 'confirmed',
    holds: () => sonyLobby(every(0.5, 1, 20, ANN, EVERYONE, hello)),
    refutes: [0.25, 1].map((period) => () => sonyLobby(every(period, 1, 20, ANN, EVERYONE, hello))),
  },
  'matching.sony_full_host': {
    verdict: 'consistent',
    holds: () => sonyLobby(keepAlives(1, 8)),
    refutes: () => sonyLobby(keepAlives(1, 8, list(macs(14))), every(0.5, 0.5, 16, ANN, CAT, hello)),
  },
  'matching.sony_keepalive': {
    verdict: 'confirmed',
    holds: () => sonyLobby(keepAlives(1, 8)),
    refutes: [() => sonyLobby(keepAlives(0.5, 8)), () => sonyLobby(keepAlives(1, 8, sony(6, hex(ANN.mac))))],
  },
  'matching.sony_timeout': {
    verdict: 'consistent',
    asksForValue: true,
    holds: () => silentFor(3),
    refutes: () => silentFor(6),
  },
  'matching.sony_join_retry': {
    verdict: 'consistent',
    holds: [CONSTRUCTED, () => joinsAt(STEADY)],
    refutes: () => joinsAt(BACKING_OFF),
  },
  'matching.sony_data_ack': {
    verdict: 'confirmed',
    holds: () => sonyLobby([data(1, 1), ack(1.1, 1), data(1.2, 2), ack(1.3, 2)]),
    refutes: [
      () => sonyLobby([data(1, 1), data(1.1, 2), ack(1.2, 1), ack(1.3, 2)]),
      () => sonyLobby(keepAlives(1, 20), [data(5.2, 1), data(5.4, 2)]),
    ],
  },
  'matching.sony_data_retry': {
    verdict: 'consistent',
    holds: [CONSTRUCTED, () => dataAt(STEADY)],
    refutes: () => dataAt(BACKING_OFF),
  },
  'matching.sony_stop': {
    verdict: 'answered',
    holds: () => sonyLobby(keepAlives(1, 4), [[4.5, ANN, BOB, sony(8)]]),
    refutes: () => sonyLobby(keepAlives(1, 4), [[4.5, ANN, BOB, sony(9)]]),
  },
};
