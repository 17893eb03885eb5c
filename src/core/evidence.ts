export type { Audition } from './protocol.js';

/** How strongly one message shows its protocol. A flow is claimed once consecutive messages add up to `PROOF`. */
export const [NO_SIGN, FAINT_SIGN, SIGN, STRONG_SIGN, PROOF] = [0, 3, 4, 8, 12];
