import { expect, test } from 'vitest';
import { compilePattern } from '../src/filter/pattern.js';

const compile = (text) => compilePattern({ kind: 'string', text, start: 0, end: 0 }, { patterns: { steps: 0 } });
const PATTERNS = String.raw`\s \S ^.$ a$ [^] [] [^]a] \bk\b \u0041 \u{2} (?<n>a)\k<n> (a)\1 ^(?!a) a(?=b) (?<!a)b \z \A \pL \Qa [[:alpha:]] a{,2} a{01} a{1001} [\w-a] [\b] \W [^k] é a/b ^(a|b)+$`;
const TEXTS = ['', ...'aAbkKzpéÉ -\n\r\v\b\u00a0\u2028\u212a😀', 'a\n', 'aa', 'ab', 'uu', 'pL', 'a]', 'a{,2}', 'a/b'];

test.each([...PATTERNS.split(' '), `${'x|'.repeat(600)}a`])("%s has JavaScript's meaning", (source) => {
  for (const [prefix, flags] of Object.entries({ '': 'i', '(?i)': 'i', '(?-i)': '' }))
    expect(TEXTS.filter(compile(prefix + source))).toEqual(
      TEXTS.filter((text) => new RegExp(source, flags).test(text)),
    );
});

test('backtracking without end is refused', () =>
  expect(() => compile('^(?=a)(\\w+ ?)+$')(`${'a'.repeat(60)}!`)).toThrow('took over 1 s'));
