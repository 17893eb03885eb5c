import type { Service } from '../../analysis/connections.js';
import { SERVER_SETTING } from './findings/settings.js';
import { ADHOCCTL_PORT } from './wire/adhocctl-layouts.js';
import { RELAY_PORT } from './wire/relay-layouts.js';

export const ADHOC_SERVER: Service = {
  title: 'the adhoc server',
  port: ADHOCCTL_PORT,
  use: 'login',
  step: 'reach_server',
  setting: SERVER_SETTING,
};
export const RELAY_SERVER: Service = { title: 'the relay', port: RELAY_PORT, use: 'socket' };
