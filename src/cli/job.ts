import { basename } from 'node:path';
import type { Notice } from '../core/notice.js';
import { printable } from '../core/text.js';
import { framesText } from '../output/text/files.js';
import type { ByteSource, Progress } from '../tasks/io.js';
import type { Job, Outcome } from '../tasks/reading.js';
import type { Setup } from '../tasks/setup.js';
import type { NamedSource } from '../tasks/several/survey.js';
import { EXIT } from './exit.js';
import { collectAfterPass, collectAfterReading, collectBeforeConcluding, keepHeapTight } from './heap.js';
import { Input } from './input.js';
import { refuseOverwriting } from './paths.js';
import { ProgressBar } from './progress.js';
import { divertInterrupt, heedSignals, heedSignalsNowAndThen } from './signals.js';
import { temporaryFile } from './temporary.js';
import { isOutputAFile, say } from './terminal.js';
import { spareCompilerLateInPass } from './v8.js';

function printStack(error: unknown): void {
  const stack = (error instanceof Error && error.stack) || String(error);
  process.stderr.write(`${stack.split('\n').map(printable).join('\n')}\n`);
}

/** A task's surroundings in a command: the file named, Ctrl-C, a progress bar and temporary files. */
export class CommandJob implements Job {
  /** The first of `inputs`. */
  readonly input: Input;
  readonly inputs: readonly Input[];
  readonly scratch = temporaryFile;
  readonly makeRoom = collectAfterReading;
  readonly onBug = process.env.PLAYSHARK_DEBUG === '1' ? printStack : undefined;
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private isInPass = false;
  private bar: ProgressBar | undefined;

  /** `isPrinting`: whether messages go to standard output as they come, where a progress bar would be in their way. */
  constructor(
    paths: string | readonly string[],
    readonly setup: Setup,
    private readonly isPrinting = false,
  ) {
    refuseOverwriting('-', [paths, setup.options.layout ?? []].flat());
    this.inputs = [paths].flat().map((path) => new Input(path));
    this.input = this.inputs[0] as Input;
  }

  /** The inputs, each without its folder unless another has the same name. */
  get sources(): NamedSource[] {
    return this.inputs.map((source) => {
      const name = basename(source.name);
      const isShared = this.inputs.some((other) => other.name !== source.name && basename(other.name) === name);
      return { name: isShared ? source.name : name, source };
    });
  }

  /** The inputs as one source, for a command that lists or pools messages. It says what it took several for. */
  async oneSource(): Promise<ByteSource> {
    if (this.inputs.length === 1) return this.input;
    const { whole, account } = await (await import('../tasks/several/arrange.js')).arrange(this, this.sources);
    say(`${account} Frames are numbered through, as in one file.`, 'note');
    return whole;
  }

  readonly onProgress = (progress: Progress): Promise<void> | undefined => {
    if (progress.isDone) return this.endPass();
    if (!this.isInPass) this.startPass(progress);
    keepHeapTight(progress.bytesRead);
    spareCompilerLateInPass(progress);
    this.bar?.update(progress.bytesRead);
    return heedSignalsNowAndThen();
  };

  /** Says on standard error what was lost or left undecoded, and returns the exit status. */
  conclude({ totals, failure, silence, wasInterrupted }: Outcome, notices: readonly Notice[] = totals.notices): number {
    for (const { severity, message, advice, frames, evidence } of notices) {
      const where = frames.length === 0 ? '' : ` (from ${framesText(frames.slice(0, 1), evidence?.slice(0, 1))})`;
      say(`${message}${where}.${advice && ` ${advice}`}`, severity);
    }
    if (failure) say(this.inputs.length > 1 ? failure.message : `${this.input.name}: ${failure.message}`);
    else if (silence) say(silence);
    return failure ? EXIT.capture : wasInterrupted || this.signal.aborted ? EXIT.interrupted : EXIT.ok;
  }

  /** Ctrl-C ends the capture where it is, so the output stays whole; a second one ends the process. */
  private startPass({ pass, totalBytes }: Progress): void {
    this.isInPass = true;
    if (pass > 1) collectAfterPass();
    // That is how a live capture always ends, so its task goes on.
    const isLive = pass === 1 && this.inputs.length === 1 && this.input.isLive;
    divertInterrupt(() => {
      if (!isLive) this.controller.abort();
      if (pass === 1) for (const input of this.inputs) if (input.isLive) input.interrupt();
    });
    // Behind a pipe, a pager may own the terminal.
    this.bar = totalBytes && (!this.isPrinting || isOutputAFile()) ? new ProgressBar(totalBytes) : undefined;
  }

  private async endPass(): Promise<void> {
    await heedSignals();
    this.isInPass = false;
    divertInterrupt(undefined);
    this.bar?.stop();
    collectBeforeConcluding();
    this.input.close();
  }
}
