import {
  body,
  connect,
  EVE,
  FINN,
  fillRoom,
  matching2,
  memberOf,
  notification,
  reply,
  request,
  SERVER,
  SIGNALING,
  sized,
  stunPing,
  stunReply,
} from '../support/shadnet.js';
import { cat, fixed, hex, u16, u16be, u32, u64, Wire, zeros } from '../support/wire.js';

const CO_OP = 'captures/shadnet-coop-three-players';
const STUN = `${SERVER}:31314`;
const HOME = { ...EVE, ip: '192.168.1.21', udp: '192.168.1.21:3658' };
const [OFFER, ACCEPT, CHECK, CHECK_ACK] = [1, 2, 3, 4];

const repeat = (count, step, wire = new Wire()) => {
  for (let round = 0; round < count; round++) step(wire, round);
  return wire;
};
const ping = (wire, { name, udp }, mapped = udp) =>
  wire.udp(udp, STUN, SIGNALING, stunPing(name)).udp(STUN, udp, SIGNALING, stunReply(mapped));
const signal = (wire, kind, from, to, nonce) => wire.udp(from.udp, to.udp, SIGNALING, matching2(kind, from, to, nonce));
const npOffer = (wire) =>
  wire.udp(EVE.udp, FINN.udp, SIGNALING, 'SHAD', 7, OFFER, fixed('Eve', 16), fixed('Finn', 16), u32(1), zeros(20));
const handshake = (wire = new Wire(), { one = EVE, echo = 77 } = {}) => {
  signal(wire, OFFER, one, FINN);
  signal(wire, ACCEPT, FINN, one);
  signal(wire, CHECK, one, FINN, 77);
  return signal(wire, CHECK_ACK, FINN, one, echo);
};
const play = (wire, from, to, payload = 'game', order = u16be) =>
  wire.udp(from.udp, to.udp, order(30), order(30), payload);

const loginOf = (payload) => {
  const { wire, client, server } = connect();
  client.send(request(0, 1, payload));
  server.send(reply(0, 1, body({ 2: 1 })));
  return wire;
};

/** At Eve's machine, with something else going on before and after. */
const amidPings = (action) => ping(action(ping(new Wire(), EVE).wait(6)).wait(5), EVE);
const offers = (count, period = 0.35, wire = undefined) =>
  repeat(count, (each) => signal(each, OFFER, EVE, FINN).wait(period), wire);
const unanswered = (count) => amidPings((wire) => offers(count, 0.35, wire));

const secondSocket = () => {
  const wire = handshake(ping(new Wire(), HOME), { one: { ...HOME, udp: `${HOME.ip}:4000` } });
  return ping(wire, HOME);
};

const afterLeaving = (port) => {
  const wire = new Wire();
  const [own] = fillRoom(wire, [HOME]);
  handshake(ping(wire, HOME), { one: HOME });
  own.client.send(request(103, 3, body({ 1: 1 })));
  own.server.send(reply(103, 3, body({ 1: 1 })));
  ping(wire, { ...HOME, udp: `${HOME.ip}:${port}` });
  own.client.send(request(101, 4, body({ 2: 4 })));
  return wire;
};

/** Only IPv6 has room for more than the claim allows. */
const overIpv6 = (size) => {
  const wire = new Wire();
  for (const payload of [cat(SIGNALING, matching2(OFFER, EVE, FINN)), cat(u16be(30), u16be(30), zeros(size))]) {
    const udp = cat(u16be(3658), u16be(3659), u16be(8 + payload.length), zeros(2), payload);
    const ends = [1, 2].map((host) => cat(hex('20010db8'), zeros(11), host));
    wire.frame(cat(hex('020000000002 020000000001 86dd 60000000'), u16be(udp.length), 17, 64, ends, udp));
  }
  return wire;
};

const silence = (meanwhile) => {
  const wire = repeat(20, (each) => play(each, EVE, FINN).wait(1), handshake());
  meanwhile(wire);
  return play(wire, FINN, EVE);
};

/** Finn falls silent twice, and each time Eve leaves after so many seconds. */
const stalls = (seconds) =>
  repeat(2, (wire) => {
    const [, guest] = fillRoom(wire, [FINN, EVE]);
    play(handshake(wire.wait(6)), FINN, EVE);
    repeat(seconds, () => play(wire, EVE, FINN).wait(1));
    guest.server.send(notification(10, body({ 2: 1, 3: 0x1102, 6: memberOf(EVE) })));
    play(wire.wait(1), EVE, FINN);
  });

