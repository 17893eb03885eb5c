import {
  advertisement,
  body,
  connect,
  EVE,
  exchange,
  FINN,
  logIn,
  notification,
  post,
  refusal,
  request,
  response,
} from '../support/shadnet.js';
import { Wire } from '../support/wire.js';

const [SERVICE_UNAVAILABLE, CLIENT_REJECTED] = [18, 19];
const [CREATE, UNAUTHORIZED] = [2, 23];

function notified(command) {
  const { wire, server } = logIn(new Wire(), EVE);
  server.send(notification(command, body({})));
  return wire;
}

function registrationWithWrongKey() {
  const { wire, client, server } = connect();
  client.send(request(CREATE, 1, body({ 1: EVE.name, 2: 'correct-horse' })));
  server.send(refusal(CREATE, 1, UNAUTHORIZED));
  return wire;
}

/** A claim, in a capture that runs on for `seconds`. */
function claimed(seconds) {
  const wire = new Wire();
  for (const player of [EVE, FINN]) logIn(wire, player);
  exchange(wire, FINN, post('/summon_messenger/create', advertisement(FINN)));
  const claim = { SessionId: 'session-of-1-0000', UserId: 1, TargetUserId: 2 };
  exchange(wire, EVE, post('/summon_messenger/request', claim), response());
  return wire.wait(seconds).udp('192.0.2.99:53', '192.0.2.98:53', 'later');
}

export default {
  'shadnet.client_rejected': {
    raises: () => notified(CLIENT_REJECTED),
    as: ['error', 'proved', 'Eve'],
    says: /rejected the emulator of Eve/,
  },
  'shadnet.service_unavailable': {
    raises: () => notified(SERVICE_UNAVAILABLE),
    as: ['error', 'proved', 'Eve'],
    says: /full, barred or switched off/,
  },
  'shadnet.login_failed': {
    raises: 'captures/shadnet-fault-wrong-password',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /the password is wrong/,
  },
  'shadnet.already_logged_in': {
    raises: 'recordings/shadnet/fault-already-logged-in',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /already logged in, from 127\.0\.0\.21/,
  },
  'shadnet.registration_refused': {
    raises: registrationWithWrongKey,
    as: ['error', 'proved', 'Eve'],
    says: /the registration key is wrong/,
  },
  'shadnet.malformed_request': {
    raises: 'recordings/shadnet/fault-bad-requests',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /could not parse/,
  },
  'shadnet.request_refused': {
    raises: 'recordings/shadnet/fault-bad-requests',
    as: ['note', 'proved', '127.0.0.21'],
    says: /refused/,
  },
  'shadnet.room_full': {
    raises: 'captures/shadnet-fault-room-full',
    as: ['error', 'proved', 'Sixteen_Chars_16'],
    says: /the room is full/,
  },
  'shadnet.dropped_in_room': {
    raises: 'captures/shadnet-coop-three-players',
    as: ['warning', 'proved', 'Sixteen_Chars_16'],
    says: /reset by 127\.0\.0\.23/,
    nearMiss: 'recordings/shadnet/coop-guest-probe',
  },
  'shadstun.unanswered': {
    raises: 'recordings/shadnet/fault-stun-unanswered',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /STUN pings to .*31314/,
  },
  'shadsig.handshake_unanswered': {
    raises: 'captures/shadnet-fault-handshake-unanswered',
    as: ['error', 'proved', 'Eileen_Crow', 'Djura-Kegs'],
    says: /37 times/,
  },
  'shadp2p.peer_silent': {
    raises: 'recordings/shadnet/fault-peer-silent',
    as: ['warning', 'suggested', 'Djura-Kegs', 'Eileen_Crow'],
    says: /Djura-Kegs fell silent/,
  },
  'bbsc.refused': {
    raises: 'recordings/shadnet-http/fault-bbsc-refused',
    as: ['warning', 'proved', 'Valtr'],
    says: /400/,
  },
  'http.unauthorized': {
    raises: 'recordings/shadnet-http/fault-webapi-errors',
    as: ['warning', 'proved', '127.0.0.2'],
    says: /401/,
  },
  'http.error_status': {
    raises: 'recordings/shadnet-http/fault-webapi-errors',
    as: ['warning', 'proved', '127.0.0.2'],
    says: /403/,
    after: 'http.unauthorized',
  },
  'summon.bad_sign': {
    raises: 'recordings/shadnet-http/fault-bad-requests',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /128/,
  },
  'summon.rejected': {
    raises: 'recordings/shadnet-http/fault-bad-requests',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /400/,
    after: 'summon.bad_sign',
  },
  'summon.bad_placement': {
    raises: 'recordings/shadnet-http/fault-bad-placement',
    as: ['warning', 'proved', 'user 2466'],
    says: /version/,
  },
  'summon.search_empty': {
    raises: 'recordings/shadnet-http/fault-search-level',
    as: ['warning', 'proved', 'user 2466'],
    says: /[Ll]evel/,
    nearMiss: 'recordings/shadnet-http/summon-joined-before-delivery',
  },
  'summon.stale_claim': {
    raises: 'recordings/shadnet-http/fault-stale-claim',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /claim/,
  },
  'summon.sign_expired': {
    raises: 'recordings/shadnet-http/fault-sign-expired',
    as: ['warning', 'proved', 'user 2466', 'Eileen_Crow'],
    says: /expire/,
  },
  'summon.claim_conflict': {
    raises: 'recordings/shadnet-http/fault-claim-conflict',
    as: ['warning', 'proved', 'user 2466', 'Eileen_Crow'],
    says: /claim/,
  },
  'summon.prepare_stalled': {
    raises: 'recordings/shadnet-http/fault-prepare-stalled',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /placement|map/,
  },
  'summon.claim_undelivered': {
    raises: 'recordings/shadnet-http/fault-claim-undelivered',
    as: ['warning', 'proved', 'Eileen_Crow', 'user 2466'],
    says: /claim/,
    nearMiss: 'recordings/shadnet-http/summon-joined-before-delivery',
  },
  'summon.guest_never_joined': {
    raises: () => claimed(30),
    as: ['warning', 'proved', 'Finn', 'Eve'],
    says: /last step that worked: the host claimed the sign/,
    nearMiss: () => claimed(1),
  },
};
