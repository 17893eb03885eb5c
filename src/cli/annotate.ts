import { counted } from '../core/text.js';
import { annotateCapture } from '../tasks/annotate.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

export async function annotate(
  files: readonly string[],
  options: CaptureOptions & { readonly write: string },
): Promise<number> {
  const setup = await Setup.from(options);
  const path = chooseInput(files, options.readFile);
  const output = new OutputFile(options.write, [path, ...(options.layout ?? [])]);
  const job = new CommandJob(path, setup);
  const { outcome, notices, report } = await annotateCapture(job, job.input, output);
  if (!report) return job.conclude(outcome);
  await output.commit();
  const { packets, messages, findings, messagesWithoutTree } = report;
  const place = output.isStandardOutput ? 'standard output' : output.path;
  const layouts = (options.layout ?? []).map((layout) => ` --layout ${layout}`).join('');
  say(
    `wrote ${counted(packets, 'packet')} to ${place}, with ${counted(messages, 'message')} and ${counted(findings, 'finding')} in their comments`,
  );
  say(`Wireshark shows the trees once you have run: playshark plugin --install${layouts}`);
  if (messagesWithoutTree > 0)
    say(`there was no room for the tree of ${counted(messagesWithoutTree, 'message')}; -V shows every tree`, 'note');
  const secrets = options.showSecrets
    ? 'any passwords and tokens are in clear, in the comments as in the packets'
    : 'secrets are masked in the comments, but the packets still hold any passwords and tokens';
  say(`${secrets}; to share a capture, run playshark scrub first, and annotate its copy`, 'warning');
  return job.conclude(outcome, notices);
}
