import { UsageError } from '../core/errors.js';
import { nearest } from '../core/suggest.js';
import { listed } from '../core/text.js';
import { scrubText, scrubWarnings } from '../output/text/scrub.js';
import { ALL_KINDS, type PersonalKind } from '../tasks/scrub/identities/kinds.js';
import { scrubCapture } from '../tasks/scrub/scrub.js';
import { Setup } from '../tasks/setup.js';
import { leaveRoomWhileSmall } from './heap.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { Output, say } from './terminal.js';
import { tuneCompilerForPackets } from './v8.js';

export interface ScrubOptions extends CaptureOptions {
  readonly write: string;
  readonly keep?: string[];
  readonly blankPayloads?: boolean;
}

function kindNamed(word: string): PersonalKind {
  const kind = ALL_KINDS.find((each) => [word, `${word}s`].includes(each));
  if (kind) return kind;
  const suggestion = nearest(word, ALL_KINDS);
  throw new UsageError(
    `--keep: there is no kind "${word}"; ${suggestion ? `did you mean ${suggestion}?` : `there are ${listed(ALL_KINDS)}`}`,
  );
}

export async function scrub(files: readonly string[], options: ScrubOptions): Promise<number> {
  const kept = new Set(
    options.keep?.flatMap((list) => list.split(',')).map((word) => kindNamed(word.trim().toLowerCase())),
  );
  if (options.showSecrets)
    throw new UsageError('scrub prints no secret; to leave them in the file, use --keep secrets');
  const setup = await Setup.from({ ...options, showSecrets: true });
  const paths = chooseInputs(files, options.readFile);
  const output = new OutputFile(options.write, [...paths, ...(options.layout ?? [])]);
  const job = new CommandJob(paths, setup);
  leaveRoomWhileSmall();
  tuneCompilerForPackets(job.input.size, options.blankPayloads === false ? 4 : 3);
  job.input.isSkimmed = true;
  const { outcome, report } = await scrubCapture(job, await job.oneSource(), output, {
    kept,
    blanksPayloads: options.blankPayloads,
  });
  if (!report) return job.conclude(outcome);
  await output.commit();
  const changes = scrubText(report, output.path);
  if (output.isStandardOutput) process.stderr.write(changes);
  else {
    const terminal = new Output();
    terminal.prose(changes);
    await terminal.drain();
  }
  for (const warning of scrubWarnings(report)) say(warning, 'warning');
  return job.conclude(outcome);
}
