import { advertisement, EVE, exchange, FINN, post, response } from '../support/shadnet.js';
import { Wire } from '../support/wire.js';

/** The questions that still lack one of their two captures. */
export const unpaired = [
  'summon.routes',
  'summon.result_count',
  'summon.seamless_ttl',
  'bbsc.routes',
  'bloodborne.api_plaintext',
];
/** The questions that a partial view can still refute. */
export const fragile = [];

const searched = (...ages) => {
  const wire = exchange(new Wire(), EVE, post('/summon_messenger/create', advertisement(EVE)));
  ages.forEach((age, index) => {
    wire.time = age;
    exchange(
      wire,
      FINN,
      post('/summon_messenger/get', { UserId: 2 }),
      response({ SummonDataList: index < ages.length - 1 ? [advertisement(EVE)] : [] }),
    );
  });
  return wire;
};

const signed = (nameAt) =>
  exchange(
    new Wire(),
    EVE,
    post('/summon_messenger/create', advertisement({ name: 'Eileen_Crow', user: 1 }, { nameAt })),
  );

export default {
  'bbsc.routes': { holds: 'captures/http-bbsc-signup' },
  'bloodborne.api_plaintext': { holds: 'recordings/shadnet-http/fromsoft-login' },
  'summon.data_layout': { verdict: 'confirmed', holds: () => signed(0x44), refutes: () => signed(0x40) },
  'summon.name_offset': { holds: ['captures/http-summon-cross-map', () => signed(0x40)], refutes: () => signed(0x44) },
  'summon.placement_header': {
    holds: 'captures/http-summon-cross-map',
    refutes: 'recordings/shadnet-http/fault-bad-placement',
  },
  'summon.result_count': { holds: 'captures/http-summon-cross-map' },
  'summon.routes': { holds: 'captures/http-summon-cross-map' },
  'summon.ttl': {
    verdict: 'confirmed',
    holds: ['recordings/shadnet-http/fault-sign-expired', () => searched(125, 135)],
    refutes: () => searched(60, 70),
  },
};
