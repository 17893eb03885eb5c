import { basename } from 'node:path';
import { reportCapture } from '../tasks/report.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

export async function report(
  file: string | undefined,
  options: CaptureOptions & { readonly output: string },
): Promise<number> {
  const setup = await Setup.from(options);
  const path = chooseInput(file, options.readFile);
  const output = new OutputFile(options.output, [path, ...(options.layout ?? [])], { isDraftedLate: true });
  const job = new CommandJob(path, setup);
  const { outcome, notices, isWritten } = await reportCapture(job, job.input, output, basename(job.input.name));
  if (!isWritten) return job.conclude(outcome);
  await output.commit();
  if (!output.isStandardOutput) say(`wrote ${options.output}`);
  return job.conclude(outcome, notices);
}
