import type { Field } from '../core/field.js';
import * as scalars from '../schema/scalars.js';

const { scalar, jsonFloat } = scalars;

export type Endian = 'le' | 'be';
type Reader = (bytes: Buffer, at: number) => unknown;

function numbers(endian: Endian): [string, Field<unknown>][] {
  const order = endian === 'le' ? 'LE' : 'BE';
  const float =
    (name: 'readFloat' | 'readDouble'): Reader =>
    (bytes, at) =>
      jsonFloat(bytes[`${name}${order}`](at));
  return [
    ...[1, 2, 3, 4].flatMap((size): [string, Field<unknown>][] => [
      [`u${8 * size}`, scalar('integer', size, (bytes, at) => bytes[`readUInt${order}`](at, size))],
      [`i${8 * size}`, scalar('integer', size, (bytes, at) => bytes[`readInt${order}`](at, size))],
    ]),
    ['u64', scalar('int64', 8, (bytes, at) => String(bytes[`readBigUInt64${order}`](at)))],
    ['i64', scalar('int64', 8, (bytes, at) => String(bytes[`readBigInt64${order}`](at)))],
    ['f32', scalar('float', 4, float('readFloat'))],
    ['f64', scalar('float', 8, float('readDouble'))],
  ];
}

/** The types of a fixed size, in a layout whose plain numbers are `endian`. */
const fixedTypes = (endian: Endian): ReadonlyMap<string, Field<unknown>> =>
  new Map([
    ...numbers(endian),
    ...(['le', 'be'] as const).flatMap((order) =>
      numbers(order).flatMap(([name, field]): [string, Field<unknown>][] =>
        field.size === 1 ? [] : [[name + order, field]],
      ),
    ),
    ['bool', scalar('boolean', 1, (bytes, at) => bytes[at] !== 0)],
    ['mac', scalars.mac],
    ['ipv4', scalars.ipv4],
    ['guid', scalars.guid],
    ['cstring', scalars.terminatedText],
  ]);

export const FIXED_TYPES = { le: fixedTypes('le'), be: fixedTypes('be') };

const utf16 = (size: scalars.Count): Field<string> =>
  scalars.sized('text', size, (bytes, start, end) => bytes.toString('utf16le', start, end).split('\0', 1)[0] as string);

/** The types that take a `size`. */
export const SIZED_TYPES: ReadonlyMap<string, (size: scalars.Count) => Field<unknown>> = new Map([
  ['bytes', scalars.bytes],
  ['text', scalars.text],
  ['ansi', scalars.ansiText],
  ['utf16', utf16],
  ['padding', scalars.padding],
  ['payload', scalars.payload],
]);
