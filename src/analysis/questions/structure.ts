import type { Frame } from '../../core/flow.js';
import { counted, listed } from '../../core/text.js';
import { type Group, inferStructure } from '../infer/infer.js';
import type { FieldKind, Proposal } from '../infer/proposal.js';
import { Sampler } from '../infer/samples.js';
import type { Docket, Evidence } from './evidence.js';
import type { Judge } from './question.js';

const MOST_SERIES = 128;
const BLOCK_SIZE = 32;
const MOST_BYTES_SAMPLED = 4 * 1024 * 1024;

const describe = ({ kind, offset, size, echoes }: Proposal): string =>
  `${echoes === undefined ? kind : 'echo'} at ${offset}+${size}`;

/** The evidence of a question about structure: samples, for the same inference as `playshark infer`. */
class Structure {
  private readonly series = new Map<string, Sampler>();
  private inferred: Group[] | undefined = undefined;

  sample(evidence: Evidence, label: string, bytes: Buffer, frame: Frame, sender: string, receiver: string): void {
    if (evidence.check(true, frame).isRepeat) return;
    if (!this.series.has(label) && this.series.size < MOST_SERIES) this.series.set(label, new Sampler(BLOCK_SIZE));
    const { file } = evidence;
    this.series
      .get(label)
      ?.add(bytes, frame.time, `${file} ${sender}`, `${file} ${receiver}`, MOST_BYTES_SAMPLED / this.series.size);
  }

  rows(): (string | number)[][] {
    return this.groups.map(({ name, count, note, fields }) => [
      name,
      count,
      note ??
        fields
          .filter(({ kind }) => kind !== 'unknown')
          .map(describe)
          .join(', '),
    ]);
  }

  /** The fields of some kinds, or else how much has any structure at all. */
  digest(kinds?: readonly FieldKind[]): string {
    const found = this.groups.flatMap(({ fields }) => fields.filter(({ kind }) => kinds?.includes(kind)));
    if (kinds) return listed([...new Set(found.map(describe))]);
    const structured = this.groups.filter(({ note }) => !note).length;
    return `structure only, for ${structured} of ${counted(this.groups.length, 'kind')} of payload`;
  }

  private get groups(): Group[] {
    this.inferred ??= [...this.series]
      .sort((a, b) => a[0].localeCompare(b[0], 'en', { numeric: true }))
      .flatMap(([label, sampler]) => inferStructure(label, sampler, () => undefined));
    return this.inferred;
  }
}

const structures = new WeakMap<Docket, Structure>();

export function structureOf({ docket }: Evidence): Structure {
  const structure = structures.get(docket) ?? new Structure();
  structures.set(docket, structure);
  return structure;
}

/** Whether a question has drawn on inference. Whatever its judge says, it is then not settled. */
export const isGuess = ({ docket }: Evidence): boolean => structures.has(docket);

/** What inference proposes is shown, as a guess. `kinds` are the fields that the question is after. */
export const guessed =
  (kinds?: readonly FieldKind[]): Judge =>
  (evidence) => {
    if (evidence.cases === 0) return { verdict: 'inconclusive', answer: '' };
    const structure = structureOf(evidence);
    const found = structure.digest(kinds);
    const none = `no ${kinds?.join(' or ')} was found, which proves nothing`;
    return { verdict: 'inconclusive', answer: found ? `a guess: ${found}` : none, rows: structure.rows() };
  };
