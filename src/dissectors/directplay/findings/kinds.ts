import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Game } from '../game.js';

const DIRECTPLAY_FINDINGS = {
  'dplay.join_refused': { rank: 'meeting', meaning: 'The host refuses a join' },
  'dplay.join_stalled': { rank: 'play', meaning: 'A join stops at a named step' },
} as const satisfies FindingKinds;

export type DirectPlayFindingId = keyof typeof DIRECTPLAY_FINDINGS;

/** Within its rank, a refusal is listed before a game's findings, and a stalled join after them. */
export function findingKindsWith(games: readonly Game[]): FindingKinds {
  const { 'dplay.join_refused': refused, ...others } = DIRECTPLAY_FINDINGS;
  return Object.assign({ 'dplay.join_refused': refused }, ...games.map(({ findings }) => findings), others);
}
