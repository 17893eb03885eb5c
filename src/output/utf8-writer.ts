import { printable } from '../core/text.js';
import { uint32LeAt } from '../core/words.js';

const BUFFER_SIZE = 64 * 1024;
const MOST_BYTES_PER_UNIT = 3;
const LONGEST_TEXT = Math.floor(BUFFER_SIZE / MOST_BYTES_PER_UNIT);
const LARGEST_INT32 = 0x7fffffff;
const [SPACE, POINT, ZERO, TILDE, ELLIPSIS] = [0x20, 0x2e, 0x30, 0x7e, 0x2026];
/** Within each of these ranges, no character needs an escape or is half of a pair. */
const [NO_BREAK_SPACE, ARABIC_LETTER_MARK] = [0xa0, 0x61c];
const [FIRST_ARROW, FIRST_SURROGATE] = [0x2190, 0xd800];

const hexDigit = (value: number): number => '0123456789abcdef'.charCodeAt(value);
/** Each byte's two digits, the first in the low half. */
const HEX_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) => hexDigit(byte >> 4) | (hexDigit(byte & 15) << 8));
/** The same for the three digits of each number below 1,000. */
const DIGIT_TRIPLES = new Int32Array(1000);
for (let value = 0; value < 1000; value++)
  DIGIT_TRIPLES[value] = 0x010101 * ZERO + ((value / 100) | 0) + (((value / 10) % 10) << 8) + ((value % 10) << 16);

const { charCodeAt } = String.prototype;

/** Takes whole characters. Returns true if it still needs the bytes after the call. */
export type Drain = (data: Buffer | string) => boolean;

/** A short text that is written often, encoded once, four bytes to a word. */
export interface Encoded {
  readonly words: number[];
  length: number;
}

export function encoded(text: string): Encoded {
  const bytes = Buffer.from(`${text}\0\0\0`);
  const words = new Array<number>(bytes.length >> 2);
  for (let index = 0; index < words.length; index++) words[index] = uint32LeAt(bytes, 4 * index) | 0;
  return { words, length: bytes.length - 3 };
}

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Builds output as bytes. Joining a line from strings, and then encoding it, takes longer than decoding its message. */
export class Utf8Writer {
  private bytes = Buffer.allocUnsafeSlow(BUFFER_SIZE);
  private view = viewOf(this.bytes);
  private used = 0;

  constructor(private readonly drain: Drain) {}

  text(text: string): void {
    this.reserve(MOST_BYTES_PER_UNIT * text.length);
    if (text.length > LONGEST_TEXT) this.drain(text);
    else this.used += this.bytes.write(text, this.used);
  }

  /** Writes `printable(text)`. */
  printable(text: string): void {
    const rest = this.safeStart(text);
    if (rest) this.text(printable(rest));
  }

  ascii(code: number): void {
    this.reserve(1);
    this.bytes[this.used++] = code;
  }

  spaces(count: number): void {
    for (let left = count; left > 0; left--) this.ascii(SPACE);
  }

  copy({ words, length }: Encoded): void {
    this.reserve(length + 3);
    const { view, used } = this;
    for (let index = 0; 4 * index < length; index++) view.setInt32(used + 4 * index, words[index] as number, true);
    this.used = used + length;
  }

  /** A whole number that is not negative, with spaces on its left up to `width`. */
  integer(value: number, width = 1): void {
    let digits = 1;
    for (let limit = 10; value >= limit; limit *= 10) digits++;
    const size = Math.max(digits, width);
    this.reserve(size);
    const { bytes, used } = this;
    let at = used + size;
    for (let rest = value; digits > 0; digits--) {
      const tens = rest <= LARGEST_INT32 ? ((rest | 0) / 10) | 0 : Math.floor(rest / 10);
      bytes[--at] = ZERO + (rest - 10 * tens);
      rest = tens;
    }
    while (at > used) bytes[--at] = SPACE;
    this.used = used + size;
  }

  /** The decimal point and six digits. */
  millionths(value: number): void {
    this.reserve(8);
    const thousands = (value / 1000) | 0;
    this.view.setInt32(this.used, POINT | ((DIGIT_TRIPLES[thousands] as number) << 8), true);
    this.view.setInt32(this.used + 4, DIGIT_TRIPLES[value - 1000 * thousands] as number, true);
    this.used += 7;
  }

  hex(source: Buffer, start: number, end: number): void {
    this.reserve(2 * (end - start));
    const { view } = this;
    let { used } = this;
    for (let at = start; at < end; at++, used += 2)
      view.setUint16(used, HEX_PAIRS[source[at] as number] as number, true);
    this.used = used;
  }

  /** Takes back a short text that has been written. `reused` spares the collector a new list. */
  takeBack(reused: Encoded = { words: [], length: 0 }): Encoded {
    for (let index = 0; 4 * index < this.used; index++) reused.words[index] = this.view.getInt32(4 * index, true);
    reused.length = this.used;
    this.used = 0;
    return reused;
  }

  flush(): void {
    if (this.used === 0) return;
    const isKept = this.drain(this.bytes.subarray(0, this.used));
    this.used = 0;
    if (!isKept) return;
    this.bytes = Buffer.allocUnsafeSlow(BUFFER_SIZE);
    this.view = viewOf(this.bytes);
  }

  private reserve(size: number): void {
    if (this.used + size > BUFFER_SIZE) this.flush();
  }

  /** Writes as far as the characters are plainly safe, and returns the rest. */
  private safeStart(given: string): string {
    // Texts come in so many inner forms that V8 would look up `length` and `charCodeAt` each time.
    const text = `${given}`;
    const { length } = text;
    if (length > LONGEST_TEXT) return text;
    this.reserve(MOST_BYTES_PER_UNIT * length);
    const { bytes } = this;
    let { used } = this;
    let at = 0;
    for (; at < length; at++) {
      const code = charCodeAt.call(text, at);
      if (code >= SPACE && code <= TILDE) bytes[used++] = code;
      else if (code >= FIRST_ARROW ? code < FIRST_SURROGATE : code === ELLIPSIS) {
        bytes[used++] = 0xe0 | (code >> 12);
        bytes[used++] = 0x80 | ((code >> 6) & 0x3f);
        bytes[used++] = 0x80 | (code & 0x3f);
      } else if (code >= NO_BREAK_SPACE && code < ARABIC_LETTER_MARK) {
        bytes[used++] = 0xc0 | (code >> 6);
        bytes[used++] = 0x80 | (code & 0x3f);
      } else break;
    }
    this.used = used;
    return at === length ? '' : text.slice(at);
  }
}
