import type { FlowEvent } from '../../core/flow.js';
import { Message } from '../../core/message.js';
import type { TreeSources } from '../../output/messages/tree.js';
import { searchText } from '../../output/view/query.js';
import { detailOf, rowOf, rowOfEvent, searchTextOf } from '../../output/view/rows.js';
import type { Detail, RowText } from '../../output/view/source.js';
import type { Registry } from '../../schema/registry.js';
import type { Reading } from '../../tasks/reading.js';

export const MOST_ROWS = 5_000_000;

export const NO_DETAIL: Detail = { tree: [], dumps: [] };

/** What one row of the list stands for. */
export type Entry = Message | FlowEvent;

export const rowOfEntry = (entry: Entry): RowText => (entry instanceof Message ? rowOf(entry) : rowOfEvent(entry));

export const detailOfEntry = (entry: Entry, sources: TreeSources): Detail =>
  entry instanceof Message ? detailOf(entry, sources) : NO_DETAIL;

export const searchTextOfEntry = (entry: Entry, sources: TreeSources): string =>
  entry instanceof Message ? searchTextOf(entry, sources) : searchText(rowOfEvent(entry), []);

/** Decodes the captures again, since decoded messages are too large to keep. Each pass gives an entry the same id. */
export class Replay {
  constructor(
    private readonly first: Reading,
    private readonly citedFrames: ReadonlySet<number>,
    private readonly registry: Registry,
  ) {}

  /** Yields after each chunk, so the caller can pause or stop. */
  async *pass(trace: boolean, hear: (entry: Entry, id: number, sources: TreeSources) => void): AsyncGenerator<void> {
    const sources: TreeSources = { registry: this.registry, nameOf: (mac) => reading.engine.nameOf(mac) };
    let count = 0;
    const add = (entry: Entry): void => {
      if (count < MOST_ROWS) hear(entry, count++, sources);
    };
    const reading: Reading = this.first.again(
      { trace },
      {
        wantsEachPacketOnce: true,
        message: add,
        event: (event) => {
          if (this.citedFrames.has(event.frame.number)) add(event);
        },
      },
    );
    for await (const _ of reading.chunkByChunk()) {
      if (count >= MOST_ROWS) return;
      yield;
    }
  }
}
