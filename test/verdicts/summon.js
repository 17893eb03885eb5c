import { advertisement, EVE, exchange, FINN, post, response, SERVER } from '../support/shadnet.js';
import { hex, Wire } from '../support/wire.js';

const CROSS_MAP = 'captures/http-summon-cross-map';
const PLACEMENT = 'X-ShadPS4-Bloodborne-Host-Placement: 1,18010000,0,0,0,0,1\r\n';
const CLAIM = { SessionId: 'session-of-2-0000', UserId: 2, CharaId: 2, TargetUserId: 1, TargetCharaId: 1 };
const SIGN = { ...advertisement(EVE), CharaId: 1 };

const call = (wire, player, route, content, answer) =>
  exchange(wire, player, post(`/summon_messenger/${route}`, content), answer);
const advertised = (answer) => call(new Wire(), EVE, 'create', SIGN, answer);
const search = (wire, signs) => call(wire, FINN, 'get', { UserId: 2 }, response({ SummonDataList: signs }));

/** Only the last search does not list the sign. */
const searched = (wire, ...ages) => {
  ages.forEach((age, index) => {
    wire.time = age;
    search(wire, index < ages.length - 1 ? [SIGN] : []);
  });
  return wire;
};
const claimed = () => call(advertised(response({ ResKind: 0 }, PLACEMENT)), FINN, 'request', CLAIM);

const listedWith = (changes) => {
  const bytes = Object.assign(Buffer.from(SIGN.SummonData, 'base64'), changes);
  return search(advertised(), [{ ...SIGN, SummonData: bytes.toString('base64') }]);
};

const online = () => exchange(new Wire(), EVE, post('/basic_utils/login', { UserId: 1 }), response(), 18671);
const signed = (nameAt, position) =>
  call(online(), EVE, 'create', advertisement({ name: 'Eileen_Crow', user: 1 }, { nameAt, position }));

const alsoOverTls = () => {
  const wire = online();
  wire.connect(`${EVE.ip}:40000`, `${SERVER}:20443`).client.send(hex('16 0301 0004 01 000000'));
  return wire;
};

export default {
  'bbsc.routes': {
    holds: 'captures/http-bbsc-signup',
    refutes: () =>
      exchange(new Wire(), EVE, post('/api/register', { username: 'Eve' }), response({}, '', '404 Not Found'), 31316),
  },
  // What a connection that is not HTTP carries cannot be seen, so it changes the answer and refutes nothing.
  'bloodborne.api_plaintext': {
    verdict: 'consistent',
    asksForValue: true,
    holds: [online, 'recordings/shadnet-http/fromsoft-login'],
    refutes: alsoOverTls,
  },
  'summon.data_layout': {
    verdict: 'confirmed',
    holds: () => signed(0x44),
    refutes: [() => signed(0x40), () => signed(0x44, [9, 9, 9])],
  },
  'summon.name_offset': { verdict: 'answered', holds: () => signed(0x40), refutes: () => signed(0x44) },
  'summon.placement_header': {
    holds: CROSS_MAP,
    refutes: () =>
      exchange(online(), EVE, post('/summon_messenger/get', { UserId: 1 }, PLACEMENT.replace(': 1,', ': 2,'))),
  },
  'summon.result_count': {
    verdict: 'confirmed',
    holds: [CROSS_MAP, () => listedWith({ 121: 1 })],
    refutes: [() => listedWith({}), () => listedWith({ 121: 1, 3: 7 })],
  },
  'summon.routes': {
    holds: [CROSS_MAP, claimed],
    refutes: [
      () => call(advertised(), FINN, 'request', { UserId: 2, TargetUserId: 1 }),
      () => call(advertised(), FINN, 'renew', { UserId: 2 }),
    ],
  },
  'summon.seamless_ttl': {
    verdict: 'confirmed',
    holds: () => searched(claimed(), 890, 910),
    refutes: [() => searched(claimed(), 125, 135), () => searched(claimed(), 1200, 1210)],
  },
  'summon.ttl': {
    verdict: 'confirmed',
    holds: ['recordings/shadnet-http/fault-sign-expired', () => searched(advertised(), 125, 135)],
    refutes: [() => searched(advertised(), 60, 70), () => searched(advertised(), 200, 210)],
  },
};
