import { Malformed } from '../core/cursor.js';
import type { Field, Layout, Names, Traits } from '../core/field.js';
import { bits, constant, list, record, type Shape, struct, type Table, variants } from '../core/layout.js';
import { LIMITS } from '../core/limits.js';
import { type Count, remaining, resolve } from '../core/scalars.js';
import { didYouMean } from '../core/suggest.js';
import { grouped } from '../core/text.js';
import type { Entry } from './document.js';
import { type Endian, fixedTypes, SIZED_TYPES } from './types.js';

const MOST_FIELDS = 20_000;
const FIELD_KEYS = ['name', 'type', 'size', 'count', 'enum', 'flags', 'hex', 'unit', 'private', 'doc'];

/** The fields of one object so far; true for the whole numbers, which a later field may refer to. */
type Scope = Map<string, boolean>;

export function identifier(entry: Entry, name = entry.text()): string {
  if (/^[a-z_]\w*$/i.test(name) && !(name in Object.prototype)) return name;
  return entry.fail(`"${name}" cannot be a name: use letters, digits and _, starting with a letter`);
}

function declare(entry: Entry, name: string, scope: Scope, isNumber: boolean): string {
  if (scope.has(name)) entry.fail(`there is already a field "${name}" here`);
  scope.set(name, isNumber);
  return name;
}

function earlierNumber(entry: Entry, name: string, scope: Scope): string {
  if (scope.get(name)) return name;
  const suggestion = scope.has(name) ? '' : didYouMean(name, scope.keys());
  return entry.fail(`"${name}" is not a whole number read earlier among the same fields${suggestion}`);
}

/** `12`, `rest`, `rest - 2`, `length` or `length - 4`. */
function countOf(entry: Entry, scope: Scope): Count {
  if (Number.isInteger(entry.value) && (entry.value as number) >= 0) return entry.value as number;
  const [, name, sign = '+', amount = 0] =
    /^([a-z_]\w*)(?:\s*([+-])\s*(\d+))?$/i.exec(typeof entry.value === 'string' ? entry.value : '') ?? [];
  if (!name) return entry.mustBe('a whole number, "rest", "rest - 2", or an earlier field such as "length - 4"');
  const change = Number(sign + amount);
  if (name === 'rest') return remaining(-change);
  earlierNumber(entry, name, scope);
  return (cursor, fields) => resolve(name, cursor, fields) + change;
}

const namesOf = (entry: Entry): Names =>
  Object.fromEntries(entry.numbered().map(([number, name]) => [number, name.text()]));

/** Elements that fill the payload, or all of it but a trailer. */
function listToEnd(trailer: number, element: Field<unknown>): Field<unknown> {
  const all = list('to-end', element);
  return {
    ...all,
    read(cursor, into, name) {
      cursor.within(cursor.remaining - trailer, () => all.read(cursor, into, name));
      return into[name];
    },
  };
}

/** Otherwise a count from the wire would make thousands of elements out of nothing. */
const takingBytes = (element: Field<unknown>): Field<unknown> => ({
  ...element,
  read(cursor, into, name) {
    const start = cursor.at;
    const value = element.read(cursor, into, name);
    if (cursor.at === start) throw new Malformed('an element of a list takes no bytes');
    return value;
  },
});

/** Turns the `fields` of a layout file into the same schema that the built-in dissectors declare. */
export class FieldCompiler {
  readonly meanings: Record<string, string> = {};
  private readonly types: ReadonlyMap<string, Field<unknown>>;
  private fieldCount = 0;

  constructor(endian: Endian) {
    this.types = fixedTypes(endian);
  }

  shape(fields: Entry, scope: Scope = new Map()): Shape {
    if (fields.depth > LIMITS.nesting) fields.fail('the fields nest too deeply');
    const parts = fields.items().map((entry, index): [string, Field<unknown> | Layout<unknown>] => {
      if (++this.fieldCount > MOST_FIELDS) entry.fail(`a layout has at most ${grouped(MOST_FIELDS)} fields`);
      const keys = entry.keys();
      if (keys.includes('switch') || keys.includes('cases')) return [`#${index}`, this.variants(entry, scope)];
      if (keys.includes('bits')) return [`#${index}`, this.bitFields(entry, scope)];
      return this.namedField(entry, scope);
    });
    return Object.fromEntries(parts);
  }

  private namedField(entry: Entry, scope: Scope): [string, Field<unknown>] {
    const isStruct = entry.at('fields').isPresent;
    entry.allowOnly(isStruct ? ['name', 'fields', 'count', 'doc'] : [...FIELD_KEYS, 'fields']);
    const [name, count] = [identifier(entry.at('name')), entry.at('count')];
    if (name.startsWith('_') && (isStruct || count.isPresent || entry.at('enum').isPresent))
      entry.at('name').fail('a leading _ hides a plain field only');
    const element = isStruct ? struct(this.shape(entry.at('fields'))) : this.scalar(entry, scope);
    const field = count.isPresent ? this.repeated(count, element, scope) : element;
    declare(entry.at('name'), name, scope, field.kind === 'integer' && !field.isList);
    if (field.names) declare(entry.at('enum'), `${name}_name`, scope, false);
    if (entry.at('doc').isPresent) this.meanings[name] = entry.at('doc').text();
    return [name, field];
  }

