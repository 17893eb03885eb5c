import type { Field, Traits } from '../core/field.js';
import * as scalars from '../schema/scalars.js';

const { integer, integer64, float, sized } = scalars;

export type Endian = scalars.Endian;

export interface UserTraits extends Traits {
  /** The layout says `private: false`. */
  readonly isPublic?: true;
}

const numbers = (endian: Endian): [string, Field<unknown>][] => [
  ...[1, 2, 3, 4].flatMap((size): [string, Field<unknown>][] => [
    [`u${8 * size}`, integer(size, false, endian)],
    [`i${8 * size}`, integer(size, true, endian)],
  ]),
  ['u64', integer64(false, endian)],
  ['i64', integer64(true, endian)],
  ['f32', float(4, endian)],
  ['f64', float(8, endian)],
];

/** The types of a fixed size, in a layout whose plain numbers are `endian`. */
const fixedTypes = (endian: Endian): ReadonlyMap<string, Field<unknown>> =>
  new Map([
    ...numbers(endian),
    ...(['le', 'be'] as const).flatMap((order) =>
      numbers(order).flatMap(([name, field]): [string, Field<unknown>][] =>
        field.size === 1 ? [] : [[name + order, field]],
      ),
    ),
    ['bool', sized('boolean', 'bool', 1, (bytes, at) => bytes[at] !== 0)],
    ['mac', scalars.mac],
    ['ipv4', scalars.ipv4],
    ['guid', scalars.guid],
    ['cstring', scalars.terminatedText],
  ]);

export const FIXED_TYPES = { le: fixedTypes('le'), be: fixedTypes('be') };

const utf16 = (size: scalars.Count): Field<string> =>
  sized(
    'text',
    'utf16le',
    size,
    (bytes, start, end) => bytes.toString('utf16le', start, end).split('\0', 1)[0] as string,
  );

/** The types that take a `size`. */
export const SIZED_TYPES: ReadonlyMap<string, (size: scalars.Count) => Field<unknown>> = new Map([
  ['bytes', scalars.bytes],
  ['text', scalars.text],
  ['ansi', scalars.ansiText],
  ['utf16', utf16],
  ['padding', scalars.padding],
  ['payload', scalars.payload],
]);
