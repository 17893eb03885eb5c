import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable } from '../src/core/text.js';
import { encoded, Utf8Writer } from '../src/output/utf8-writer.js';

/** Keeps the buffers, as a slow reader does. */
function written(write) {
  const parts = [];
  const out = new Utf8Writer((data) => parts.push(data) > 0);
  write(out);
  out.flush();
  return parts.join('');
}

test('every character is written as printable has it', () => {
  const texts = Array.from({ length: 0x10000 }, (_, code) => `a→${String.fromCharCode(code)}z`);
  const wanted = Buffer.from(texts.map(printable).join('')).toString();
  expect(written((out) => texts.map((text) => out.printable(text))) === wanted).toBe(true);
});

test('text longer than the buffer keeps its place, and is escaped', () => {
  const long = '→'.repeat(30_000);
  const text = written((out) => ['a', `${long}\x1b`, '😀'].map((each) => out.printable(each)));
  expect(text === `a${long}\\x1b😀`).toBe(true);
});

test('numbers and encoded texts read as their strings', () => {
  const number = fc.oneof(fc.nat(1100), fc.nat(), fc.maxSafeNat());
  const property = fc.property(number, fc.nat(12), fc.string({ unit: 'grapheme' }), (value, width, label) => {
    const text = written((out) => {
      out.integer(value, width);
      out.copy(encoded(label));
      out.millionths(value % 1e6);
    });
    expect(text).toBe(`${String(value).padStart(width)}${label}.${String(value % 1e6).padStart(6, '0')}`);
  });
  fc.assert(property, { seed: 1 });
});

test('bytes are written in hex', () => {
  const bytes = Buffer.from(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  expect(written((out) => out.hex(bytes, 1, 256))).toBe(bytes.toString('hex', 1));
});
