import { BRIEF, EVERYTHING, summaryText } from '../output/text/summary.js';
import { analyseCapture } from '../tasks/analyse.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function summary(
  file: string | undefined,
  options: CaptureOptions & { readonly format: string; readonly all?: boolean },
): Promise<number> {
  const job = new CommandJob(chooseInput(file, options.readFile), await Setup.from(options));
  const { outcome, summary, notices } = await analyseCapture(job, job.input);
  const output = new Output();
  if (outcome.wasRefused) return job.conclude(outcome);
  if (options.format === 'json') output.json(summary);
  else
    output.write(
      summaryText(summary, options.all ? EVERYTHING : BRIEF, await paletteFor(options.color), terminalWidth()),
    );
  await output.drain();
  return job.conclude(outcome, notices);
}
