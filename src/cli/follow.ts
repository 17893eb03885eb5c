import { devNull } from 'node:os';
import { UsageError } from '../core/errors.js';
import { counted, grouped } from '../core/text.js';
import { PLAIN } from '../output/palette.js';
import { rawWarnings } from '../output/text/follow.js';
import { type FollowChoice, followCapture } from '../tasks/follow/follow.js';
import { MOST_STREAMS } from '../tasks/follow/streams.js';
import type { ByteSink } from '../tasks/io.js';
import { Setup } from '../tasks/setup.js';
import { collectAfterWriting } from './heap.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { isStandardOutput, statOf } from './paths.js';
import { paletteFor, say, standardOutput } from './terminal.js';

export interface FollowOptions extends CaptureOptions, FollowChoice {
  readonly write?: string;
}

const printed: ByteSink = {
  write(bytes) {
    standardOutput.write(Buffer.from(bytes));
    collectAfterWriting(bytes.length);
  },
  drain: () => standardOutput.drain(),
};

function mayBeTerminal(path: string): boolean {
  if (isStandardOutput(path)) return process.stdout.isTTY;
  if (process.platform === 'win32') return /^(\\\\\.\\)?con(out\$|:)?$/i.test(path);
  return path !== devNull && statOf(path)?.isCharacterDevice() === true;
}

export async function follow(files: readonly string[], options: FollowOptions): Promise<number> {
  const { write = '-', format, color } = options;
  if (format === 'raw' && mayBeTerminal(write))
    throw new UsageError('raw bytes could take over a terminal; add -w FILE or a pipe, or use -T hex');
  const setup = await Setup.from(options);
  const paths = chooseInputs(files, options.readFile);
  const file = isStandardOutput(write) ? undefined : new OutputFile(write, [...paths, ...(options.layout ?? [])]);
  if (!file) standardOutput.exitWhenClosed();
  const job = new CommandJob(paths, setup);
  const palette = file ? PLAIN : await paletteFor(color);
  const { outcome, report } = await followCapture(job, await job.oneSource(), file ?? printed, options, palette);
  const { streams, chosen, copies, omitted } = report;
  if (outcome.wasRefused || job.signal.aborted) return job.conclude(outcome);

  if (file && streams.length > 0) {
    await file.commit();
    const bytes = streams.reduce((sum, stream) => sum + stream.bytes, 0);
    say(`wrote ${counted(bytes, 'byte')} of ${counted(streams.length, 'stream')} to ${write}`);
  }
  if (format === 'raw') for (const warning of streams.flatMap(rawWarnings)) say(warning, 'warning');
  else if (streams.some(({ masked }) => masked > 0))
    say('* stands for what may be secret; --show-secrets shows it', 'note');
  if (copies > 0)
    say(`left out ${counted(copies, 'copy', 'copies')} of payloads that were resent or passed on`, 'note');
  if (omitted > 0)
    say(`left out ${counted(omitted, 'payload')} past ${grouped(MOST_STREAMS)} streams; narrow the filter`, 'warning');
  if (streams.length === 0 && outcome.totals.messages > 0) {
    const reason =
      chosen === 0
        ? `none of the ${counted(outcome.totals.messages, 'message')} matches the filter`
        : `none of the ${counted(chosen, 'message')} chosen carries a game's payload${options.messages ? '' : '; --messages follows the messages themselves'}`;
    say(file ? `${write} was not written: ${reason}` : reason);
  }
  return job.conclude(outcome);
}
