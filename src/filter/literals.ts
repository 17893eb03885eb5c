import { didYouMean } from '../core/suggest.js';
import { listed } from '../core/text.js';
import { DOMAINS, type Order, parseInteger, readingsAsBytes } from './domains.js';
import { compileOperand, hasKind, type Scope, type Values } from './operands.js';
import { compilePattern } from './pattern.js';
import { FilterMistake, type Word } from './syntax.js';

/** A literal, ready to be held against the values of `subject`. */
export interface Bound {
  readonly subject: Values;
  readonly order: Order;
}

const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
const valuesOf = (path: string, at: Word, scope: Scope): Values =>
  compileOperand({ ...at, kind: 'word', text: path }, scope);

function noSuchName(literal: Word, subject: Values, names: readonly string[]): FilterMistake {
  return new FilterMistake(
    literal,
    `${subject.name} is never "${literal.text}"${didYouMean(literal.text, names) || `; it can be ${listed(names, 12)}`}`,
  );
}

/** An enumeration goes by number or by name: each is tested on the field that holds it. */
function bindEnumeration(subject: Values, literal: Word, isEquality: boolean, scope: Scope): Bound | undefined {
  const { field } = subject;
  if (!field) return undefined;
  const isNumber = literal.kind === 'word' && parseInteger(literal.text) !== undefined;
  if (field.choices.size > 0 && isEquality) {
    const choice = [...field.choices].find((name) => sameName(name, literal.text));
    if (choice !== undefined) return bindPlain(subject, { ...literal, text: choice });
    if (isNumber && field.numberPath) return bindPlain(valuesOf(field.numberPath, literal, scope), literal);
    throw noSuchName(literal, subject, [...field.choices]);
  }
  if (!hasKind(subject, 'integer') || parseInteger(literal.text) !== undefined || /^[\d.-]/.test(literal.text))
    return undefined;
  if (field.namePath && isEquality) return bind(valuesOf(field.namePath, literal, scope), literal, true, scope);
  const number = field.names.find(([, name]) => sameName(name, literal.text))?.[0];
  if (number !== undefined) return bindPlain(subject, { ...literal, text: String(number) });
  if (field.names.length > 0)
    throw noSuchName(
      literal,
      subject,
      field.names.map(([, name]) => name),
    );
  return undefined;
}

function bindPlain(subject: Values, literal: Word): Bound {
  const domains = [...subject.kinds].flatMap((kind) => DOMAINS[kind] ?? []);
  if (domains.length === 0)
    throw new FilterMistake(literal, `${subject.name} holds other fields, so it cannot be compared; name one of them`);
  const [order, other] = domains.flatMap((domain) => domain.order(literal) ?? []);
  if (!order) throw new FilterMistake(literal, `${subject.name} needs ${domains[0]?.expects}, not "${literal.text}"`);
  return { subject, order: other ? (value) => (Number.isNaN(order(value)) ? other(value) : order(value)) : order };
}

export function bind(subject: Values, literal: Word, isEquality: boolean, scope: Scope): Bound {
  const size = subject.field?.largestSize ?? Number.POSITIVE_INFINITY;
  const number =
    isEquality && size <= 4 && subject.kinds.size === 1 && hasKind(subject, 'integer')
      ? parseInteger(literal.text)
      : undefined;
  if (number !== undefined && (number >= 1n << BigInt(8 * size) || number < -(1n << BigInt(8 * size - 1)))) {
    throw new FilterMistake(literal, `${subject.name} has ${8 * size} bits, so it is never ${literal.text}`);
  }
  return bindEnumeration(subject, literal, isEquality, scope) ?? bindPlain(subject, literal);
}

export function containsTest(subject: Values, literal: Word): (value: unknown) => boolean {
  if (hasKind(subject, 'text', 'json', 'ip')) {
    return (value) =>
      (typeof value === 'string' ? value : typeof value === 'object' ? JSON.stringify(value) : '').includes(
        literal.text,
      );
  }
  const bytesOf = [...subject.kinds].map((kind) => DOMAINS[kind]?.bytes).find(Boolean);
  if (!bytesOf) throw new FilterMistake(literal, `"contains" needs text or bytes, and ${subject.name} is neither`);
  const needles = readingsAsBytes(literal).map((hex) => Buffer.from(hex, 'hex'));
  if (needles.length === 0)
    throw new FilterMistake(literal, `"${literal.text}" is not bytes; put text in double quotes`);
  return (value) => needles.some((needle) => bytesOf(value)?.includes(needle));
}

export function matchesTest(subject: Values, literal: Word, scope: Scope): (value: unknown) => boolean {
  if (!hasKind(subject, 'text', 'json', 'bytes', 'mac', 'ip', 'guid')) {
    throw new FilterMistake(literal, `"matches" needs text or bytes, and ${subject.name} is neither`);
  }
  const matches = compilePattern(literal, scope);
  const isBytes = subject.kinds.has('bytes') && !subject.kinds.has('text');
  return (value) =>
    typeof value === 'string' && matches(isBytes ? Buffer.from(value, 'hex').toString('latin1') : value);
}
