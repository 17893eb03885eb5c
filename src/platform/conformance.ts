import type * as browser from './browser.js';
import type { Platform } from './contract.js';
import type * as node from './node.js';

type Conforming<Host extends Platform> = Host;

/** Does not compile while a host lacks a part of the contract. */
export type Hosts = Conforming<typeof node> | Conforming<typeof browser>;
