import * as adhocctl from './adhocctl.js';
import * as lotr2 from './lotr2.js';
import * as matching from './matching.js';
import * as relay from './relay.js';
import * as shadnet from './shadnet.js';
import * as summon from './summon.js';

const TABLES = [adhocctl, lotr2, matching, relay, shadnet, summon];

export const ROWS = TABLES.flatMap((table) => Object.entries(table.default));
export const UNPAIRED = TABLES.flatMap(({ unpaired }) => unpaired);
export const FRAGILE = TABLES.flatMap(({ fragile }) => fragile);
