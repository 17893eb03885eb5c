import type { Field, Layout, Names, Traits } from '../core/field.js';
import { LIMITS } from '../core/limits.js';
import { grouped } from '../core/text.js';
import { bits, constant, list, type Shape, struct, type Table, tally, variants } from '../schema/layout.js';
import { type Count, remaining } from '../schema/scalars.js';
import type { Entry } from './document.js';
import { Scope } from './scope.js';
import { type Endian, FIXED_TYPES, SIZED_TYPES, type UserTraits } from './types.js';

const MOST_FIELDS = 20_000;
/** Bit fields and cases count too. */
const MOST_FIELDS_IN_FILE = 200_000;
/** A filter knows each field by its name with those of the groups around it, so a group's name is repeated for each. */
const MOST_GROUP_NAME_CHARACTERS = 100_000_000;
const FIELD_KEYS = ['name', 'type', 'size', 'count', 'enum', 'flags', 'hex', 'unit', 'private', 'doc'];

export function identifier(entry: Entry, name = entry.text()): string {
  if (/^[a-z_]\w*$/i.test(name) && !(name in Object.prototype)) return name;
  return entry.fail(`"${name}" cannot be a name: use letters, digits and _, starting with a letter`);
}

/** `12`, `rest`, `rest - 2`, `length` or `length - 4`. */
export function countOf(entry: Entry, scope: Scope): Count {
  if (entry.wholeNumber !== undefined) return entry.wholeNumber;
  const [, name, sign = '+', amount = 0] =
    /^([a-z_]\w*)(?:\s*([+-])\s*(\d+))?$/i.exec(typeof entry.value === 'string' ? entry.value : '') ?? [];
  if (!name) return entry.mustBe('a whole number, "rest", "rest - 2", or an earlier field such as "length - 4"');
  const change = Number(sign + amount);
  // A field that is called `Rest` goes before the keyword.
  if (name === 'rest' || (name.toLowerCase() === 'rest' && !scope.has(name))) return remaining(-change);
  scope.earlierNumber(entry, name);
  return { node: 'field', name, plus: change };
}

const namesOf = (entry: Entry): Names =>
  Object.fromEntries(entry.numbered().map(([number, name]) => [number, name.label()]));

/** Otherwise a count from the wire would make thousands of elements out of nothing. */
const takingBytes = (element: Field<unknown>): Field<unknown> =>
  element.size ? element : { ...element, wire: { node: 'nonEmpty', inner: element.wire } };

/** Turns the `fields` of a layout file into the same schema that the built-in dissectors declare. */
export class FieldCompiler {
  readonly meanings: Record<string, string> = {};
  private readonly types: ReadonlyMap<string, Field<unknown>>;
  /** The groups around the fields that are being compiled. */
  private within = { pathLength: 0, isList: false };
  private fieldCount = 0;
  /** The first size or count that runs to the end. */
  firstRest: Entry | undefined = undefined;

  /** `total` counts the fields of the whole file. `isPublic` is `private: false` for each field that does not say. */
  constructor(
    endian: Endian,
    private readonly total: { fields: number; characters: number },
    private readonly isPublic: boolean,
  ) {
    this.types = FIXED_TYPES[endian];
  }

  shape(fields: Entry, scope = new Scope()): Shape {
    if (fields.depth > LIMITS.nesting) fields.fail('the fields nest too deeply');
    const parts = fields.items().map((entry, index): [string, Field<unknown> | Layout<unknown>] => {
      if (++this.fieldCount > MOST_FIELDS) entry.fail(`a layout has at most ${grouped(MOST_FIELDS)} fields`);
      this.count(entry);
      const keys = entry.keys().map((key) => key.toLowerCase());
      if (keys.includes('switch') || keys.includes('cases')) return [`#${index}`, this.variants(entry, scope)];
      if (keys.includes('bits')) return [`#${index}`, this.bitFields(entry, scope)];
      return this.namedField(entry, scope);
    });
    // Fields may take no bytes, so in a list only the limit on a message's fields bounds them.
    return Object.fromEntries(this.within.isList ? [['#', tally(parts.length)], ...parts] : parts);
  }

  private count(entry: Entry): void {
    if (++this.total.fields > MOST_FIELDS_IN_FILE)
      entry.fail(
        `a layout file has at most ${grouped(MOST_FIELDS_IN_FILE)} fields and cases, with its aliases written out`,
      );
    this.total.characters += this.within.pathLength;
    if (this.total.characters > MOST_GROUP_NAME_CHARACTERS)
      entry.fail('the names of the groups are too long for so many fields');
  }

  private group(entry: Entry, name: string): Field<unknown> {
    const outer = this.within;
    this.within = {
      pathLength: outer.pathLength + name.length + 1,
      isList: outer.isList || entry.at('count').isPresent,
    };
    const members = this.shape(entry.at('fields'));
    this.within = outer;
    return struct(members);
  }

  private namedField(entry: Entry, scope: Scope): [string, Field<unknown>] {
    const isStruct = entry.at('fields').isPresent;
    entry.allowOnly(isStruct ? ['name', 'fields', 'count', 'doc'] : [...FIELD_KEYS, 'fields']);
    const [name, count] = [identifier(entry.at('name')), entry.at('count')];
    if (name.startsWith('_') && (isStruct || count.isPresent || entry.at('enum').isPresent))
      entry.at('name').fail('a leading _ hides a plain field only');
    const element = isStruct ? this.group(entry, name) : this.scalar(entry, scope);
    const field = count.isPresent ? this.repeated(count, element, scope) : element;
    scope.declare(entry.at('name'), name, field.kind === 'integer' && !field.isList);
    if (field.names) scope.declare(entry.at('enum'), `${name}_name`, false);
    if (entry.at('doc').isPresent) this.meanings[name] = entry.at('doc').label();
    return [name, field];
  }

