import type { Message } from '../../core/message.js';
import type { Family } from '../../core/protocol.js';
import { counted, grouped } from '../../core/text.js';
import type { Model } from '../model.js';
import { ADHOCCTL_QUESTIONS } from './adhocctl.js';
import { BLOODBORNE_QUESTIONS } from './bloodborne.js';
import { Evidence, type Sighting } from './evidence.js';
import { LOTR2_FRAME_QUESTIONS } from './lotr2-frames.js';
import { LOTR2_SESSION_QUESTIONS } from './lotr2-session.js';
import { MATCHING_QUESTIONS } from './matching.js';
import { everyCase } from './measures.js';
import { familyOf, type Question, type Status, type Verdict } from './question.js';
import { RELAY_QUESTIONS } from './relay.js';
import { SHADNET_QUESTIONS } from './shadnet.js';
import { SONY_QUESTIONS } from './sony.js';
import { SUMMON_QUESTIONS } from './summon.js';
import { UNSETTLEABLE, UNTESTED } from './untested.js';

export const TESTED: readonly Question[] = [
  LOTR2_FRAME_QUESTIONS,
  LOTR2_SESSION_QUESTIONS,
  SONY_QUESTIONS,
  MATCHING_QUESTIONS,
  ADHOCCTL_QUESTIONS,
  RELAY_QUESTIONS,
  SHADNET_QUESTIONS,
  BLOODBORNE_QUESTIONS,
  SUMMON_QUESTIONS,
].flat();

export const ALL_QUESTIONS: readonly Question[] = [...TESTED, ...UNTESTED, ...UNSETTLEABLE];

export const CAVEAT =
  'A verdict holds only for the programs that were recorded: a reimplementation or a constructed capture says nothing of the original.';

export interface Result {
  readonly id: string;
  readonly status: Status;
  readonly family: Family | undefined;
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
export const ownClaim = (claim: string, given: Test, expected: Test): Question => ({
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
  private readonly open: readonly { readonly question: Question; readonly evidence: Evidence }[];
  private readonly seeing: typeof this.open;

  constructor(questions: readonly Question[]) {
    this.open = questions.map((question) => ({ question, evidence: new Evidence() }));
    this.seeing = this.open.filter(({ question }) => question.see);
  }

  watch(model: Model, file: string): void {
    this.files.push(file);
    for (const { question, evidence } of this.open) {
      evidence.file = this.files.length - 1;
      question.watch?.(model, evidence);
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
    return this.open.map(({ question: { id, status, claim, needs, columns, judge, see }, evidence }) => {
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
        family: see ? undefined : familyOf(id),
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
