import { FilterMistake, type Located } from './syntax.js';

export interface Token extends Located {
  readonly kind: 'word' | 'string' | 'symbol' | 'slice' | 'end';
  readonly text: string;
}

const SYMBOL = /===|!==|==|!=|~=|<=|>=|&&|\|\||\^\^|\.\.|[<>!&(){},~]/y;
// A single dot, colon, hyphen or slash stays in a word, for fields, addresses and byte strings.
const WORD = /(?:[\p{L}\p{N}_:/-]|\.(?!\.))+/uy;
const STRING = /([rR]?)"((?:[^"\\]|\\.)*)"/sy;
const CHARACTER = /'([^'\\]|\\.[0-9a-fA-F]{0,2})'/uy;
const SLICE = /\[([^\]]*)\]/y;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', a: '\x07', b: '\b', f: '\f', v: '\v' };

const HINTS: Readonly<Record<string, string>> = {
  '=': 'a single = is no operator; did you mean ==?',
  '|': 'a single | is no operator; did you mean ||?',
  '"': 'this string has no closing quote',
  "'": 'strings go in double quotes',
  '[': 'this slice has no closing bracket',
};

/** An unknown escape keeps its backslash, so that "\d" works in a pattern. */
const unescaped = (text: string): string =>
  text.replace(/\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)/gs, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
    if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return ESCAPES[code] ?? ('"\'\\'.includes(code) ? code : whole);
  });

function tokenAt(text: string, start: number): Token {
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = start;
    return pattern.exec(text);
  };
  const token = (kind: Token['kind'], found: RegExpExecArray, value: string = found[0]): Token => ({
    kind,
    text: value,
    start,
    end: start + found[0].length,
  });
  const [string, character, slice, symbol, word] = [STRING, CHARACTER, SLICE, SYMBOL, WORD].map(match);
  if (string) return token('string', string, string[1] ? string[2] : unescaped(string[2] ?? ''));
  if (character)
    return token(
      'word',
      character,
      `0x${unescaped(character[1] ?? '')
        .codePointAt(0)
        ?.toString(16)}`,
    );
  if (slice) return token('slice', slice, slice[1]);
  if (symbol) return token('symbol', symbol);
  if (word) return token('word', word);
  throw new FilterMistake(
    { start, end: start + 1 },
    HINTS[text.charAt(start)] ?? `"${text.charAt(start)}" cannot stand here`,
  );
}

export function tokenise(text: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < text.length; ) {
    if (/\s/.test(text.charAt(at))) at++;
    else at = (tokens[tokens.push(tokenAt(text, at)) - 1] as Token).end;
  }
  return [...tokens, { kind: 'end', text: '', start: text.length, end: text.length + 1 }];
}
