import { type Kind, REDACTED } from '../core/field.js';
import type { Message } from '../core/message.js';
import { didYouMean } from '../core/suggest.js';
import { visibleBytes } from '../core/visible-bytes.js';
import { type Accessor, occurrences, type Reference, resolveField } from '../schema/access.js';
import { PAYLOAD_FIELDS } from '../schema/packet-fields.js';
import type { RegisteredField, Registry } from '../schema/registry.js';
import { DOMAINS, numberOf, parseBytes, parseInteger } from './domains.js';
import { FilterMistake, type Located, type Operand, type Word } from './syntax.js';

/** What a filter's operand gives for a message. */
export interface Values {
  readonly name: string;
  readonly kinds: ReadonlySet<Kind>;
  readonly get: Accessor;
  readonly field?: RegisteredField | undefined;
}

/** What compiling a filter finds out about it. */
export interface Scope {
  readonly registry: Registry;
  readonly showSecrets: boolean;
  readonly protocols: Set<string>;
  readonly fields: Set<string>;
  readonly namedFrames: Set<number>;
  /** The size of the regular expressions so far. Filters that come from one file share it. */
  readonly patterns: { steps: number };
  needsTrace: boolean;
  /** Set while filtering, when a comparison met a masked value. */
  metSecret: boolean;
}

const MASK_BYTE = 0x2a;
const CARRIERS = ['frame', 'eth', 'ip', 'ipv6', 'icmp', 'icmpv6', 'tcp', 'udp'];
const FUNCTIONS = ['len', 'count', 'lower', 'upper'];

export const hasKind = ({ kinds }: Values, ...wanted: Kind[]): boolean => wanted.some((kind) => kinds.has(kind));

export function reference(word: Word, scope: Scope): Reference {
  const found =
    word.kind === 'word'
      ? resolveField(word.text, scope.registry)
      : 'a string is no field; a filter needs one, as in info contains "…"';
  if (typeof found === 'string') throw new FilterMistake(word, found);
  scope.protocols.add(found.path.split('.', 1)[0] as string);
  scope.fields.add(found.path);
  return found;
}

/** A protocol's bytes, from its first field on, with the secrets blanked. */
function protocolBytes(key: string, message: Message): string {
  const [view] = visibleBytes(message);
  const starts = message.layer(key)?.spans.filter(({ source }) => source === message.source);
  const start = starts?.length
    ? starts.reduce((least, span) => Math.min(least, span.start), Number.POSITIVE_INFINITY)
    : 0;
  return Buffer.from(message.source.bytes.map((byte, at) => (view?.masked[at] ? MASK_BYTE : byte))).toString(
    'hex',
    start,
  );
}

function fieldValues(word: Word, scope: Scope): Values {
  const { path, kinds, get, field, isProtocol } = reference(word, scope);
  if (field?.isSecret && !scope.showSecrets)
    throw new FilterMistake(word, `${path} is masked, so it cannot be compared; add --show-secrets`);
  if (isProtocol && path !== 'expert') {
    scope.needsTrace = true;
    return { name: path, kinds: new Set(['bytes']), get: (message) => get(message) && protocolBytes(path, message) };
  }
  if (PAYLOAD_FIELDS.includes(path)) {
    const starred = (message: Message): string | undefined => {
      const hex = get(message) as string | undefined;
      scope.metSecret ||= hex?.includes('*') === true;
      return hex?.replaceAll('**', MASK_BYTE.toString(16));
    };
    return { name: path, kinds, field, get: starred };
  }
  const unmasked = (value: unknown): boolean => {
    scope.metSecret ||= value === REDACTED;
    return value !== REDACTED && value !== null;
  };
  return {
    name: path,
    kinds,
    field,
    get(message) {
      const value = get(message);
      return Array.isArray(value) ? value.filter(unmasked) : unmasked(value) ? value : undefined;
    },
  };
}

const derive = (from: Values, kind: Kind, convert: (value: unknown) => unknown): Values => ({
  name: from.name,
  kinds: new Set([kind]),
  get: (message) => occurrences(from.get(message)).flatMap((value) => convert(value) ?? []),
});

function bytesOf(values: Values, at: Located, purpose: string): (value: unknown) => Buffer | undefined {
  const convert = [...values.kinds].map((kind) => DOMAINS[kind]?.bytes).find(Boolean);
  if (!convert) throw new FilterMistake(at, `${values.name} is not text or bytes, so it has no ${purpose}`);
  return convert;
}

