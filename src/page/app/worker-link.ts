import type { Progress } from '../../tasks/io.js';
import type { Call, Calls, Reply } from '../worker/contract.js';
import { WORKER_URL } from './embedded.js';

/** A worker of its own. Once it is ended, no call of it ever settles. */
export class WorkerLink {
  private readonly worker = new Worker(WORKER_URL);
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private calls = 0;

  constructor(onProgress: (progress: Progress) => void) {
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ('progress' in data) return onProgress(data.progress);
      const caller = this.waiting.get(data.id);
      this.waiting.delete(data.id);
      if ('failure' in data) caller?.reject(new Error(data.failure));
      else caller?.resolve(data.result);
    };
    this.worker.onerror = ({ message }) => {
      const error = new Error(`this browser cannot run playshark (${message ?? 'no worker'}); try a newer one`);
      for (const { reject } of this.waiting.values()) reject(error);
    };
  }

  call<Name extends keyof Calls>(name: Name, ...parameters: Parameters<Calls[Name]>): ReturnType<Calls[Name]> {
    const call: Call = { id: this.calls++, name, parameters };
    this.worker.postMessage(call);
    return new Promise((resolve, reject) => this.waiting.set(call.id, { resolve, reject })) as ReturnType<Calls[Name]>;
  }

  /** Stops it even in the middle of a pattern that takes for ever, and frees its memory. */
  end(): void {
    this.worker.onmessage = null;
    this.worker.terminate();
  }
}
