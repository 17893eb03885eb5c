import { bytesOfAddress } from './addresses.js';
import type { Identities } from './identities.js';
import { refitted } from './stand-ins.js';

/** One way in which an identity may be written, and its stand-in written in the same way. */
export interface Spelling {
  readonly original: Buffer;
  readonly standIn: Buffer;
  readonly isText: boolean;
  readonly isSecret: boolean;
}

/** Percent-encodes as much of a stand-in as makes it `length` long. */
export function percentPadded(standIn: string, length: number): string {
  const encoded = Math.min(standIn.length, Math.floor((length - standIn.length) / 2));
  const kept = standIn.length - encoded;
  return refitted(
    standIn.slice(0, kept) + Buffer.from(standIn.slice(kept)).toString('hex').replace(/../g, '%$&'),
    length,
  );
}

function* textSpellings(original: string, standIn: string): Generator<[Buffer, Buffer]> {
  const short = refitted(standIn, original.length);
  yield [Buffer.from(original), Buffer.from(standIn)];
  // Without its last zero byte, Latin UTF-16 is found in either byte order.
  const wideEnd = 2 * original.length - Number(original.charCodeAt(original.length - 1) < 256);
  if (original.length > 2)
    yield [original, short].map((text) => Buffer.from(text, 'utf16le').subarray(0, wideEnd)) as [Buffer, Buffer];
  if (/^[\w.-]*$/.test(original)) return;
  if (/^[ -ÿ]*$/.test(original)) yield [Buffer.from(original, 'latin1'), Buffer.from(short)];
  const percent = encodeURIComponent(Buffer.from(original).toString());
  yield [Buffer.from(percent), Buffer.from(percentPadded(standIn, percent.length))];
  const json = JSON.stringify(original).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  for (const escaped of [json, ascii])
    yield [Buffer.from(escaped), Buffer.from(refitted(standIn, Buffer.byteLength(escaped)))];
}

/** Addresses and MACs in their usual text are left to `replaceAddresses`, which finds unknown ones too. */
export function* spellingsOf(identities: Identities): Generator<Spelling> {
  for (const kind of ['secrets', 'emails', 'names'] as const) {
    for (const pair of identities.of(kind))
      for (const [original, standIn] of textSpellings(...pair))
        yield { original, standIn, isText: true, isSecret: kind === 'secrets' };
  }
  const binary = (original: Buffer, standIn: Buffer): Spelling => ({
    original,
    standIn,
    isText: false,
    isSecret: false,
  });
  const zeros = (bytes: Buffer): number => bytes.filter((byte) => byte === 0).length;
  for (const [address, other] of identities.of('ips')) {
    const [original, standIn] = [bytesOfAddress(address), bytesOfAddress(other)];
    yield binary(original, standIn);
    // Backwards, an address with several zeros is just a small number.
    if (original.length === 4 && zeros(original) < 2)
      yield binary(Buffer.from(original).reverse(), Buffer.from(standIn).reverse());
  }
  for (const [tail, other] of identities.of('macs')) {
    const original = Buffer.from(tail, 'hex');
    if (zeros(original) < 4) yield binary(original, Buffer.from(other, 'hex'));
    if (zeros(original) < 3) yield { ...binary(Buffer.from(tail), Buffer.from(other)), isText: true };
  }
}
