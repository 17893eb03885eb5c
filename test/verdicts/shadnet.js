import { SERVER } from '../support/psp.js';
import {
  body,
  EVE,
  FINN,
  fillRoom,
  matching2,
  memberOf,
  notification,
  SIGNALING,
  stunPing,
} from '../support/shadnet.js';
import { Wire } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'shadnet.plaintext',
  'shadstun.ping',
  'shadstun.interval',
  'shadstun.reflect',
  'shadp2p.header',
  'shadp2p.one_socket',
  'shadp2p.vports',
  'shadp2p.max_payload',
  'shadsig.layout',
  'shadsig.nonce',
  'shadsig.no_keepalive_timeout',
  'bloodborne.reliability',
  'bloodborne.message_types',
  'bloodborne.timeouts',
];
/** The questions that a partial view can still refute. */
export const fragile = [];

const offers = (count, period = 0.35) => {
  const wire = new Wire();
  for (let round = 0; round < count; round++)
    wire.udp(EVE.udp, FINN.udp, SIGNALING, matching2(1, EVE, FINN)).wait(period);
  return wire.wait(5).udp('192.0.2.50:1', '192.0.2.51:1', 'x');
};

const afterLeaving = (port) => {
  const wire = new Wire();
  const [host] = fillRoom(wire, [EVE, FINN]);
  wire.udp(FINN.udp, `${SERVER}:31314`, SIGNALING, stunPing('Finn'));
  host.server.send(notification(10, body({ 2: 1, 3: 0x1102, 6: memberOf(FINN) })));
  return wire.udp(`${FINN.ip}:${port}`, `${SERVER}:31314`, SIGNALING, stunPing('Finn'));
};

export default {
  'bloodborne.reliability': { verdict: 'inconclusive', holds: 'captures/shadnet-coop-three-players' },
  'shadnet.plaintext': { holds: 'captures/shadnet-coop-three-players' },
  'shadp2p.header': { holds: 'captures/shadnet-coop-three-players' },
  'shadp2p.lifetime': {
    verdict: 'confirmed',
    holds: ['captures/shadnet-coop-three-players', () => afterLeaving(3659)],
    refutes: () => afterLeaving(3700),
  },
  'shadp2p.max_payload': { holds: 'captures/shadnet-coop-three-players' },
  'shadp2p.one_socket': { holds: 'captures/shadnet-coop-three-players' },
  'shadp2p.vports': { holds: 'captures/shadnet-coop-three-players' },
  'shadsig.dead_timeout': { verdict: 'confirmed', holds: () => offers(29), refutes: () => offers(40) },
  'shadsig.layout': { holds: 'recordings/shadnet/coop-guest-probe' },
  'shadsig.nonce': { holds: 'captures/shadnet-coop-three-players' },
  'shadsig.retry': {
    verdict: 'confirmed',
    holds: ['captures/shadnet-fault-handshake-unanswered', () => offers(10)],
    refutes: () => offers(10, 0.5),
  },
  'shadstun.interval': { holds: 'captures/shadnet-coop-three-players' },
  'shadstun.ping': { holds: 'captures/shadnet-coop-three-players' },
  'shadstun.reflect': { holds: 'captures/shadnet-coop-three-players' },
};
