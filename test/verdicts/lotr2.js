import {
  bare,
  constructedGame,
  description,
  envelope,
  frame,
  GUEST,
  IDS,
  join,
  Machine,
  narrow,
  playerList,
  ROSTER,
  system,
  withPlayer,
} from '../support/directplay.js';
import { THIRD } from '../support/directplay-faults.js';
import { GUEST as IPX_GUEST, HOST as IPX_HOST, ipx, onLan } from '../support/ipx.js';
import { u32, u32be, Wire, zeros } from '../support/wire.js';

export const game = (options, more = () => {}) => {
  const made = constructedGame(options);
  more(made);
  return made.wire.wait(2).udp('192.0.2.50:1', '192.0.2.51:1', 'the capture runs on');
};

const xor = (payload) => payload.reduce((result, byte) => result ^ byte, 0);

export const leaving = (sendsRoster) => {
  const wire = new Wire();
  const { host } = join(wire);
  host.end.send(
    withPlayer(8, { id: 77, ip: '192.0.2.9', name: narrow('Nobleman') }),
    system(11, [0, 77, 0, 0, 0].map(u32)),
  );
  if (sendsRoster) host.say(3, ROSTER);
  wire.wait(10);
  host.say(84, u32(0));
  return wire;
};

/** DirectPlay's part of a join, and then what `more` sends. */
const joined = (options, more) => {
  const wire = new Wire();
  const { host, guest } = join(wire, options);
  more({ wire, host, guest });
  wire.wait(3);
  host.say(84, u32(0));
  guest.end.peer.ack();
  return wire;
};

/** Each copy is [its top bits, its payload]. */
const copies = (...sent) =>
  game({}, ({ host }) => {
    for (const [bits, payload] of sent)
      host.end.send(envelope(u32(IDS.host), u32(0), frame(20, host.seq | bits, u32(payload))));
  });

const answeredThrice = () =>
  joined({}, ({ host, guest }) => {
    guest.say(1, zeros(44));
    for (let reply = 0; reply < 3; reply++) host.say(2, zeros(57), IDS.guest);
  });

/** The host of three leaves, and the other two talk for more than a minute. */
export const hostLeaves = (isReplaced) => {
  const wire = new Wire();
  const { host, guest } = join(wire);
  guest.say(1, zeros(44));
  host.say(2, zeros(57), IDS.guest);
  const third = new Machine(wire.connect(`${THIRD}:1050`, `${GUEST}:2300`).client, 77);
  host.end.send(withPlayer(46, { id: 76, flags: 1, ip: THIRD }));
  third.end.send(withPlayer(8, { id: 77, owner: 76, ip: THIRD, name: narrow('Nobleman') }));
  const survivor = new Machine(wire.connect(`${GUEST}:1051`, `${THIRD}:2300`).client, IDS.guest);
  for (const each of [guest, survivor, third]) each.say(10, u32(10));
  host.say(84, u32(0));
  host.end.send(system(11, [0, IDS.host, 0, 0, 0].map(u32)));
  if (isReplaced) {
    survivor.end.send(system(53, [76, IDS.guestSystem, 7, 0].map(u32)));
    survivor.say(84, u32(0));
  }
  wire.wait(70);
  for (const each of [survivor, third]) each.say(10, u32(20));
  return wire;
};

export default {
  'lotr2.addressing': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ guest }) => new Machine(guest.end, IDS.host).say(84, u32(0))),
  },
  'lotr2.checksum': { verdict: 'confirmed', holds: () => game(), refutes: () => game({ checksum: xor }) },
  'lotr2.dedupe': { verdict: 'confirmed', holds: () => game(), refutes: answeredThrice },
  'lotr2.framing': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.end.send(envelope(u32(IDS.host), u32(0), 10, 8, 0, 5, zeros(4)))),
  },
  'lotr2.host_migration': { verdict: 'confirmed', holds: () => hostLeaves(true), refutes: () => hostLeaves(false) },
  'lotr2.join_handshake': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: [
      () => joined({}, ({ guest }) => guest.say(5, zeros(40))),
      () =>
        joined({}, ({ guest }) => {
          guest.say(1, zeros(44));
          guest.say(5, zeros(40));
        }),
    ],
  },
  'lotr2.join_order': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => joined({ steps: 6 }, ({ guest }) => guest.say(1, zeros(44))),
  },
  'lotr2.little_endian': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: [
      () => joined({}, ({ guest }) => guest.say(1, [u32be(IDS.guest), zeros(40)])),
      () =>
        joined({}, ({ host }) => {
          for (const tick of [240, 250, 260]) host.say(10, u32be(tick));
        }),
    ],
  },
  'lotr2.max_frame': {
    verdict: 'consistent',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.end.send(envelope(u32(IDS.host), u32(0), 6, 44, 0, 5, zeros(300)))),
  },
  'lotr2.max_players': { verdict: 'confirmed', holds: () => game(), refutes: () => game({ session: { most: 4 } }) },
  'lotr2.opcode_lengths': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.say(10, zeros(5))),
  },
  'lotr2.opcode_meaning': {
    verdict: 'inconclusive',
    asksForValue: true,
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.say(21, u32(0))),
  },
  'lotr2.opcode_range': {
    verdict: 'consistent',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.say(91, [])),
  },
  'lotr2.player_data': {
    verdict: 'confirmed',
    cannotBeRefuted: true,
    holds: () => game({}, ({ host }) => host.end.send(system(15, [0, IDS.host, 4, 24, 7].map(u32)))),
    refutes: () => game(),
  },
  'lotr2.player_left': { verdict: 'confirmed', holds: () => leaving(true), refutes: () => leaving(false) },
  'lotr2.player_name': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({ playerName: narrow('Peasant') }),
  },
  'lotr2.provider': {
    verdict: 'answered',
    holds: () => game(),
    refutes: () =>
      onLan([ipx(IPX_HOST, IPX_GUEST, bare(1, description(), u32(92), narrow('Lords2 Session1')))], '802.2'),
  },
  'lotr2.retry_bits': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: [
      () => copies([0, 1], [0x80, 1], [0x40, 1]),
      () => copies([0, 1], [0x40, 2], [0x80, 1]),
      () => copies([0xc0, 1]),
    ],
  },
  'lotr2.sequence': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => Object.assign(host, { seq: host.seq + 5 }).say(84, u32(0))),
  },
  'lotr2.session_flags': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({ session: { flags: 0x40 } }),
  },
  'lotr2.session_guids': {
    verdict: 'answered',
    holds: () => game(),
    refutes: [
      () => game({ session: { instance: 8 } }),
      () =>
        joined({ steps: 3 }, ({ host }) =>
          host.end.send(playerList({ instance: 8 }, narrow('Lords2 Session1'), [])).peer.ack(),
        ),
    ],
  },
  'lotr2.session_name': {
    verdict: 'confirmed',
    cannotBeRefuted: true,
    holds: () => game(),
    refutes: () => game({ name: narrow('Our game') }),
  },
  'lotr2.triple_send': { verdict: 'confirmed', holds: () => game({ sentOnce: [10] }), refutes: () => game() },
};
