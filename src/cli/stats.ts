import { filesText } from '../output/text/files.js';
import { ALL_STATS, BRIEF_STATS, statsText } from '../output/text/stats.js';
import { Setup } from '../tasks/setup.js';
import { measureFiles } from '../tasks/stats/several.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

const WIDEST = 80;

export async function stats(
  files: readonly string[],
  options: CaptureOptions & { readonly format: string; readonly all?: boolean },
): Promise<number> {
  const job = new CommandJob(chooseInputs(files, options.readFile), await Setup.from(options));
  const { outcome, stats, notices } = await measureFiles(job, job.sources);
  if (outcome.wasRefused) return job.conclude(outcome);
  const output = new Output();
  if (options.format === 'json') output.json(stats);
  else {
    const [palette, width] = [await paletteFor(options.color), Math.min(WIDEST, terminalWidth())];
    const limits = options.all ? ALL_STATS : BRIEF_STATS;
    output.write(filesText(stats, (part) => statsText(part, limits, palette, width), palette, width));
  }
  await output.drain();
  return job.conclude(outcome, notices);
}
