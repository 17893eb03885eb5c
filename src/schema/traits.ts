import type { Field, Names } from '../core/field.js';

export const named = <T>(field: Field<T>, names: Names): Field<T> & { names: Names } => ({ ...field, names });
export const flags = <T>(field: Field<T>, names: Names): Field<T> => ({ ...field, flags: names, hex: true });
export const hex = <T>(field: Field<T>): Field<T> => ({ ...field, hex: true });
export const measured = <T>(field: Field<T>, unit: string): Field<T> => ({ ...field, unit });

/** Adds a remark to the tree, leaving the record as it is. */
export const explained = <T>(field: Field<T>, explain: Names | ((value: T) => string | undefined)): Field<T> => ({
  ...field,
  explain: typeof explain === 'function' ? explain : (value: number) => explain[value],
});

/** Holds no secret and identifies nobody, so it is shown and `scrub` keeps it. */
export const harmless = <F extends Field<unknown>>(field: F): F => ({ ...field, privacy: 'harmless' });
export const secret = <T>(field: Field<T>): Field<T> => ({ ...field, privacy: 'secret' });
/** Nothing says what it holds, so it is masked, and `scrub` blanks it. */
export const unknown = <T>(field: Field<T>): Field<T> => ({ ...field, privacy: 'unknown' });
export const playerName = <T>(field: Field<T>): Field<T> => ({ ...field, privacy: 'name' });
export const chat = <T>(field: Field<T>): Field<T> => ({ ...field, privacy: 'chat' });

export function flagNames(value: number, names: Names): string[] {
  return Object.entries(names)
    .filter(([bit]) => (value & Number(bit)) !== 0)
    .map(([, name]) => name);
}
