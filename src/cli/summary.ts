import { BRIEF, EVERYTHING, summaryOfFilesText } from '../output/text/summary.js';
import { Setup } from '../tasks/setup.js';
import { analyseFiles } from '../tasks/several/analyse.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function summary(
  files: readonly string[],
  options: CaptureOptions & { readonly format: string; readonly all?: boolean },
): Promise<number> {
  const job = new CommandJob(chooseInputs(files, options.readFile), await Setup.from(options));
  const { outcome, summary, notices } = await analyseFiles(job, job.sources);
  const output = new Output();
  if (outcome.wasRefused) return job.conclude(outcome);
  if (options.format === 'json') output.json(summary);
  else
    output.prose(
      summaryOfFilesText(summary, options.all ? EVERYTHING : BRIEF, await paletteFor(options.color), terminalWidth()),
    );
  await output.drain();
  return job.conclude(outcome, notices);
}
