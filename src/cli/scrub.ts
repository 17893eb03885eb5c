import { UsageError } from '../core/errors.js';
import { nearest } from '../core/suggest.js';
import { listed } from '../core/text.js';
import { ALL_KINDS, type PersonalKind } from '../tasks/scrub/kinds.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { Scrubbing } from './scrub-passes.js';
import { Output, say } from './terminal.js';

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

export async function scrub(file: string | undefined, options: ScrubOptions): Promise<number> {
  const kept = new Set(
    options.keep?.flatMap((list) => list.split(',')).map((word) => kindNamed(word.trim().toLowerCase())),
  );
  if (options.showSecrets)
    throw new UsageError('scrub prints no secret; to leave them in the file, use --keep secrets');
  const setup = await Setup.from({ ...options, showSecrets: true });
  const path = chooseInput(file, options.readFile);
  const output = new OutputFile(options.write, [path, ...(options.layout ?? [])]);
  const scrubbing = new Scrubbing(setup, output, kept, options.blankPayloads !== false);
  const first = await scrubbing.learn(path);
  if (first.wasRefused || first.input.wasInterrupted) return first.conclude();
  for (const reading of scrubbing.passes(first)) {
    await reading.read();
    if (reading.input.wasInterrupted) return EXIT.interrupted;
  }
  const differences = await scrubbing.readBack();
  if (!differences) return EXIT.interrupted;
  await output.commit();
  if (output.isStandardOutput) process.stderr.write(scrubbing.changes);
  else {
    const terminal = new Output();
    terminal.write(scrubbing.changes);
    await terminal.drain();
  }
  for (const difference of differences) say(difference, 'warning');
  if (scrubbing.keptPayloads)
    say(
      "the payloads that were kept may hold a game's own chat or names, or the passwords and files of another program that ran between two players; give this copy only to someone you trust",
      'warning',
    );
  if (kept.has('secrets')) say('the result still holds its passwords and tokens', 'warning');
  return first.conclude();
}
