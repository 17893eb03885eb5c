/** One packet as the capture file stores it. */
export interface Packet {
  /** Wireshark's number for it, which also counts pcapng custom blocks. */
  readonly number: number;
  readonly seconds: number;
  readonly nanoseconds: number;
  readonly linkType: number;
  readonly interfaceId: number;
  readonly bytes: Buffer;
  readonly originalLength: number;
}
