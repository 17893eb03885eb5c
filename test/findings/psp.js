import { ANN, aemu, BOB, datagram, gather, relayIds, relaySocket } from '../support/psp.js';
import { Wire } from '../support/wire.js';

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
const both = (wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 10001, ANN, 10001);
const relayedBothWays = (_, [ann, bob]) => {
  for (const [from, to, sender, receiver] of [
    [ann, bob, ANN, BOB],
    [bob, ann, BOB, ANN],
  ]) {
    from.client.send(relayedTo(receiver.mac));
    to.server.send(relayedTo(sender.mac));
  }
};
const HEALTHY = () => session(both);
const HEALTHY_RELAY = () => session(relayedBothWays, { announce: relayIds }, bothOnRelay);

export default {
  'adhocctl.invalid_login': {
    raises: 'recordings/psp/fault-invalid-login',
    as: ['error', 'proved', 'Marlowe'],
    says: /product code/,
    nearMiss: HEALTHY,
  },
  'adhocctl.ip_already_connected': {
    raises: 'recordings/psp/fault-ip-already-connected',
    as: ['error', 'proved', 'Zoë_77', 'ゆきんこ★'],
    says: /127\.0\.0\.3/,
    nearMiss: 'recordings/ppsspp/one-machine',
  },
  'adhocctl.duplicate_mac': {
    raises: 'recordings/psp/fault-duplicate-mac',
    as: ['error', 'proved', 'ゆきんこ★', 'Zoë_77'],
    says: /MAC/,
    nearMiss: 'cases/diagnosis/own-old-login',
  },
  'adhocctl.wrong_state': {
    raises: 'recordings/psp/fault-wrong-state',
    as: ['error', 'proved', 'ゆきんこ★'],
    says: /SCAN|scan/,
    nearMiss: 'cases/questions/adhoc-postoffice-scan-in-group',
  },
  'adhocctl.product_code_mismatch': {
    raises: 'recordings/psp/fault-product-code',
    as: ['warning', 'suggested', 'Marlowe', 'ゆきんこ★'],
    says: /ULUS99107.*ULES99108/,
    nearMiss: 'recordings/ppsspp/crosslink',
  },
  'adhocctl.group_mismatch': {
    raises: 'recordings/psp/fault-different-groups',
    as: ['warning', 'suggested', 'Marlowe', 'ゆきんこ★'],
    says: /ARENA01.*ARENA02/,
    nearMiss: 'cases/diagnosis/adhoc-strangers-idle',
  },
  'adhocctl.p2p_on_relay_only': {
    raises: 'recordings/psp/fault-p2p-on-relay-only',
    as: ['warning', 'suggested', 'ゆきんこ★', 'Marlowe'],
    says: /relay/,
    nearMiss: 'cases/diagnosis/psp-address-ends-in-zero',
  },
  'adhocctl.shared_ip': {
    raises: 'captures/psp-fault-shared-ip',
    as: ['warning', 'proved', 'ゆきんこ★', 'Zoë_77'],
    says: /127\.0\.0\.3/,
    nearMiss: () => session(relayedBothWays, { announce: () => '203.0.113.9' }, bothOnRelay),
  },
  'adhocctl.keepalive_timeout': {
    raises: 'recordings/psp/fault-keepalive-timeout',
    as: ['warning', 'proved', 'ゆきんこ★'],
    says: /14(\.4)? s/,
    nearMiss: 'captures/psp-p2p',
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
    nearMiss: () => session(relayedBothWays, {}, bothOnRelay),
  },
  'relay.unavailable': {
    raises: 'recordings/ppsspp/fault-no-relay',
    as: ['error', 'proved', 'Bob'],
    says: /refused at 192\.168\.77\.11:27313, 1,317 times/,
    nearMiss: 'recordings/ppsspp/relay-guest',
  },
  'relay.unknown_open_type': {
    raises: 'recordings/psp/fault-unknown-open-type',
    as: ['error', 'proved', 'Marlowe'],
    says: /type 5/,
    nearMiss: 'recordings/psp/relay-enet',
  },
  'relay.port_offset_mismatch': {
    raises: 'captures/psp-fault-port-offset',
    as: ['error', 'proved', 'Marlowe', 'ゆきんこ★'],
    says: /5000/,
    nearMiss: HEALTHY_RELAY,
  },
  'relay.mac_first_byte': {
    raises: () =>
      session((_, [ann]) => ann.client.send(relayedTo(`04${BOB.mac.slice(2)}`)), { announce: relayIds }, bothOnRelay),
    as: ['error', 'proved', 'Ann', 'Bob'],
    says: /sends to 04:55:66:77:88:0b, but Bob is 06:55/,
    nearMiss: HEALTHY_RELAY,
  },
  'relay.opened_before_join': {
    raises: 'recordings/psp/fault-opened-before-join',
    as: ['warning', 'proved', 'ゆきんこ★'],
    says: /group/,
    nearMiss: 'recordings/psp/fault-ptp-no-listener',
  },
  'relay.member_silent': {
    raises: () =>
      session((_, { client }) => client.send(relayedTo(BOB.mac)), { announce: relayIds, inView: [ANN] }, annOnRelay),
    as: ['warning', 'suggested', 'Ann', 'Bob'],
    says: /Ann sent 10 datagrams to Bob/,
    nearMiss: HEALTHY_RELAY,
  },
  'pdp.port_offset_mismatch': {
    raises: () => session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 5001, ANN, 5001)),
    as: ['error', 'proved', 'Ann', 'Bob'],
    says: /differ by 5000/,
    nearMiss: 'cases/diagnosis/psp-upnp-original-port',
  },
  'pdp.port_zero': {
    raises: () => session((wire) => direct(wire, BOB, 10001, ANN, 0)),
    as: ['error', 'proved', 'Bob', 'Ann'],
    says: /Bob sent 10 datagrams to Ann on UDP port 0/,
    nearMiss: 'cases/diagnosis/empty-datagram-to-port-zero',
  },
  'pdp.peer_silent': {
    raises: () => session((wire) => direct(wire, ANN, 10001, BOB, 10001), { inView: [ANN] }),
    as: ['warning', 'suggested', 'Ann', 'Bob'],
    says: /10 datagrams to Bob/,
    nearMiss: () => session((wire) => direct(direct(wire, ANN, 10001, BOB, 10001), BOB, 10001, ANN, 10001)),
  },
  'matching.port_rewritten': {
    raises: () => session((wire) => direct(wire, BOB, 1024, ANN, 14099, aemu(1, 'lobby')), { inView: [ANN] }),
    as: ['warning', 'suggested', 'Bob', 'Ann'],
    says: /from port 1024 in place of 14099/,
    nearMiss: 'recordings/ppsspp/port-rewritten',
  },
  'adhocctl.loopback_announced': {
    raises: 'recordings/ppsspp/fault-localhost-any',
    as: ['error', 'proved', 'Alice', 'Bob'],
    says: /told Bob that Alice is at 127\.0\.0\.1/,
    nearMiss: 'recordings/ppsspp/one-machine',
  },
  'adhocctl.private_announced': {
    raises: 'cases/network/host-announced-private',
    as: ['warning', 'suggested', 'Ilse', 'Corwin'],
    says: /Corwin at 192\.168\.178\.31, a private address/,
    nearMiss: 'cases/network/host-private-reachable',
  },
  'pdp.carrier_nat': {
    raises: 'cases/network/carrier-nat',
    as: ['warning', 'suggested', 'Fenwick', 'Luzia'],
    says: /100\.83\.17\.206.*carrier-grade NAT/,
    nearMiss: 'cases/network/shared-range-vpn-healthy',
  },
  'pdp.unannounced_address': {
    raises: 'cases/diagnosis/peer-from-other-address',
    as: ['warning', 'suggested', 'Marisol', 'Tobiah'],
    says: /from 192\.0\.2\.222, not from 198\.51\.100\.201/,
    nearMiss: () => session((wire) => both(wire).udp('203.0.113.7:10001', `${ANN.ip}:10001`, 'a stranger')),
  },
  'pdp.game_mode_undecoded': {
    raises: 'recordings/ppsspp/gamemode-midstream',
    as: ['note', 'suggested'],
    says: /147 datagrams on UDP port 41000/,
    nearMiss: 'recordings/ppsspp/gamemode',
  },
};
