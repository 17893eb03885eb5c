import type { Message } from '../core/message.js';
import { occurrences, resolveField } from '../schema/access.js';
import type { Registry } from '../schema/registry.js';
import { orderBetween, parseInteger } from './domains.js';
import { bind, containsTest, matchesTest } from './literals.js';
import { compileOperand, hasKind, reference, type Scope, type Values } from './operands.js';
import { parseFilter } from './parser.js';
import { type Condition, FilterMistake, type Operand, type Operator, type Quantifier, type Word } from './syntax.js';

type Test = (message: Message) => boolean;
type Comparison = Condition & { kind: 'compare' };
type Ordering = Exclude<Operator, 'contains' | 'matches'>;

export interface Filter {
  readonly matches: Test;
  /** The protocols that it names. */
  readonly protocols: ReadonlySet<string>;
  /** The fields that it names, and the protocols that it names alone. */
  readonly fields: ReadonlySet<string>;
  /** The frames that it asks for one by one, as `frame.number == 7` does. */
  readonly namedFrames: ReadonlySet<number>;
  /** Whether it reads a message's bytes, which needs the ranges of the secrets among them. */
  readonly needsTrace: boolean;
  /** Whether a comparison has met a masked value, which never matches. */
  readonly metSecret: boolean;
  /** Whether its answer for this message may turn on a masked value. */
  readonly meetsMask: Test;
}

const HOLDS: Readonly<Record<Ordering, (order: number) => boolean>> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};
const MIRRORED: Partial<Record<Operator, Operator>> = {
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  '==': '==',
  '!=': '!=',
};

/** A field that is absent fails every comparison. */
function quantified({ get }: Values, quantifier: Quantifier, test: (value: unknown) => boolean): Test {
  return (message) => {
    const value = get(message);
    if (!Array.isArray(value)) return value !== undefined && test(value);
    return quantifier === 'any' ? value.some(test) : value.length > 0 && value.every(test);
  };
}

/** A bare word is a field if it starts like one, so that a misspelt field is not taken for text. */
function literalOf(operand: Operand, { registry }: Scope, isOnTheRight: boolean): Word | undefined {
  if (operand.kind !== 'word') return operand.kind === 'string' ? operand : undefined;
  const [key = '', ...rest] = operand.text.split('.');
  if (!isOnTheRight) return /^[\d-]|:/.test(operand.text) ? operand : undefined;
  return rest.length > 0 && registry.keys.includes(key) ? undefined : operand;
}

function noteFrame({ name }: Values, { text }: Word, scope: Scope): void {
  if (name === 'frame.number') scope.namedFrames.add(Number(parseInteger(text)));
}

function compareFields({ operator, quantifier, left, right, at }: Comparison, scope: Scope): Test {
  const [first, second] = [compileOperand(left, scope), compileOperand(right, scope)];
  const isNumeric = (values: Values): boolean => hasKind(values, 'integer', 'int64', 'float', 'boolean');
  const areAlike =
    [first, second].some((values) => hasKind(values, 'json')) ||
    [first, second].every(isNumeric) ||
    hasKind(first, ...second.kinds);
  if (!areAlike || operator === 'matches' || hasKind(first, 'object')) {
    throw new FilterMistake(at, `${first.name} and ${second.name} cannot be compared with ${operator}`);
  }
  const holds = (a: unknown, b: unknown): boolean =>
    operator === 'contains' ? String(a).includes(String(b)) : HOLDS[operator](orderBetween(a, b));
  return (message) => {
    const others = occurrences(second.get(message));
    const test = (a: unknown): boolean => others[quantifier === 'any' ? 'some' : 'every']((b) => holds(a, b));
    return others.length > 0 && quantified(first, quantifier, test)(message);
  };
}

