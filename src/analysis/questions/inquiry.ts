import type { Message } from '../../core/message.js';
import { counted, grouped } from '../../core/text.js';
import type { Family, FamilyModel } from '../family.js';
import type { Model } from '../model.js';
import { Evidence, type Sighting } from './evidence.js';
import { everyCase } from './measures.js';
import type { Question, Status, Verdict } from './question.js';

/** A question as it is asked: a family's, or a user's own. */
export interface Asked extends Question<FamilyModel> {
  readonly family?: Family;
}

/** Those with a test come first, and last those that no capture can settle. */
export function questionsOf(families: readonly Family[]): Asked[] {
  const group = ({ standing }: Asked): number => [undefined, 'untested', 'unsettleable'].indexOf(standing);
  return families
    .toSorted((a, b) => a.key.localeCompare(b.key))
    .flatMap((family) => family.questions.map((question) => ({ ...question, family })))
    .sort((a, b) => group(a) - group(b));
}

export const testedQuestionsOf = (families: readonly Family[]): Asked[] =>
  questionsOf(families).filter(({ standing }) => !standing);

export const CAVEAT =
  'A verdict holds only for the programs that were recorded: a reimplementation or a constructed capture says nothing of the original.';

export interface Result {
  readonly id: string;
  readonly status: Status;
  readonly family: string | undefined;
  readonly claim: string;
  readonly verdict: Verdict;
  readonly answer: string;
  readonly cases: number;
  readonly counterexamples: number;
  /** The counter-examples if there are any, or else a few of the cases. */
  readonly frames: readonly number[];
  /** The file of each frame. */
  readonly files: readonly string[];
  readonly needs: string;
  readonly table?: { readonly head: readonly string[]; readonly rows: readonly (readonly (string | number)[])[] };
}

type Test = (message: Message) => boolean;

/** A user's own claim: every message that passes `given` also passes `expected`. */
export const ownClaim = (claim: string, given: Test, expected: Test): Asked => ({
  id: 'custom',
  status: 'needed',
  claim,
  needs: 'No message passes --given; record some that do.',
  see(message, evidence) {
    // A field that the capture cut off is no counter-example.
    if (message.missing === 0 && given(message)) evidence.check(expected(message), message.frame);
  },
  judge: everyCase(({ cases, counterexamples }) =>
    counterexamples > 0
      ? `it fails in ${grouped(counterexamples)} of ${counted(cases, 'message')}`
      : `it holds in ${counted(cases, 'message')}`,
  ),
});

/** Puts questions to one capture after another, pooling the evidence. */
export class Inquiry {
  private readonly files: string[] = [];
  private readonly open: readonly { readonly question: Asked; readonly evidence: Evidence }[];
  private readonly seeing: typeof this.open;

  constructor(questions: readonly Asked[]) {
    this.open = questions.map((question) => ({ question, evidence: new Evidence() }));
    this.seeing = this.open.filter(({ question }) => question.see);
  }

  watch(model: Model, file: string): void {
    this.files.push(file);
    for (const { question, evidence } of this.open) {
      evidence.file = this.files.length - 1;
      if (question.family) question.watch?.(model.of(question.family), evidence);
    }
  }

  message(message: Message): void {
    for (const { question, evidence } of this.seeing) question.see?.(message, evidence);
  }

  /** A frame as the output names it: with its file, if there are several. */
  private name({ file, frame }: Sighting): string {
    return this.files.length > 1 ? `${this.files[file]}:${frame}` : `${frame}`;
  }

  results(): Result[] {
    return this.open.map(({ question: { id, status, claim, needs, columns, judge, family }, evidence }) => {
      const { verdict = 'inconclusive', answer = '', rows } = judge?.(evidence) ?? {};
      const { cases, counterexamples } = evidence;
      const sightings = (counterexamples > 0 ? evidence.against : evidence.examples).toSorted(
        (a, b) => a.file - b.file || a.frame - b.frame,
      );
      const table = rows
        ? { head: columns ?? [], rows }
        : {
            head: [...(columns ?? []), 'cases', 'first frame'],
            rows: evidence.rows.map(({ cells, count, first }) => [...cells, count, this.name(first)]),
          };
      return {
        id,
        status,
        family: family?.key,
        claim,
        verdict,
        answer,
        cases,
        counterexamples,
        frames: sightings.map(({ frame }) => frame),
        files: sightings.map(({ file }) => this.files[file] ?? ''),
        needs: verdict === 'inconclusive' ? needs : '',
        ...(table.rows.length > 0 && { table }),
      };
    });
  }
}
