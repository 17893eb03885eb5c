import { counted, grouped } from '../../core/text.js';
import { EVERY_ROW, type MessageSource, type Row } from '../../output/view/source.js';
import type { View } from '../../output/view/view.js';
import { faultsOf } from './answer.js';
import { element, link, withAttributes, withHue, withVariables } from './dom.js';

const MOST_LANES = 7;
const MOST_OF_ONE_FRAME = 6;
const OPENED_AT_ONCE = 40;

interface Lane {
  readonly name: string;
  readonly address: string;
}

const OTHERS: Lane = { name: 'others', address: '' };

const withoutPort = (end: string): string => end.replace(/:\d+$/, '');
const isSameLane = (one: Lane, other: Lane): boolean => one.name === other.name && one.address === other.address;

/** Who said what to whom. It starts with the view's landmarks, and the reader opens the spans between them. */
export class Diagram {
  readonly element = element('div', 'diagram');
  private readonly shown = new Map<number, Row>();
  private readonly severities: ReadonlyMap<number, string>;
  private lanes: Lane[] = [];
  private total = 0;

  constructor(
    private readonly view: View,
    private readonly source: MessageSource,
  ) {
    const faults = faultsOf(view);
    this.severities = new Map(
      faults.reverse().flatMap(({ frames, severity }) => frames.map((each) => [each, severity])),
    );
  }

  async load(total: number): Promise<void> {
    this.total = total;
    const rows = await this.source.rowsOfFrames(this.view.landmarks);
    this.add(rows.filter(({ frame }, at) => rows[at - MOST_OF_ONE_FRAME]?.frame !== frame));
  }

  private add(rows: readonly Row[]): void {
    for (const row of rows) this.shown.set(row.id, row);
    const ordered = [...this.shown.values()].sort((a, b) => a.id - b.id);
    // Those in a fault get their lanes first.
    const atFault = ordered.filter(({ frame }) => this.severities.has(frame));
    for (const row of [...atFault, ...ordered]) this.lanesOf(row);
    let next = 0;
    const lines = ordered.flatMap((row) => {
      const before = this.span(next, row.id);
      next = row.id + 1;
      return [before, this.arrow(row)];
    });
    const heads = this.lanes.map(({ name, address }) =>
      element('div', 'lane', element('b', '', name || address), name && element('small', 'faint', address)),
    );
    const { scrollTop } = this.element;
    withVariables(this.element, { lanes: this.lanes.length || 1 }).replaceChildren(
      element('div', 'lanes', heads),
      element('div', 'arrows', lines, this.span(next, this.total)),
    );
    this.element.scrollTop = scrollTop;
  }

  private lanesOf({ from, to }: Row): number[] {
    // Programs on one machine can be told apart only by port.
    const isOneMachine = withoutPort(from) === withoutPort(to);
    return [from, to].map((end) => {
      const own = this.view.names[end] ?? { name: '', address: isOneMachine ? end : withoutPort(end) };
      const hasRoom = this.lanes.length < MOST_LANES || this.lanes.some((each) => isSameLane(each, own));
      const lane = hasRoom ? own : OTHERS;
      const at = this.lanes.findIndex((each) => isSameLane(each, lane));
      return at >= 0 ? at : this.lanes.push(lane) - 1;
    });
  }

  private arrow(row: Row): HTMLElement {
    const { id, frame, time, protocol } = row;
    const [from = 0, to = 0] = this.lanesOf(row);
    const arrow = link(
      `#message-${id}`,
      `arrow ${this.severities.get(frame) ?? ''}`,
      element('span', 'time faint', time.toFixed(time < 100 ? 2 : time < 1000 ? 1 : 0)),
      element('span', 'label', element('span', '', this.labelOf(row))),
      element('span', to < from ? 'line leftward' : 'line'),
    );
    withVariables(arrow, { first: Math.min(from, to), reach: Math.abs(to - from) });
    return withAttributes(withHue(arrow, this.view.hues[protocol]), { title: `Frame ${frame}, ${protocol}` });
  }

  /** An answer such as "leave room: done" names nobody, so the timeline's words for its frame follow it. */
  private labelOf({ frame, info }: Row): string {
    const { players, timeline } = this.view;
    const told = timeline.find((event) => event?.frame === frame)?.text;
    return !told || told.includes(info) || players.some(({ name }) => info.includes(name)) ? info : `${info} (${told})`;
  }

  private span(start: number, end: number): HTMLElement | undefined {
    if (end <= start) return undefined;
    const button = element('button', 'span', `+ ${grouped(end - start)}`);
    button.addEventListener('click', async () => {
      this.add(await this.source.rows(EVERY_ROW, start, Math.min(end, start + OPENED_AT_ONCE)));
      this.element.querySelector<HTMLElement>(`[href="#message-${start}"]`)?.focus({ preventScroll: true });
    });
    return withAttributes(button, { 'aria-label': `Open ${counted(end - start, 'more message')}` });
  }
}
