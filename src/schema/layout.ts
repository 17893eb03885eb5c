import { type Cursor, Malformed } from '../core/cursor.js';
import {
  type Declare,
  type Field,
  type Fields,
  type Kind,
  type Layout,
  type Names,
  Slot,
  type Traits,
} from '../core/field.js';
import { LIMITS } from '../core/limits.js';
import { type Count, payload, resolve } from './scalars.js';
import { sequenceOf } from './specialise.js';

/** Fields in wire order. A layout among them is read into the same object, whatever its key. */
export type Shape = Record<string, Field<unknown> | Layout<unknown>>;

type Read<F> = F extends Field<infer T> ? T : never;
type FieldKeys<S> = {
  [K in keyof S]: K extends `_${string}` ? never : S[K] extends Field<unknown> ? K : never;
}[keyof S];
type Present<S> = { [K in FieldKeys<S> as undefined extends Read<S[K]> ? never : K]: Read<S[K]> };
type Optional<S> = { [K in FieldKeys<S> as undefined extends Read<S[K]> ? K : never]?: Read<S[K]> };
type NamesOf<S> = { [K in keyof S as S[K] extends { names: Names } ? `${K & string}_name` : never]: string };
type Inlined<S> = { [K in keyof S]: (part: S[K] extends Layout<infer T> ? T : unknown) => void }[keyof S] extends (
  all: infer All,
) => void
  ? All
  : unknown;
export type ValueOf<S> = Present<S> & Optional<S> & NamesOf<S> & Inlined<S>;

function totalSize(parts: readonly { readonly size?: number | undefined }[]): number | undefined {
  return parts.every((part) => part.size !== undefined)
    ? parts.reduce((sum, part) => sum + (part.size ?? 0), 0)
    : undefined;
}

export function record<S extends Shape>(shape: S): Layout<ValueOf<S>> {
  const steps = Object.entries(shape).map(([name, part]) => ('fill' in part ? part : new Slot(name, part)));
  return sequenceOf(steps, totalSize(Object.values(shape)));
}

/** A nested object. It is attached before it is read, so a short message keeps what it had. */
export function nested<T>(members: Layout<T>): Field<T> {
  return {
    kind: 'object',
    size: members.size,
    members,
    read(cursor, into, name) {
      into[name] ??= {};
      members.fill(cursor, into[name] as Fields);
      return into[name] as T;
    },
  };
}

export const struct = <S extends Shape>(shape: S): Field<ValueOf<S>> => nested(record(shape));

/** `count` elements, or as many as the message holds. */
export function list<T>(count: Count | 'to-end', element: Field<T>): Field<T[]> {
  const slot = new Slot('element', element);
  const isFixed = typeof count === 'number' && element.size !== undefined;
  return {
    kind: element.kind,
    members: element.members,
    elements: element,
    isList: true,
    size: isFixed ? count * (element.size ?? 0) : undefined,
    read(cursor, into, name) {
      const items: T[] = [];
      into[name] = items;
      const total = count === 'to-end' ? undefined : resolve(count, cursor, into);
      for (let index = 0; total === undefined ? cursor.remaining > 0 : index < total; index++) {
        cursor.message.countField();
        slot.fill(cursor, items as unknown as Fields, index);
      }
      return items;
    },
  };
}

/** A field that the dissector sets from what it knows; it takes no bytes. */
export const derived = <T>(kind: Kind, traits: Partial<Traits> = {}): Field<T | undefined> => ({
  kind,
  size: 0,
  read: () => undefined,
  ...traits,
});

/** A field worked out from those before it. */
export const computed = <T>(kind: Kind, compute: (fields: Fields, cursor: Cursor) => T): Field<T> => ({
  kind,
  size: 0,
  read: (cursor, into) => compute(into, cursor),
});

/** Text that the layout itself implies. */
export const constant = <T extends string>(value: T): Field<T> => ({
  ...computed('text', () => value),
  choices: [value],
});

