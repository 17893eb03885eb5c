import { ANN, BOB, chunk, relaySocket, socket } from '../support/psp.js';
import { Wire, zeros } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'relay.opening',
  'relay.unknown_type',
  'relay.pdp_forward',
  'relay.latency',
  'relay.no_broadcast',
  'relay.pdp_unreliable',
  'relay.pdp_max_size',
  'relay.ptp_handshake',
  'relay.listen_wait',
  'relay.accept_wait',
  'relay.strict_wait',
  'relay.give_up',
  'relay.enet_pump',
  'relay.mac_fixup',
];
/** The questions that a partial view can still refute. */
export const fragile = [];

const streamed = (size) => {
  const wire = new Wire();
  relaySocket(wire, ANN, 7, 2, socket(BOB.mac, 9)).client.send(chunk(zeros(size)));
  return wire;
};

export default {
  'relay.accept_wait': { holds: 'recordings/psp/fault-ptp-not-accepted' },
  'relay.latency': { holds: 'recordings/ppsspp/relay-server' },
  'relay.listen_wait': { holds: 'recordings/psp/fault-ptp-no-listener' },
  'relay.mac_fixup': { holds: 'recordings/ppsspp/relay-server' },
  'relay.no_broadcast': { holds: 'recordings/ppsspp/relay-server' },
  'relay.opening': { holds: 'recordings/ppsspp/relay-server' },
  'relay.pdp_forward': { holds: 'recordings/ppsspp/relay-server' },
  'relay.pdp_max_size': { holds: 'recordings/ppsspp/relay-server' },
  'relay.ptp_handshake': { holds: 'recordings/ppsspp/relay-server' },
  'relay.ptp_max_chunk': {
    verdict: 'confirmed',
    holds: () => streamed(51_200),
    refutes: () => streamed(51_201),
  },
  'relay.strict_wait': { holds: 'recordings/psp/fault-opened-before-join' },
  'relay.unknown_type': { holds: 'recordings/psp/fault-unknown-open-type' },
};
