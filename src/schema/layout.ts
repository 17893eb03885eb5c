import { type Cursor, Malformed } from '../core/cursor.js';
import {
  type Condition,
  type Count,
  type Declare,
  type Field,
  type Fields,
  isUndeclared,
  type Kind,
  type Layout,
  type LayoutNode,
  type Member,
  type Names,
  type Traits,
} from '../core/field.js';
import { LIMITS } from '../core/limits.js';
import { LayoutReader } from './reader.js';
import { payload } from './scalars.js';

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

const layoutOf = <T>(root: LayoutNode, size?: number): Layout<T> => new LayoutReader(root, size);

/** The one place that decides which values pass `Message.guard`, for the interpreter and the specialiser alike. */
function member(name: string, field: Field<unknown>): Member {
  const { kind, privacy, wire, offset, names } = field;
  const isScratch = name.startsWith('_');
  const isTextOrBytes = kind === 'text' || kind === 'bytes';
  return {
    node: 'member',
    name,
    field,
    wire,
    offset,
    names,
    nameKey: field.nameKey ?? `${name}_name`,
    isScratch,
    // Even harmless text is masked in a flow that the user has had decoded as another protocol.
    isGuarded: privacy === 'harmless' ? isTextOrBytes : privacy !== undefined || isUndeclared(field),
    isSkippable:
      isScratch &&
      isTextOrBytes &&
      wire.node === 'sized' &&
      field.size !== undefined &&
      (privacy === 'padding' || privacy === 'harmless'),
  };
}

const membersOf = (shape: Record<string, Field<unknown>>): Member[] =>
  Object.entries(shape).map(([name, field]) => member(name, field));

export function record<S extends Shape>(shape: S): Layout<ValueOf<S>> {
  const parts = Object.entries(shape).map(([name, part]) => ('root' in part ? part.root : member(name, part)));
  return layoutOf({ node: 'record', parts }, totalSize(Object.values(shape)));
}

/** A nested object. It is attached before it is read, so a short message keeps what it had. */
export const nested = <T>(members: Layout<T>): Field<T> => ({
  kind: 'object',
  size: members.size,
  members,
  wire: { node: 'nested', members },
});

export const struct = <S extends Shape>(shape: S): Field<ValueOf<S>> => nested(record(shape));

/** `count` elements, or as many as the message holds before a trailer of so many bytes. */
export function list<T>(count: Count | 'to-end', element: Field<T>, trailer = 0): Field<T[]> {
  return {
    kind: element.kind,
    isSigned: element.isSigned,
    members: element.members,
    elements: element,
    isList: true,
    size: typeof count === 'number' && element.size !== undefined ? count * element.size : undefined,
    wire: { node: 'list', count: count === 'to-end' ? undefined : count, trailer, element: member('element', element) },
  };
}

/** A list of objects that the wire has as one array for each property. `indexName` numbers them from 1. */
export function columns<const I extends string, S extends Record<string, Field<unknown>>>(
  count: number,
  indexName: I,
  shape: S,
): Field<(ValueOf<S> & { [K in I]?: number })[]> {
  const row: Layout<unknown> = record({ [indexName]: derived<number>('integer'), ...shape });
  return {
    kind: 'object',
    isList: true,
    members: row,
    size: row.size === undefined ? undefined : count * row.size,
    wire: { node: 'columns', count, indexName, columns: membersOf(shape) },
  };
}

/** A field that the dissector sets from what it knows; it takes no bytes. */
export const derived = <T>(kind: Kind, traits: Partial<Traits> = {}): Field<T | undefined> => ({
  kind,
  size: 0,
  wire: { node: 'derived' },
  ...traits,
});

/** A field worked out from those before it. */
export const computed = <T>(kind: Kind, compute: (fields: Fields, cursor: Cursor) => T): Field<T> => ({
  kind,
  size: 0,
  wire: { node: 'computed', compute },
});

/** Text that the layout itself implies. */
export const constant = <T extends string>(value: T): Field<T> => ({
  kind: 'text',
  size: 0,
  choices: [value],
  wire: { node: 'constant', value },
});

export const mapped = <T, U>(field: Field<T>, kind: Kind, convert: (value: T, cursor: Cursor) => U): Field<U> => ({
  ...(field as Field<never>),
  kind,
  wire: { node: 'mapped', inner: field.wire, convert },
});

