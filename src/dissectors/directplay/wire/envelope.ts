import { isZero } from '../../../core/bytes.js';
import { int32At, uint32LeAt } from '../../../core/words.js';
import { ENVELOPE_SIZE, TOKENS } from './structures.js';

const PLAY = 0x706c6179;

export const startsWithPlay = (bytes: Buffer, at: number, end: number): boolean =>
  end - at >= 4 && int32At(bytes, at) === PLAY;

const [HIGHEST_COMMAND, FIRST_VERSION, LAST_VERSION] = [0xff, 4, 14];

/** Whether a system message's signature, command and version stand at `at`. */
export function startsSystemMessage(bytes: Buffer, at: number): boolean {
  if (at + 8 > bytes.length || bytes.readUInt32BE(at) !== PLAY) return false;
  const version = bytes.readUInt16LE(at + 6);
  return bytes.readUInt16LE(at + 4) <= HIGHEST_COMMAND && version >= FIRST_VERSION && version <= LAST_VERSION;
}

/** Whether they stand anywhere in the bytes. */
export function holdsSystemMessage(bytes: Buffer): boolean {
  for (let at = bytes.indexOf('play'); at >= 0; at = bytes.indexOf('play', at + 4))
    if (startsSystemMessage(bytes, at)) return true;
  return false;
}

/** The size that the word at `at` gives, if it can start an envelope. */
export function envelopeSize(bytes: Buffer, at: number): number | undefined {
  const word = uint32LeAt(bytes, at);
  const token = word >>> 20;
  const size = word & 0xfffff;
  return (token === 0xfab || token in TOKENS) && size >= ENVELOPE_SIZE ? size : undefined;
}

/** The size of the message at `at`, if all of its envelope is as it should be. */
export function wholeEnvelopeSize(bytes: Buffer, at: number): number | undefined {
  return bytes.readUInt16LE(at + 4) === 2 && isZero(bytes, at + 12, at + 20) ? envelopeSize(bytes, at) : undefined;
}
