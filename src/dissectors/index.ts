import type { Protocol } from '../core/protocol.js';
import { data } from './data.js';
import { dplay } from './directplay/dplay.js';
import { lotr2 } from './directplay/lotr2.js';
import { adhocctl } from './psp/adhocctl.js';
import { matching } from './psp/matching.js';
import { relay } from './psp/relay.js';

/** Every protocol. Content probes run in this order, so the surest come first. */
export const PROTOCOLS: readonly Protocol[] = [dplay, lotr2, adhocctl, relay, matching, data];
