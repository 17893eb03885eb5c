import type { Row } from '../../output/view/source.js';
import type { View } from '../../output/view/view.js';
import { element, withAttributes, withHue, withVariables } from './dom.js';

const COLUMNS = ['frame', 'seconds', 'source', 'destination', 'protocol', 'info'];
/** Browsers cap an element's height. Past this, a pixel of scrolling moves the rows by more than a pixel. */
const TALLEST = 15_000_000;
const ROWS_IN_A_BATCH = 100;
const MOST_BATCHES = 50;
/** Drawn above and below what is in view, so that quick scrolling shows no gap. */
const SPARE_ROWS = 12;

type Fetch = (start: number, end: number) => Promise<Row[]>;

/** A list of any length, of which only the rows in view are fetched and drawn. */
export class RowList {
  private readonly drawn = element('div', 'drawn');
  private readonly extent = element('div', 'extent', this.drawn);
  private readonly scroller = withAttributes(element('div', '', this.extent), {
    id: 'rows',
    tabindex: 0,
    role: 'listbox',
    'aria-label': 'Messages',
  });
  readonly element = element(
    'div',
    'list',
    element(
      'div',
      'row head',
      COLUMNS.map((name) => element('span', name, name)),
    ),
    this.scroller,
  );
  private count = 0;
  private fetch: Fetch = async () => [];
  private batches = new Map<number, Promise<Row[]>>();
  private lines = new Map<number, HTMLElement>();
  private selected = -1;

  constructor(
    private readonly hues: View['hues'],
    private readonly onSelect: (row: Row) => void,
  ) {
    this.scroller.addEventListener('scroll', () => this.draw());
    this.scroller.addEventListener('keydown', (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  /** How many rows have been scrolled past. */
  get top(): number {
    return (this.scroller.scrollTop * this.gearing) / this.rowHeight;
  }

  set top(rows: number) {
    this.scroller.scrollTop = (rows * this.rowHeight) / this.gearing;
    this.draw();
  }

  show(count: number, fetch: Fetch): void {
    [this.count, this.fetch, this.batches, this.lines, this.selected] = [count, fetch, new Map(), new Map(), -1];
    this.drawn.replaceChildren();
    withVariables(this.extent, { rows: count, tallest: `${TALLEST}px` });
    this.top = 0;
  }

  async select(index: number, isCentred = false): Promise<void> {
    const { batches, top, rowsInView } = this;
    this.selected = index;
    const isInView = index >= top && index + 1 <= top + rowsInView;
    if (isInView) this.draw();
    else if (isCentred) this.top = Math.round(index - rowsInView / 2);
    else this.top = index < top ? index : index + 1 - rowsInView + this.gearing / this.rowHeight;
    const row = await this.rowAt(index);
    if (row && batches === this.batches && index === this.selected) this.onSelect(row);
  }

  focus(): void {
    this.scroller.focus({ preventScroll: true });
  }

  private get rowHeight(): number {
    return Number.parseFloat(getComputedStyle(this.scroller).getPropertyValue('--row')) || 1;
  }

  private get rowsInView(): number {
    return this.scroller.clientHeight / this.rowHeight;
  }

  private get gearing(): number {
    const [whole, visible] = [this.count * this.rowHeight, this.scroller.clientHeight];
    return whole > TALLEST ? (whole - visible) / (TALLEST - visible) : 1;
  }

  private press(event: KeyboardEvent): void {
    const [at, page] = [this.selected, Math.floor(this.rowsInView)];
    const targets: Record<string, number> = {
      ArrowUp: at - 1,
      ArrowDown: at + 1,
      PageUp: at - page,
      PageDown: at + page,
      Home: 0,
      End: this.count - 1,
    };
    const target = targets[event.key];
    if (target === undefined || event.altKey || this.count === 0) return;
    event.preventDefault();
    void this.select(Math.max(0, Math.min(target, this.count - 1)));
  }

  private async rowAt(index: number): Promise<Row | undefined> {
    const start = index - (index % ROWS_IN_A_BATCH);
    if (!this.batches.has(start)) {
      if (this.batches.size >= MOST_BATCHES) this.batches.clear();
      this.batches.set(start, this.fetch(start, Math.min(this.count, start + ROWS_IN_A_BATCH)));
    }
    return (await this.batches.get(start))?.[index - start];
  }

  private draw(): void {
    const { top, rowHeight, scroller } = this;
    const first = Math.max(0, Math.floor(top) - SPARE_ROWS);
    const end = Math.min(this.count, Math.ceil(top + this.rowsInView) + SPARE_ROWS);
    const lines = new Map<number, HTMLElement>();
    for (let index = first; index < end; index++) {
      const line = this.lines.get(index) ?? this.lineFor(index);
      lines.set(index, withVariables(line, { at: index - first }));
      line.ariaSelected = String(index === this.selected);
    }
    for (const [index, line] of this.lines) if (!lines.has(index)) line.remove();
    // A line that stays is not moved, or a click on it would be lost.
    const [firstKept = end] = this.lines.keys();
    const fresh = [...lines].filter(([index]) => !this.lines.has(index));
    this.drawn.prepend(...fresh.filter(([index]) => index < firstKept).map(([, line]) => line));
    this.drawn.append(...fresh.filter(([index]) => index >= firstKept).map(([, line]) => line));
    this.lines = lines;
    withVariables(this.drawn, { top: `${scroller.scrollTop - (top - first) * rowHeight}px` });
    scroller.setAttribute('aria-activedescendant', lines.get(this.selected)?.id ?? '');
  }

  private lineFor(index: number): HTMLElement {
    const line = withAttributes(element('div', 'row'), { id: `row-${index}`, role: 'option' });
    line.addEventListener('click', () => this.select(index));
    void this.rowAt(index).then((row) => row && this.fill(line, row));
    return line;
  }

  private fill(line: HTMLElement, { frame, time, from, to, protocol, info, severity, isEvent }: Row): void {
    const texts = [String(frame), time.toFixed(3), from, to, protocol, info];
    line.className = `row ${isEvent ? 'note' : (severity ?? '')}`;
    line.append(...texts.map((text, column) => element('span', COLUMNS[column], text)));
    withAttributes(withHue(line, this.hues[protocol]), { title: info });
  }
}
