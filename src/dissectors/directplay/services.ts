import type { Service } from '../../analysis/connections.js';
import { FIRST_PORT } from './wire/ports.js';

export const DIRECTPLAY_PEER: Service = { title: 'DirectPlay', port: FIRST_PORT, use: 'peer' };
