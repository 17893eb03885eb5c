import { UsageError } from '../../core/errors.js';
import { groupBy } from '../../core/group-by.js';
import type { Message } from '../../core/message.js';
import { compileFilter } from '../../filter/filter.js';
import type { Embedded } from '../../output/view/embedded.js';
import { compileSearch, completions, searchText } from '../../output/view/query.js';
import type { Completion, Detail, Listing, MessageSource, Mistake, Query, Row } from '../../output/view/source.js';
import { needsHeaders } from '../../schema/access.js';
import { EmbeddedRegistry, reviveMessage } from './revive.js';

/** A report's messages. */
export class EmbeddedSource implements MessageSource {
  private readonly registry: EmbeddedRegistry;
  private readonly all: readonly (Row & Embedded['messages'][number])[];
  private revived: readonly (Message | undefined)[] | undefined;
  private texts: readonly string[] | undefined;
  private latest: { readonly query: Query; readonly rows: readonly Row[] } | undefined;

  constructor(private readonly embedded: Embedded) {
    this.registry = new EmbeddedRegistry(embedded.fields);
    this.all = embedded.messages.map((message, id) => ({ ...message, id }));
  }

  async list(query: Query): Promise<Listing | Mistake> {
    try {
      const rows = this.matching(query);
      const byProtocol = groupBy(
        rows.filter(({ isEvent }) => !isEvent),
        ({ protocol }) => protocol,
      );
      const protocols = Object.fromEntries([...byProtocol].map(([protocol, same]) => [protocol, same.length]));
      return { rows: rows.length, protocols };
    } catch (error) {
      if (error instanceof UsageError) return { mistake: error.message };
      throw error;
    }
  }

  async rows(query: Query, start: number, end: number): Promise<Row[]> {
    return this.matching(query).slice(start, end);
  }

  async indexOf(query: Query, id: number): Promise<number> {
    return this.matching(query).findIndex((row) => row.id === id);
  }

  async rowsOfFrames(frames: readonly number[]): Promise<Row[]> {
    const wanted = new Set(frames);
    return this.all.filter(({ frame }) => wanted.has(frame));
  }

  async detail(id: number): Promise<Detail> {
    return this.all[id] ?? { tree: [], dumps: [] };
  }

  async complete(start: string): Promise<Completion[]> {
    return completions(this.registry, start).filter(({ name }) => !needsHeaders(name));
  }

  private matching(query: Query): readonly Row[] {
    const { filter, search } = query;
    if (this.latest?.query.filter === filter && this.latest.query.search === search) return this.latest.rows;
    let rows = this.all;
    if (filter.trim()) {
      const matches = this.compile(filter);
      this.revived ??= this.all.map(reviveMessage);
      rows = rows.filter(({ id }) => this.revived?.[id] && matches(this.revived[id]));
    }
    if (search.trim()) {
      const isFound = compileSearch(search);
      this.texts ??= this.all.map((row) => searchText(row, row.tree));
      rows = rows.filter(({ id }) => isFound(this.texts?.[id] ?? ''));
    }
    this.latest = { query, rows };
    return rows;
  }

  private compile(text: string): (message: Message) => boolean {
    const { showsSecrets: showSecrets } = this.embedded;
    const { matches, fields } = compileFilter(text, this.registry, { showSecrets, label: 'filter' });
    const header = [...fields].find(needsHeaders);
    if (header) throw new UsageError(`filter: ${header} is a packet's field, and a report holds only messages`);
    return matches;
  }
}
