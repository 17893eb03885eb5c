import { UsageError } from '../core/errors.js';
import { comparisonText } from '../output/text/comparison.js';
import { compareSides, recordSide, type Side } from '../tasks/compare.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function compare(
  files: readonly string[],
  options: CaptureOptions & { readonly format: string },
): Promise<number> {
  const paths = [...(options.readFile ?? []), ...files];
  if (paths.length !== 2) throw new UsageError('name two captures, as in: playshark compare host.pcap guest.pcap');
  if (paths.every((path) => path === '-')) throw new UsageError('only one of the two captures can be standard input');
  const setup = await Setup.from(options);
  const jobs = paths.map((path) => new CommandJob(path, setup));
  const sides: Side[] = [];
  let status: number = EXIT.ok;
  for (const job of jobs) {
    const side = await recordSide(job, job.input);
    const { name } = job.input;
    const notices = side.notices.map((notice) => ({ ...notice, message: `${name}: ${notice.message}` }));
    const silence = side.outcome.silence && `${name}: ${side.outcome.silence}`;
    status = Math.max(status, job.conclude({ ...side.outcome, silence }, notices));
    if (side.outcome.wasRefused || job.signal.aborted) return status;
    sides.push(side);
  }
  const comparison = compareSides(...(sides as [Side, Side]));
  const output = new Output();
  const names = jobs.map(({ input }) => input.name);
  if (options.format === 'json') output.json(comparison);
  else output.write(comparisonText(comparison, names, await paletteFor(options.color), terminalWidth()));
  await output.drain();
  return status;
}
