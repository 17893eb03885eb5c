export const SERVER_PORT = 31313;
export const STUN_PORT = 31314;
/** The WebAPI and the summon broker share it. */
export const WEBAPI_PORT = 31315;
export const ACCOUNT_PORT = 31316;
export const MEMBER_PORT = 31360;
export const ADMIN_PORT = 31350;
export const CHANNEL_PORT = 20444;
export const RELAY_PORT = 3478;
const STATS_PORT = 31320;
const FROMSOFT_PORTS = [20443, 18671];

export const WEB_PORTS: readonly number[] = [WEBAPI_PORT, ACCOUNT_PORT, STATS_PORT, ...FROMSOFT_PORTS];
