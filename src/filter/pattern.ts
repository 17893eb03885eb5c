import { lazyLibrary } from '../core/lazy.js';
import { grouped } from '../core/text.js';
import type { Scope } from './operands.js';
import { FilterMistake, type Word } from './syntax.js';

const re2 = lazyLibrary<typeof import('re2js')>('re2js');

const LONGEST_PATTERN = 1000;
/** Matching takes up to this many steps for each character, and compiling takes memory for each. */
const MOST_PATTERN_STEPS = 20_000;
const NEEDS_BACKTRACKING = /\(\?[=!]|\\[1-9k]/;

/** The regular expression of `matches`. A capture's text is a stranger's, so the engine is one that takes linear time. */
export function compilePattern(literal: Word, { patterns }: Scope): (text: string) => boolean {
  const { RE2JS, RE2JSException } = re2();
  if (literal.text.length > LONGEST_PATTERN)
    throw new FilterMistake(literal, `a regular expression has at most ${grouped(LONGEST_PATTERN)} characters`);
  try {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(literal.text), RE2JS.CASE_INSENSITIVE | RE2JS.LOOKBEHINDS);
    patterns.steps += pattern.programSize();
    if (patterns.steps > MOST_PATTERN_STEPS)
      throw new FilterMistake(literal, 'the regular expressions are too large; use fewer, or smaller repeat counts');
    return (text) => pattern.test(text);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new FilterMistake(
      literal,
      NEEDS_BACKTRACKING.test(literal.text)
        ? '"matches" has no lookahead and no backreference, which can take for ever; join two tests, as in: x matches "a" && !(x matches "b")'
        : `this is not a regular expression: ${error.message.split(': ')[1] ?? error.message}`,
    );
  }
}
