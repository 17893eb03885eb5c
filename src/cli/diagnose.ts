import { isFault } from '../analysis/findings.js';
import { diagnosisOfFilesText } from '../output/text/diagnosis.js';
import { Setup } from '../tasks/setup.js';
import { analyseFiles } from '../tasks/several/analyse.js';
import { EXIT } from './exit.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function diagnose(
  files: readonly string[],
  options: CaptureOptions & { readonly format: string; readonly check?: boolean },
): Promise<number> {
  const job = new CommandJob(chooseInputs(files, options.readFile), await Setup.from(options));
  // Choosing a player takes a whole pass of its own first.
  const mayBeLive = job.inputs.length === 1 && job.input.isLive && !job.setup.isFocused;
  const { outcome, diagnosis } = mayBeLive
    ? await (await import('./live.js')).diagnoseLive(job, job.input, options)
    : await analyseFiles(job, job.sources);
  const output = new Output();
  if (outcome.wasRefused) return job.conclude(outcome);
  if (options.format === 'json') output.json(diagnosis);
  else output.prose(diagnosisOfFilesText(diagnosis, await paletteFor(options.color), terminalWidth()));
  await output.drain();
  // The notices are among the findings.
  const status = job.conclude(outcome, []);
  return status === EXIT.ok && options.check && diagnosis.findings.some(isFault) ? EXIT.check : status;
}
