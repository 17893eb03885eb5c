import type { Packet } from '../core/packet.js';

/** Turns the bytes of one container format into packets. Both methods throw CaptureError. */
export interface ContainerReader {
  write(chunk: Buffer): void;
  end(): void;
}

export type PacketListener = (packet: Packet) => void;

/** Hears of each block of a pcapng file, after any packet in it. */
export type BlockListener = (block: Buffer, isLittleEndian: boolean) => void;

export const afterPacket = (count: number): string =>
  count === 0 ? 'before the first packet' : `after packet ${count}`;
