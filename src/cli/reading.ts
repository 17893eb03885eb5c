import type { Notice } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import type { Listener } from '../engine/context.js';
import type { Engine, EngineOptions } from '../engine/engine.js';
import { type RunResult, run } from '../tasks/run.js';
import type { Setup } from '../tasks/setup.js';
import { PortCensus } from '../tasks/silence.js';
import { EXIT } from './exit.js';
import { keepHeapTight } from './heap.js';
import { Input } from './input.js';
import { refuseOverwriting } from './paths.js';
import { ProgressBar } from './progress.js';
import { divertInterrupt, heedSignals, heedSignalsNowAndThen } from './signals.js';
import { isOutputAFile, say } from './terminal.js';

export interface ReadingPlan extends EngineOptions {
  readonly packetLimit?: number;
  readonly onPacket?: (packet: Packet) => void;
  /** Whether `input.again()` will be called. */
  readonly isRereadable?: boolean;
  /** Whether messages go to standard output as they come, where a progress bar would get in their way. */
  readonly isPrinting?: boolean;
  /** Awaited after each chunk of input. */
  readonly keepPace?: () => Promise<void>;
}

/** One pass over a capture, with what every command does around it. */
export class Reading {
  readonly input: Input;
  private readonly census = new PortCensus();
  private running: Engine | undefined;
  private result: RunResult | undefined;

  constructor(
    path: string,
    private readonly setup: Setup,
    private readonly plan: ReadingPlan,
    listener: Listener,
  ) {
    this.input = new Input(path, plan.isRereadable);
    this.running = setup.engine(plan, {
      ...listener,
      transported: (direction, frame, bytes) => {
        if (bytes > 0 && this.engine.messageCount === 0) this.census.add(direction);
        listener.transported?.(direction, frame, bytes);
      },
    });
  }

  /** Until the reading ends. */
  get engine(): Engine {
    return this.running as Engine;
  }

  /** Ctrl-C ends the capture where it is, so the output stays whole; a second one ends the process. */
  async read(): Promise<RunResult> {
    const { input, plan } = this;
    refuseOverwriting('-', [input.path, ...(this.setup.options.layout ?? [])]);
    divertInterrupt(() => input.interrupt());
    const { size } = input;
    // Behind a pipe, a pager may own the terminal.
    const progress = size && (!plan.isPrinting || isOutputAFile()) ? new ProgressBar(size) : undefined;
    try {
      const steps = run(input.chunks(), this.engine, {
        ...plan,
        isStopped: () => input.wasInterrupted && !input.isLive,
      });
      let step = await steps.next();
      for (; !step.done; step = await steps.next()) {
        keepHeapTight(input.bytesRead);
        progress?.update(input.bytesRead);
        await plan.keepPace?.();
        // One chunk of a compressed file can hold many steps.
        await heedSignalsNowAndThen();
      }
      await heedSignals();
      this.result = input.wasInterrupted ? { ...step.value, failure: undefined } : step.value;
      return this.result;
    } finally {
      divertInterrupt(undefined);
      progress?.stop();
      input.close();
      // A later pass should not pay for this one's tables.
      this.running = undefined;
    }
  }

  /** Another pass over the packets that this one read, even if the file has grown since. */
  again(plan: ReadingPlan, listener: Listener): Reading {
    return new Reading(
      this.input.again().path,
      this.setup,
      { ...plan, packetLimit: this.result?.totals.packets },
      listener,
    );
  }

  /** Whether the input was no capture at all, so that there is nothing to print. */
  get wasRefused(): boolean {
    return this.result?.failure !== undefined && this.result.totals.packets === 0;
  }

  /** Says on standard error what was lost or left undecoded, and returns the exit status. */
  conclude({ notices }: { notices?: readonly Notice[] } = {}): number {
    const { totals, failure } = this.result as RunResult;
    for (const { severity, message, advice, frames } of notices ?? totals.notices) {
      const where = frames.length === 0 ? '' : ` (from frame ${frames[0]})`;
      say(`${message}${where}.${advice && ` ${advice}`}`, severity);
    }
    if (failure) say(`${this.input.name}: ${failure.message}`);
    else if (totals.messages === 0 && (totals.packets > 0 || !this.input.wasInterrupted))
      say(this.census.explain(totals));
    return failure ? EXIT.capture : this.input.wasInterrupted ? EXIT.interrupted : EXIT.ok;
  }
}
