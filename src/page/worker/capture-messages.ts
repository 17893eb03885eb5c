import { UsageError } from '../../core/errors.js';
import { Message } from '../../core/message.js';
import { compileSearch, completions } from '../../output/view/query.js';
import type { Completion, Detail, Listing, MessageSource, Mistake, Query, Row } from '../../output/view/source.js';
import type { Setup } from '../../tasks/setup.js';
import { Details } from './details.js';
import { keepLatest } from './keep-latest.js';
import { type Entry, type Replay, rowOfEntry, searchTextOfEntry } from './replay.js';
import { RowStore } from './row-store.js';

const MOST_KEPT_QUERIES = 8;
const STOPPED: Mistake = { mistake: 'Stopped before the end of the capture.' };

/** The rows that pass a query. */
class Matches {
  readonly ids: number[] = [];
  readonly protocols: Record<string, number> = {};

  add(entry: Entry, id: number): void {
    this.ids.push(id);
    if (entry instanceof Message) this.protocols[entry.protocol] = (this.protocols[entry.protocol] ?? 0) + 1;
  }
}

/** Answers the viewer from the captures themselves. Only the rows' text is kept, so each new query is a pass. */
export class CaptureMessages implements MessageSource {
  private readonly store = new RowStore();
  private readonly details: Details;
  private readonly answered = new Map<string, Matches>();
  private everyRow: Promise<Matches> | undefined;
  private queries = new AbortController();

  constructor(
    private readonly setup: Setup,
    private readonly replay: Replay,
  ) {
    this.details = new Details(replay);
  }

  stopQueries(): void {
    this.queries.abort();
    this.queries = new AbortController();
  }

  /** It ends earlier queries, which the reader has typed over. */
  async list(query: Query): Promise<Listing | Mistake> {
    this.stopQueries();
    const found = await this.matches(query);
    return found instanceof Matches ? { rows: found.ids.length, protocols: found.protocols } : found;
  }

  async rows(query: Query, start: number, end: number): Promise<Row[]> {
    return this.store.rows((await this.ids(query)).slice(start, end));
  }

  async indexOf(query: Query, id: number): Promise<number> {
    return (await this.ids(query)).indexOf(id);
  }

  async rowsOfFrames(frames: readonly number[]): Promise<Row[]> {
    await this.stored();
    return this.store.rows(this.store.idsOfFrames(new Set(frames)));
  }

  detail(id: number): Promise<Detail> {
    return this.details.of(id);
  }

  async complete(start: string): Promise<Completion[]> {
    return completions(this.setup.registry, start);
  }

  private stored(): Promise<Matches> {
    this.everyRow ??= (async () => {
      const all = new Matches();
      for await (const _ of this.replay.pass(false, (entry, id) => {
        this.store.add(rowOfEntry(entry));
        all.add(entry, id);
      }));
      return all;
    })();
    return this.everyRow;
  }

  private async ids(query: Query): Promise<number[]> {
    const found = await this.matches(query);
    return found instanceof Matches ? found.ids : [];
  }

  private async matches(query: Query): Promise<Matches | Mistake> {
    const { signal } = this.queries;
    const all = await this.stored();
    if (!query.filter.trim() && !query.search.trim()) return all;
    const key = JSON.stringify([query.filter, query.search]);
    try {
      const found = this.answered.get(key) ?? (await this.scan(query, signal));
      if (found) keepLatest(this.answered, key, found, MOST_KEPT_QUERIES);
      return found ?? STOPPED;
    } catch (error) {
      if (error instanceof UsageError) return { mistake: error.message };
      throw error;
    }
  }

  /** Undefined if it was stopped. */
  private async scan({ filter: text, search }: Query, signal: AbortSignal): Promise<Matches | undefined> {
    const filter = text.trim() ? await this.setup.filter(text, 'filter') : undefined;
    const hasWords = search.trim() ? compileSearch(search) : undefined;
    const found = new Matches();
    const pass = this.replay.pass(hasWords !== undefined, (entry, id, sources) => {
      if (filter && !(entry instanceof Message && filter.matches(entry))) return;
      if (!hasWords || hasWords(searchTextOfEntry(entry, sources))) found.add(entry, id);
    });
    for await (const _ of pass) if (signal.aborted) return undefined;
    return found;
  }
}
