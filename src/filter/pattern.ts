import type { RE2JS } from 're2js';
import { lazyLibrary, withinTime } from '#platform';
import { UsageError } from '../core/errors.js';
import { printable, shortened } from '../core/text.js';
import type { Scope } from './operands.js';
import { FilterMistake, type Word } from './syntax.js';

const re2 = lazyLibrary('re2js');

const LONGEST_LINEAR_PATTERN = 1000;
/** Linear matching takes up to this many steps for each character, and compiling takes memory for each. */
const MOST_LINEAR_STEPS = 20_000;
const MOST_MILLISECONDS = 1000;
const LONGEST_QUOTE = 60;

/** Syntax that RE2 reads as JavaScript does: simple escapes, classes, groups, counts and plain characters. */
const SHARED_SYNTAX =
  /^(?:\\[bdswBDSW\W]|\[(?!\^?\])(?:\\[dswDSW\W]|[^\\[\]])+\]|\((?:\?:|(?!\?))|\{(?:0|[1-9]\d*)(?:,(?:[1-9]\d*)?)?\}|[^\\[({])*$/;
/** On other characters the two differ in case folding, in `\s` and in `.`. */
const SHARED_TEXT = /^[\t\n -~]*$/;

function linearPattern({ source, ignoreCase }: RegExp, { patterns }: Scope): RE2JS | undefined {
  if (source.length > LONGEST_LINEAR_PATTERN || patterns.steps > MOST_LINEAR_STEPS) return undefined;
  if (!SHARED_TEXT.test(source) || !SHARED_SYNTAX.test(source)) return undefined;
  const { RE2JS: engine, RE2JSException } = re2();
  try {
    const pattern = engine.compile(source, ignoreCase ? engine.CASE_INSENSITIVE : 0);
    patterns.steps += pattern.programSize();
    return patterns.steps > MOST_LINEAR_STEPS ? undefined : pattern;
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

function parsePattern(literal: Word): RegExp {
  const [prefix = '', isCaseSensitive] = /^\(\?(-)?i\)/.exec(literal.text) ?? [];
  try {
    return new RegExp(literal.text.slice(prefix.length), isCaseSensitive ? '' : 'i');
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)?.toLowerCase();
    throw new FilterMistake(literal, `this is not a regular expression: ${reason}`);
  }
}

/**
 * The regular expression of `matches`, with JavaScript's meaning. A capture's text is a stranger's,
 * so it is matched in linear time where that gives the same answer, and otherwise under a time limit.
 */
export function compilePattern(literal: Word, scope: Scope): (text: string) => boolean {
  const pattern = parsePattern(literal);
  const linear = linearPattern(pattern, scope);
  return (text) => {
    if (linear && SHARED_TEXT.test(text)) return linear.test(text);
    const isMatch = withinTime(MOST_MILLISECONDS, () => pattern.test(text));
    if (isMatch !== undefined) return isMatch;
    throw new UsageError(
      `matches "${printable(shortened(literal.text, LONGEST_QUOTE))}" took over ${MOST_MILLISECONDS / 1000} s on one value; avoid a repeat inside a repeat, as in (a+)+`,
    );
  };
}
