import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Findings } from '../../../analysis/findings.js';

export const SHADNET_FINDINGS = {
  'shadnet.version_mismatch': { rank: 'login', meaning: "The emulator hangs up straight after the server's greeting" },
  'shadnet.login_unanswered': { rank: 'login', meaning: 'The server never answers a login' },
  'shadnet.client_rejected': { rank: 'login', meaning: "The server rejects the emulator's version" },
  'shadnet.login_failed': { rank: 'login', meaning: 'The name, password or token is wrong, or the account is banned' },
  'shadnet.already_logged_in': { rank: 'login', meaning: 'The account is logged in elsewhere' },
  'shadnet.registration_refused': { rank: 'login', meaning: 'The server refuses to make the account' },
  'bbsc.refused': { rank: 'login', meaning: 'The account service refuses a request' },
  'shadnet.malformed_request': { rank: 'login', meaning: 'The server cannot parse a request' },
  'shadnet.service_unavailable': { rank: 'login', meaning: 'Matchmaking is full, barred or switched off' },
  'shadstun.unanswered': { rank: 'meeting', meaning: 'UDP does not reach the server' },
  'shadstun.port_unknown': {
    rank: 'meeting',
    isSymptom: true,
    meaning: 'The server announces a player without a UDP port',
  },
  'summon.bad_sign': { rank: 'meeting', meaning: "A sign's data is invalid" },
  'summon.bad_placement': { rank: 'meeting', meaning: "A host's placement is invalid" },
  'summon.rejected': { rank: 'meeting', meaning: 'The broker rejects a request' },
  'http.unauthorized': { rank: 'meeting', meaning: 'A web service does not accept the token' },
  'summon.search_empty': {
    rank: 'meeting',
    meaning: 'A search misses a live sign; the finding names the test that the sign fails',
  },
  'summon.stale_claim': { rank: 'meeting', meaning: 'A guest is handed the claim of a summon that has ended' },
  'summon.sign_expired': { rank: 'meeting', meaning: 'A host claims a sign that has expired' },
  'summon.claim_conflict': { rank: 'meeting', meaning: 'A second host claims a sign' },
  'summon.prepare_stalled': { rank: 'meeting', meaning: "The guest never arrives in the host's map" },
  'shadnet.room_full': { rank: 'meeting', meaning: 'The room is full' },
  'shadsig.private_address': {
    rank: 'meeting',
    meaning: 'A peer is announced at a private address, and the handshake fails',
  },
  'shadsig.no_nat_loopback': { rank: 'meeting', meaning: 'Two peers share a public address, and the handshake fails' },
  'shadsig.carrier_nat': { rank: 'meeting', meaning: "A peer is behind its provider's NAT, and the handshake fails" },
  'shadsig.handshake_unanswered': { rank: 'meeting', meaning: 'UDP does not pass between peers' },
  'shadsig.no_peer_traffic': {
    rank: 'meeting',
    isSymptom: true,
    meaning: 'Two players share a room, and no UDP passes between them',
  },
  'summon.claim_undelivered': { rank: 'meeting', meaning: 'The guest is never handed the claim' },
  'summon.guest_never_joined': {
    rank: 'meeting',
    isSymptom: true,
    meaning: 'No room is joined after a claim; the finding names the last step that worked',
  },
  'summon.no_placement': { rank: 'meeting', meaning: "A summon across maps does not carry the host's position" },
  'shadnet.dropped_in_room': { rank: 'play', meaning: 'A connection ends without leaving its room' },
  'shadp2p.peer_silent': { rank: 'silence', meaning: 'A peer stops sending, and does not leave the room' },
  'shadstun.stopped': { rank: 'silence', isSymptom: true, meaning: 'The server stops answering STUN pings' },
  'summon.claim_outlives_room': {
    rank: 'silence',
    meaning: 'A guest leaves the room while the broker repeats the claim',
  },
  'http.error_status': { rank: 'silence', meaning: 'A web service answers with an error' },
  'shadp2p.long_pauses': { rank: 'loss', meaning: 'A peer stops sending for seconds, and resumes' },
  'shadnet.kicked': { rank: 'loss', meaning: "A room's owner removes a player" },
  'bbscrelay.in_use': { rank: 'loss', meaning: "Two peers play through BBSC's relay" },
  'shadnet.request_refused': {
    rank: 'loss',
    meaning: 'The server refuses another request, as it may in a healthy session',
  },
} as const satisfies FindingKinds;

export type ShadnetFindingId = keyof typeof SHADNET_FINDINGS;
export type ShadnetFindings = Findings<ShadnetFindingId>;
