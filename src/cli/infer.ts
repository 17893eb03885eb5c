import type { Split } from '../analysis/infer/sides.js';
import { UsageError } from '../core/errors.js';
import { counted, grouped } from '../core/text.js';
import { eventsText } from '../output/text/events.js';
import { inferenceText } from '../output/text/inference.js';
import { type Inference, inferCapture } from '../tasks/infer.js';
import { NOTES_FILE } from '../tasks/infer-input.js';
import { Setup } from '../tasks/setup.js';
import { readText } from '../tasks/text-file.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile, statOf } from './output-file.js';
import { Output, paletteFor, say } from './terminal.js';

export interface InferOptions extends CaptureOptions {
  readonly format: string;
  readonly filter?: string;
  readonly typeField?: string;
  readonly split?: Split;
  readonly events?: string;
  readonly emitLayout?: string | true;
}

function draftFile(path: string, inputs: readonly string[]): OutputFile {
  if (path !== '-' && statOf(path)?.size)
    throw new UsageError(`${path} exists, and may hold your own edits; name another file for the draft`);
  return new OutputFile(path, inputs);
}

const MOST_LINES_NAMED = 20;

function remarkOnEvents(path: string, { events, eventsEnd, skippedLines, groups }: Inference): void {
  for (const { line, text, reason } of skippedLines.slice(0, MOST_LINES_NAMED))
    say(`${path}:${line}: "${text}" is left out: ${reason}`, 'warning');
  if (skippedLines.length > MOST_LINES_NAMED)
    say(
      `${grouped(skippedLines.length - MOST_LINES_NAMED)} more lines are left out; -T json lists them all`,
      'warning',
    );
  if (eventsEnd !== undefined)
    say(`only the first ${eventsEnd.toFixed(1)} s were compared with the events; narrow the filter`, 'warning');
  if (path === 'chat' && events?.length === 0 && groups.length > 0)
    say("no chat line was decoded while payloads were sent; a layout's text counts if it has private: chat");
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
  const { filter, typeField, split, events: notesPath } = options;
  const chatEvents = notesPath === 'chat';
  const notes = notesPath === undefined || chatEvents ? undefined : await readText(notesPath, NOTES_FILE);
  const { outcome, inference, account } = await inferCapture(job, job.sources, {
    filter,
    typeField,
    split,
    notes,
    chatEvents,
  });
  if (account) say(account, 'note');
  if (outcome.wasRefused) return job.conclude(outcome);
  const { groups, streams, events, skippedLines, payloads, copies, omitted, chosen, masked } = inference;
  const { totals } = outcome;

  const output = new Output();
  if (draftPath !== '-') {
    if (options.format === 'json')
      output.json({ groups, streams, payloads, copies, ...(events && { events, skipped_lines: skippedLines }) });
    else {
      const palette = await paletteFor(options.color);
      output.prose(events ? eventsText(events, palette) : inferenceText(groups, streams, palette));
    }
  }
  await output.drain();
  if (draft && groups.length > 0) {
    draft.write(Buffer.from(await inference.draftLayout()));
    await draft.commit();
    if (draftPath !== '-') say(`wrote ${draftPath}; try it with --layout ${draftPath}`);
  }
  if (notesPath !== undefined) remarkOnEvents(notesPath, inference);
  if (copies > 0)
    say(`${grouped(copies)} of ${counted(payloads, 'payload')} were repeated copies, and count once`, 'note');
  if (omitted > 0)
    say(
      `${counted(omitted, 'payload')} were left out, past the limits on ports, opcodes and streams; narrow the filter`,
      'warning',
    );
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
