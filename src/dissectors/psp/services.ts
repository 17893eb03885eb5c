import type { Service } from '../../analysis/connections.js';

export const ADHOC_SERVER: Service = { title: 'the adhoc server', port: 27312, use: 'login' };
export const RELAY_SERVER: Service = { title: 'the relay', port: 27313, use: 'socket' };
