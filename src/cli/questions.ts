import { basename } from 'node:path';
import { CAVEAT } from '../analysis/questions/inquiry.js';
import { UsageError } from '../core/errors.js';
import { FAMILIES } from '../dissectors/index.js';
import { agendaText, type QuestionsView, questionsMarkdown, questionsText } from '../output/text/questions.js';
import { type QuestionChoice, Questioning } from '../tasks/questions.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export interface QuestionsOptions extends CaptureOptions, QuestionChoice {
  readonly format: 'text' | 'json' | 'markdown';
  readonly check?: boolean;
}

export async function questions(files: readonly string[], options: QuestionsOptions): Promise<number> {
  const setup = await Setup.from(options);
  const id = options.id?.flatMap((list) => list.split(','));
  const paths = [...new Set([...(options.readFile ?? []), ...files])];
  const questioning = await Questioning.from({ ...options, id }, setup, paths.length > 1);
  if (paths.length === 0 && options.given !== undefined) throw new UsageError('name a capture to test the claim on');
  const areNamesUnique = new Set(paths.map((path) => basename(path))).size === paths.length;
  let status: number = EXIT.ok;
  for (const path of paths) {
    const job = new CommandJob(path, setup);
    const { outcome, notices } = await questioning.ask(job, job.input, path);
    status = Math.max(status, job.conclude(outcome, notices));
    if (outcome.wasRefused) return status;
    if (outcome.wasInterrupted) break;
  }

  const results = questioning.results();
  const output = new Output();
  const palette = await paletteFor(options.color);
  const view: QuestionsView = {
    results,
    nameOf: (path) => (areNamesUnique ? basename(path) : path),
    families: questioning.families,
    allFamilies: FAMILIES,
    isPooled: paths.length > 1,
    detail:
      options.id || options.given !== undefined ? 'evidence' : options.all || paths.length === 0 ? 'all' : 'short',
  };
  if (options.format === 'json') output.json({ questions: results, caveat: CAVEAT });
  else if (options.format === 'markdown') output.write(questionsMarkdown(view));
  else
    output.prose(
      paths.length === 0 ? agendaText(view, palette, terminalWidth()) : questionsText(view, palette, terminalWidth()),
    );
  await output.drain();
  return status === EXIT.ok && options.check && results.some(({ verdict }) => verdict === 'refuted')
    ? EXIT.check
    : status;
}
