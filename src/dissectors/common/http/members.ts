import type { MemberPrivacy } from '../json.js';
import type { HttpDeclaration } from './declaration.js';
import { merged, type Rule, type Vocabulary } from './vocabulary.js';

/** Unknown values are masked anyway. Calling one a secret makes `scrub` look for its copies too. */
const SOUNDS_SECRET = /pass|^code$|token(?!_type)|secret|key$/i;
/** Secrets and booleans of any web service. They need no rule, and `scrub` keeps their names. */
const USUAL_NAMES = /^(password|code|((access|refresh|id)_)?token|ok|success)$/;

/** A rule under a misspelt parent would never apply. */
function checkParents(rules: Vocabulary): void {
  const names = new Set([...rules.keys()].map((key) => key.split('.').at(-1)));
  for (const key of rules.keys()) {
    const [parent, name] = key.split('.');
    if (name !== undefined && parent && !names.has(parent)) throw new Error(`the parent of ${key} has no rule`);
  }
}

/**
 * Judges JSON members, form fields and query values. A rule named `parent.name` holds only inside that member, and
 * `.name` only at the top. A value that has no rule, or lacks the form that its rule asks for, is unknown.
 */
export function memberPrivacy(
  declarations: readonly HttpDeclaration[],
  ...vocabularies: readonly (Vocabulary | undefined)[]
): MemberPrivacy {
  const rules = merged(...vocabularies);
  checkParents(rules);
  const secrets = new Set(declarations.flatMap(({ secretMembers = [] }) => secretMembers));
  const booleans = new Set(declarations.flatMap(({ booleanMembers = [] }) => booleanMembers));
  const ruleFor = (name: string, parent: string): Rule | undefined =>
    rules.get(`${parent}.${name}`) ?? (name.includes('.') ? undefined : rules.get(name));
  const knows = (name: string, parent: string): boolean =>
    ruleFor(name, parent) !== undefined || secrets.has(name) || booleans.has(name) || USUAL_NAMES.test(name);
  const privacyOf: MemberPrivacy = (name, value, parent) => {
    const rule = ruleFor(name, parent);
    // An array is judged by its elements.
    if (rule && Array.isArray(value)) return 'harmless';
    return rule?.(value) ?? (secrets.has(name) || SOUNDS_SECRET.test(name) ? 'secret' : 'unknown');
  };
  return Object.assign(privacyOf, { knows });
}
