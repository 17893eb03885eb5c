import type { Spelling } from './spellings.js';

const SHORTEST = 3;
/** Shorter text counts only as a word of its own; inside another it is chance. */
const SHORTEST_INSIDE_A_WORD = { name: 4, secret: 8 };

const fold = (byte: number): number => (byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte);
const startOf = (bytes: Uint8Array, at: number): number =>
  (fold(bytes[at] as number) << 16) | (fold(bytes[at + 1] as number) << 8) | fold(bytes[at + 2] as number);
/** Two bytes without the bit that tells a letter's case. */
const pairAt = (bytes: Uint8Array, at: number): number =>
  ((bytes[at] as number) << 8) | (bytes[at + 1] as number) | 0x2020;
const isWordByte = (byte: number | undefined): boolean => /[a-z\d]/i.test(String.fromCharCode(byte ?? 0));
const keyOf = (bytes: Buffer): string => bytes.toString('latin1').toLowerCase();

/** Finds many spellings in one pass. Text is found whatever its case. */
export class SpellingSearch {
  /** Rules out most positions without a look-up. */
  private readonly firstPairs = new Uint8Array(0x10000);
  private readonly lengthsByStart = new Map<number, number[]>();
  private readonly exact = new Map<string, Spelling>();
  private readonly folded = new Map<string, Spelling>();

  constructor(spellings: Iterable<Spelling>) {
    for (const spelling of spellings) {
      const { original, isText, isSecret } = spelling;
      const text = original.toString('latin1');
      if (original.length < SHORTEST || this.exact.has(text)) continue;
      this.exact.set(text, spelling);
      this.firstPairs[pairAt(original, 0)] = 1;
      if (isText && !isSecret) this.folded.set(keyOf(original), spelling);
      const lengths = this.lengthsByStart.get(startOf(original, 0)) ?? [];
      if (!lengths.includes(original.length))
        this.lengthsByStart.set(
          startOf(original, 0),
          [...lengths, original.length].sort((a, b) => b - a),
        );
    }
  }

  get isEmpty(): boolean {
    return this.exact.size === 0;
  }

  private nextCandidate(bytes: Buffer, from: number): number {
    const { firstPairs } = this;
    let at = from;
    while (at + SHORTEST <= bytes.length && firstPairs[pairAt(bytes, at)] === 0) at++;
    return at;
  }

  /** The longest at each position, with no overlaps. */
  *find(bytes: Buffer): Generator<[at: number, Spelling]> {
    for (let at = this.nextCandidate(bytes, 0); at + SHORTEST <= bytes.length; at = this.nextCandidate(bytes, at + 1)) {
      const lengths = this.lengthsByStart.get(startOf(bytes, at));
      for (let index = 0; lengths && index < lengths.length; index++) {
        const length = lengths[index] as number;
        const slice = bytes.subarray(at, at + length);
        const spelling =
          slice.length === length && (this.exact.get(slice.toString('latin1')) ?? this.folded.get(keyOf(slice)));
        if (!spelling) continue;
        const mustBeWord = length < SHORTEST_INSIDE_A_WORD[spelling.isSecret ? 'secret' : 'name'];
        if (spelling.isText && mustBeWord && (isWordByte(bytes[at - 1]) || isWordByte(bytes[at + length]))) continue;
        yield [at, spelling];
        at += length - 1;
        break;
      }
    }
  }
}