  private repeated(count: Entry, { names, ...element }: Field<unknown>, scope: Scope): Field<unknown> {
    // An element has no sibling to hold its name, so the tree gives it.
    const each = takingBytes(names ? { ...element, explain: (value: number) => names[value] } : element);
    const toEnd = /^rest(?:\s*-\s*(\d+))?$/.exec(String(count.value));
    return toEnd ? listToEnd(Number(toEnd[1] ?? 0), each) : list(countOf(count, scope), each);
  }

  private scalar(entry: Entry, scope: Scope): Field<unknown> {
    const type = entry.at('type').choice([...this.types.keys(), ...SIZED_TYPES.keys()]);
    const [sized, size] = [SIZED_TYPES.get(type), entry.at('size')];
    if (!sized && size.isPresent) size.fail(`${type} has a size of its own; "count" makes a list of them`);
    const field = sized ? sized(countOf(size, scope)) : (this.types.get(type) as Field<unknown>);
    for (const key of ['enum', 'flags', 'hex'].filter((each) => entry.at(each).isPresent && field.kind !== 'integer'))
      entry.at(key).fail(`"${key}" is for whole numbers of up to 32 bits, not for ${type}`);
    const given = <T>(key: string, traits: (value: Entry) => T): T | undefined =>
      entry.at(key).isPresent ? traits(entry.at(key)) : undefined;
    const privacy = (value: Entry): Partial<Traits> => {
      if (!sized && type !== 'cstring') value.fail(`"private" is for text and bytes, not for ${type}`);
      return { privacy: value.choice(['secret', 'email', 'name', 'chat', false] as const) || 'harmless' };
    };
    return {
      ...field,
      ...given('enum', (value) => ({ names: namesOf(value) })),
      ...given('flags', (value) => ({ flags: namesOf(value), hex: true })),
      ...given('hex', (value) => ({ hex: value.choice([true, false]) })),
      ...given('unit', (value) => ({ unit: value.text() })),
      ...given('private', privacy),
    };
  }

  private bitFields(entry: Entry, scope: Scope): Layout<unknown> {
    entry.allowOnly(['type', 'bits']);
    const word = this.types.get(
      entry.at('type').choice([...this.types.keys()].filter((name) => /^u(8|16|24|32)/.test(name))),
    ) as Field<number>;
    const masks = entry
      .at('bits')
      .keys()
      .map((name) => {
        const mask = entry.at('bits').at(name);
        const value = Number.isInteger(mask.value) ? (mask.value as number) : 0;
        if (value <= 0 || value >= 256 ** (word.size ?? 0)) mask.mustBe('a mask within the number, such as 0x3f');
        return [declare(mask, identifier(mask, name), scope, true), [value] as const] as const;
      });
    if (masks.length === 0) entry.at('bits').mustBe('at least one "name: mask"');
    return bits(word, Object.fromEntries(masks));
  }

  private variants(entry: Entry, scope: Scope): Layout<unknown> {
    entry.allowOnly(['switch', 'cases', 'default']);
    const selector = earlierNumber(entry.at('switch'), entry.at('switch').text(), scope);
    const scopes: Scope[] = [];
    const body = (fields: Entry, name: Entry | undefined): Shape => {
      const own = new Map(scope);
      scopes.push(own);
      if (name?.isPresent && own.has('type'))
        name.fail('a case\'s name goes in the field "type", which is taken; rename that field');
      const type = name?.isPresent ? { [declare(name, 'type', own, false)]: constant(name.text()) } : {};
      return { ...type, ...(fields.isPresent ? this.shape(fields, own) : {}) };
    };
    const table: Table = {};
    for (const [number, variant] of entry.at('cases').numbered()) {
      variant.allowOnly(['name', 'fields']);
      const name = variant.at('name').optionalText() ?? `${selector} ${number}`;
      table[name in table ? `${name} (${number})` : name] = [number, body(variant.at('fields'), variant.at('name'))];
    }
    const noCase: Layout<unknown> = {
      ...record({}),
      fill(cursor, into) {
        throw new Malformed(`there is no case for ${selector} ${resolve(selector, cursor, into)}`);
      },
    };
    const otherwise = entry.at('default').isPresent ? body(entry.at('default'), undefined) : { noCase };
    // What follows may not reuse a case's names, nor count on them.
    for (const name of scopes.flatMap((own) => [...own.keys()])) if (!scope.has(name)) scope.set(name, false);
    return variants(selector, table, otherwise);
  }
}
