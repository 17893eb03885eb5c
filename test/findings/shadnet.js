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
  reply,
  request,
  response,
} from '../support/shadnet.js';
import { ADA, BEN, greetedOnly, HostView, idle, playerAt, playing, stun } from '../support/shadnet-sessions.js';
import { Wire } from '../support/wire.js';

const [SERVICE_UNAVAILABLE, CLIENT_REJECTED] = [18, 19];
const [LOGIN, CREATE, SIGNALING_INFOS] = [0, 2, 105];
const [WRONG_PASSWORD, ALREADY_LOGGED_IN, UNAUTHORIZED] = [8, 6, 23];
const FRIEND_QUERY = 5;
const HOST_ONLY = { senders: ['send'] };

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
  return idle(wire, seconds);
}

function loginAnsweredWith(error, seconds = 0) {
  const { wire, client, server } = connect();
  client.send(request(LOGIN, 1, body({ 1: EVE.name, 2: 'correct-horse' })));
  if (error) server.send(refusal(LOGIN, 1, error));
  else server.ack();
  return idle(wire, seconds);
}
const thenLogsIn = (wire, player = EVE) => logIn(wire, player).wire;

/** Each ping is answered or not, 5 s apart. */
function pings(...answers) {
  const wire = thenLogsIn(new Wire(), ADA);
  for (const isAnswered of answers) stun(wire, ADA, { isAnswered }).wait(5);
  return wire;
}

/** The server's answers on where Ben is, a second apart. */
function lookUps(...ports) {
  const { wire, client, server } = logIn(new Wire(), ADA);
  ports.forEach((port, index) => {
    client.send(request(SIGNALING_INFOS, 2 + index, body({ 1: BEN.name })));
    server.send(reply(SIGNALING_INFOS, 2 + index, body({ 1: BEN.name, 2: '198.51.100.77', 3: port })));
    wire.wait(1);
  });
  return wire;
}

const pausing = (seconds) => [1, 2, 3].reduce((view) => view.play(seconds, HOST_ONLY).play(6), playing());
const BEN_BESIDE_SERVER = playerAt('Ben', 34, '10.0.0.7:3659');
const ADA_ON_CARRIER_NAT = playerAt('Ada', 17, '100.70.1.2:3658', ADA.udp);

