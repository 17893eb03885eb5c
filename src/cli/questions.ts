import { basename } from 'node:path';
import { Model } from '../analysis/model.js';
import {
  type Asked,
  CAVEAT,
  Inquiry,
  ownClaim,
  questionsOf,
  testedQuestionsOf,
} from '../analysis/questions/inquiry.js';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { FAMILIES } from '../dissectors/index.js';
import { agendaText, type QuestionsView, questionsMarkdown, questionsText } from '../output/text/questions.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import type { CaptureOptions } from './options.js';
import { Reading } from './reading.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export interface QuestionsOptions extends CaptureOptions {
  readonly format: 'text' | 'json' | 'markdown';
  readonly id?: string[];
  readonly all?: boolean;
  readonly given?: string;
  readonly expect?: string;
  readonly check?: boolean;
}

const ALL_QUESTIONS = questionsOf(FAMILIES);

/** A whole id picks only itself, although it may be the start of another. */
function pick(prefix: string): readonly Asked[] {
  const exact = ALL_QUESTIONS.filter(({ id }) => id === prefix);
  const picked = exact.length > 0 ? exact : ALL_QUESTIONS.filter(({ id }) => id.startsWith(prefix));
  if (picked.length > 0) return picked;
  throw new UsageError(
    `--id: no question starts with "${prefix}"${
      didYouMean(
        prefix,
        ALL_QUESTIONS.map(({ id }) => id),
      ) || '; playshark questions --all lists them'
    }`,
  );
}

async function chooseQuestions({ id, all, given, expect }: QuestionsOptions, setup: Setup): Promise<readonly Asked[]> {
  const picked = [...new Set(id?.flatMap((list) => list.split(',')).flatMap(pick))];
  if (given === undefined && expect === undefined)
    return id ? picked : all ? ALL_QUESTIONS : testedQuestionsOf(FAMILIES);
  if (given === undefined || expect === undefined)
    throw new UsageError('--given and --expect go together: the messages to test, and what must hold in them');
  const [cases, claim] = [await setup.filter(given, '--given'), await setup.filter(expect, '--expect')];
  return [ownClaim(`Where ${given}, then ${expect}.`, cases.matches, claim.matches), ...picked];
}

export async function questions(files: readonly string[], options: QuestionsOptions): Promise<number> {
  const setup = await Setup.from(options);
  const inquiry = new Inquiry(await chooseQuestions(options, setup));
  const paths = [...new Set([...(options.readFile === undefined ? [] : [options.readFile]), ...files])];
  if (paths.length === 0 && options.given !== undefined) throw new UsageError('name a capture to test the claim on');
  const families = new Set<string>();
  const areNamesUnique = new Set(paths.map((path) => basename(path))).size === paths.length;
  let status: number = EXIT.ok;
  for (const path of paths) {
    const model = new Model(FAMILIES);
    inquiry.watch(model, path);
    const reading = new Reading(
      path,
      setup,
      {},
      {
        event: model.event,
        message(message) {
          model.message(message);
          inquiry.message(message);
        },
      },
    );
    status = Math.max(status, reading.conclude({ notices: model.finish((await reading.read()).totals) }));
    for (const { key } of model.familiesSeen) families.add(key);
    if (reading.wasRefused) return status;
    if (reading.input.wasInterrupted) break;
  }

  const results = inquiry.results();
  const output = new Output();
  const palette = await paletteFor(options.color);
  const view: QuestionsView = {
    results: areNamesUnique
      ? results.map((result) => ({ ...result, files: result.files.map((file) => basename(file)) }))
      : results,
    families,
    allFamilies: FAMILIES,
    isPooled: paths.length > 1,
    detail:
      options.id || options.given !== undefined ? 'evidence' : options.all || paths.length === 0 ? 'all' : 'short',
  };
  if (options.format === 'json') output.json({ questions: results, caveat: CAVEAT });
  else if (options.format === 'markdown') output.write(questionsMarkdown(view));
  else
    output.write(
      paths.length === 0 ? agendaText(view, palette, terminalWidth()) : questionsText(view, palette, terminalWidth()),
    );
  await output.drain();
  return status === EXIT.ok && options.check && results.some(({ verdict }) => verdict === 'refuted')
    ? EXIT.check
    : status;
}
