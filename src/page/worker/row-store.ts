import type { Row, RowText } from '../../output/view/source.js';
import { keepLatest } from './keep-latest.js';

const ROWS_OF_A_BLOCK = 512;
const MOST_OPEN_BLOCKS = 64;

/** The list's rows, in blobs, which a browser keeps outside the worker's heap and may move to disk. */
export class RowStore {
  private readonly frames: number[] = [];
  private readonly blocks: Blob[] = [];
  private readonly open = new Map<number, Promise<RowText[]>>();
  private latest: RowText[] = [];

  get length(): number {
    return this.frames.length;
  }

  add(row: RowText): void {
    this.frames.push(row.frame);
    if (this.latest.push(row) < ROWS_OF_A_BLOCK) return;
    this.blocks.push(new Blob([JSON.stringify(this.latest)]));
    this.latest = [];
  }

  idsOfFrames(frames: ReadonlySet<number>): number[] {
    const ids: number[] = [];
    this.frames.forEach((frame, id) => {
      if (frames.has(frame)) ids.push(id);
    });
    return ids;
  }

  rows(ids: readonly number[]): Promise<Row[]> {
    return Promise.all(
      ids.map(async (id) => {
        const block = await this.block(Math.floor(id / ROWS_OF_A_BLOCK));
        return { ...(block[id % ROWS_OF_A_BLOCK] as RowText), id };
      }),
    );
  }

  private async block(index: number): Promise<RowText[]> {
    const blob = this.blocks[index];
    if (!blob) return this.latest;
    const rows = this.open.get(index) ?? blob.text().then(JSON.parse);
    keepLatest(this.open, index, rows, MOST_OPEN_BLOCKS);
    return rows;
  }
}
