import { ANN, BOB, sony } from '../support/psp.js';
import { u32be, Wire, zeros } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'matching.sony_layout',
  'matching.sony_length',
  'matching.sony_hello',
  'matching.sony_full_host',
  'matching.sony_keepalive',
  'matching.sony_timeout',
  'matching.sony_join_retry',
  'matching.sony_data_retry',
  'matching.sony_stop',
  'matching.games',
  'matching.max_members',
  'matching.aemu_layout',
  'matching.aemu_ping',
  'matching.aemu_hello',
  'matching.aemu_timeout',
  'matching.dialects_apart',
  'matching.relay_reliable',
];
/** The questions that a partial view can still refute. */
export const fragile = ['matching.aemu_layout'];

const acknowledged = (isEarly) => {
  const wire = new Wire();
  const data = (seq) => [ANN, BOB, sony(10, u32be(1), u32be(seq), 'x')];
  const ack = (seq) => [BOB, ANN, sony(11, u32be(2), u32be(seq))];
  for (const [from, to, bytes] of [
    [BOB, ANN, sony(2, zeros(16))],
    [ANN, BOB, sony(3, zeros(16))],
    data(1),
    ...(isEarly ? [data(2), ack(1)] : [ack(1), data(2)]),
    ack(2),
  ])
    wire.udp(`${from.ip}:10001`, `${to.ip}:10001`, bytes);
  return wire;
};

export default {
  'matching.aemu_hello': { holds: 'recordings/ppsspp/relay-server' },
  'matching.aemu_layout': { holds: 'recordings/ppsspp/relay-server' },
  'matching.aemu_ping': { holds: 'recordings/ppsspp/relay-server' },
  'matching.aemu_timeout': { holds: 'recordings/ppsspp/kick' },
  'matching.max_members': { holds: 'recordings/ppsspp/relay-server' },
  'matching.relay_reliable': { holds: 'recordings/psp/relay-enet' },
  'matching.sony_data_ack': {
    verdict: 'confirmed',
    holds: ['captures/psp-sony-matching-constructed', () => acknowledged(false)],
    refutes: () => acknowledged(true),
  },
  'matching.sony_data_retry': { holds: 'captures/psp-sony-matching-constructed' },
  'matching.sony_join_retry': { holds: 'captures/psp-sony-matching-constructed' },
  'matching.sony_layout': { holds: 'captures/psp-sony-matching-constructed' },
  'matching.sony_length': { holds: 'captures/psp-sony-matching-constructed' },
  'matching.sony_stop': { holds: 'captures/psp-sony-matching-constructed' },
};