/**
 * Bit fields that share one integer, each given by its mask. `from` is what all bits clear stands
 * for, and `inPlace` leaves the bits unshifted.
 */
export function bits<
  S extends Record<string, readonly [mask: number, traits?: Partial<Traits> & { from?: number; inPlace?: boolean }]>,
>(word: Field<number>, parts: S): Layout<{ [K in keyof S as K extends `_${string}` ? never : K]: number }> {
  const slots = Object.entries(parts).map(([name, [mask, traits]]) => {
    const from = traits?.from ?? 0;
    const shift = traits?.inPlace ? 0 : 31 - Math.clz32(mask & -mask);
    const read: Field<number>['read'] = (cursor, into) => ((word.read(cursor, into, name) & mask) >>> shift) + from;
    return new Slot(name, { ...word, ...traits, read });
  });
  return overlay(word.size, slots);
}

/** Several readings of the same bytes. All but the last must have a fixed size. */
export function views<S extends Record<string, Field<unknown>>>(shape: S): Layout<ValueOf<S>> {
  const slots = Object.entries(shape).map(([name, field]) => new Slot(name, field));
  return overlay(slots.at(-1)?.field.size, slots);
}

/** Every slot but the first steps back over the bytes that the one before it read. */
function overlay<T>(size: number | undefined, slots: readonly Slot[]): Layout<T> {
  const stepBack = (by: number): Layout<unknown> => ({
    size: 0,
    declare() {},
    fill(cursor) {
      cursor.at -= by;
    },
  });
  return sequenceOf(
    slots.flatMap((slot, index) => (index === 0 ? [slot] : [stepBack(slots[index - 1]?.field.size ?? 0), slot])),
    size,
  );
}

export type Condition = (fields: Fields, cursor: Cursor) => unknown;

/** Fields that are there only sometimes. */
export function when<S extends Shape>(condition: Condition | string, shape: S): Layout<Partial<ValueOf<S>>> {
  const layout = record(shape);
  return {
    size: undefined,
    declare: layout.declare,
    fill(cursor, into) {
      if (typeof condition === 'string' ? resolve(condition, cursor, into) !== 0 : condition(into, cursor))
        layout.fill(cursor, into);
    },
  };
}

/** Fields that take exactly `size` bytes between them. */
export function region<S extends Shape>(size: Count, shape: S): Layout<ValueOf<S>> {
  const layout = record(shape);
  return {
    size: typeof size === 'number' ? size : undefined,
    declare: layout.declare,
    fill: (cursor, into) => cursor.within(resolve(size, cursor, into), () => layout.fill(cursor, into)),
  };
}

/** A field that an earlier offset field points at; offset 0 means absent. Reading goes on after it. */
export const pointedAt = <T>(offset: Count, field: Field<T>): Field<T | undefined> => ({
  ...field,
  size: undefined,
  locate(cursor, into) {
    const target = resolve(offset, cursor, into);
    if (target !== 0) cursor.seek(cursor.base + target);
    return target !== 0;
  },
});

export const mapped = <T, U>(field: Field<T>, kind: Kind, convert: (value: T, cursor: Cursor) => U): Field<U> => ({
  ...field,
  kind,
  read: (cursor, into, name) => convert(field.read(cursor, into, name), cursor),
});

export type Table = Record<string, readonly [number: number, shape: Shape, ...more: unknown[]]>;
type TypeName<K> = K extends `UNKNOWN${string}` ? 'UNKNOWN' : K;
export type Variant<T extends Table> = { [K in keyof T]: { type: TypeName<K> } & ValueOf<T[K][1]> }[keyof T];

/** A number without a name may still have a layout: its key is `UNKNOWN_` and the number. */
const typeName = (key: string): string => (key.startsWith('UNKNOWN') ? 'UNKNOWN' : key);

