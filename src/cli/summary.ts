import { Analysis } from '../analysis/analysis.js';
import { FAMILIES } from '../dissectors/index.js';
import { BRIEF, EVERYTHING, summaryText } from '../output/text/summary.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { Reading } from './reading.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function summary(
  file: string | undefined,
  options: CaptureOptions & { readonly format: string; readonly all?: boolean },
): Promise<number> {
  const analysis = new Analysis(FAMILIES);
  const reading = new Reading(chooseInput(file, options.readFile), await Setup.from(options), {}, analysis);
  const { summary, notices } = analysis.finish((await reading.read()).totals);
  const output = new Output();
  if (reading.wasRefused) return reading.conclude();
  if (options.format === 'json') output.json(summary);
  else
    output.write(
      summaryText(summary, options.all ? EVERYTHING : BRIEF, await paletteFor(options.color), terminalWidth()),
    );
  await output.drain();
  return reading.conclude({ notices });
}
