import type { Notice } from '../core/notice.js';
import { printable } from '../core/text.js';
import type { Progress } from '../tasks/io.js';
import type { Job, Outcome } from '../tasks/reading.js';
import type { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { keepHeapTight } from './heap.js';
import { Input } from './input.js';
import { refuseOverwriting } from './paths.js';
import { ProgressBar } from './progress.js';
import { divertInterrupt, heedSignals, heedSignalsNowAndThen } from './signals.js';
import { temporaryFile } from './temporary.js';
import { isOutputAFile, say } from './terminal.js';

function printStack(error: unknown): void {
  const stack = (error instanceof Error && error.stack) || String(error);
  process.stderr.write(`${stack.split('\n').map(printable).join('\n')}\n`);
}

/** A task's surroundings in a command: the file named, Ctrl-C, a progress bar and temporary files. */
export class CommandJob implements Job {
  readonly input: Input;
  readonly scratch = temporaryFile;
  readonly onBug = process.env.PLAYSHARK_DEBUG === '1' ? printStack : undefined;
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private isInPass = false;
  private bar: ProgressBar | undefined;

  /** `isPrinting`: whether messages go to standard output as they come, where a progress bar would be in their way. */
  constructor(
    path: string,
    readonly setup: Setup,
    private readonly isPrinting = false,
  ) {
    refuseOverwriting('-', [path, ...(setup.options.layout ?? [])]);
    this.input = new Input(path);
  }

  readonly onProgress = (progress: Progress): Promise<void> | undefined => {
    if (progress.isDone) return this.endPass();
    if (!this.isInPass) this.startPass(progress);
    keepHeapTight(progress.bytesRead);
    this.bar?.update(progress.bytesRead);
    return heedSignalsNowAndThen();
  };

  /** Says on standard error what was lost or left undecoded, and returns the exit status. */
  conclude({ totals, failure, silence, wasInterrupted }: Outcome, notices: readonly Notice[] = totals.notices): number {
    for (const { severity, message, advice, frames } of notices) {
      const where = frames.length === 0 ? '' : ` (from frame ${frames[0]})`;
      say(`${message}${where}.${advice && ` ${advice}`}`, severity);
    }
    if (failure) say(`${this.input.name}: ${failure.message}`);
    else if (silence) say(silence);
    return failure ? EXIT.capture : wasInterrupted || this.signal.aborted ? EXIT.interrupted : EXIT.ok;
  }

  /** Ctrl-C ends the capture where it is, so the output stays whole; a second one ends the process. */
  private startPass({ pass, totalBytes }: Progress): void {
    this.isInPass = true;
    // That is how a live capture always ends, so its task goes on.
    divertInterrupt(() => (pass === 1 && this.input.isLive ? this.input.interrupt() : this.controller.abort()));
    // Behind a pipe, a pager may own the terminal.
    this.bar = totalBytes && (!this.isPrinting || isOutputAFile()) ? new ProgressBar(totalBytes) : undefined;
  }

  private async endPass(): Promise<void> {
    await heedSignals();
    this.isInPass = false;
    divertInterrupt(undefined);
    this.bar?.stop();
    this.input.close();
  }
}
