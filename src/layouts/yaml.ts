import { constructFromEvents, EVENT_ID, type Event, getScalarValue, parseEvents, YAMLException } from 'js-yaml';
import { UsageError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { grouped, printable, shortened } from '../core/text.js';

export type Step = string | number;

/** Deeper than any fields that are allowed, so that their own limit is the one reported. */
const DEEPEST_YAML = 2 * LIMITS.nesting;
/** What leads a key's value or a list's item. Counting these bounds the parser's memory beforehand. */
const SEPARATOR = /[,:?]|-(?=\s)|[[{]/g;
const MOST_SEPARATORS = 250_000;
/** People put a closing bracket under its key, which YAML wants further in. */
const LONE_CLOSING_BRACKETS = /^ *(?=[\]}][\]}, ]*(#.*)?$)/gm;
const LONGEST_REASON = 200;
/** By the line that the parser stopped at. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^ *```/, '; take out the ``` lines around the layout'],
  [/: +!/, '; text that starts with ! goes in quotes'],
  [/^[^{"']*: [^{"']*: /, '; text that holds ": " goes in quotes, and keys that belong together are indented alike'],
];

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

function startOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : -1;
}

/** The documents of a file. The schema is YAML's core one, which has no tags that build objects or run code. */
export class YamlFile {
  readonly documents: readonly unknown[];
  private readonly text: string;

  constructor(
    private readonly name: string,
    text: string,
  ) {
    this.text = text.replace(/\r\n?/g, '\n').replace(LONE_CLOSING_BRACKETS, '$& ');
    let separators = 0;
    for (const { index } of this.text.matchAll(SEPARATOR))
      if (++separators > MOST_SEPARATORS)
        this.fail(
          lineAt(this.text, index),
          `a layout file has at most ${grouped(MOST_SEPARATORS)} commas, colons, dashes and brackets`,
        );
    try {
      this.documents = constructFromEvents(this.events(), { source: this.text });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const line = (error.mark?.line ?? 0) + 1;
      const written = this.text.split('\n')[line - 1] ?? '';
      const hint = HINTS.find(([pattern]) => pattern.test(written))?.[1] ?? '';
      this.fail(line, `this is not valid YAML: ${printable(shortened(error.reason, LONGEST_REASON))}${hint}`);
    }
  }

  fail(line: number, cause: string): never {
    throw new UsageError(`${printable(this.name)}:${line}: ${cause}`);
  }

  /** Where the deepest part of `path` that exists is written. Only a mistake needs it, so the text is parsed again. */
  lineOf(document: number, path: readonly Step[]): number {
    const events = this.events();
    const after = (node: number): number => {
      let [at, depth] = [node, 0];
      do {
        const { type } = events[at++] as Event;
        if (type === EVENT_ID.POP) depth--;
        else if (type !== EVENT_ID.SCALAR && type !== EVENT_ID.ALIAS) depth++;
      } while (depth > 0);
      return at;
    };
    const childrenOf = (node: number): number[] => {
      const children = [];
      for (let at = node + 1; events[at]?.type !== EVENT_ID.POP; at = after(at)) children.push(at);
      return children;
    };
    const isKey = (event: Event | undefined, step: Step): boolean => {
      const key = event?.type === EVENT_ID.SCALAR ? getScalarValue(this.text, event) : undefined;
      return key === step || Number(key) === Number(step);
    };
    let node = 0;
    for (let index = 0; index < document; index++) node = after(node);
    let offset = startOf(events[++node]);
    for (const step of path) {
      const type = events[node]?.type;
      if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) break;
      const written = childrenOf(node).find((child, index) =>
        type === EVENT_ID.SEQUENCE ? index === step : index % 2 === 0 && isKey(events[child], step),
      );
      if (written === undefined) break;
      offset = Math.max(offset, startOf(events[written]));
      node = type === EVENT_ID.SEQUENCE ? written : after(written);
    }
    return lineAt(this.text, Math.max(0, offset));
  }

  private events(): Event[] {
    return parseEvents(this.text, { maxDepth: DEEPEST_YAML });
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
