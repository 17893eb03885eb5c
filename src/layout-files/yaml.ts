import type { Document } from 'yaml';
import { lazyLibrary } from '#platform';
import { UsageError } from '../core/errors.js';
import { grouped, printable, shortened } from '../core/text.js';

const yaml = lazyLibrary('yaml');

export type Step = string | number;

/** The parser keeps every token, so counting them bounds its memory beforehand. */
const MOST_TOKENS = 750_000;
const LONGEST_REASON = 200;
/** By the line that the parser stopped at. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^ *```/, '; take out the ``` lines around the layout'],
  [/: +!/, '; text that starts with ! goes in quotes'],
  [/^[^{"']*: [^{"']*: /, '; text that holds ": " goes in quotes, and keys that belong together are indented alike'],
];

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** The parser's own check compares each key with every other, which takes minutes for a long enumeration. */
function repeatedKey(document: Document): { pos: [number]; message: string } | undefined {
  const { isScalar, visit } = yaml();
  let offset: number | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) offset ??= key.range?.[0];
        seen.add(key.value);
      }
    },
  });
  return offset === undefined ? undefined : { pos: [offset], message: 'Map keys must be unique' };
}

/** The documents of a file. No tag runs code. Stored files rely on what this parser takes, which others refuse. */
export class YamlFile {
  readonly documents: readonly unknown[];
  private readonly text: string;

  constructor(
    private readonly name: string,
    text: string,
  ) {
    this.text = /\n./.test(text) ? text : text.replace(/\r\n?/g, '\n');
    let tokens = 0;
    for (const _ of new (yaml().Lexer)().lex(this.text))
      if (++tokens > MOST_TOKENS) this.fail(1, `a layout file has at most ${grouped(MOST_TOKENS)} YAML tokens`);
    this.documents = this.parse().map((document) => {
      const problem = document.errors[0] ?? document.warnings[0] ?? repeatedKey(document);
      if (problem) this.refuse(problem.pos[0], problem.message);
      try {
        return document.toJS();
      } catch (error) {
        return this.refuse(document.range[0], (error as Error).message);
      }
    });
  }

  fail(line: number, cause: string): never {
    throw new UsageError(`${printable(this.name)}:${line}: ${cause}`);
  }

  /** Where the deepest part of `path` that exists is written. Only a mistake needs it, so the text is parsed again. */
  lineOf(document: number, path: readonly Step[]): number {
    let node: unknown = this.parse()[document]?.contents;
    const { isMap, isNode, isScalar, isSeq } = yaml();
    let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      node = isSeq(node) ? node.items[step as number] : pair?.value;
      const written = pair?.key ?? node;
      if (isNode(written)) offset = written.range?.[0] ?? offset;
    }
    return lineAt(this.text, offset);
  }

  private refuse(offset: number, reason: string): never {
    const line = lineAt(this.text, offset);
    const written = this.text.split('\n')[line - 1] ?? '';
    const hint = HINTS.find(([pattern]) => pattern.test(written))?.[1] ?? '';
    return this.fail(line, `this is not valid YAML: ${printable(shortened(reason, LONGEST_REASON))}${hint}`);
  }

  private parse(): Document.Parsed[] {
    return yaml().parseAllDocuments(this.text, { prettyErrors: false, logLevel: 'error', uniqueKeys: false });
  }
}

const ODD_SPACE = '[\\u00a0\\u2000-\\u200b\\u202f\\u205f\\u3000\\ufeff]';
/** Beside YAML's own marks, or at either end of a line. Quoted text and comments are passed over. */
const ODD_SPACE_IN_STRUCTURE = new RegExp(
  `"[^"\\n]*"|'[^'\\n]*'|#.*|(?:^|[-:,[{]) *(${ODD_SPACE})|(${ODD_SPACE}) *(?:[\\]}#]|$)`,
  'gm',
);

/** A web page or a chat turns spaces into others that look the same, and that YAML takes for letters. */
export function oddSpaceMistake(name: string, text: string): UsageError | undefined {
  const lines = text.replace(/\r\n?/g, '\n');
  for (const { 1: leading, 2: trailing, index } of lines.matchAll(ODD_SPACE_IN_STRUCTURE)) {
    const code = (leading ?? trailing)?.charCodeAt(0);
    if (code === undefined) continue;
    const what = code === 0xa0 ? 'a no-break space' : 'an unusual space';
    return new UsageError(
      `${printable(name)}:${lineAt(lines, index)}: this line has ${what} (U+${code.toString(16).toUpperCase().padStart(4, '0')}), as text copied from a web page does; replace each with a plain space`,
    );
  }
  return undefined;
}
