import { LORDS_OF_THE_REALM_2 } from './lotr2/index.js';

/** The one list of games whose messages are decoded. */
export const GAMES = [LORDS_OF_THE_REALM_2] as const;
