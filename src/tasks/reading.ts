import type { OfChosenPlayers } from '../analysis/analysis.js';
import { readPackets } from '../capture/read.js';
import { CaptureError } from '../core/errors.js';
import type { Packet } from '../core/packet.js';
import type { Listener } from '../engine/context.js';
import type { Engine, EngineOptions, Totals } from '../engine/engine.js';
import type { Chosen } from './focus/focus.js';
import { type ByteSource, type Progress, type ScratchStore, sourceOfScratch } from './io.js';
import type { Setup } from './setup.js';
import { PortCensus } from './silence.js';

/** What every task is given beside its source and sink. */
export interface Job {
  readonly setup: Setup;
  /** Ends the current pass where it is. The task then returns, and writes nothing more. */
  readonly signal?: AbortSignal | undefined;
  /** Awaited at the start of each pass, after each chunk, and at its end. */
  readonly onProgress?: ((progress: Progress) => void | Promise<void>) | undefined;
  /** Hears of each exception in a dissector. The message gets an expert note either way. */
  readonly onBug?: EngineOptions['onBug'];
  /** Hears that a pass's tables are garbage, just before a step that needs much memory. */
  readonly makeRoom?: (() => void) | undefined;
  /** A new, empty store. Whoever made the job discards it after the task. */
  scratch(): ScratchStore;
}

/** For work on whole files, such as finding out how they belong together: it ignores `player` and `session`. */
export const unfocused = (job: Job): Job => ({
  setup: job.setup.unfocused,
  signal: job.signal,
  onProgress: job.onProgress,
  onBug: job.onBug,
  makeRoom: job.makeRoom,
  scratch: () => job.scratch(),
});

/** Gives a packet, or what stands in for it, unless it is left out. */
type Admit = (packet: Packet) => Packet | undefined;

export interface ReadingPlan extends EngineOptions {
  /** Stop after this many packets. */
  readonly packetLimit?: number;
  /** Sees each packet before the engine does. */
  readonly onPacket?: (packet: Packet) => void;
  /** The engine gets no packet: `onPacket` is all that is wanted. */
  readonly skipsDecoding?: boolean;
  /** Whether `again` will be called without a source. */
  readonly isRereadable?: boolean;
  /** Awaited after each chunk. */
  readonly keepPace?: () => void | Promise<void>;
}

/** How a pass ended. */
export interface Outcome {
  readonly totals: Totals & OfChosenPlayers;
  /** Why the capture could not be read to its end. Everything before that has been delivered. */
  readonly failure: CaptureError | undefined;
  /** Whether the input was no capture at all, so that there is no result. */
  readonly wasRefused: boolean;
  /** Whether the job's signal or a live source's user ended it. */
  readonly wasInterrupted: boolean;
  /** What the capture holds instead, if it has no message. */
  readonly silence: string | undefined;
}

/** One pass over a capture. With `player` or `session`, a task's first takes another before it to learn whose each packet is. */
export class Reading {
  private readonly census = new PortCensus();
  private running: Engine | undefined;
  private copy: ScratchStore | undefined;
  private admit: Admit | undefined;
  private chosen: Chosen | undefined;
  private pass = 1;
  private bytesRead = 0;
  private packets = 0;

  constructor(
    private readonly job: Job,
    private source: ByteSource,
    private readonly plan: ReadingPlan,
    listener: Listener,
  ) {
    this.running = job.setup.engine(
      { onBug: job.onBug, ...plan },
      { ...listener, beforeFirstMessage: (direction) => this.census.add(direction) },
    );
  }

  /** Until the pass ends. */
  get engine(): Engine {
    return this.running as Engine;
  }

  async read(): Promise<Outcome> {
    let last: Outcome | undefined;
    for await (const outcome of this.chunkByChunk()) last = outcome;
    return last as Outcome;
  }

