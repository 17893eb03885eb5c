import type { Privacy } from '../../../core/field.js';

/** A value's privacy, or undefined if the value lacks the expected form. */
export type Rule = (value: unknown) => Privacy | undefined;
/** Rules by name. */
export type Vocabulary = ReadonlyMap<string, Rule>;

/** No declared text is longer, which also bounds the work of a pattern. */
const LONGEST_MATCHED = 512;

export const words = (text: string): string[] => text.trim().split(/\s+/);

function withoutRepeats(entries: readonly (readonly [name: string, rule: Rule])[]): Vocabulary {
  const rules = new Map<string, Rule>();
  for (const [name, rule] of entries) {
    if ((rules.get(name) ?? rule) !== rule) throw new Error(`${name} has two rules`);
    rules.set(name, rule);
  }
  return rules;
}

/** Each group gives one rule to several names, which are separated by spaces. */
export const vocabulary = (...groups: readonly (readonly [names: string, rule: Rule])[]): Vocabulary =>
  withoutRepeats(groups.flatMap(([names, rule]) => words(names).map((name) => [name, rule] as const)));

export const merged = (...vocabularies: readonly (Vocabulary | undefined)[]): Vocabulary =>
  withoutRepeats(vocabularies.flatMap((each) => [...(each ?? [])]));

/** Text or a number of this form. */
export const matching =
  (pattern: RegExp, privacy: Privacy = 'harmless'): Rule =>
  (value) =>
    typeof value !== 'object' && String(value).length <= LONGEST_MATCHED && pattern.test(String(value))
      ? privacy
      : undefined;

export const anyText =
  (privacy: Privacy): Rule =>
  (value) =>
    typeof value === 'string' ? privacy : undefined;

export const either =
  (...rules: readonly Rule[]): Rule =>
  (value) =>
    rules.reduce<Privacy | undefined>((found, rule) => found ?? rule(value), undefined);

/** One of these words, or a list of them, in any case. */
export function oneOf(known: string): Rule {
  const allowed = new Set(['', ...words(known.toLowerCase())]);
  return (value) =>
    typeof value === 'string' &&
    value.length <= LONGEST_MATCHED &&
    value
      .toLowerCase()
      .split(/[\s,.:'"()]+/)
      .every((word) => allowed.has(word))
      ? 'harmless'
      : undefined;
}

/** An object, whose members have rules of their own. */
export const OBJECT: Rule = (value) => (typeof value === 'object' ? 'harmless' : undefined);
export const NUMBER = matching(/^-?\d{1,20}(\.\d{1,20})?(e[+-]?\d{1,3})?$/);
export const DATE = matching(/^\d{4}-\d\d-\d\d([T ][\d:.]{5,18}(Z|[+-][\d:]{4,5})?)?$/);
export const PLAYER = anyText('name');
export const MAC_ADDRESS = matching(/^[\da-f]{2}(:[\da-f]{2}){5}$/i, 'address');
export const HOST = matching(/^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i, 'address');
/** Without a user, a password or a query. */
export const PLAIN_URL = matching(/^(https?:\/\/)?([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?(\/[\w./-]*)?$/i, 'address');
export const BASE64_PAYLOAD: Rule = (value) =>
  typeof value === 'string' && /^[A-Za-z0-9+/=\s]*$/.test(value) ? 'payload' : undefined;