  private repeated(count: Entry, { names, ...element }: Field<unknown>, scope: Scope): Field<unknown> {
    // An element has no sibling to hold its name, so the tree gives it.
    const each = takingBytes(names ? { ...element, explain: (value: number) => names[value] } : element);
    const amount = this.amount(count, scope);
    const isToEnd = typeof amount === 'object' && amount.node === 'remaining' && !String(count.value).includes('+');
    return isToEnd ? list('to-end', each, Math.abs(amount.less)) : list(amount, each);
  }

  private amount(entry: Entry, scope: Scope): Count {
    const count = countOf(entry, scope);
    if (typeof count === 'object' && count.node === 'remaining') this.firstRest ??= entry;
    return count;
  }

  private privacy(entry: Entry, type: string, { privacy }: Traits): Partial<UserTraits> {
    const value = entry.at('private');
    const isTextOrBytes = SIZED_TYPES.has(type) || type === 'cstring';
    // Padding and an inner payload are not explained by the layout, so its word for all fields leaves them out.
    if (!value.isPresent && (!this.isPublic || privacy)) return {};
    if (value.isPresent && !isTextOrBytes && String(value.value).toLowerCase() !== 'false')
      value.fail(`"private" is for text and bytes, not for ${type}, which takes only "private: false"`);
    const kind = value.isPresent && value.choice(['secret', 'email', 'name', 'chat', false] as const);
    return kind ? { privacy: kind } : { isPublic: true, ...(isTextOrBytes && { privacy: 'harmless' }) };
  }

  private scalar(entry: Entry, scope: Scope): Field<unknown> {
    const type = entry.at('type').choice([...this.types.keys(), ...SIZED_TYPES.keys()]);
    const [sized, size] = [SIZED_TYPES.get(type), entry.at('size')];
    if (!sized && size.isPresent) size.fail(`${type} has a size of its own; "count" makes a list of them`);
    const field = sized ? sized(this.amount(size, scope)) : (this.types.get(type) as Field<unknown>);
    for (const key of ['enum', 'flags', 'hex'].filter((each) => entry.at(each).isPresent && field.kind !== 'integer'))
      entry.at(key).fail(`"${key}" is for whole numbers of up to 32 bits, not for ${type}`);
    const given = <T>(key: string, traits: (value: Entry) => T): T | undefined =>
      entry.at(key).isPresent ? traits(entry.at(key)) : undefined;
    return {
      ...field,
      ...given('enum', (value) => ({ names: namesOf(value) })),
      ...given('flags', (value) => ({ flags: namesOf(value), hex: true })),
      ...given('hex', (value) => ({ hex: value.choice([true, false]) })),
      ...given('unit', (value) => ({ unit: value.label() })),
      ...this.privacy(entry, type, field),
    };
  }

  private bitFields(entry: Entry, scope: Scope): Layout<unknown> {
    entry.allowOnly(['type', 'bits', 'private']);
    const type = entry.at('type').choice([...this.types.keys()].filter((name) => /^u(8|16|24|32)/.test(name)));
    const number = this.types.get(type) as Field<number>;
    const word = { ...number, ...this.privacy(entry, type, number) };
    const masks = entry
      .at('bits')
      .keys()
      .map((name) => {
        const mask = entry.at('bits').at(name);
        const value = mask.wholeNumber ?? 0;
        if (value <= 0 || value >= 256 ** (word.size ?? 0)) mask.mustBe('a mask within the number, such as 0x3f');
        this.count(mask);
        return [scope.declare(mask, identifier(mask, name), true), [value] as const] as const;
      });
    if (masks.length === 0) entry.at('bits').mustBe('at least one "name: mask"');
    return bits(word, Object.fromEntries(masks));
  }

  private variants(entry: Entry, scope: Scope): Layout<unknown> {
    entry.allowOnly(['switch', 'cases', 'default']);
    const selector = scope.earlierNumber(entry.at('switch'), entry.at('switch').text());
    const scopes: Scope[] = [];
    const body = (fields: Entry, name: Entry | undefined): Shape => {
      const own = new Scope(scope);
      scopes.push(own);
      if (name?.isPresent && own.has('type'))
        name.fail('a case\'s name goes in the field "type", which is taken; rename that field');
      const type = name?.isPresent ? { [own.declare(name, 'type', false)]: constant(name.label()) } : {};
      return { ...type, ...(fields.isPresent ? this.shape(fields, own) : {}) };
    };
    const table: Table = {};
    for (const [number, variant] of entry.at('cases').numbered()) {
      this.count(variant);
      variant.allowOnly(['name', 'fields']);
      const name = variant.at('name').optionalLabel() ?? `${selector} ${number}`;
      table[name in table ? `${name} (${number})` : name] = [number, body(variant.at('fields'), variant.at('name'))];
    }
    const otherwise = entry.at('default').isPresent ? body(entry.at('default'), undefined) : 'malformed';
    for (const own of scopes) scope.reserve(own);
    return variants(selector, table, otherwise);
  }
}
