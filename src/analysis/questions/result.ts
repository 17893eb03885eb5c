import type { FileFrame } from '../../core/file-frame.js';
import { counted } from '../../core/text.js';
import type { Evidence } from './evidence.js';
import type { Question, Ruling, Status, Verdict } from './question.js';
import { isGuess } from './structure.js';
import { inOrder, type Sighting } from './tally.js';

export interface Frames {
  readonly frames: readonly number[];
  /** The file of each frame. */
  readonly files: readonly string[];
}

/** Its own frames are the counter-examples if there are any, or else a few of the cases. */
export interface Result extends Frames {
  readonly id: string;
  readonly status: Status;
  readonly family: string | undefined;
  readonly claim: string;
  /** The programs that the claim is about, if several speak the protocol. */
  readonly about?: readonly string[];
  readonly verdict: Verdict;
  readonly answer: string;
  /** For and against, without those that were set aside. */
  readonly cases: number;
  readonly counterexamples: number;
  /** A few of the cases for it. */
  readonly examples: Frames;
  /** Every file that gave a case. */
  readonly captures: readonly string[];
  /** What the cases were seen on, as far as the captures show it. */
  readonly programs: readonly string[];
  /** `against` is how many of the cases would have been counter-examples. */
  readonly setAside: readonly (Frames & {
    readonly reason: string;
    readonly cases: number;
    readonly against: number;
  })[];
  readonly needs: string;
  readonly table?: {
    readonly head: readonly string[];
    readonly rows: readonly (readonly (string | number)[])[];
    /** Of several files: what the last cell of each row names. */
    readonly evidence?: readonly FileFrame[];
  };
}

type Judged = Omit<Question<never>, 'watch'>;

/** How many cases against the claim were set aside without being explained. */
function unexplained({ uncounted, cases }: Evidence): number {
  const against = (kind: string): number =>
    [...uncounted.values()].reduce((sum, each) => sum + (each.kind === kind ? each.against : 0), 0);
  // Loss is no explanation for most of the cases.
  return against('open') + (against('explained') >= cases ? against('explained') : 0);
}

/** The judge's ruling, held to the rules that every question shares. */
function rule({ judge }: Judged, evidence: Evidence, shown: Evidence): Ruling {
  const ruling = judge?.(shown) ?? { verdict: 'inconclusive', answer: '' };
  const { verdict, answer } = ruling;
  if (shown !== evidence)
    return { ...ruling, verdict: 'inconclusive', answer: `seen on a program that is not identified: ${answer}` };
  if (verdict !== 'confirmed' && verdict !== 'answered' && verdict !== 'consistent') return ruling;
  if (isGuess(evidence)) return { ...ruling, verdict: 'inconclusive', answer: `a guess: ${answer}` };
  const doubts = unexplained(evidence);
  if (doubts === 0) return ruling;
  return {
    ...ruling,
    verdict: verdict === 'answered' || doubts > evidence.cases ? 'inconclusive' : 'consistent',
    answer: `${answer}; but ${counted(doubts, 'case')} against it could not be judged`,
  };
}

export function resultOf(
  question: Judged,
  family: string | undefined,
  evidence: Evidence,
  names: readonly string[],
): Result {
  const { id, status, claim, about, needs, columns = [] } = question;
  const { cases, counterexamples, docket } = evidence;
  const shown = cases === 0 && docket.observed.cases > 0 ? docket.observed : evidence;
  const { verdict, answer, rows } = rule(question, evidence, shown);
  const framesOf = (sightings: readonly Sighting[]): Frames => {
    const sorted = sightings.toSorted(inOrder);
    return { frames: sorted.map(({ frame }) => frame), files: sorted.map(({ file }) => names[file] ?? '') };
  };
  const named = ({ file, frame }: Sighting): string => (names.length > 1 ? `${names[file]}:${frame}` : `${frame}`);
  const table = rows
    ? { head: columns, rows }
    : {
        head: [...columns, 'cases', 'first frame'],
        rows: shown.rows.map(({ cells, count, first }) => [...cells, count, named(first)]),
        ...(names.length > 1 && {
          evidence: shown.rows.map(({ first }) => ({ file: names[first.file] ?? '', frame: first.frame })),
        }),
      };
  return {
    id,
    status,
    family,
    claim,
    ...(about && { about }),
    verdict,
    answer,
    cases,
    counterexamples,
    ...framesOf(counterexamples > 0 ? evidence.against : evidence.examples),
    examples: framesOf(evidence.examples),
    captures: [...evidence.files].map((file) => names[file] ?? ''),
    programs: [...shown.programs].sort(),
    setAside: [...evidence.uncounted.values()].map(({ reason, cases, against, sightings }) => ({
      reason,
      cases,
      against,
      ...framesOf(sightings),
    })),
    needs: verdict === 'inconclusive' ? needs : '',
    ...(table.rows.length > 0 && { table }),
  };
}
