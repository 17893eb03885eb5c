import type { Direction } from '../../../core/flow.js';
import type { ByteRange, TunnelPacket } from '../../../core/tunnel.js';

export const idAt = ({ bytes }: TunnelPacket, [start, end]: ByteRange): string => bytes.toString('latin1', start, end);

export const usesPort = ({ srcport, dstport }: Direction, port: number): boolean =>
  srcport === port || dstport === port;

/** The packets in the direction of the first, and those in the other. */
export const eachWay = (run: readonly TunnelPacket[]): [TunnelPacket[], TunnelPacket[]] => [
  run.filter(({ direction }) => direction === run[0]?.direction),
  run.filter(({ direction }) => direction !== run[0]?.direction),
];

export const distinctIds = (packets: readonly TunnelPacket[], range: ByteRange): number =>
  new Set(packets.map((packet) => idAt(packet, range))).size;

export function distinctBytes(bytes: Buffer, [start, end]: ByteRange): number {
  let count = 0;
  for (let at = start; at < end; at++) {
    let first = start;
    while (bytes[first] !== bytes[at]) first++;
    if (first === at) count++;
  }
  return count;
}

/** Ciphertext is no text, and changes nearly all its bytes from one packet to the next. A game's state does not. */
export function looksEncrypted(packets: readonly TunnelPacket[], [start, end]: ByteRange): boolean {
  const samples = packets.map(({ bytes }) => bytes.subarray(start, end));
  const unchanged = (sample: Buffer, index: number): number =>
    sample.filter((byte, at) => byte === samples[index - 1]?.[at]).length;
  return (
    samples.every((sample, index) => 4 * unchanged(sample, index) <= end - start) &&
    samples.some((sample) => sample.some((byte) => byte >= 0x80))
  );
}
