import { constructedGame, GUEST, HOST, IDS, join, OTHER_GUID, system } from '../support/directplay.js';
import { bounce, joined, offered, runOn, searches, syns, THIRD } from '../support/directplay-faults.js';
import { u32, Wire, zeros } from '../support/wire.js';

const SESSION_FULL = 0x8877014a;

/** A join of `steps` messages, in a capture that runs on for `seconds`. */
function partialJoin(steps, seconds, session) {
  const wire = new Wire();
  join(wire, { steps, session });
  return runOn(wire, seconds);
}

function playerIdReply(result) {
  const wire = new Wire();
  join(wire, { steps: 1 }).host.end.send(system(7, zeros(36), u32(result)));
  return wire;
}

function badChecksum() {
  const { wire, guest } = constructedGame();
  Object.assign(guest, { checksum: () => 0xee }).say(22, [1]);
  return wire;
}

function thirdAt(ip, tries) {
  const { wire } = joined().announce(ip);
  return syns(wire, `${GUEST}:1050`, `${ip}:2300`, tries);
}

function pausing(seconds) {
  const game = joined().play(4);
  for (let count = 0; count < 2; count++) game.play(seconds, [game.fromHost]).play(4);
  return game.wire;
}

function deletedBy(who) {
  const game = joined().play(1);
  return game.deletes(game[who], IDS.guest).wire;
}

export default {
  'ipx.server_unanswered': {
    raises: 'cases/network/dosbox-registration-unanswered',
    as: ['error', 'suggested', '192.168.6.52'],
    says: /4 times over 33.1 s to register/,
    nearMiss: 'cases/network/dosbox-registration-late',
  },
  'ipx.frame_types_differ': {
    raises: 'cases/network/ipx-frame-types-differ',
    as: ['error', 'suggested', '00000000.025640486daa', '00000000.02f851f55ba1'],
    says: /802\.3 frames.*802\.2 frames/,
    nearMiss: 'cases/network/ipx-one-frame-type',
  },
  'dplay.search_port_closed': {
    raises: () => searches(1, { to: HOST, each: (wire) => bounce(wire, HOST, GUEST) }),
    as: ['error', 'proved', GUEST],
    says: /nothing listens on UDP port 47624/,
    nearMiss: () => joined(searches(3, { to: HOST, each: (wire) => bounce(wire, HOST, GUEST) })).wire,
  },
  'dplay.search_wrong_adapter': {
    raises: 'cases/network/search-on-wrong-adapter',
    as: ['error', 'suggested', '192.168.50.18'],
    says: /ZeroTier/,
    nearMiss: 'cases/network/lan-join-beside-vpn',
  },
  'dplay.search_unanswered': {
    raises: () => searches(4),
    as: ['error', 'suggested', GUEST],
    says: /by broadcast 4 times/,
    nearMiss: () => joined(searches(4)).wire,
  },
  'dplay.joiner_unreachable': {
    raises: () => syns(searches(1), `${HOST}:1040`, `${GUEST}:2300`),
    as: ['error', 'suggested', GUEST],
    says: /heard the search.*TCP port 2300/,
    nearMiss: () => joined(syns(searches(1), `${HOST}:1039`, `${GUEST}:2300`)).wire,
  },
  'dplay.host_unreachable': {
    raises: () => syns(offered(), `${GUEST}:1033`, `${HOST}:2300`),
    as: ['error', 'suggested', GUEST, HOST],
    says: /TCP port 2300 at 192.0.2.1 3 times/,
    nearMiss: () => syns(offered(), `${GUEST}:1033`, `${HOST}:2300`, 1),
  },
  'dplay.private_announced': {
    raises: () => thirdAt('192.168.1.31'),
    as: ['error', 'suggested', 'Gwen', 'Theo'],
    says: /Theo at 192.168.1.31, a private address/,
    nearMiss: () => thirdAt(THIRD),
  },
  'dplay.peer_unreachable': {
    raises: () => thirdAt(THIRD),
    as: ['error', 'suggested', 'Gwen', 'Theo'],
    says: /To reach Theo, Gwen tried TCP port 2300/,
    nearMiss: () => thirdAt(THIRD, 1),
  },
  'dplay.udp_blocked': {
    raises: () => joined().ping(4).wire,
    as: ['error', 'suggested', 'Gwen', 'Hal'],
    says: /answered none of 4 pings/,
    nearMiss: () => joined().ping(4).ping(1, { answered: true }).wire,
  },
  'dplay.peer_lost': {
    raises: () => joined().play(1).ping(4).wire,
    as: ['error', 'suggested', 'Gwen', 'Hal'],
    says: /Gwen stopped answering: 4 pings/,
    nearMiss: () => joined().play(1).ping(2).wire,
  },
  'dplay.player_removed': {
    raises: () => deletedBy('host'),
    as: ['note', 'proved', 'Gwen', 'Hal'],
    says: /Hal removed Gwen/,
    nearMiss: () => deletedBy('guest'),
  },
  'dplay.long_pauses': {
    raises: () => pausing(3),
    as: ['warning', 'suggested', 'Gwen'],
    says: /Gwen paused 2 times/,
    nearMiss: () => pausing(1),
  },
  'dplay.join_refused': {
    raises: () => playerIdReply(SESSION_FULL),
    as: ['error', 'proved', GUEST, HOST],
    says: /the session is full or closed/,
    nearMiss: () => playerIdReply(0),
  },
  'dplay.join_stalled': {
    raises: () => partialJoin(1, 10, { guid: OTHER_GUID }),
    as: ['error', 'suggested', GUEST, HOST],
    says: /asked the host for a player id, and got no answer/,
    nearMiss: () => partialJoin(1, 1, { guid: OTHER_GUID }),
  },
  'lotr2.join_stalled': {
    raises: () => partialJoin(3, 10),
    as: ['error', 'suggested', GUEST, HOST],
    says: /never sent the list of players/,
    nearMiss: () => partialJoin(3, 0),
  },
  'lotr2.bad_checksum': {
    raises: badChecksum,
    as: ['warning', 'proved', 'Brynhild'],
    says: /Brynhild sends frames with a bad checksum/,
    nearMiss: () => constructedGame().wire,
  },
  'lotr2.desync': {
    raises: () => constructedGame({ guestHash: '6a21993200000001003b' }).wire,
    as: ['error', 'proved', 'Aldous', 'Brynhild'],
    says: /tick 570.*realms/,
    nearMiss: () => constructedGame().wire,
  },
};
