import { UsageError } from '../core/errors.js';
import { comparisonText } from '../output/text/comparison.js';
import { type CompareInput, compareCaptures } from '../tasks/compare.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

type Input = CompareInput & { readonly job: CommandJob };

export async function compare(
  files: readonly string[],
  options: CaptureOptions & { readonly format: string },
): Promise<number> {
  const paths = [...(options.readFile ?? []), ...files];
  if (paths.length !== 2) throw new UsageError('name two captures, as in: playshark compare host.pcap guest.pcap');
  if (paths.every((path) => path === '-')) throw new UsageError('only one of the two captures can be standard input');
  const setup = await Setup.from(options);
  const inputs = paths.map((path): Input => {
    const job = new CommandJob(path, setup);
    return { job, source: job.input };
  });
  let status: number = EXIT.ok;
  const comparison = await compareCaptures(inputs as [Input, Input], ({ outcome, notices }, { job }) => {
    const { name } = job.input;
    const named = notices.map((notice) => ({ ...notice, message: `${name}: ${notice.message}` }));
    const silence = outcome.silence && `${name}: ${outcome.silence}`;
    status = Math.max(status, job.conclude({ ...outcome, silence }, named));
    return !outcome.wasRefused && !job.signal.aborted;
  });
  if (!comparison) return status;
  const output = new Output();
  const names = inputs.map(({ job }) => job.input.name);
  if (options.format === 'json') output.json(comparison);
  else output.write(comparisonText(comparison, names, await paletteFor(options.color), terminalWidth()));
  await output.drain();
  return status;
}
