import type { Endian, Sample, Spot } from './samples.js';

export type FieldKind =
  | 'constant'
  | 'enum'
  | 'counter'
  | 'timestamp'
  | 'length'
  | 'checksum'
  | 'float'
  | 'text'
  | 'id'
  | 'declared'
  | 'unknown';

/** One field of a proposed structure. A negative offset counts from the payload's end. */
export interface Proposal extends Spot {
  readonly kind: FieldKind;
  readonly endian?: Endian | undefined;
  readonly evidence: string;
  /** Of a declared field, the name that its layout gives it. */
  readonly name?: string;
  /** It runs to the payload's end, or to the fields there; `size` is then the largest seen. */
  readonly variable?: boolean;
  readonly value?: string;
  readonly values?: readonly number[];
  readonly step?: number;
  /** Ticks a second. */
  readonly rate?: number;
  /** The offset of the other side's counter that this field repeats. */
  readonly echoes?: number;
  readonly algorithm?: string;
  /** From an offset up to another, which is negative or 0 when it counts from the end. */
  readonly covers?: readonly [number, number];
}

/** Where proposals overlap, the more telling kind of evidence wins. */
export const RANK = {
  given: 20,
  checksum: 11,
  length: 10,
  date: 9.8,
  knownClock: 9,
  knownId: 8.5,
  text: 8,
  sequence: 7,
  echo: 6.5,
  float: 6,
  steadyCounter: 5,
  clock: 4,
  looseCounter: 3,
  id: 2,
};

export interface Candidate {
  readonly proposal: Proposal;
  /** A rank, plus a fraction that breaks ties. */
  readonly score: number;
  /** The samples that bear it out, where not all do. */
  readonly supporters?: ReadonlySet<Sample>;
}

/** Fields are usually aligned, and little-endian. */
export const tidiness = ({ offset, size, endian }: Spot): number =>
  (offset % (size === 3 ? 4 : size) === 0 ? 0.02 : 0) + (endian === 'be' ? 0 : 0.005);

const overlap = (a: Spot, b: Spot): boolean => a.offset < b.offset + b.size && b.offset < a.offset + a.size;

/** The best candidates that overlap neither each other nor those already `chosen`. */
export function choose(candidates: readonly Candidate[], chosen: readonly Candidate[] = []): Candidate[] {
  const all = [...chosen];
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (!all.some(({ proposal }) => overlap(proposal, candidate.proposal))) all.push(candidate);
  }
  return all;
}
