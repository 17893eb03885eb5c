import type { Service } from '../../analysis/connections.js';

export const DIRECTPLAY_PEER: Service = { title: 'DirectPlay', port: 2300, use: 'peer' };
