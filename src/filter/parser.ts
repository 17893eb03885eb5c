import { LIMITS } from '../core/limits.js';
import { didYouMean } from '../core/suggest.js';
import { type Token, tokenise } from './lexer.js';
import { type Condition, FilterMistake, type Operand, type Operator, type Quantifier, type Word } from './syntax.js';

/** As in Wireshark, `==` holds if any occurrence is equal and `!=` only if none is. */
const OPERATORS = new Map<string, readonly [Operator, Quantifier]>(
  (
    [
      ['== eq any_eq', '==', 'any'],
      ['=== all_eq', '==', 'all'],
      ['!= ne all_ne', '!=', 'all'],
      ['!== ~= any_ne', '!=', 'any'],
      ['< lt', '<', 'any'],
      ['<= le', '<=', 'any'],
      ['> gt', '>', 'any'],
      ['>= ge', '>=', 'any'],
      ['contains', 'contains', 'any'],
      ['matches ~', 'matches', 'any'],
    ] as const
  ).flatMap(([spellings, ...meaning]) => spellings.split(' ').map((spelling) => [spelling, meaning] as const)),
);

/** Loosest first. */
const CONNECTIVES = [
  ['or', '||'],
  ['xor', '^^'],
  ['and', '&&'],
] as const;
const KEYWORDS = new Set([...OPERATORS.keys(), 'and', 'or', 'xor', 'not', 'in']);
const CAPTURE_FILTER_WORDS = ['port', 'host', 'net', 'src', 'dst', 'portrange'];

class Parser {
  private at = 0;
  private depth = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  parse(): Condition {
    const condition = this.connected(0);
    if (this.next.kind !== 'end') throw this.unexpected('an operator, "and" or "or"');
    return condition;
  }

  private get next(): Token {
    return this.tokens[this.at] as Token;
  }

  private is(token: Token | undefined, ...spellings: readonly string[]): boolean {
    return (token?.kind === 'symbol' || token?.kind === 'word') && spellings.includes(token.text.toLowerCase());
  }

  private accept(...spellings: readonly string[]): boolean {
    const isThere = this.is(this.next, ...spellings);
    if (isThere) this.at++;
    return isThere;
  }

  private expect(symbol: string): Token {
    if (!this.is(this.next, symbol)) throw this.unexpected(`"${symbol}"`);
    return this.tokens[this.at++] as Token;
  }

  private unexpected(wanted: string): FilterMistake {
    const { next } = this;
    if (next.kind === 'end') return new FilterMistake(next, `the filter ends where ${wanted} should follow`);
    if ([next, this.tokens[this.at - 1]].some((token) => this.is(token, ...CAPTURE_FILTER_WORDS))) {
      return new FilterMistake(
        next,
        'this is a capture filter; a display filter reads tcp.port == 31313 or ip.addr == 192.0.2.1',
      );
    }
    const suggestion =
      next.kind === 'word' && next.text.length > 2 && !KEYWORDS.has(next.text)
        ? didYouMean(next.text, ['and', 'contains', 'matches'])
        : '';
    return new FilterMistake(next, `expected ${wanted}, not "${next.text}"${suggestion}`);
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.nesting)
      throw new FilterMistake(this.next, `the filter nests deeper than the limit of ${LIMITS.nesting} levels`);
    const result = parse();
    this.depth--;
    return result;
  }

  private connected(level: number): Condition {
    const connective = CONNECTIVES[level];
    if (!connective) return this.unary();
    const parts = [this.connected(level + 1)];
    while (this.accept(...connective)) parts.push(this.connected(level + 1));
    return parts.length === 1 ? (parts[0] as Condition) : { kind: connective[0], parts };
  }

  private unary(): Condition {
    if (this.accept('not', '!')) return { kind: 'not', condition: this.nested(() => this.unary()) };
    if (!this.accept('(')) {
      const quantifier = this.accept('all') ? 'all' : this.accept('any') ? 'any' : undefined;
      return this.relation(this.operand(), quantifier);
    }
    const inner = this.nested(() => this.connected(0));
    this.expect(')');
    // `(flags & 4) == 4`: the parentheses held only an operand.
    return inner.kind === 'exists' ? this.relation(inner.operand, undefined) : inner;
  }

  private relation(left: Operand, given: Quantifier | undefined): Condition {
    const isNegated = this.is(this.next, 'not') && this.is(this.tokens[this.at + 1], 'in') && this.accept('not');
    if (this.accept('in')) {
      const member: Condition = { kind: 'in', quantifier: given ?? 'any', left, members: this.set() };
      return isNegated
        ? {
            kind: 'and',
            parts: [
              { kind: 'exists', operand: left },
              { kind: 'not', condition: member },
            ],
          }
        : member;
    }
    const at = this.next;
    const [operator, quantifier] = (at.kind !== 'string' && OPERATORS.get(at.text.toLowerCase())) || [];
    if (!operator || !quantifier) return { kind: 'exists', operand: left };
    this.at++;
    return { kind: 'compare', operator, at, quantifier: given ?? quantifier, left, right: this.operand() };
  }

  private set(): (readonly [Word, Word?])[] {
    this.expect('{');
    const members: (readonly [Word, Word?])[] = [];
    do {
      const first = this.word('a value');
      members.push(this.accept('..') ? [first, this.word('the end of the range')] : [first]);
    } while (this.accept(',') || this.next.kind === 'word' || this.next.kind === 'string');
    this.expect('}');
    return members;
  }

  private word(wanted: string): Word {
    const { kind, text, start, end } = this.next;
    if (kind !== 'string' && (kind !== 'word' || KEYWORDS.has(text))) throw this.unexpected(wanted);
    this.at++;
    return { kind, text, start, end };
  }

  private operand(): Operand {
    const word = this.word('a field or a value');
    let operand: Operand = word;
    const { start } = word;
    if (word.kind === 'word' && this.accept('(')) {
      const argument = this.nested(() => this.operand());
      operand = { kind: 'call', name: word.text, argument, start, end: this.expect(')').end };
    }
    const { next } = this;
    if (next.kind === 'slice') {
      operand = { kind: 'slice', of: operand, ranges: { ...next, kind: 'word' }, start, end: next.end };
      this.at++;
    }
    if (!this.accept('&', 'bitwise_and', 'bitand')) return operand;
    const mask = this.word('a mask');
    return { kind: 'mask', of: operand, mask, start, end: mask.end };
  }
}

export const parseFilter = (text: string): Condition => new Parser(tokenise(text)).parse();
