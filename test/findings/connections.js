import { askFor, lookUp } from '../support/lookups.js';
import { ANN, BOB, gather, SERVER } from '../support/psp.js';
import { body, EVE, logIn, refusal, request } from '../support/shadnet.js';
import { idle } from '../support/shadnet-sessions.js';
import { ACK, RST, SYN, Wire } from '../support/wire.js';

const [JOIN_ROOM, ROOM_MISSING] = [102, 14];

/** Ann's SYN at each of these pauses. Bob's login shows that the server is a game's. */
function connecting(...pauses) {
  const wire = session();
  for (const seconds of pauses) wire.wait(seconds).segment(`${ANN.ip}:40000`, `${SERVER}:27312`, 1, 0, SYN);
  return wire;
}

function session() {
  const wire = new Wire();
  gather(wire, [BOB]);
  return wire;
}

/** No rule knows what this error means for a join. */
function refusedJoin(secondsAfter) {
  const { wire, client, server } = logIn(new Wire(), EVE);
  client.send(request(JOIN_ROOM, 2, body({ 1: 7 })));
  server.send(refusal(JOIN_ROOM, 2, ROOM_MISSING));
  return idle(wire, secondsAfter);
}

export default {
  'session.step_failed': {
    raises: () => refusedJoin(10),
    as: ['warning', 'suggested', 'Eve'],
    says: /could not get into a room: the server answered ROOM_MISSING/,
    nearMiss: () => refusedJoin(1),
  },
  'dns.name_unresolved': {
    raises: () => lookUp(new Wire(), 'adhoc.example'),
    as: ['note', 'suggested'],
    says: /adhoc\.example did not resolve/,
    nearMiss: () => lookUp(session(), 'adhoc.example'),
  },
  'arp.address_unanswered': {
    raises: () => askFor(new Wire(), '192.168.1.16'),
    as: ['note', 'suggested'],
    says: /3 ARP requests for 192\.168\.1\.16/,
    nearMiss: () => askFor(session(), '192.168.1.16'),
  },
  'tcp.connection_refused': {
    raises: () => connecting(0).segment(`${SERVER}:27312`, `${ANN.ip}:40000`, 0, 2, RST | ACK),
    as: ['error', 'proved', ANN.ip],
    says: /198\.51\.100\.1:27312 refused/,
    nearMiss: 'recordings/ppsspp/p2p-host',
  },
  'tcp.connection_unanswered': {
    raises: () => connecting(0, 1, 3),
    as: ['error', 'suggested', ANN.ip],
    says: /198\.51\.100\.1:27312 never answered.* 3 times/,
    nearMiss: () => connecting(0),
  },
  'tcp.packet_loss': {
    raises: 'captures/shadnet-coop-lossy',
    as: ['warning', 'proved', 'Eileen_Crow'],
    nearMiss: 'captures/shadnet-coop-three-players',
    says: /sent again/,
  },
  'enet.packet_loss': {
    raises: 'captures/psp-relay-enet-loss',
    as: ['warning', 'proved', 'Marlowe'],
    nearMiss: 'recordings/psp/relay-enet',
    says: /sent again/,
  },
};
