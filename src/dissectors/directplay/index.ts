import { directPlayFamily } from './family.js';
import { GAMES } from './games/index.js';
import { UNDECODED_GAMES } from './games/titles.js';

export const DIRECTPLAY = directPlayFamily(GAMES, UNDECODED_GAMES);
