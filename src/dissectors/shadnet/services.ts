import type { Service } from '../../analysis/connections.js';

export const SHADNET_SERVER: Service = { title: 'the shadNet server', port: 31313, use: 'login' };
export const SUMMON_BROKER: Service = { title: 'the summon broker', port: 31315, use: 'request' };
export const ACCOUNT_SERVICE: Service = { title: 'the account service', port: 31316, use: 'request' };
export const WEB_SERVICE: Service = { title: 'the server', use: 'request' };
