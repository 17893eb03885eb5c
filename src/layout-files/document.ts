import { LIMITS } from '../core/limits.js';
import { didYouMean } from '../core/suggest.js';
import { grouped, listed, printable, shortened } from '../core/text.js';
import { type Step, YamlFile } from './yaml.js';

const MOST_ENTRIES = 2_000_000;
const LONGEST_QUOTE = 80;
const LONGEST_CAUSE = 600;
const QUOTED_NUMBER = /^([-+]?\d+(\.0*)?|0x[\da-f]+|0o[0-7]+)$/i;

/** A value in a layout file, which can say on what line it is wrong. */
export class Entry {
  constructor(
    readonly value: unknown,
    private readonly path: readonly Step[],
    private readonly failAt: (path: readonly Step[], cause: string) => never,
  ) {}

  get isPresent(): boolean {
    return this.value !== undefined;
  }

  get depth(): number {
    return this.path.length;
  }

  private get subject(): string {
    const last = this.path.at(-1);
    return last === undefined ? 'a layout' : typeof last === 'number' ? 'a field' : `"${last}"`;
  }

  /** Lines after the first are printed as they are, so only `more` may hold any. */
  fail(cause: string, more = ''): never {
    return this.failAt(this.path, printable(shortened(cause, LONGEST_CAUSE)) + more);
  }

  /** Fails with what was expected here. */
  mustBe(expected: string): never {
    if (this.value === null) this.fail(`${this.subject} is empty, and must be ${expected}`);
    const found =
      typeof this.value === 'object' ? '' : `, not ${shortened(JSON.stringify(this.value) ?? '', LONGEST_QUOTE)}`;
    return this.fail(
      this.isPresent ? `${this.subject} must be ${expected}${found}` : `${this.subject} is missing: ${expected}`,
    );
  }

  /** A keyword, asked for in lower case, is found in any. */
  at(step: Step): Entry {
    const members = this.value as Record<Step, unknown>;
    const key = Object.hasOwn(members, step) ? step : Object.keys(members).find((each) => each.toLowerCase() === step);
    return new Entry(key === undefined ? undefined : members[key], [...this.path, key ?? step], this.failAt);
  }

  /** Its value if that is a number, in quotes or not. */
  get number(): number | undefined {
    const { value } = this;
    if (typeof value === 'number') return value;
    return typeof value === 'string' && QUOTED_NUMBER.test(value.trim()) ? Number(value) : undefined;
  }

  /** Its value if that can be a size or a count. */
  get wholeNumber(): number | undefined {
    const { number = -1 } = this;
    return Number.isInteger(number) && number >= 0 ? number : undefined;
  }

  keys(): string[] {
    const isMapping = typeof this.value === 'object' && this.value !== null && !Array.isArray(this.value);
    return isMapping ? Object.keys(this.value as object) : this.mustBe('made of "key: value" pairs');
  }

  /** A misspelt key must not be ignored in silence. */
  allowOnly(allowed: readonly string[]): void {
    const seen = new Set<string>();
    for (const key of this.keys()) {
      const keyword = key.toLowerCase();
      if (!allowed.includes(keyword))
        this.at(key).fail(
          `"${key}" means nothing here${didYouMean(keyword, allowed) || `; there are ${listed(allowed, 99)}`}`,
        );
      if (seen.has(keyword)) this.at(key).fail(`"${keyword}" is given twice`);
      seen.add(keyword);
    }
  }

  items(): Entry[] {
    return Array.isArray(this.value)
      ? this.value.map((_, index) => this.at(index))
      : this.mustBe('a list, each item led by "- "');
  }

  text(): string {
    return typeof this.value === 'string' && this.value !== '' ? this.value : this.mustBe('text');
  }

  /** Text that will be shown. A layout may be a stranger's, so it is made safe here, once, for every output. */
  label(): string {
    return printable(
      this.text()
        .replace(/\s+/g, (space) => (space.includes('\n') ? ' ' : space))
        .trim(),
    );
  }

  optionalLabel(): string | undefined {
    return this.isPresent ? this.label() : undefined;
  }

  choice<T extends string | boolean>(choices: readonly T[]): T {
    const names = choices.map(String);
    const word = typeof this.value === 'object' ? '' : String(this.value).toLowerCase();
    if (names.includes(word)) return choices[names.indexOf(word)] as T;
    const suggestion = typeof this.value === 'string' && didYouMean(word, names);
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

/** An alias costs what it stands for, so the limit holds for the file with every alias written out. */
function checkSize(documents: readonly Entry[]): void {
  let entries = 0;
  function measure(value: unknown, depth: number, document: Entry): void {
    if (depth > 2 * LIMITS.nesting) document.fail('the fields nest too deeply');
    if (++entries > MOST_ENTRIES)
      document.fail(`a layout file has at most ${grouped(MOST_ENTRIES)} keys and items, with its aliases written out`);
    if (typeof value !== 'object' || value === null) return;
    for (const member of Object.values(value)) measure(member, depth + 1, document);
  }
  for (const document of documents) measure(document.value, 0, document);
}

/** Each YAML document of a file. */
export function readDocuments(name: string, text: string): Entry[] {
  const file = new YamlFile(name, text);
  const entries = file.documents.flatMap((value, index) =>
    value === null ? [] : new Entry(value, [], (path, cause) => file.fail(file.lineOf(index, path), cause)),
  );
  if (entries.length === 0) file.fail(1, 'the file holds no layout');
  checkSize(entries);
  return entries;
}
