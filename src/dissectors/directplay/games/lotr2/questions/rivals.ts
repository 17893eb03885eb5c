import { CHECKSUMS } from '../../../../../core/checksums.js';

/** Rival ways to get a message's checksum byte from its payload and header. */
export const RIVALS: readonly (readonly [name: string, compute: (payload: Buffer, message: Buffer) => number])[] = [
  ...CHECKSUMS.filter(({ size }) => size === 1).map(
    ({ name, compute }) => [`${name} of the payload`, compute] as const,
  ),
  ['sum of the payload, the opcode and the length', (payload, message) => sum(payload) + sum(message.subarray(0, 2))],
  [
    'sum of the payload and the whole header',
    (payload, message) => sum(payload) + sum(message.subarray(0, 2)) + (message[3] ?? 0),
  ],
  ['sum of the payload and the sequence byte', (payload, message) => sum(payload) + (message[3] ?? 0)],
  ['sum of the payload, modulo 128', (payload) => sum(payload) & 0x7f],
];

export const CLAIMED = 'sum of the payload';

export const sum = (bytes: Buffer): number => bytes.reduce((total, byte) => total + byte, 0);
