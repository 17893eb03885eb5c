import { scratchStore } from '#platform';
import type { CaptureError } from '../core/errors.js';
import type { Notice } from '../core/notice.js';
import type { ByteSource, Progress, ScratchStore } from './io.js';
import type { Job, Outcome } from './reading.js';
import { Setup, type SetupOptions } from './setup.js';
import { arrange, type NamedSource } from './several/arrange.js';
import { byteSourceOf, type CaptureSource } from './sources.js';

/** The options of every function of the library. */
export interface TaskOptions extends SetupOptions {
  /** Aborting it makes the function throw the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called at the start of each pass over the capture, after each chunk, and at its end. */
  readonly onProgress?: (progress: Progress) => void;
  /** Hears at the end what was lost or left undecoded. */
  readonly onNotice?: (notice: Notice) => void;
  /** Accepts a result from the part of a capture that comes before its damage. Without it, damage is thrown. */
  readonly onDamage?: (error: CaptureError) => void;
}

export interface NamedCapture {
  readonly name: string;
  readonly source: CaptureSource;
}

/** One capture, or a list of pieces, views or unrelated captures. */
export type CaptureSources = CaptureSource | readonly (CaptureSource | NamedCapture)[];

const TURN_MILLISECONDS = 50;

/** A task's surroundings in a call of the library. */
export class LibraryJob implements Job {
  readonly signal: AbortSignal | undefined;
  private readonly stores: ScratchStore[] = [];
  private lastTurn = Date.now();

  private constructor(
    readonly setup: Setup,
    private readonly options: TaskOptions,
  ) {
    this.signal = options.signal;
  }

  static async from(options: TaskOptions): Promise<LibraryJob> {
    options.signal?.throwIfAborted();
    return new LibraryJob(await Setup.from(options), options);
  }

  /** Runs a task, and discards its scratch stores however it ends. */
  static async run<T>(options: TaskOptions, task: (job: LibraryJob) => Promise<T>): Promise<T> {
    const job = await LibraryJob.from(options);
    try {
      return await task(job);
    } finally {
      job.close();
    }
  }

  open(source: CaptureSource): ByteSource {
    return byteSourceOf(source, this.signal);
  }

  /** A path or a `File` goes by its own name, and any other source by its place in the list. */
  openAll(sources: CaptureSources): NamedSource[] {
    const list: readonly (CaptureSource | NamedCapture)[] = Array.isArray(sources) ? sources : [sources];
    return list.map((each, index) => {
      if (typeof each === 'string' || each instanceof URL) return { name: String(each), source: this.open(each) };
      const name = 'name' in each ? String(each.name) : `capture ${index + 1}`;
      return { name, source: this.open('source' in each ? each.source : each) };
    });
  }

  /** For a task that lists or pools messages: several files as one source, with their frames numbered through. */
  async openAsOne(sources: CaptureSources): Promise<ByteSource> {
    const all = this.openAll(sources);
    return all.length === 1 ? (all[0] as NamedSource).source : (await arrange(this, all)).whole;
  }

  /** Discards the scratch stores. */
  close(): void {
    for (const store of this.stores) store.close();
  }

  readonly scratch = (): ScratchStore => {
    const store = scratchStore();
    this.stores.push(store);
    return store;
  };

  readonly onProgress = async (progress: Progress): Promise<void> => {
    this.options.onProgress?.(progress);
    if (Math.abs(Date.now() - this.lastTurn) < TURN_MILLISECONDS) return;
    // Bytes in memory never make a task wait, so the caller's timers and messages would get no turn.
    await new Promise((resolve) => setTimeout(resolve));
    this.lastTurn = Date.now();
  };

  /** Tells the caller what was lost, and throws unless the result may stand. */
  conclude({ totals, failure, wasRefused }: Outcome, notices: readonly Notice[] = totals.notices): void {
    const { onNotice, onDamage } = this.options;
    this.signal?.throwIfAborted();
    for (const notice of notices) onNotice?.(notice);
    if (!failure) return;
    if (wasRefused || !onDamage) throw failure;
    onDamage(failure);
  }
}
