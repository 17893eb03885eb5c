import { CaptureError } from '../../core/errors.js';
import type { Detail } from '../../output/view/source.js';
import { keepLatest } from './keep-latest.js';
import { detailOfEntry, NO_DETAIL, type Replay } from './replay.js';

const NEIGHBOURS = 1000;
const MOST_KEPT = 6 * NEIGHBOURS;

/**
 * Trees and bytes, from a traced pass that waits where it was last needed. A message's neighbours are kept with it,
 * so only a long step back starts the pass again.
 */
export class Details {
  private readonly kept = new Map<number, Detail>();
  private pass: AsyncGenerator<void> | undefined;
  private reached = -1;
  private wanted = 0;
  private latest = 0;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly replay: Replay) {}

  /** Empty if another message is asked for before this one is reached. */
  async of(id: number): Promise<Detail> {
    this.latest = id;
    const kept = this.kept.get(id);
    if (kept) return kept;
    const found = this.turn.then(() => this.seek(id));
    this.turn = found.catch(() => {});
    return found;
  }

  private async seek(id: number): Promise<Detail> {
    if (!this.kept.has(id) && id === this.latest) {
      this.wanted = id;
      const pass = this.pass && id > this.reached ? this.pass : await this.restart();
      while (this.reached < id && id === this.latest && !(await pass.next()).done);
    }
    const detail = this.kept.get(id) ?? (id === this.latest ? undefined : NO_DETAIL);
    if (!detail) throw new CaptureError('the capture has changed since it was opened; open it again');
    return detail;
  }

  private async restart(): Promise<AsyncGenerator<void>> {
    await this.pass?.return(undefined);
    this.reached = -1;
    this.pass = this.replay.pass(true, (entry, id, sources) => {
      this.reached = id;
      if (Math.abs(id - this.wanted) <= NEIGHBOURS) keepLatest(this.kept, id, detailOfEntry(entry, sources), MOST_KEPT);
    });
    return this.pass;
  }
}
