import { ANN, gather } from '../support/psp.js';
import { Wire } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'adhocctl.framing',
  'adhocctl.enet',
  'adhocctl.login_rules',
  'adhocctl.leave',
  'adhocctl.chat',
  'adhocctl.per_address',
  'adhocctl.duplicate_mac',
  'adhocctl.strict_states',
  'adhocctl.pacing',
  'adhocctl.relay_only',
  'adhocstatus.formats',
  'adhocstatus.list_cache',
];
/** The questions that a partial view can still refute. */
export const fragile = ['adhocctl.duplicate_mac', 'adhocctl.framing'];

const pings = (period) => {
  const wire = new Wire();
  const { client } = gather(wire, [ANN]).get(ANN);
  for (let round = 0; round < 8; round++) client.send(0).wire.wait(period);
  return wire;
};

const dropped = (seconds) => {
  const wire = new Wire();
  const { server } = gather(wire, [ANN]).get(ANN);
  wire.wait(seconds);
  return server.close().wire;
};

export default {
  'adhocctl.chat': { holds: 'recordings/ppsspp/relay-server' },
  'adhocctl.duplicate_mac': { holds: 'recordings/psp/fault-duplicate-mac' },
  'adhocctl.enet': { holds: 'recordings/psp/relay-enet' },
  'adhocctl.framing': { holds: 'recordings/ppsspp/relay-server' },
  'adhocctl.idle_timeout': {
    verdict: 'confirmed',
    holds: ['recordings/psp/fault-keepalive-timeout', () => dropped(30)],
    refutes: () => dropped(22),
  },
  'adhocctl.leave': { holds: 'recordings/ppsspp/relay-server' },
  'adhocctl.login_rules': { holds: 'recordings/psp/fault-invalid-login' },
  'adhocctl.per_address': { holds: 'recordings/ppsspp/fault-one-address' },
  'adhocctl.ping_interval': {
    verdict: 'confirmed',
    holds: ['recordings/ppsspp/relay-server', () => pings(2.1)],
    refutes: () => pings(3),
  },
  'adhocctl.relay_only': { holds: 'recordings/ppsspp/relay-server' },
  'adhocctl.strict_states': { holds: 'recordings/psp/fault-wrong-state' },
  'adhocstatus.formats': { holds: 'captures/psp-status-pages' },
  'adhocstatus.list_cache': { holds: 'captures/psp-status-pages' },
};