/** The number that chooses among a table's messages. Its name goes in `type`. */
export const tag = (field: Field<number>, table: Table): Field<number> => ({
  ...field,
  nameKey: 'type',
  names: Object.fromEntries(Object.entries(table).map(([key, [number]]) => [number, typeName(key)])),
});

export interface Variants<T> extends Layout<T> {
  /** The size of one variant, if the number is known and the size fixed. */
  sizeOf(number: number): number | undefined;
}

/** The body that the field `tagName`, read earlier, selects. */
export function variants<const T extends Table>(
  tagName: string,
  table: T,
  unknown: Shape = { data: payload() },
): Variants<Variant<T> | { type: 'UNKNOWN'; data?: string }> {
  const bodies = Object.entries(table).map(([key, [number, shape]]) => ({ key, number, layout: record(shape) }));
  const byNumber = new Map(bodies.map(({ number, layout }) => [number, layout]));
  const fallback = record(unknown);
  return {
    size: undefined,
    sizeOf: (number) => byNumber.get(number)?.size,
    fill: (cursor, into) => (byNumber.get(resolve(tagName, cursor, into)) ?? fallback).fill(cursor, into),
    declare(declare) {
      for (const { key, layout } of bodies) layout.declare((name, traits) => declare(name, traits, typeName(key)));
      fallback.declare(declare);
    },
  };
}

/** A header, one field of which selects the body that follows. */
export function messages<H extends Shape, const T extends Table>(
  header: H,
  tagName: keyof H & string,
  table: T,
  unknown?: Shape,
): Variants<ValueOf<H> & (Variant<T> | { type: 'UNKNOWN'; data?: string })> {
  const head = record({ ...header, [tagName]: tag(header[tagName] as Field<number>, table) });
  const body = variants(tagName, table, unknown);
  const sizeOf = (number: number): number | undefined => totalSize([head, { size: body.sizeOf(number) }]);
  return Object.assign(sequenceOf<never>([head, body], undefined), { sizeOf });
}

/** Guards a recursive reader against input that nests without end. */
export function checkDepth(depth: number): void {
  if (depth > LIMITS.nesting) throw new Malformed(`it nests deeper than the limit of ${LIMITS.nesting} levels`);
}

export const custom = <T>(kind: Kind, read: Field<T>['read'], traits: Partial<Traits> = {}): Field<T> => ({
  kind,
  read,
  ...traits,
});

export const declaredBy = (declare: (declare: Declare) => void): Layout<unknown> => ({
  size: undefined,
  fill() {},
  declare,
});

export const inMessage = <T>(type: string, layout: Layout<T>): Layout<T> => ({
  ...layout,
  declare: (declare) => layout.declare((name, traits) => declare(name, traits, type)),
});

export const jumpTo = (offset: string): Layout<unknown> => ({
  size: undefined,
  declare(): void {},
  fill(cursor, fields): void {
    const target = resolve(offset, cursor, fields);
    cursor.reading = offset;
    if (target === 0) throw new Malformed(`${offset.slice(1)} is 0, though something must be there`);
    cursor.seek(cursor.base + target);
  },
});

export function columns<const I extends string, S extends Record<string, Field<unknown>>>(
  count: number,
  indexName: I,
  shape: S,
): Field<(ValueOf<S> & { [K in I]?: number })[]> {
  const row = record({ [indexName]: derived<number>('integer'), ...shape });
  const slots = Object.entries(shape).map(([key, field]) => new Slot(key, field));
  return {
    kind: 'object',
    isList: true,
    members: row as Layout<unknown>,
    size: count * (row.size ?? 0),
    read(cursor, into, key) {
      const rows: Fields[] = Array.from({ length: count }, (_, index) => ({ [indexName]: index + 1 }));
      into[key] = rows;
      for (const slot of slots) for (const each of rows) slot.fill(cursor, each);
      return rows as never;
    },
  };
}
