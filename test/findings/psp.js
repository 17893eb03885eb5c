import { ANN, aemu, BOB, datagram, gather, relayIds, relaySocket, sony } from '../support/psp.js';
import { Wire, zeros } from '../support/wire.js';

/** Two players in one group, who then repeat `round` for five seconds. */
function session(round, options = {}, prepare = () => undefined) {
  const wire = new Wire();
  gather(wire, [ANN, BOB], options);
  const prepared = prepare(wire);
  for (let count = 0; count < 10; count++) round(wire.wait(0.5), prepared);
  return wire;
}
const direct = (wire, from, sourcePort, to, port, payload = 'game state') =>
  wire.udp(`${from.ip}:${sourcePort}`, `${to.ip}:${port}`, payload);
const annOnRelay = (wire) => relaySocket(wire, ANN, 10001);
const bothOnRelay = (wire) => [ANN, BOB].map((player) => relaySocket(wire, player, 10001));
const relayedTo = (mac) => datagram(mac, 10001, 'game state');
const helloAnsweredWith = (answer) =>
  session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001, aemu(1, 'lobby')), BOB, 10001, ANN, 10001, answer));

export default {
  'adhocctl.invalid_login': {
    raises: 'recordings/psp/fault-invalid-login',
    as: ['error', 'proved', 'Marlowe'],
    says: /product code/,
  },
  'adhocctl.ip_already_connected': {
    raises: 'recordings/psp/fault-ip-already-connected',
    as: ['error', 'proved', 'Zoë_77', 'ゆきんこ★'],
    says: /127\.0\.0\.3/,
  },
  'adhocctl.duplicate_mac': {
    raises: 'recordings/psp/fault-duplicate-mac',
    as: ['error', 'proved', 'ゆきんこ★', 'Zoë_77'],
    says: /MAC/,
  },
  'adhocctl.wrong_state': {
    raises: 'recordings/psp/fault-wrong-state',
    as: ['error', 'proved', 'ゆきんこ★'],
    says: /SCAN|scan/,
  },
  'adhocctl.product_code_mismatch': {
    raises: 'recordings/psp/fault-product-code',
    as: ['warning', 'proved', 'Marlowe', 'ゆきんこ★'],
    says: /ULUS99107.*ULES99108/,
    nearMiss: 'recordings/ppsspp/crosslink',
  },
  'adhocctl.group_mismatch': {
    raises: 'recordings/psp/fault-different-groups',
    as: ['warning', 'proved', 'Marlowe', 'ゆきんこ★'],
    says: /ARENA01.*ARENA02/,
  },
  'adhocctl.p2p_on_relay_only': {
    raises: 'recordings/psp/fault-p2p-on-relay-only',
    as: ['error', 'proved', 'ゆきんこ★', 'Marlowe'],
    says: /relay/,
  },
  'adhocctl.shared_ip': {
    raises: 'captures/psp-fault-shared-ip',
    as: ['warning', 'proved', 'ゆきんこ★', 'Zoë_77'],
    says: /127\.0\.0\.3/,
  },
  'adhocctl.keepalive_timeout': {
    raises: 'recordings/psp/fault-keepalive-timeout',
    as: ['warning', 'proved', 'ゆきんこ★'],
    says: /14(\.4)? s/,
  },
  'relay.mixed_with_p2p': {
    raises: () =>
      session(
        (wire, { client }) => client.send(relayedTo(BOB.mac)) && direct(wire, BOB, 10001, ANN, 10001),
        {},
        annOnRelay,
      ),
    as: ['error', 'proved', 'Ann', 'Bob'],
    says: /Ann sends through the relay, while Bob sends straight/,
  },
  'relay.unknown_open_type': {
    raises: 'recordings/psp/fault-unknown-open-type',
    as: ['error', 'proved', 'Marlowe'],
    says: /type 5/,
  },
  'relay.port_offset_mismatch': {
    raises: 'captures/psp-fault-port-offset',
    as: ['error', 'proved', 'Marlowe', 'ゆきんこ★'],
    says: /5000/,
  },
  'relay.mac_first_byte': {
    raises: () =>
      session((_, [ann]) => ann.client.send(relayedTo(`04${BOB.mac.slice(2)}`)), { announce: relayIds }, bothOnRelay),
    as: ['error', 'proved', 'Ann', 'Bob'],
    says: /sends to 04:55:66:77:88:0b, but Bob is 06:55/,
  },
  'relay.opened_before_join': {
    raises: 'recordings/psp/fault-opened-before-join',
    as: ['warning', 'proved', 'ゆきんこ★'],
    says: /group/,
  },
  'relay.ptp_no_listener': {
    raises: 'recordings/psp/fault-ptp-no-listener',
    as: ['warning', 'proved', 'ゆきんこ★', 'Marlowe'],
    says: /listen/,
  },
  'relay.ptp_not_accepted': {
    raises: 'recordings/psp/fault-ptp-not-accepted',
    as: ['warning', 'proved', 'ゆきんこ★', 'Marlowe'],
    says: /accept/,
  },
  'relay.member_silent': {
    raises: () =>
      session((_, { client }) => client.send(relayedTo(BOB.mac)), { announce: relayIds, inView: [ANN] }, annOnRelay),
    as: ['warning', 'suggested', 'Ann', 'Bob'],
    says: /Ann sent 10 datagrams to Bob/,
  },
  'pdp.port_offset_mismatch': {
    raises: () => session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 5001, ANN, 5001)),
    as: ['error', 'proved', 'Ann', 'Bob'],
    says: /differ by 5000/,
  },
  'pdp.port_zero': {
    raises: () => session((wire) => direct(wire, BOB, 10001, ANN, 0)),
    as: ['error', 'proved', 'Bob', 'Ann'],
    says: /Bob sends to Ann on UDP port 0/,
  },
  'pdp.peer_silent': {
    raises: () => session((wire) => direct(wire, ANN, 10001, BOB, 10001)),
    as: ['warning', 'suggested', 'Ann', 'Bob'],
    says: /10 datagrams to Bob/,
    nearMiss: () => session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 10001, ANN, 10001)),
  },
  'matching.port_rewritten': {
    raises: () => session((wire) => direct(wire, BOB, 1024, ANN, 14099, aemu(1, 'lobby'))),
    as: ['error', 'proved', 'Bob', 'Ann'],
    says: /from port 1024 in place of 14099/,
  },
  'matching.dialect_mismatch': {
    raises: () => helloAnsweredWith(sony(1, zeros(24))),
    as: ['error', 'proved', 'Bob', 'Ann'],
    says: /Bob speaks Sony's dialect/,
  },
  'matching.join_unanswered': {
    raises: () => helloAnsweredWith(aemu(2, 'me')),
    as: ['warning', 'suggested', 'Bob', 'Ann'],
    says: /Bob sent JOIN to Ann 10 times/,
  },
};
