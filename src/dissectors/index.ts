import type { Protocol } from '../core/protocol.js';
import { data } from './data.js';
import { dplay } from './directplay/dplay.js';
import { ipxwrapper } from './directplay/ipxwrapper.js';
import { lotr2 } from './directplay/lotr2.js';
import { httpWith } from './http/http.js';
import { adhocctl } from './psp/adhocctl.js';
import { adhocstatus } from './psp/adhocstatus.js';
import { enet } from './psp/enet.js';
import { matching } from './psp/matching.js';
import { pdp, ptp } from './psp/peer-to-peer.js';
import { relay } from './psp/relay.js';
import { bbsc } from './shadnet/bbsc.js';
import { shadnet } from './shadnet/shadnet.js';
import { shadp2p } from './shadnet/shadp2p.js';
import { shadsig } from './shadnet/shadsig.js';
import { shadstun } from './shadnet/shadstun.js';
import { summon } from './shadnet/summon.js';
import { UNDECODABLE } from './undecodable.js';

/** Every protocol. Probes and announcements are tried in this order, so the surest come first. */
export const PROTOCOLS: readonly Protocol[] = [
  dplay,
  lotr2,
  ipxwrapper,
  shadnet,
  shadp2p,
  shadstun,
  shadsig,
  ...httpWith(summon, bbsc, adhocstatus),
  adhocctl,
  relay,
  enet,
  pdp,
  ptp,
  matching,
  data,
  ...UNDECODABLE,
];