function compileComparison(comparison: Comparison, scope: Scope): Test {
  const { operator, quantifier, left, right } = comparison;
  const mirrored = MIRRORED[operator];
  const isRightAField =
    right.kind !== 'string' && (right.kind !== 'word' || typeof resolveField(right.text, scope.registry) !== 'string');
  if (mirrored && literalOf(left, scope, false) && isRightAField) {
    return compileComparison({ ...comparison, operator: mirrored, left: right, right: left }, scope);
  }
  const literal =
    literalOf(right, scope, true) ??
    (left.kind === 'word' && left.text === 'expert.id' && right.kind === 'word' ? right : undefined);
  if (!literal) return compareFields(comparison, scope);
  const values = compileOperand(left, scope);
  if (operator === 'contains') return quantified(values, quantifier, containsTest(values, literal));
  if (operator === 'matches') return quantified(values, quantifier, matchesTest(values, literal, scope));
  const { subject, order } = bind(values, literal, operator === '==' || operator === '!=', scope);
  if (operator === '==') noteFrame(values, literal, scope);
  const holds = HOLDS[operator];
  return quantified(subject, quantifier, (value) => holds(order(value)));
}

function compileMembership({ left, members, quantifier }: Condition & { kind: 'in' }, scope: Scope): Test {
  const values = compileOperand(left, scope);
  // Names and numbers may be tested on different fields.
  const testsByField = new Map<string, { subject: Values; tests: ((value: unknown) => boolean)[] }>();
  for (const [first, last] of members) {
    const { subject, order } = bind(values, first, last === undefined, scope);
    if (!last) noteFrame(values, first, scope);
    const upper = last && bind(values, last, false, scope).order;
    const entry = testsByField.get(subject.name) ?? { subject, tests: [] };
    testsByField.set(subject.name, entry);
    entry.tests.push(upper ? (value) => order(value) >= 0 && upper(value) <= 0 : (value) => order(value) === 0);
  }
  const parts = [...testsByField.values()].map(({ subject, tests }) =>
    quantified(subject, quantifier, (value) => tests.some((test) => test(value))),
  );
  return (message) => parts.some((part) => part(message));
}

/** As in Wireshark, a bare field tests presence, even a boolean one, and a masked one tests for a set bit. */
function compileExistence(operand: Operand, scope: Scope): Test {
  if (operand.kind === 'mask')
    return quantified(compileOperand(operand, scope), 'any', (value) => /[^0]/.test(String(value)));
  const { get } =
    operand.kind === 'word' || operand.kind === 'string' ? reference(operand, scope) : compileOperand(operand, scope);
  return (message) => occurrences(get(message)).length > 0;
}

function compile(condition: Condition, scope: Scope): Test {
  switch (condition.kind) {
    case 'exists':
      return compileExistence(condition.operand, scope);
    case 'compare':
      return compileComparison(condition, scope);
    case 'in':
      return compileMembership(condition, scope);
    case 'not': {
      const inner = compile(condition.condition, scope);
      return (message) => !inner(message);
    }
    default: {
      const parts = condition.parts.map((part) => compile(part, scope));
      if (condition.kind === 'xor') return (message) => parts.filter((part) => part(message)).length % 2 === 1;
      return condition.kind === 'and'
        ? (message) => parts.every((part) => part(message))
        : (message) => parts.some((part) => part(message));
    }
  }
}

/** Checks a display filter against the registry. `label` says where it came from, in the UsageError for a mistake. */
export function compileFilter(
  text: string,
  registry: Registry,
  { showSecrets = false, label = '-Y', patterns = { steps: 0 } } = {},
): Filter {
  const scope: Scope = {
    registry,
    showSecrets,
    patterns,
    protocols: new Set(),
    fields: new Set(),
    namedFrames: new Set(),
    needsTrace: false,
    metSecret: false,
  };
  try {
    const matches: Test = text.trim() === '' ? () => true : compile(parseFilter(text), scope);
    const meetsMask: Test = (message) => {
      if (showSecrets) return false;
      const before = scope.metSecret;
      scope.metSecret = false;
      matches(message);
      const met = scope.metSecret;
      scope.metSecret ||= before;
      return met || (scope.needsTrace && message.holdsSecrets);
    };
    return Object.assign(scope, { matches, meetsMask });
  } catch (error) {
    throw error instanceof FilterMistake ? error.explain(text, label) : error;
  }
}
