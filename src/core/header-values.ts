/** One packet's header fields, by tshark's names. An ICMP error has a list for those that its quote repeats. */
export type HeaderValues = Record<string, unknown>;

/** Stands for a port in a packet that has none. */
export const NO_PORT = -1;
