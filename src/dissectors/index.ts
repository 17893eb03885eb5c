import type { Protocol } from '../core/protocol.js';
import { data } from './data.js';
import { dplay } from './directplay/dplay.js';
import { lotr2 } from './directplay/lotr2.js';
import { httpWith } from './http/http.js';
import { adhocctl } from './psp/adhocctl.js';
import { matching } from './psp/matching.js';
import { relay } from './psp/relay.js';
import { bbsc } from './shadnet/bbsc.js';
import { shadnet } from './shadnet/shadnet.js';
import { shadp2p } from './shadnet/shadp2p.js';
import { shadsig } from './shadnet/shadsig.js';
import { shadstun } from './shadnet/shadstun.js';
import { summon } from './shadnet/summon.js';

/** Every protocol. Content probes run in this order, so the surest come first. */
export const PROTOCOLS: readonly Protocol[] = [
  dplay,
  lotr2,
  shadnet,
  shadp2p,
  shadstun,
  shadsig,
  ...httpWith(summon, bbsc),
  adhocctl,
  relay,
  matching,
  data,
];
