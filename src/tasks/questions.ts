import type { Analysis } from '../analysis/analysis.js';
import { Model } from '../analysis/model.js';
import { type Asked, Inquiry, questionsOf, type Result, testedQuestionsOf } from '../analysis/questions/inquiry.js';
import { ownClaim } from '../analysis/questions/own-claim.js';
import { UsageError } from '../core/errors.js';
import type { Notice } from '../core/notice.js';
import { didYouMean } from '../core/suggest.js';
import { FAMILIES } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import { withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { PacketIdentities } from './packet-identities.js';
import { type Job, type Outcome, Reading } from './reading.js';
import type { Setup } from './setup.js';

export interface QuestionChoice {
  /** Ids, or starts of ids. */
  readonly id?: readonly string[] | undefined;
  /** Also the questions that have no test. */
  readonly all?: boolean | undefined;
  /** A claim of your own, as two display filters: every message that passes `given` also passes `expect`. */
  readonly given?: string | undefined;
  readonly expect?: string | undefined;
}

/** A whole id picks only itself, although it may be the start of another. */
function pick(prefix: string, questions: readonly Asked[]): readonly Asked[] {
  const exact = questions.filter(({ id }) => id === prefix);
  const picked = exact.length > 0 ? exact : questions.filter(({ id }) => id.startsWith(prefix));
  if (picked.length > 0) return picked;
  const ids = questions.map(({ id }) => id);
  throw new UsageError(
    `--id: no question starts with "${prefix}"${didYouMean(prefix, ids) || '; playshark questions --all lists them'}`,
  );
}

async function choose({ id, all, given, expect }: QuestionChoice, setup: Setup): Promise<readonly Asked[]> {
  const questions = questionsOf(FAMILIES);
  const picked = [...new Set(id?.flatMap((prefix) => pick(prefix, questions)))];
  if (given === undefined && expect === undefined) return id ? picked : all ? questions : testedQuestionsOf(FAMILIES);
  if (given === undefined || expect === undefined)
    throw new UsageError('--given and --expect go together: the messages to test, and what must hold in them');
  const [cases, claim] = [await setup.filter(given, '--given'), await setup.filter(expect, '--expect')];
  return [ownClaim(`Where ${given}, then ${expect}.`, cases, claim), ...picked];
}

/** Gives each message to a model, or an analysis, and then to the questions that watch it. */
export const withInquiry = (model: Model | Analysis, inquiry: Inquiry): Listener =>
  withAnalysis(model, { message: (message) => inquiry.message(message) });

/** Puts questions to one capture after another, pooling the evidence. */
export class Questioning {
  /** The keys of the families that the captures hold. */
  readonly families = new Set<string>();

  private constructor(
    private readonly inquiry: Inquiry,
    private readonly isPooled: boolean,
  ) {}

  /** `isPooled` is false if there will be one capture, which saves looking for cases that are in two. */
  static async from(choice: QuestionChoice, setup: Setup, isPooled = true): Promise<Questioning> {
    return new Questioning(new Inquiry(await choose(choice, setup)), isPooled);
  }

  /** `name` stands beside this capture's frames in the results. */
  async ask(job: Job, source: ByteSource, name: string): Promise<{ outcome: Outcome; notices: readonly Notice[] }> {
    const model = new Model(FAMILIES);
    const identities = this.isPooled ? new PacketIdentities() : undefined;
    this.inquiry.watch(model, name, identities?.of);
    const plan = identities ? { onPacket: identities.add } : {};
    const outcome = await new Reading(job, source, plan, withInquiry(model, this.inquiry)).read();
    const notices = model.finish(outcome.totals);
    for (const { key } of model.familiesSeen) this.families.add(key);
    return { outcome, notices };
  }

  results(): Result[] {
    return this.inquiry.results();
  }
}
