export const SEARCH_PORT = 47624;
/** A machine takes the first free port of this range. */
export const [FIRST_PORT, LAST_PORT] = [2300, 2400];

export const PORTS = [SEARCH_PORT, ...Array.from({ length: LAST_PORT - FIRST_PORT + 1 }, (_, nth) => FIRST_PORT + nth)];