export default {
  'shadnet.version_mismatch': {
    raises: 'cases/diagnosis/shadnet-version-mismatch',
    as: ['error', 'suggested', '192.168.0.33'],
    says: /protocol version 2/,
    nearMiss: () => idle(thenLogsIn(greetedOnly(2), ADA), 10),
  },
  'shadnet.login_unanswered': {
    raises: 'cases/diagnosis/shad-login-unanswered',
    as: ['error', 'suggested', 'Eve'],
    says: /unanswered for 60 s/,
    nearMiss: () => loginAnsweredWith(undefined, 2),
  },
  'shadnet.kicked': {
    raises: () => playing().guestLeaves(2),
    as: ['note', 'proved', 'Ben', 'Ada'],
    says: /Ada removed Ben/,
    nearMiss: () => playing().guestLeaves(),
  },
  'shadstun.stopped': {
    raises: 'cases/diagnosis/shad-stun-server-restart',
    as: ['warning', 'suggested', 'Eve'],
    says: /30 STUN pings/,
    nearMiss: () => pings(true, false, false, false, false, false, true),
  },
  'shadstun.port_unknown': {
    raises: () => lookUps(0, 0, 0, 0),
    as: ['error', 'suggested', 'Ben'],
    says: /without a UDP port/,
    nearMiss: () => lookUps(0, 0, 0, 0, 3659),
  },
  'shadsig.private_address': {
    raises: () => new HostView(ADA, BEN_BESIDE_SERVER).offer(10),
    as: ['error', 'suggested', 'Ada', 'Ben'],
    says: /announces Ben at 10\.0\.0\.7/,
    nearMiss: () => playing(ADA, BEN_BESIDE_SERVER),
  },
  'shadsig.no_nat_loopback': {
    raises: 'cases/network/shad-one-household',
    as: ['error', 'suggested', 'Marrow_Jack', 'Tansy-Bell'],
    says: /same public address, 203\.0\.113\.45/,
    nearMiss: 'cases/network/shad-one-household-works',
  },
  'shadsig.carrier_nat': {
    raises: () => new HostView(ADA_ON_CARRIER_NAT).offer(10),
    as: ['error', 'suggested', 'Ada', 'Ben'],
    says: /100\.70\.1\.2.*carrier-grade NAT/,
    nearMiss: () => playing(ADA_ON_CARRIER_NAT),
  },
  'shadsig.no_peer_traffic': {
    raises: () => new HostView().play(20, { senders: [] }),
    as: ['warning', 'suggested', 'Ada', 'Ben'],
    says: /no handshake or other UDP/,
    nearMiss: 'cases/diagnosis/room-without-peer-traffic',
  },
  'shadp2p.long_pauses': {
    raises: () => pausing(3),
    as: ['warning', 'suggested', 'Ben', 'Ada'],
    says: /Ben paused 3 times, for up to 3\.\d+ s/,
    nearMiss: () => pausing(1),
  },
  'bbscrelay.in_use': {
    raises: 'cases/protocols/bbsc-udp-relay-works',
    as: ['note', 'proved', 'Eve', 'Finn'],
    says: /through BBSC's relay/,
    nearMiss: playing,
  },
  'summon.no_placement': {
    raises: 'cases/diagnosis/claim-without-placement',
    as: ['warning', 'suggested', 'Marisol', 'Tobiah'],
    says: /sent no placement/,
    nearMiss: 'captures/http-summon-cross-map',
  },
  'summon.claim_outlives_room': {
    raises: 'cases/diagnosis/leaves-while-claim-repeats',
    as: ['warning', 'proved', 'Tobiah'],
    says: /Tobiah left the room/,
    nearMiss: 'cases/diagnosis/claim-without-placement',
  },
  'shadnet.client_rejected': {
    raises: () => notified(CLIENT_REJECTED),
    as: ['error', 'proved', 'Eve'],
    says: /rejected the emulator of Eve/,
    nearMiss: () => notified(FRIEND_QUERY),
  },
  'shadnet.service_unavailable': {
    raises: () => notified(SERVICE_UNAVAILABLE),
    as: ['error', 'proved', 'Eve'],
    says: /full, barred or switched off/,
    nearMiss: () => notified(FRIEND_QUERY),
  },
  'shadnet.login_failed': {
    raises: 'captures/shadnet-fault-wrong-password',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /the password is wrong/,
    nearMiss: () => thenLogsIn(loginAnsweredWith(WRONG_PASSWORD)),
  },
  'shadnet.already_logged_in': {
    raises: 'recordings/shadnet/fault-already-logged-in',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /already logged in, from 127\.0\.0\.21/,
    nearMiss: () => thenLogsIn(loginAnsweredWith(ALREADY_LOGGED_IN)),
  },
  'shadnet.registration_refused': {
    raises: registrationWithWrongKey,
    as: ['error', 'proved', 'Eve'],
    says: /the registration key is wrong/,
    nearMiss: () => thenLogsIn(registrationWithWrongKey()),
  },
  'shadnet.malformed_request': {
    raises: 'recordings/shadnet/fault-bad-requests',
    as: ['error', 'proved', 'Eileen_Crow'],
    says: /could not parse/,
    nearMiss: () => loginAnsweredWith(WRONG_PASSWORD),
  },
  'shadnet.request_refused': {
    raises: 'recordings/shadnet/fault-bad-requests',
    as: ['note', 'proved', 'Eileen_Crow'],
    says: /refused/,
    nearMiss: 'recordings/shadnet/accounts-scores',
  },
  'shadnet.room_full': {
    raises: 'captures/shadnet-fault-room-full',
    as: ['error', 'proved', 'Sixteen_Chars_16'],
    says: /the room is full/,
    nearMiss: 'recordings/shadnet/coop-old-command-ids',
  },
  'shadnet.dropped_in_room': {
    raises: 'captures/shadnet-coop-three-players',
    as: ['warning', 'suggested', 'Sixteen_Chars_16'],
    says: /reset by 127\.0\.0\.23/,
    nearMiss: 'recordings/shadnet/coop-guest-probe',
  },
  'shadstun.unanswered': {
    raises: 'recordings/shadnet/fault-stun-unanswered',
    as: ['error', 'suggested', 'Eileen_Crow', 'Djura-Kegs'],
    says: /STUN pings to .*31314/,
    nearMiss: () => pings(false, false, false, true),
  },
  'shadsig.handshake_unanswered': {
    raises: 'captures/shadnet-fault-handshake-unanswered',
    as: ['error', 'suggested', 'Djura-Kegs', 'Eileen_Crow'],
    says: /37 times/,
    nearMiss: 'cases/diagnosis/handshake-accept-missed',
  },
  'shadp2p.peer_silent': {
    raises: 'recordings/shadnet/fault-peer-silent',
    as: ['warning', 'suggested', 'Djura-Kegs', 'Eileen_Crow'],
    says: /Djura-Kegs fell silent/,
    nearMiss: () => playing().guestLeaves().play(10, HOST_ONLY),
  },
  'bbsc.refused': {
    raises: 'recordings/shadnet-http/fault-bbsc-refused',
    as: ['warning', 'proved', 'Valtr'],
    says: /400/,
    nearMiss: 'captures/http-bbsc-signup',
  },
  'http.unauthorized': {
    raises: 'recordings/shadnet-http/fault-webapi-errors',
    as: ['warning', 'proved', '127.0.0.2'],
    says: /401/,
    nearMiss: 'recordings/shadnet-http/webapi',
  },
  'http.error_status': {
    raises: 'recordings/shadnet-http/fault-webapi-errors',
    as: ['warning', 'proved', '127.0.0.2'],
    says: /403/,
    after: 'http.unauthorized',
    nearMiss: 'recordings/shadnet-http/webapi',
  },
  'summon.bad_sign': {
    raises: 'recordings/shadnet-http/fault-bad-requests',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /128/,
    nearMiss: 'recordings/shadnet-http/summon-same-map',
  },
  'summon.rejected': {
    raises: 'recordings/shadnet-http/fault-bad-requests',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /400/,
    after: 'summon.bad_sign',
    nearMiss: 'recordings/shadnet-http/summon-same-map',
  },
  'summon.bad_placement': {
    raises: 'recordings/shadnet-http/fault-bad-placement',
    as: ['warning', 'proved', 'User 2466'],
    says: /version/,
    nearMiss: 'captures/http-summon-cross-map',
  },
  'summon.search_empty': {
    raises: 'recordings/shadnet-http/fault-search-level',
    as: ['warning', 'proved', 'User 2466'],
    says: /[Ll]evel/,
    nearMiss: 'recordings/shadnet-http/summon-joined-before-delivery',
  },
  'summon.stale_claim': {
    raises: 'recordings/shadnet-http/fault-stale-claim',
    as: ['warning', 'proved', 'Eileen_Crow'],
    says: /claim/,
    nearMiss: 'recordings/shadnet-http/summon-cross-map-travel',
  },
  'summon.sign_expired': {
    raises: 'recordings/shadnet-http/fault-sign-expired',
    as: ['warning', 'proved', 'User 2466', 'Eileen_Crow'],
    says: /expire/,
    nearMiss: 'recordings/shadnet-http/fault-claim-undelivered',
  },
  'summon.claim_conflict': {
    raises: 'recordings/shadnet-http/fault-claim-conflict',
    as: ['warning', 'proved', 'User 2466', 'Eileen_Crow'],
    says: /claim/,
    nearMiss: 'recordings/shadnet-http/fault-claim-wrong-map',
  },
  'summon.prepare_stalled': {
    raises: 'recordings/shadnet-http/fault-prepare-stalled',
    as: ['warning', 'suggested', 'Eileen_Crow'],
    says: /placement|map/,
    nearMiss: 'recordings/shadnet-http/summon-cross-map-travel',
  },
  'summon.claim_undelivered': {
    raises: 'recordings/shadnet-http/fault-claim-undelivered',
    as: ['warning', 'suggested', 'Eileen_Crow', 'User 2466'],
    says: /claim/,
    nearMiss: 'cases/diagnosis/summon-one-packet-lost',
  },
  'summon.guest_never_joined': {
    raises: () => claimed(30),
    as: ['warning', 'suggested', 'Finn', 'Eve'],
    says: /last step that worked: the host claimed the sign/,
    nearMiss: () => claimed(1),
  },
};
