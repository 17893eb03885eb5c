import type { PacketPart } from './flow.js';

/** Bytes cut from a message, which still know the packets that carried them. */
export interface Slice {
  readonly bytes: Buffer;
  readonly packetParts: readonly PacketPart[] | undefined;
}

export const joinSlices = (parts: readonly Slice[]): Slice => ({
  bytes: Buffer.concat(parts.map(({ bytes }) => bytes)),
  packetParts: parts[0]?.packetParts && parts.flatMap(({ packetParts = [] }) => packetParts),
});

export function slicePacketParts(packetParts: readonly PacketPart[], start: number, end: number): PacketPart[] {
  const sliced: PacketPart[] = [];
  let at = 0;
  for (const { packet, flowOffset, length } of packetParts) {
    const [from, to] = [Math.max(start, at), Math.min(end, at + length)];
    if (from < to)
      sliced.push({
        packet,
        flowOffset: { space: flowOffset.space, offset: flowOffset.offset + from - at },
        length: to - from,
      });
    at += length;
  }
  return sliced;
}
