import {
  constructedGame,
  envelope,
  IDS,
  join,
  Machine,
  narrow,
  ROSTER,
  system,
  withPlayer,
} from '../support/directplay.js';
import { u32, Wire, zeros } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'lotr2.retry_bits',
  'lotr2.max_frame',
  'lotr2.little_endian',
  'lotr2.opcode_meaning',
  'lotr2.provider',
  'lotr2.dedupe',
  'lotr2.join_order',
  'lotr2.join_handshake',
  'lotr2.max_players',
  'lotr2.session_name',
  'lotr2.session_guids',
  'lotr2.host_migration',
  'lotr2.player_data',
];
/** The questions that a partial view can still refute. */
export const fragile = [];

const game = (options, more = () => {}) => {
  const made = constructedGame(options);
  more(made);
  return made.wire.wait(2).udp('192.0.2.50:1', '192.0.2.51:1', 'the capture runs on');
};

const xor = (payload) => payload.reduce((result, byte) => result ^ byte, 0);

const leaving = (sendsRoster) => {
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

export default {
  'lotr2.addressing': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ guest }) => new Machine(guest.end, IDS.host).say(84, u32(0))),
  },
  'lotr2.checksum': { verdict: 'confirmed', holds: () => game(), refutes: () => game({ checksum: xor }) },
  'lotr2.dedupe': { holds: 'captures/lotr2-constructed' },
  'lotr2.framing': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.end.send(envelope(u32(IDS.host), u32(0), 10, 8, 0, 5, zeros(4)))),
  },
  'lotr2.join_handshake': { holds: 'captures/lotr2-constructed' },
  'lotr2.join_order': { holds: 'captures/lotr2-constructed' },
  'lotr2.little_endian': { holds: 'captures/lotr2-constructed' },
  'lotr2.max_frame': { holds: 'captures/lotr2-constructed' },
  'lotr2.max_players': { holds: 'captures/lotr2-constructed' },
  'lotr2.opcode_lengths': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.say(10, zeros(5))),
  },
  'lotr2.opcode_range': {
    verdict: 'consistent',
    holds: () => game(),
    refutes: () => game({}, ({ host }) => host.say(91, [])),
  },
  'lotr2.player_left': { verdict: 'confirmed', holds: () => leaving(true), refutes: () => leaving(false) },
  'lotr2.player_name': {
    verdict: 'confirmed',
    holds: () => game(),
    refutes: () => game({ playerName: narrow('Peasant') }),
  },
  'lotr2.provider': { holds: 'captures/lotr2-constructed' },
  'lotr2.retry_bits': { holds: 'captures/lotr2-constructed' },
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
  'lotr2.session_guids': { holds: 'captures/lotr2-constructed' },
  'lotr2.session_name': { holds: 'captures/lotr2-constructed' },
  'lotr2.triple_send': { verdict: 'confirmed', holds: () => game({ sentOnce: [10] }), refutes: () => game() },
};
