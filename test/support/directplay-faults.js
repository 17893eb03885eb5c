// DirectPlay sessions that go wrong in one way each, with the healthy session that each departs from.

import { description, envelope, GUEST, HOST, IDS, join, OTHER_GUID, system, wide, withPlayer } from './directplay.js';
import { ACK, cat, RST, SYN, u32, Wire, zeros } from './wire.js';

export const THIRD = '192.0.2.9';
const SEARCH = system(2, OTHER_GUID, u32(0), u32(1));

export const runOn = (wire, seconds) => wire.wait(seconds).udp('192.0.2.99:53', '192.0.2.98:53', 'later');

/** An ICMP "destination unreachable" about the latest packet. */
export const bounce = (wire, from, to, code = 3) =>
  wire.ip(from, to, 1, cat(3, code, zeros(6), wire.packets.at(-1).bytes.subarray(14, 42)));

export function searches(count, { from = GUEST, to = '192.0.2.255', wire = new Wire(), each = () => {} } = {}) {
  for (let nth = 0; nth < count; nth++) each(wire.wait(3).udp(`${from}:1030`, `${to}:47624`, SEARCH));
  return wire;
}

export function syns(wire, from, to, count = 3) {
  for (let nth = 0; nth < count; nth++) wire.segment(from, to, 77, 0, SYN).wait(3);
  return wire;
}

export const refusedSyn = (wire, from, to) => wire.segment(from, to, 77, 0, SYN).segment(to, from, 0, 78, RST | ACK);

/** A search and its offer, and no more. */
export function offered() {
  const wire = searches(1);
  const { client } = wire.connect(`${HOST}:1040`, `${GUEST}:2300`);
  client.send(system(1, description({ guid: OTHER_GUID }), u32(92), wide('Ford'))).peer.ack();
  return wire;
}

/** A game that playshark does not decode, and that its host Hal and its guest Gwen have joined. */
export function joined(wire = new Wire(), seq = undefined) {
  const { host, guest } = join(wire, {
    seq,
    session: { guid: OTHER_GUID },
    name: wide('Ford'),
    playerName: wide('Hal'),
  });
  guest.end.send(system(16, [0, IDS.guest, 24, 0].map(u32), wide('Gwen'))).peer.ack();
  let tick = 0;
  const game = {
    wire,
    host,
    guest,
    fromHost: () => wire.udp(`${HOST}:2350`, `${GUEST}:2350`, u32(IDS.host), u32(0), u32(++tick)),
    fromGuest: () => wire.udp(`${GUEST}:2350`, `${HOST}:2350`, u32(IDS.guest), u32(0), u32(++tick)),
    play(seconds, senders = [game.fromHost, game.fromGuest]) {
      for (let nth = 0; nth < 5 * seconds; nth++) for (const send of senders) send().wait(0.2 / senders.length);
      return game;
    },
    playOnTcp() {
      for (const { end, id } of [host, guest]) end.send(envelope(u32(id), u32(0), u32(++tick))).peer.ack();
      return game;
    },
    ping(count, { answered = false, each = () => {} } = {}) {
      for (let nth = 0; nth < count; nth++) {
        wire.wait(4).udp(`${HOST}:2350`, `${GUEST}:2350`, system(22, u32(IDS.hostSystem), u32(++tick)));
        if (answered) wire.udp(`${GUEST}:2350`, `${HOST}:2350`, system(23, u32(IDS.guestSystem), u32(tick)));
        each(game);
      }
      return game;
    },
    deletes({ end }, id) {
      end.send(system(11, [0, id, 0, 0, 0].map(u32))).peer.ack();
      return game;
    },
    /** The host announces a third machine to the guest, with its player Theo. */
    announce(ip) {
      const owner = 0x41004;
      host.end.send(withPlayer(46, { id: owner, flags: 1, ip }));
      host.end.send(withPlayer(46, { id: 0x41005, flags: 0, owner, ip, name: wide('Theo') })).peer.ack();
      return game;
    },
  };
  return game;
}