  /** `read`, for a caller that hands on what each chunk gave. It yields after each chunk, and last the outcome. */
  async *chunkByChunk(): AsyncGenerator<Outcome | undefined, void> {
    const whole = this.job.setup.isFocused && !this.admit ? await this.focus() : undefined;
    if (whole && !this.admit) {
      yield { ...whole, totals: this.engine.finish(), silence: undefined };
      return;
    }
    const { job, source, plan, engine, admit } = this;
    const { packetLimit = Number.POSITIVE_INFINITY, onPacket, skipsDecoding } = plan;
    const receive = (read: Packet): void => {
      const packet = admit ? admit(read) : read;
      if (!packet || this.packets >= packetLimit) return;
      this.packets++;
      onPacket?.(packet);
      if (!skipsDecoding) engine.receive(packet);
    };
    if (plan.isRereadable && !source.isRepeatable) this.copy = job.scratch();
    const bytes = this.bytes();
    let damage: CaptureError | undefined;
    let totals: Totals & OfChosenPlayers;
    try {
      await this.report(false);
      try {
        for await (const _ of readPackets(bytes, receive)) {
          if (this.packets >= packetLimit || job.signal?.aborted) break;
          await plan.keepPace?.();
          await this.report(false);
          yield undefined;
        }
      } catch (error) {
        if (!(error instanceof CaptureError)) throw error;
        // A new one, since the error's stack would keep this pass's tables alive through the next.
        if (this.packets < packetLimit) damage = new CaptureError(error.message);
      }
      totals = engine.finish();
      if (this.chosen)
        totals = { ...totals, notices: [...totals.notices, this.chosen.notice], ofWhole: this.chosen.ofWhole };
    } finally {
      // A later pass should not pay for this one's tables.
      this.running = undefined;
      await bytes.return();
      await this.report(true);
    }
    const wasInterrupted = Boolean(job.signal?.aborted || source.wasInterrupted || whole?.wasInterrupted);
    const failure = wasInterrupted ? undefined : damage;
    const isSilent = !failure && totals.messages === 0 && (totals.packets > 0 || !wasInterrupted);
    yield {
      totals,
      failure,
      wasRefused: failure !== undefined && totals.packets === 0,
      wasInterrupted,
      silence: isSilent ? this.census.explain(totals) : undefined,
    };
  }

  /**
   * The task's next pass: over `other`, or else over the packets that this one read, even if the file has grown since.
   */
  again(plan: ReadingPlan, listener: Listener, other?: ByteSource): Reading {
    const next = other
      ? new Reading(unfocused(this.job), other, plan, listener)
      : new Reading(this.job, this.repeatable, { ...plan, packetLimit: this.packets }, listener);
    next.pass = this.pass + 1;
    if (!other) next.admit = this.admit;
    return next;
  }

  private get repeatable(): ByteSource {
    return this.copy ? sourceOfScratch(this.copy, this.bytesRead) : this.source;
  }

  /** Sets `admit`, unless there is no capture or the job was aborted. */
  private async focus(): Promise<Outcome> {
    const { job } = this;
    const focus = new (await import('./focus/focus.js')).Focus(job.setup.options, job.scratch());
    const whole = new Reading(unfocused(job), this.source, { isRereadable: true }, focus.listener);
    const outcome = await whole.read();
    if (outcome.wasRefused || job.signal?.aborted) return outcome;
    const { name = 'this capture' } = this.source;
    this.chosen = focus.choose(outcome.totals, outcome.failure ? `the readable part of ${name}` : name);
    this.admit = focus.admit;
    this.source = whole.repeatable;
    this.pass++;
    return outcome;
  }

  private async *bytes(): AsyncGenerator<Buffer, void> {
    for await (const chunk of this.source.chunks()) {
      this.bytesRead += chunk.length;
      this.copy?.append(chunk);
      yield chunk;
      // A compressed file may go on for long without giving a packet.
      if (this.job.signal?.aborted) return;
    }
  }

  private report(isDone: boolean): void | Promise<void> {
    return this.job.onProgress?.({ pass: this.pass, bytesRead: this.bytesRead, totalBytes: this.source.size, isDone });
  }
}
