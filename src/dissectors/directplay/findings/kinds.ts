import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Game } from '../game.js';

const BEFORE_A_GAMES = {
  'ipx.server_unanswered': { rank: 'connection', meaning: "DOSBox's IPX server never answers a registration" },
  'ipx.frame_types_differ': {
    rank: 'connection',
    meaning: 'Two machines put IPX in different kinds of Ethernet frame',
  },
  'dplay.search_port_closed': { rank: 'meeting', meaning: 'A search draws an ICMP error' },
  'dplay.search_wrong_adapter': {
    rank: 'meeting',
    meaning: 'Searches are broadcast outside the VPN that the machine runs, and get no offer',
  },
  'dplay.search_unanswered': { rank: 'meeting', meaning: 'Repeated searches get no offer' },
  'dplay.joiner_unreachable': { rank: 'meeting', meaning: "The host's connection back to a searcher fails" },
  'dplay.host_unreachable': { rank: 'meeting', meaning: 'A game is listed, but the connection to its host fails' },
  'dplay.join_refused': { rank: 'meeting', meaning: 'The host refuses a join' },
  'dplay.private_announced': {
    rank: 'meeting',
    meaning: 'A player is announced to a distant one at a private address',
  },
  'dplay.peer_unreachable': { rank: 'meeting', meaning: 'A connection between two players of a session fails' },
  'dplay.udp_blocked': { rank: 'meeting', meaning: 'The join works over TCP, but UDP does not pass' },
  'dplay.peer_lost': { rank: 'play', meaning: 'A machine stops answering, or breaks off without leaving' },
} as const satisfies FindingKinds;

const AFTER_A_GAMES = {
  'dplay.join_stalled': { rank: 'play', meaning: 'A join stops at a named step' },
  'dplay.player_removed': { rank: 'loss', meaning: 'A note that one player removed another' },
  'dplay.long_pauses': {
    rank: 'loss',
    meaning: "One player's steady messages stop for seconds, while the other's go on",
  },
} as const satisfies FindingKinds;

export type DirectPlayFindingId = keyof typeof BEFORE_A_GAMES | keyof typeof AFTER_A_GAMES;

export const findingKindsWith = (games: readonly Game[]): FindingKinds =>
  Object.assign({}, BEFORE_A_GAMES, ...games.map(({ findings }) => findings), AFTER_A_GAMES);
