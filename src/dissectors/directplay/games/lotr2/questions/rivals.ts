import { CHECKSUMS } from '../../../../../core/checksums.js';

/** Rival ways to get a Lords of the Realm 2 frame's checksum byte from its payload and header. */
export const RIVALS: readonly (readonly [name: string, compute: (payload: Buffer, frame: Buffer) => number])[] = [
  ...CHECKSUMS.filter(({ size }) => size === 1).map(
    ({ name, compute }) => [`${name} of the payload`, compute] as const,
  ),
  ['sum of the payload, the opcode and the length', (payload, frame) => sum(payload) + sum(frame.subarray(0, 2))],
  [
    'sum of the payload and the whole header',
    (payload, frame) => sum(payload) + sum(frame.subarray(0, 2)) + (frame[3] ?? 0),
  ],
  ['sum of the payload and the sequence byte', (payload, frame) => sum(payload) + (frame[3] ?? 0)],
  ['sum of the payload, modulo 128', (payload) => sum(payload) & 0x7f],
];

export const CLAIMED = 'sum of the payload';

export const sum = (bytes: Buffer): number => bytes.reduce((total, byte) => total + byte, 0);
