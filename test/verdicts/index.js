import adhocctl from './adhocctl.js';
import lotr2 from './lotr2.js';
import matching from './matching.js';
import relay from './relay.js';
import shadnet from './shadnet.js';
import summon from './summon.js';

const TABLES = [adhocctl, lotr2, matching, relay, shadnet, summon];

export const ROWS = TABLES.flatMap(Object.entries);