const payloads = (at) => repeat(60, (wire, round) => play(wire, EVE, FINN, at(round)).wait(0.1), handshake());
const counting = (offset) => payloads((round) => cat(Buffer.alloc(offset, 9), u32(round), Buffer.alloc(8 - offset, 9)));
const RECORD = hex('01 0006 0001 0000 03 ff');

export default {
  'bloodborne.message_types': {
    verdict: 'inconclusive',
    asksForValue: true,
    holds: [() => counting(0), CO_OP],
    refutes: () => counting(0).udp(EVE.udp, FINN.udp, u16be(40), u16be(40), u64(1)),
  },
  'bloodborne.reliability': {
    verdict: 'inconclusive',
    asksForValue: true,
    holds: [() => counting(0), CO_OP],
    refutes: () => counting(4),
  },
  'bloodborne.timeouts': { verdict: 'answered', holds: () => stalls(20), refutes: () => stalls(30) },
  'shadnet.plaintext': {
    verdict: 'confirmed',
    holds: [CO_OP, () => loginOf(body({ 1: 'Eve' }))],
    refutes: () => loginOf(sized(hex('9f e3 77 c1 d8 b4 ff ee'))),
  },
  'shadp2p.header': {
    verdict: 'consistent',
    holds: () => play(handshake(), EVE, FINN, RECORD),
    refutes: () => play(handshake(), EVE, FINN, RECORD, u16),
  },
  'shadp2p.lifetime': {
    verdict: 'consistent',
    holds: [CO_OP, () => afterLeaving(3658)],
    refutes: () => afterLeaving(3700),
  },
  'shadp2p.max_payload': {
    holds: [CO_OP, () => overIpv6(65_503)],
    refutes: () => overIpv6(65_504),
  },
  'shadp2p.one_socket': { verdict: 'confirmed', holds: CO_OP, refutes: secondSocket },
  'shadp2p.vports': {
    verdict: 'consistent',
    holds: CO_OP,
    refutes: ['game data', '\x01game data'].map((data) => () => handshake().udp(EVE.udp, FINN.udp, SIGNALING, data)),
  },
  'shadsig.dead_timeout': {
    verdict: 'confirmed',
    holds: [
      () => unanswered(29),
      // Neither NpSignaling's longer run nor a second attempt lengthens the first.
      () => amidPings((wire) => repeat(40, () => npOffer(wire).wait(0.5), offers(29, 0.35, wire))),
      () => amidPings((wire) => offers(29, 0.35, offers(29, 0.35, wire).wait(4))),
    ],
    refutes: [() => unanswered(40), 'captures/shadnet-fault-handshake-unanswered'],
  },
  'shadsig.layout': {
    verdict: 'confirmed',
    holds: ['recordings/shadnet/coop-guest-probe', CO_OP, () => npOffer(handshake())],
    refutes: [
      () => handshake().udp(EVE.udp, FINN.udp, SIGNALING, matching2(OFFER, EVE, FINN), zeros(4)),
      () => signal(handshake(), 5, EVE, FINN),
    ],
  },
  'shadsig.no_keepalive_timeout': {
    verdict: 'consistent',
    holds: [() => silence(() => {}), () => silence(npOffer)],
    refutes: () => silence((wire) => signal(wire, OFFER, EVE, FINN)),
  },
  'shadsig.nonce': {
    verdict: 'confirmed',
    holds: [CO_OP, () => handshake()],
    refutes: [78, 0].map((echo) => () => handshake(new Wire(), { echo })),
  },
  'shadsig.retry': {
    verdict: 'confirmed',
    holds: ['captures/shadnet-fault-handshake-unanswered', () => offers(10)],
    refutes: () => offers(10, 0.5),
  },
  'shadstun.interval': {
    verdict: 'confirmed',
    holds: [
      CO_OP,
      'cases/questions/stun-two-timers',
      () => {
        const retries = repeat(30, (wire) => wire.udp(EVE.udp, STUN, SIGNALING, stunPing('Eve')).wait(0.5));
        return repeat(10, (wire) => ping(wire, EVE).wait(5), retries);
      },
    ],
    refutes: () => repeat(12, (wire) => ping(wire, EVE).wait(2.5), handshake()),
  },
  'shadstun.ping': {
    verdict: 'confirmed',
    holds: CO_OP,
    refutes: () => ping(new Wire(), EVE).udp(EVE.udp, STUN, SIGNALING, stunPing('Eve'), zeros(2)),
  },
  'shadstun.reflect': {
    verdict: 'confirmed',
    holds: [() => ping(ping(new Wire(), EVE), FINN), CO_OP],
    refutes: () => ping(ping(new Wire(), EVE), FINN, EVE.udp),
  },
};
