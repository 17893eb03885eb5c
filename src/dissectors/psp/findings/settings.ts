// PPSSPP's settings, by their English names on the screen.

const NETWORKING = 'Settings > Networking';

export const DEFAULT_OFFSET = 10_000;
export const SERVER_SETTING = `"Ad hoc server address" (${NETWORKING})`;
export const RELAY_SETTING = `"Try to use server-provided packet relay" (${NETWORKING})`;
export const OFFSET_SETTING = `"Port offset" (${NETWORKING})`;
export const MAC_SETTING = `"MAC address" (${NETWORKING})`;
export const NICKNAME_SETTING = `"Nickname" (${NETWORKING})`;
export const USE_A_RELAY = `choose a server with a relay, and set ${RELAY_SETTING} to Yes`;
