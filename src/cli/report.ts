import { UsageError } from '../core/errors.js';
import { reportCapture, reportScrubbed } from '../tasks/report.js';
import { Setup } from '../tasks/setup.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

export async function report(
  files: readonly string[],
  options: CaptureOptions & { readonly output: string; readonly scrub?: boolean },
): Promise<number> {
  if (options.scrub && options.showSecrets) throw new UsageError('--scrub and --show-secrets exclude each other');
  const setup = await Setup.from(options);
  const paths = chooseInputs(files, options.readFile);
  const output = new OutputFile(options.output, [...paths, ...(options.layout ?? [])], { isDraftedLate: true });
  const job = new CommandJob(paths, setup);
  const { outcome, notices, isWritten } = options.scrub
    ? await reportScrubbed(job, await job.oneSource(), output)
    : await reportCapture(job, job.sources, output);
  if (!isWritten) return job.conclude(outcome);
  await output.commit();
  if (!output.isStandardOutput) say(`wrote ${options.output}`);
  return job.conclude(outcome, notices);
}
