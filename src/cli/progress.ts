import { createRequire } from 'node:module';

interface Bar {
  start(total: number, value: number): void;
  update(value: number): void;
  stop(): void;
}

const cliProgress = (): { SingleBar: new (options: object) => Bar } => createRequire(import.meta.url)('cli-progress');

const QUIET_MILLISECONDS = 500;

/** A bar on a terminal's standard error, once a file has taken long enough to need one. */
export class ProgressBar {
  private readonly started = Date.now();
  private bar: Bar | undefined;

  constructor(private readonly total: number) {}

  update(done: number): void {
    if (!process.stderr.isTTY || Date.now() - this.started < QUIET_MILLISECONDS) return;
    if (this.bar) this.bar.update(done);
    else {
      this.bar = new (cliProgress().SingleBar)({
        format: 'reading {bar} {percentage}%, {eta_formatted} left',
        barCompleteChar: '█',
        barIncompleteChar: '░',
        clearOnComplete: true,
        linewrap: true,
      });
      this.bar.start(this.total, done);
    }
  }

  stop(): void {
    this.bar?.stop();
  }
}
