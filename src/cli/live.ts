import { PLAIN } from '../output/palette.js';
import { updateText } from '../output/text/live.js';
import type { Analysed } from '../tasks/analyse.js';
import type { ByteSource } from '../tasks/io.js';
import type { Job } from '../tasks/reading.js';
import { watchCapture } from '../tasks/watch.js';
import { type ColourChoice, paletteFor, say, standardOutput, terminalWidth } from './terminal.js';

/** Reads a pipe, and prints what becomes known. With JSON that goes to standard error, so the output stays one value. */
export async function diagnoseLive(
  job: Job,
  source: ByteSource,
  { format, color }: { readonly format: string; readonly color: ColourChoice },
): Promise<Analysed> {
  const isText = format === 'text';
  const palette = isText ? await paletteFor(color) : PLAIN;
  let hasUpdated = false;
  const analysed = await watchCapture(job, source, async (update) => {
    if (!hasUpdated) say('watching; Ctrl-C gives the whole diagnosis');
    hasUpdated = true;
    (isText ? standardOutput : process.stderr).write(updateText(update, palette, terminalWidth()));
    await standardOutput.drain();
  });
  if (hasUpdated && isText) standardOutput.write(`\n${palette.faint('The whole capture')}\n`);
  return analysed;
}
