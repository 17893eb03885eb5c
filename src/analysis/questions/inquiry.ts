import type { Message } from '../../core/message.js';
import type { Family, FamilyModel } from '../family.js';
import type { Model } from '../model.js';
import type { Vantage } from '../vantage.js';
import type { Identify } from './counted-cases.js';
import { Docket, Evidence } from './evidence.js';
import type { Question } from './question.js';
import { type Result, resultOf } from './result.js';

export type { Result };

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

interface Open {
  readonly question: Asked;
  /** Of the captures that have ended. */
  readonly pooled: Evidence;
  /** Of the one being read. */
  current: Evidence;
}

/** Puts questions to one capture after another, pooling the evidence. */
export class Inquiry {
  private readonly files: string[] = [];
  private readonly open: readonly Open[];
  private readonly seeing: readonly Open[];
  private vantage: Vantage | undefined = undefined;

  constructor(questions: readonly Asked[]) {
    this.open = questions.map((question) => {
      const docket = new Docket(question.about);
      return { question, pooled: new Evidence(docket), current: new Evidence(docket) };
    });
    this.seeing = this.open.filter(({ question }) => question.see);
  }

  /** The model of the capture before must be finished. `identify` lets a case in several captures count once. */
  watch(model: Model, file: string, identify?: Identify): void {
    this.endCapture();
    this.files.push(file);
    this.vantage = model.vantage;
    for (const { question, pooled, current } of this.open) {
      pooled.beginCapture(this.files.length - 1, identify);
      if (question.family) question.watch?.(model.of(question.family), current);
    }
  }

  message(message: Message): void {
    for (const { question, current } of this.seeing) question.see?.(message, current);
  }

  /** Once the last model is finished. */
  results(): Result[] {
    this.endCapture();
    return this.open.map(({ question, pooled }) => resultOf(question, question.family?.key, pooled, this.files));
  }

  private endCapture(): void {
    const { vantage } = this;
    if (!vantage) return;
    this.vantage = undefined;
    for (const each of this.open) {
      each.pooled.endCapture(each.current, vantage);
      each.current = new Evidence(each.pooled.docket);
      for (const fact of each.pooled.facts) each.current.facts.add(fact);
    }
  }
}
