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
  /** Of a length that counts records, the size of one. */
  readonly unit?: number;
  /** Seven bits a byte, as in Protocol Buffers. */
  readonly varint?: boolean;
  /** Of a text: it is UTF-16LE. */
  readonly utf16?: boolean;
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
  knownId: 8.7,
  text: 7.6,
  sequence: 7,
  echo: 6.8,
  float: 5.8,
  steadyCounter: 5,
  jumpyFloat: 4.4,
  clock: 4,
  looseCounter: 3,
  quantity: 2,
  id: 1,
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

export const isSequence = ({ proposal }: Candidate): boolean =>
  proposal.kind === 'counter' || proposal.kind === 'timestamp';

export const overlap = (a: Spot, b: Spot): boolean => a.offset < b.offset + b.size && b.offset < a.offset + a.size;

/** The best candidates that overlap neither each other nor those already `chosen`. */
export function choose(candidates: readonly Candidate[], chosen: readonly Candidate[] = []): Candidate[] {
  const all = [...chosen];
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (!all.some(({ proposal }) => overlap(proposal, candidate.proposal))) all.push(candidate);
  }
  return all;
}

/**
 * Chooses twice. The bytes often leave a field's width and order open, so the second time
 * it counts to meet the neighbours' edges, and to share the byte order of the other fields.
 */
export function chooseInContext(
  candidates: readonly Candidate[],
  chosen: readonly Candidate[],
  width: number,
): Candidate[] {
  const first = choose(candidates, chosen);
  function fit({ proposal }: Candidate): number {
    const others = first
      .filter((each) => each.score >= RANK.quantity && !overlap(each.proposal, proposal))
      .map((each) => each.proposal);
    const end = proposal.offset + proposal.size;
    const edges =
      Number(proposal.offset === 0 || others.some(({ offset, size }) => offset + size === proposal.offset)) +
      Number(end === width || others.some(({ offset }) => offset === end));
    const agreement = others
      .filter(({ kind }) => kind !== 'unknown')
      .reduce((sum, { endian }) => sum + (endian && proposal.endian ? (endian === proposal.endian ? 1 : -1) : 0), 0);
    return 0.02 * edges + (agreement < 0 ? 0 : 0.05 + 0.01 * Math.sign(agreement));
  }
  return choose(
    candidates.map((each) => ({ ...each, score: each.score + fit(each) })),
    chosen,
  );
}
