import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Findings } from '../../../analysis/findings.js';

export const DIRECTPLAY_FINDINGS = {
  'dplay.join_refused': { rank: 'meeting', meaning: 'The host refuses a join' },
  'lotr2.bad_checksum': { rank: 'meeting', meaning: 'A machine sends messages that the game discards' },
  'lotr2.desync': { rank: 'play', meaning: "The players' state hashes differ" },
  'lotr2.join_stalled': { rank: 'play', meaning: 'A join to Lords of the Realm 2 stops at a named step' },
  'dplay.join_stalled': { rank: 'play', meaning: 'A join stops at a named step' },
} as const satisfies FindingKinds;

export type DirectPlayFindingId = keyof typeof DIRECTPLAY_FINDINGS;
export type DirectPlayFindings = Findings<DirectPlayFindingId>;
