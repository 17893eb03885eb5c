import { isZero } from '../../core/scalars.js';
import { ENVELOPE_SIZE, TOKENS } from './structures.js';

const PLAY = 0x706c6179;

export const startsWithPlay = (bytes: Buffer, at: number, end: number): boolean =>
  end - at >= 4 && bytes.readUInt32BE(at) === PLAY;

/** The size that the word at `at` gives, if it can start an envelope. */
export function envelopeSize(bytes: Buffer, at: number): number | undefined {
  const word = bytes.readUInt32LE(at);
  const token = word >>> 20;
  const size = word & 0xfffff;
  return (token === 0xfab || token in TOKENS) && size >= ENVELOPE_SIZE ? size : undefined;
}

/** The size of the message at `at`, if all of its envelope is as it should be. */
export function wholeEnvelopeSize(bytes: Buffer, at: number): number | undefined {
  return bytes.readUInt16LE(at + 4) === 2 && isZero(bytes, at + 12, at + 20) ? envelopeSize(bytes, at) : undefined;
}