/** A field that no other builder can describe. If it has members, it masks and traces them itself. */
export const custom = <T>(
  kind: Kind,
  read: (cursor: Cursor, into: Fields, name: string | number) => T,
  traits: Partial<Traits> = {},
): Field<T> => ({ kind, wire: { node: 'custom', read }, ...traits });

/** The `members` of a custom field. They are asked for only when needed, since that may load a library. */
export const declaredBy = (declare: (declare: Declare) => void): Layout<unknown> =>
  layoutOf({ node: 'declared', declare });

/**
 * Bit fields that share one integer, each given by its mask. `from` is what all bits clear stands
 * for, and `inPlace` leaves the bits unshifted.
 */
export function bits<
  S extends Record<string, readonly [mask: number, traits?: Partial<Traits> & { from?: number; inPlace?: boolean }]>,
>(word: Field<number>, parts: S): Layout<{ [K in keyof S as K extends `_${string}` ? never : K]: number }> {
  const members = Object.entries(parts).map(([name, [mask, { from = 0, inPlace = false, ...traits } = {}]]) => {
    const shift = inPlace ? 0 : 31 - Math.clz32(mask & -mask);
    return member(name, { ...word, ...traits, wire: { node: 'bits', word: word.wire, mask, shift, from } });
  });
  return layoutOf({ node: 'views', members }, word.size);
}

/** Several readings of the same bytes. Reading goes on after the last. */
export const views = <S extends Record<string, Field<unknown>>>(shape: S): Layout<ValueOf<S>> =>
  layoutOf({ node: 'views', members: membersOf(shape) }, Object.values(shape).at(-1)?.size);

/** Fields that are there only sometimes. */
export const when = <S extends Shape>(condition: Condition, shape: S): Layout<Partial<ValueOf<S>>> =>
  layoutOf({ node: 'when', condition, body: record(shape).root });

/** Fields that take exactly `length` bytes between them. */
export const region = <S extends Shape>(length: Count, shape: S): Layout<ValueOf<S>> =>
  layoutOf({ node: 'region', length, body: record(shape).root }, typeof length === 'number' ? length : undefined);

/** A field that an earlier offset field points at; offset 0 means absent. Reading goes on after it. */
export const pointedAt = <T>(offset: Count, field: Field<T>): Field<T | undefined> => ({
  ...field,
  size: undefined,
  offset,
});

/** Moves to where an offset field points, for what is read next. An offset of 0 is malformed. */
export const jumpTo = (offset: string): Layout<unknown> => layoutOf({ node: 'jump', offset });

/** Counts so many fields towards the limit for one message. */
export const tally = (fields: number): Layout<unknown> => layoutOf({ node: 'tally', fields }, 0);

/** Tells the registry which type of message has these fields. */
export const inMessage = <T>(type: string, { root, size }: Layout<T>): Layout<T> =>
  layoutOf({ node: 'message', type, body: root }, size);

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

/** The body that the field `tagName`, read earlier, selects. `unknown` is the body of every other number. */
export function variants<const T extends Table>(
  tagName: string,
  table: T,
  unknown: Shape | 'malformed' = { data: payload() },
): Variants<Variant<T> | { type: 'UNKNOWN'; data?: string }> {
  const cases = new Map<number, Layout<unknown>>(
    Object.entries(table).map(([key, [number, shape]]) => [number, inMessage(typeName(key), record(shape))]),
  );
  const otherwise = unknown === 'malformed' ? undefined : record(unknown);
  const sizeOf = (number: number): number | undefined => cases.get(number)?.size;
  return Object.assign(layoutOf<never>({ node: 'variants', tag: tagName, cases, otherwise }), { sizeOf });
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
  const sizeOf = (number: number): number | undefined => {
    const size = body.sizeOf(number);
    return size === undefined || head.size === undefined ? undefined : head.size + size;
  };
  return Object.assign(layoutOf<never>({ node: 'record', parts: [head.root, body.root] }), { sizeOf });
}

/** Guards a recursive reader against input that nests without end. */
export function checkDepth(depth: number): void {
  if (depth > LIMITS.nesting) throw new Malformed(`it nests deeper than the limit of ${LIMITS.nesting} levels`);
}
