import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Findings } from '../../../analysis/findings.js';

export const PSP_FINDINGS = {
  'adhocctl.invalid_login': { rank: 'login', meaning: 'The server rejects the MAC, nickname or product code' },
  'adhocctl.ip_already_connected': { rank: 'login', meaning: 'The server admits one player from each address' },
  'adhocctl.duplicate_mac': { rank: 'login', meaning: 'Two players have one MAC' },
  'adhocctl.wrong_state': { rank: 'login', meaning: 'A request out of order ended the connection' },
  'adhocctl.product_code_mismatch': {
    rank: 'meeting',
    meaning: 'Players in groups of one name have different product codes',
  },
  'adhocctl.group_mismatch': { rank: 'meeting', meaning: 'Players of one game wait in different groups' },
  'adhocctl.loopback_announced': {
    rank: 'meeting',
    meaning: 'The server gives out 127.0.0.1 as the address of a member',
  },
  'adhocctl.p2p_on_relay_only': {
    rank: 'meeting',
    meaning: 'A player has the relay off, on a server that gives out no addresses',
  },
  'relay.mixed_with_p2p': { rank: 'meeting', meaning: 'One player uses the relay, and the other does not' },
  'relay.unavailable': { rank: 'meeting', meaning: 'A player has the relay on, and the server has none that answers' },
  'relay.unknown_open_type': { rank: 'meeting', meaning: 'The relay does not know the type of a socket' },
  'relay.port_offset_mismatch': { rank: 'meeting', meaning: 'The port offsets differ, through the relay' },
  'pdp.port_offset_mismatch': { rank: 'meeting', meaning: 'The port offsets differ, peer to peer' },
  'pdp.port_zero': { rank: 'meeting', meaning: 'Datagrams go to UDP port 0' },
  'relay.mac_first_byte': { rank: 'meeting', meaning: "A destination differs from a member's MAC in the first byte" },
  'matching.port_rewritten': {
    rank: 'meeting',
    meaning: "A router changed the lobby's source port, and those packets get no answer",
  },
  'adhocctl.shared_ip': { rank: 'meeting', meaning: 'Two members of a group have one address' },
  'relay.opened_before_join': {
    rank: 'meeting',
    meaning: 'A strict relay refuses the socket of a player who is in no group',
  },
  'pdp.unannounced_address': {
    rank: 'meeting',
    meaning: "A silent member's datagrams seem to come from another address",
  },
  'adhocctl.private_announced': {
    rank: 'meeting',
    meaning: 'A server on the internet gives out a private address, which never answers',
  },
  'pdp.carrier_nat': { rank: 'meeting', meaning: "A player who hears nothing is behind their provider's NAT" },
  'adhocctl.keepalive_timeout': { rank: 'play', meaning: 'The server dropped a silent client' },
  'relay.member_silent': {
    rank: 'silence',
    meaning: 'Datagrams through the relay get no answer, and no other finding explains it',
  },
  'pdp.peer_silent': {
    rank: 'silence',
    meaning: 'Datagrams to a peer get no answer, and no other finding explains it',
  },
  'pdp.game_mode_undecoded': {
    rank: 'loss',
    meaning: "A note on UDP at game mode's port, between machines that are not known to be players",
  },
} as const satisfies FindingKinds;

export type PspFindingId = keyof typeof PSP_FINDINGS;
export type PspFindings = Findings<PspFindingId>;
