import type { FindingKinds } from './finding-kinds.js';

/** Only views from both ends of a path can show these. */
export const PATH_FINDINGS = {
  'path.blocked': {
    rank: 'connection',
    meaning: 'Two views show that nothing sent one way over one transport arrives',
  },
  'path.loss': { rank: 'loss', meaning: 'Two views show packets that left one machine and never reached the other' },
} as const satisfies FindingKinds;
