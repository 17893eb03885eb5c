import type { Family } from '../analysis/family.js';
import type { Protocol } from '../core/protocol.js';
import { data } from './common/data.js';
import { joinHttp } from './common/http/http.js';
import { tunnel } from './common/tunnels/index.js';
import { DIRECTPLAY } from './directplay/index.js';
import { PSP } from './psp/index.js';
import { SHADNET } from './shadnet/index.js';

/** The one list of families. Their protocols are tried on a flow in this order, so the surest come first. */
export const FAMILIES = [DIRECTPLAY, SHADNET, PSP] as const satisfies readonly Family[];

/** Those that only name traffic and make no records are tried last, so that they never take a game's flow. */
export const PROTOCOLS: readonly Protocol[] = [
  ...new Set(joinHttp(FAMILIES.flatMap(({ protocols }): readonly Protocol[] => protocols))),
  data,
  tunnel,
].sort((a, b) => Number(!a.meanings) - Number(!b.meanings));
