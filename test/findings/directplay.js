import { constructedGame, GUEST, HOST, join, OTHER_GUID, system } from '../support/directplay.js';
import { u32, Wire, zeros } from '../support/wire.js';

const SESSION_FULL = 0x8877014a;

/** A join of `steps` messages, in a capture that runs on for `seconds`. */
function partialJoin(steps, seconds, session) {
  const wire = new Wire();
  join(wire, { steps, session });
  return wire.wait(seconds).udp('192.0.2.99:53', '192.0.2.98:53', 'later');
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

export default {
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
  },
  'lotr2.desync': {
    raises: () => constructedGame({ guestHash: '6a21993200000001003b' }).wire,
    as: ['error', 'proved', 'Aldous', 'Brynhild'],
    says: /tick 570.*realms/,
    nearMiss: () => constructedGame().wire,
  },
};