/** `i:n` is n bytes from i, `i-j` includes j, and a negative start counts from the end. */
function sliceRange(text: string, at: Word): (bytes: Buffer) => Buffer | undefined {
  const [, first, separator, second] = /^(-?\w+)?\s*(?:([:-])\s*(-?\w+)?)?$/.exec(text.trim()) ?? [];
  const [from, to] = [first, second].map((part) => (part === undefined ? undefined : Number(parseInteger(part))));
  const isBackwards = to !== undefined && (separator === ':' ? to <= 0 : to >= 0 && to < (from ?? 0));
  if (
    (from ?? to) === undefined ||
    Number.isNaN(from) ||
    Number.isNaN(to) ||
    isBackwards ||
    (separator === '-' && to === undefined)
  ) {
    throw new FilterMistake(at, 'a slice reads [start], [start:length], [start:], [:length] or [start-end]');
  }
  return (bytes) => {
    const absolute = (index: number): number => (index < 0 ? bytes.length + index : index);
    const start = absolute(from ?? 0);
    const end = !separator
      ? start + 1
      : to === undefined
        ? bytes.length
        : separator === ':'
          ? start + to
          : absolute(to) + 1;
    return start >= 0 && start < end && end <= bytes.length ? bytes.subarray(start, end) : undefined;
  };
}

function slice(operand: Operand & { kind: 'slice' }, scope: Scope): Values {
  if (operand.of.kind === 'word' && CARRIERS.includes(operand.of.text)) {
    throw new FilterMistake(
      operand,
      `a record has no ${operand.of.text} header to slice; slice a game protocol or a field, as in udp.payload[0:2] or data.data[0:2]`,
    );
  }
  const whole = compileOperand(operand.of, scope);
  const convert = bytesOf(whole, operand, 'slices');
  const ranges = operand.ranges.text.split(',').map((text) => sliceRange(text, operand.ranges));
  return derive(whole, 'bytes', (value) => {
    const bytes = convert(value);
    const parts = ranges.map((range) => bytes && range(bytes));
    return parts.includes(undefined) ? undefined : Buffer.concat(parts as Buffer[]).toString('hex');
  });
}

function mask({ of, mask: word }: Operand & { kind: 'mask' }, scope: Scope): Values {
  const whole = compileOperand(of, scope);
  if (whole.kinds.has('bytes') && !whole.kinds.has('integer')) {
    const bits = Buffer.from(parseBytes(word.text) ?? '', 'hex');
    if (bits.length === 0)
      throw new FilterMistake(word, `"${word.text}" is not a mask of bytes, such as 0x80 or ff:00`);
    const apply = (bytes: Buffer): string => Buffer.from(bits.map((bit, at) => bit & (bytes[at] ?? 0))).toString('hex');
    return derive(whole, 'bytes', (value) =>
      String(value).length === 2 * bits.length ? apply(Buffer.from(String(value), 'hex')) : undefined,
    );
  }
  if (!hasKind(whole, 'integer', 'int64', 'json'))
    throw new FilterMistake(of, `${whole.name} is not a whole number or bytes, so & does not apply`);
  const names = whole.field?.names ?? [];
  const bits = parseInteger(word.text) ?? names.find(([, name]) => name === word.text.toUpperCase())?.[0];
  if (bits === undefined)
    throw new FilterMistake(
      word,
      `"${word.text}" is not a whole number${didYouMean(
        word.text,
        names.map(([, name]) => name),
      )}`,
    );
  return derive(whole, 'int64', (value) => {
    const number = numberOf(value);
    return typeof number === 'bigint' || Number.isInteger(number) ? BigInt(number) & BigInt(bits) : undefined;
  });
}

function call(operand: Operand & { kind: 'call' }, scope: Scope): Values {
  const { name, argument } = operand;
  if (!FUNCTIONS.includes(name))
    throw new FilterMistake(
      operand,
      `there is no function ${name}${didYouMean(name, FUNCTIONS) || `; there are ${FUNCTIONS.join(', ')}`}`,
    );
  if (name === 'count') {
    const { get } = argument.kind === 'word' ? reference(argument, scope) : compileOperand(argument, scope);
    return {
      name: 'count()',
      kinds: new Set(['integer']),
      get: (message) => occurrences(get(message)).length || undefined,
    };
  }
  const inner = compileOperand(argument, scope);
  if (name === 'len') {
    if (inner.field?.isList && !hasKind(inner, 'text', 'bytes'))
      throw new FilterMistake(operand, `len() measures text and bytes; did you mean count(${inner.name})?`);
    const convert = bytesOf(inner, argument, 'length');
    return { ...derive(inner, 'integer', (value) => convert(value)?.length), name: 'len()' };
  }
  if (!hasKind(inner, 'text', 'json')) throw new FilterMistake(argument, `${inner.name} is not text`);
  return derive(inner, 'text', (value) =>
    typeof value !== 'string' ? undefined : name === 'lower' ? value.toLowerCase() : value.toUpperCase(),
  );
}

export function compileOperand(operand: Operand, scope: Scope): Values {
  if (operand.kind === 'slice') return slice(operand, scope);
  if (operand.kind === 'mask') return mask(operand, scope);
  return operand.kind === 'call' ? call(operand, scope) : fieldValues(operand, scope);
}
