import { Study } from '../analysis/infer/study.js';
import { UsageError } from '../core/errors.js';
import { counted, grouped } from '../core/text.js';
import { inferenceText } from '../output/text/inference.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { OutputFile, statOf } from './output-file.js';
import { Reading } from './reading.js';
import { Output, paletteFor, say } from './terminal.js';

export interface InferOptions extends CaptureOptions {
  readonly format: string;
  readonly filter?: string;
  readonly emitLayout?: string | true;
}

function draftFile(path: string, input: string): OutputFile {
  if (path !== '-' && statOf(path)?.size)
    throw new UsageError(`${path} exists, and may hold your own edits; name another file for the draft`);
  return new OutputFile(path, [input]);
}

export async function infer(file: string | undefined, options: InferOptions): Promise<number> {
  // In `infer --emit-layout game.pcap`, the one file named is the capture.
  if (typeof options.emitLayout === 'string' && (file ?? options.readFile) === undefined)
    return infer(options.emitLayout, { ...options, emitLayout: true });
  const setup = await Setup.from(options);
  const filter = options.filter === undefined ? undefined : await setup.filter(options.filter);
  const path = chooseInput(file, options.readFile);
  const draftPath = options.emitLayout === true ? '-' : options.emitLayout;
  const draft = draftPath === undefined ? undefined : draftFile(draftPath, path);
  const study = new Study();
  const chosen = { messages: 0, masked: 0 };
  const reading = new Reading(
    path,
    setup,
    {},
    {
      message(message) {
        study.learn(message);
        if (filter && !filter.matches(message)) return;
        chosen.messages++;
        if ((message.masksPayloads || message.payloadHoldsSecrets) && !options.showSecrets) chosen.masked++;
        else study.add(message);
      },
    },
  );
  const { totals } = await reading.read();
  if (reading.wasRefused) return reading.conclude();
  const series = study.conclude();
  const groups = series.flatMap((each) => each.groups);

  const output = new Output();
  if (draftPath !== '-') {
    if (options.format === 'json') output.json({ groups, payloads: study.payloads, copies: study.copies });
    else output.write(inferenceText(groups, await paletteFor(options.color)));
  }
  await output.drain();
  if (draft && groups.length > 0) {
    const { layoutDraft } = await import('../output/text/layout-draft.js');
    draft.write(Buffer.from(layoutDraft(series, options.filter, (name) => setup.registry.keys.includes(name))));
    await draft.commit();
    if (draftPath !== '-') say(`wrote ${draftPath}; try it with --layout ${draftPath}`);
  }
  if (study.copies > 0)
    say(
      `${grouped(study.copies)} of ${counted(study.payloads, 'payload')} were repeated copies, and count once`,
      'note',
    );
  if (study.omitted > 0)
    say(`${counted(study.omitted, 'payload')} on further ports or opcodes were left out; narrow the filter`, 'warning');
  if (chosen.masked > 0)
    say(`${counted(chosen.masked, 'payload')} may hold secrets; --show-secrets lets infer read them`, 'note');
  else if (groups.length === 0 && totals.messages > 0) {
    say(
      chosen.messages === 0
        ? `none of the ${counted(totals.messages, 'message')} matches the filter`
        : `none of the ${counted(chosen.messages, 'message')} chosen carries a game's payload; -d udp.port==N,data makes one of any port`,
    );
  }
  return reading.conclude();
}
