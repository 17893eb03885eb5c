import type { Diagnosis } from '../diagnosis.js';
import type { Profile } from './profile.js';

export type SideName = 'A' | 'B';

/** One of the two sessions, once it has been read. */
export interface Session {
  readonly name: SideName;
  readonly families: readonly { readonly key: string; readonly title: string }[];
  readonly diagnosis: Diagnosis;
  readonly profile: Profile;
}

/** What one capture shows of a subject. */
export interface Shown {
  readonly value: string;
  readonly frames: readonly number[];
}

export interface Difference {
  readonly kind: 'family' | 'step' | 'finding' | 'option' | 'port' | 'message' | 'size' | 'timing';
  readonly subject: string;
  /** Null where that capture has nothing on the subject. */
  readonly a: Shown | null;
  readonly b: Shown | null;
  /** All of it as a sentence. */
  readonly message: string;
}

export type Pair<T> = readonly [a: T, b: T];

export const both = <T, U>([a, b]: Pair<T>, change: (each: T) => U): Pair<U> => [change(a), change(b)];

export function difference(kind: Difference['kind'], subject: string, [a, b]: Pair<Shown | undefined>): Difference {
  const sides = [a && `${a.value} in A`, b && `${b.value} in B`].filter(Boolean);
  const message = `${subject}: ${sides.join(', but ')}${a && b ? '' : ' only'}.`;
  return { kind, subject, a: a ?? null, b: b ?? null, message };
}
