import type { Service } from '../../analysis/connections.js';
import { ACCOUNT_PORT, CHANNEL_PORT, SERVER_PORT, WEBAPI_PORT } from './wire/ports.js';

export const SHADNET_SERVER: Service = {
  title: 'the shadNet server',
  port: SERVER_PORT,
  use: 'login',
  step: 'reach_server',
};
export const SUMMON_BROKER: Service = { title: 'the summon broker', port: WEBAPI_PORT, use: 'request' };
export const ACCOUNT_SERVICE: Service = { title: 'the account service', port: ACCOUNT_PORT, use: 'request' };
export const BBSC_CHANNEL: Service = { title: "BBSC's channel", port: CHANNEL_PORT, use: 'login' };
export const WEB_SERVICE: Service = { title: 'the server', use: 'request' };
