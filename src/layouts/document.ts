import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { listed } from '../core/text.js';

type Step = string | number;

/** A value in a layout file, which can say on what line it is wrong. */
export class Entry {
  constructor(
    readonly value: unknown,
    private readonly path: readonly Step[],
    private readonly locate: (path: readonly Step[]) => string,
  ) {}

  get isPresent(): boolean {
    return this.value !== undefined;
  }

  get depth(): number {
    return this.path.length;
  }

  /** `file:line`. */
  get place(): string {
    return this.locate(this.path);
  }

  private get subject(): string {
    const last = this.path.at(-1);
    return last === undefined ? 'a layout' : typeof last === 'number' ? 'a field' : `"${last}"`;
  }

  fail(cause: string): never {
    throw new UsageError(`${this.place}: ${cause}`);
  }

  /** Fails with what was expected here. */
  mustBe(expected: string): never {
    const found = typeof this.value === 'object' ? '' : `, not ${JSON.stringify(this.value)}`;
    return this.fail(
      this.isPresent ? `${this.subject} must be ${expected}${found}` : `${this.subject} is missing: ${expected}`,
    );
  }

  at(step: Step): Entry {
    const members = this.value as Record<Step, unknown>;
    return new Entry(Object.hasOwn(members, step) ? members[step] : undefined, [...this.path, step], this.locate);
  }

  keys(): string[] {
    const isMapping = typeof this.value === 'object' && this.value !== null && !Array.isArray(this.value);
    return isMapping ? Object.keys(this.value as object) : this.mustBe('made of "key: value" pairs');
  }

  /** A misspelt key must not be ignored in silence. */
  allowOnly(allowed: readonly string[]): void {
    for (const key of this.keys().filter((each) => !allowed.includes(each)))
      this.at(key).fail(
        `"${key}" means nothing here${didYouMean(key, allowed) || `; there are ${listed(allowed, 99)}`}`,
      );
  }

  items(): Entry[] {
    return Array.isArray(this.value)
      ? this.value.map((_, index) => this.at(index))
      : this.mustBe('a list, each item led by "- "');
  }

  text(): string {
    return typeof this.value === 'string' && this.value !== '' ? this.value : this.mustBe('text');
  }

  optionalText(): string | undefined {
    return this.isPresent ? this.text() : undefined;
  }

  choice<T extends string | boolean>(choices: readonly T[]): T {
    if (choices.includes(this.value as T)) return this.value as T;
    const names = choices.map(String);
    const suggestion = typeof this.value === 'string' && didYouMean(this.value, names);
    if (suggestion) this.fail(`${this.subject} cannot be "${this.value}"${suggestion}`);
    return this.mustBe(`one of ${names.join(', ')}`);
  }

  /** The members of a mapping whose keys are numbers. */
  numbered(): [number, Entry][] {
    return this.keys().map((key) => [
      /^(-?\d+|0x[\da-f]+)$/i.test(key) ? Number(key) : this.at(key).fail(`"${key}" must be a whole number`),
      this.at(key),
    ]);
  }
}

/** Where the deepest part of `path` that exists is written. */
function offsetOf(document: Document, path: readonly Step[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[step as number] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0] ?? offset;
  }
  return offset;
}

/** Each YAML document of a file. The schema is YAML's core one, which has no tags that build objects or run code. */
export function readDocuments(file: string, text: string): Entry[] {
  const lineCounter = new LineCounter();
  const placeOf = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const entries = documents.flatMap((document) => {
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) {
      const hint = problem.code === 'TAG_RESOLVE_FAILED' ? '; text that starts with ! goes in quotes' : '';
      throw new UsageError(`${placeOf(problem.pos[0])}: this is not valid YAML: ${problem.message}${hint}`);
    }
    const locate = (path: readonly Step[]): string => placeOf(offsetOf(document, path));
    try {
      const value: unknown = document.toJS();
      return value === null ? [] : [new Entry(value, [], locate)];
    } catch (error) {
      throw new UsageError(`${locate([])}: this is not valid YAML: ${(error as Error).message}`);
    }
  });
  if (entries.length === 0) throw new UsageError(`${file}:1: the file holds no layout`);
  return entries;
}
