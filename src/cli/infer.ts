import { UsageError } from '../core/errors.js';
import { counted, grouped } from '../core/text.js';
import { inferenceText } from '../output/text/inference.js';
import { inferCapture } from '../tasks/infer.js';
import { Setup } from '../tasks/setup.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile, statOf } from './output-file.js';
import { Output, paletteFor, say } from './terminal.js';

export interface InferOptions extends CaptureOptions {
  readonly format: string;
  readonly filter?: string;
  readonly emitLayout?: string | true;
}

function draftFile(path: string, inputs: readonly string[]): OutputFile {
  if (path !== '-' && statOf(path)?.size)
    throw new UsageError(`${path} exists, and may hold your own edits; name another file for the draft`);
  return new OutputFile(path, inputs);
}

export async function infer(files: readonly string[], options: InferOptions): Promise<number> {
  // In `infer --emit-layout game.pcap`, the one file named is the capture.
  if (typeof options.emitLayout === 'string' && files.length === 0 && !options.readFile)
    return infer([options.emitLayout], { ...options, emitLayout: true });
  const setup = await Setup.from(options);
  const paths = chooseInputs(files, options.readFile);
  const draftPath = options.emitLayout === true ? '-' : options.emitLayout;
  const draft = draftPath === undefined ? undefined : draftFile(draftPath, paths);
  const job = new CommandJob(paths, setup);
  const { outcome, inference } = await inferCapture(job, await job.oneSource(), options.filter);
  if (outcome.wasRefused) return job.conclude(outcome);
  const { groups, payloads, copies, omitted, chosen, masked } = inference;
  const { totals } = outcome;

  const output = new Output();
  if (draftPath !== '-') {
    if (options.format === 'json') output.json({ groups, payloads, copies });
    else output.prose(inferenceText(groups, await paletteFor(options.color)));
  }
  await output.drain();
  if (draft && groups.length > 0) {
    draft.write(Buffer.from(await inference.draftLayout()));
    await draft.commit();
    if (draftPath !== '-') say(`wrote ${draftPath}; try it with --layout ${draftPath}`);
  }
  if (copies > 0)
    say(`${grouped(copies)} of ${counted(payloads, 'payload')} were repeated copies, and count once`, 'note');
  if (omitted > 0)
    say(`${counted(omitted, 'payload')} on further ports or opcodes were left out; narrow the filter`, 'warning');
  if (masked > 0) say(`${counted(masked, 'payload')} may hold secrets; --show-secrets lets infer read them`, 'note');
  else if (groups.length === 0 && totals.messages > 0) {
    say(
      chosen === 0
        ? `none of the ${counted(totals.messages, 'message')} matches the filter`
        : `none of the ${counted(chosen, 'message')} chosen carries a game's payload; -d udp.port==N,data makes one of any port`,
    );
  }
  return job.conclude(outcome);
}
