import { isFault } from '../analysis/findings.js';
import { diagnosisText } from '../output/text/diagnosis.js';
import { analyseCapture } from '../tasks/analyse.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { chooseInput } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function diagnose(
  file: string | undefined,
  options: CaptureOptions & { readonly format: string; readonly check?: boolean },
): Promise<number> {
  const job = new CommandJob(chooseInput(file, options.readFile), await Setup.from(options));
  const { outcome, diagnosis } = await analyseCapture(job, job.input);
  const output = new Output();
  if (outcome.wasRefused) return job.conclude(outcome);
  if (options.format === 'json') output.json(diagnosis);
  else output.write(diagnosisText(diagnosis, await paletteFor(options.color), terminalWidth()));
  await output.drain();
  // The notices are among the findings.
  const status = job.conclude(outcome, []);
  return status === EXIT.ok && options.check && diagnosis.findings.some(isFault) ? EXIT.check : status;
}
