import { Analysis } from '../analysis/analysis.js';
import { isFault } from '../analysis/findings.js';
import { FAMILIES } from '../dissectors/index.js';
import { diagnosisText } from '../output/text/diagnosis.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { Reading } from './reading.js';
import { Output, paletteFor, terminalWidth } from './terminal.js';

export async function diagnose(
  file: string | undefined,
  options: CaptureOptions & { readonly format: string; readonly check?: boolean },
): Promise<number> {
  const analysis = new Analysis(FAMILIES);
  const reading = new Reading(chooseInput(file, options.readFile), await Setup.from(options), {}, analysis);
  const { diagnosis } = analysis.finish((await reading.read()).totals);
  const output = new Output();
  if (reading.wasRefused) return reading.conclude();
  if (options.format === 'json') output.json(diagnosis);
  else output.write(diagnosisText(diagnosis, await paletteFor(options.color), terminalWidth()));
  await output.drain();
  // The notices are among the findings.
  const status = reading.conclude({ notices: [] });
  return status === EXIT.ok && options.check && diagnosis.findings.some(isFault) ? EXIT.check : status;
}
