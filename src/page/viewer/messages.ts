import { counted, grouped, listed } from '../../core/text.js';
import { EVERY_ROW, type Listing, type MessageSource, type Query, type Row } from '../../output/view/source.js';
import type { View } from '../../output/view/view.js';
import { DetailPanes } from './detail.js';
import { element, withAttributes, withHue } from './dom.js';
import { RowList } from './list.js';
import { QueryBar } from './query-bar.js';

const MOST_PICKED_PLAYERS = 16;
/** After this, the last message's detail no longer stands under a new selection. */
const PATIENCE_MILLISECONDS = 150;

export interface ListPlace {
  readonly query: Query;
  readonly selected: number | undefined;
  readonly top: number;
}

const messagesIn = ({ protocols }: Listing): number => Object.values(protocols).reduce((sum, count) => sum + count, 0);

/** A filter such as `relay` also passes what the relay carries, so a narrowed count names its protocols. */
function countText(listing: Listing, whole: Listing): string {
  const [messages, all] = [messagesIn(listing), messagesIn(whole)];
  const parts = Object.entries(listing.protocols)
    .sort((a, b) => b[1] - a[1])
    .map(([protocol, count]) => `${grouped(count)} ${protocol}`);
  const events = listing.rows - messages;
  const count = messages === all ? counted(all, 'message') : `${grouped(messages)} of ${counted(all, 'message')}`;
  const kinds = messages < all && parts.length > 1 ? `: ${listed(parts)}` : '';
  return `${count}${kinds}${events > 0 ? `. Grey rows are connection events, which are not counted` : ''}.`;
}

/** List, tree and bytes, under the filter bar. */
export class MessageBrowser {
  readonly element: HTMLElement;
  private readonly bar: QueryBar;
  private readonly list: RowList;
  private readonly detail = new DetailPanes();
  private readonly status = withAttributes(element('p', 'faint'), { id: 'count', role: 'status' });
  private readonly picks: HTMLButtonElement[];
  private whole: Listing = { rows: 0, protocols: {} };
  private applied = EVERY_ROW;
  private selected: number | undefined;
  /** Counts queries, so that a slow answer to an old one is dropped. */
  private turn = 0;

  constructor(
    { hues, protocols, players, leftOut }: View,
    private readonly source: MessageSource,
  ) {
    this.bar = new QueryBar(source, () => this.apply(this.selected));
    this.list = new RowList(hues, (row) => this.showDetail(row));
    this.picks = [
      ...protocols.map(({ protocol }) =>
        withHue(this.pick(protocol, `protocol == "${protocol}"`, 'dotted'), hues[protocol]),
      ),
      ...players.slice(0, MOST_PICKED_PLAYERS).flatMap(({ name, filter }) => (filter ? this.pick(name, filter) : [])),
    ];
    this.element = element(
      'div',
      '',
      this.bar.element,
      element('div', 'picks', this.picks),
      element('div', 'status', this.status, leftOut && element('p', 'faint', leftOut)),
      this.list.element,
      this.detail.element,
    );
  }

  get place(): ListPlace {
    return { query: this.bar.query, selected: this.selected, top: this.list.top };
  }

  /** Returns how many rows there are. */
  async load(): Promise<number> {
    this.whole = (await this.source.list(EVERY_ROW)) as Listing;
    await this.apply(this.whole.rows > 0 ? 0 : undefined);
    return this.whole.rows;
  }

  async restore({ query, selected, top }: ListPlace): Promise<void> {
    this.bar.query = query;
    await this.apply(selected);
    this.list.top = top;
  }

  async narrow(filter: string): Promise<void> {
    this.bar.query = { filter, search: '' };
    await this.apply(this.selected);
  }

  /** The query stays, unless it hides that row. */
  async reveal(id: number): Promise<void> {
    if ((await this.source.indexOf(this.applied, id)) < 0) this.applied = EVERY_ROW;
    this.bar.query = this.applied;
    await this.apply(id);
  }

  async revealFrame(frame: number): Promise<void> {
    const [first] = await this.source.rowsOfFrames([frame]);
    if (first) return this.reveal(first.id);
    await this.apply(undefined);
    this.detail.clear(`Frame ${frame} holds no message that is listed here. Wireshark shows its packet.`);
  }

  focus(): void {
    this.list.focus();
  }

  private pick(label: string, filter: string, className = ''): HTMLButtonElement {
    const button = withAttributes(element('button', `pick ${className}`, label), { value: filter });
    button.addEventListener('click', () => {
      const { query } = this.bar;
      this.bar.query = { ...query, filter: query.filter === filter ? '' : filter };
      void this.apply(this.selected);
    });
    return button;
  }

  private async apply(wanted: number | undefined): Promise<void> {
    const { source, status } = this;
    const [turn, { query }] = [++this.turn, this.bar];
    this.element.ariaBusy = 'true';
    const listing = await source.list(query);
    if (turn !== this.turn) return;
    const index = wanted === undefined || 'mistake' in listing ? -1 : await source.indexOf(query, wanted);
    if (turn !== this.turn) return;
    this.element.ariaBusy = 'false';
    this.bar.showMistake('mistake' in listing ? listing.mistake : '');
    if ('mistake' in listing) return;
    this.applied = query;
    status.textContent = countText(listing, this.whole);
    for (const pick of this.picks) pick.ariaPressed = String(pick.value === query.filter);
    this.list.show(listing.rows, (start, end) => source.rows(query, start, end));
    if (index >= 0) return this.list.select(index, true);
    this.selected = undefined;
    this.detail.clear(listing.rows > 0 ? 'Choose a message to see its fields and bytes.' : 'No message is listed.');
  }

  private async showDetail(row: Row): Promise<void> {
    this.selected = row.id;
    const wait = setTimeout(() => {
      if (this.selected === row.id) this.detail.clear(`Reading frame ${row.frame}…`);
    }, PATIENCE_MILLISECONDS);
    const detail = await this.source.detail(row.id);
    clearTimeout(wait);
    if (this.selected === row.id) this.detail.show(row, detail);
  }
}
