import type { Frame } from '../../core/flow.js';
import { median } from '../median.js';

export interface Sighting {
  readonly file: number;
  readonly frame: number;
}

export interface Row {
  readonly cells: readonly (string | number)[];
  count: number;
  readonly first: Sighting;
}

const MOST_EXAMPLES = 5;
const MOST_COUNTEREXAMPLES = 1000;
const MOST_ROWS = 1024;
const MOST_VALUES = 4096;

/** What the captures have shown about one question. It is pooled over files, and bounded. */
export class Evidence {
  /** The index of the capture being read. */
  file = 0;
  cases = 0;
  counterexamples = 0;
  readonly examples: Sighting[] = [];
  readonly against: Sighting[] = [];
  /** What the first counter-example was. */
  objection: string | undefined = undefined;
  largest = Number.NEGATIVE_INFINITY;
  smallest = Number.POSITIVE_INFINITY;
  /** Small facts that a verdict turns on, such as that a limit was reached. */
  readonly facts = new Set<string>();
  private readonly values: number[] = [];
  private readonly table = new Map<string, Row>();

  /** One case. */
  check(holds: boolean, { number }: Frame, objection?: string | (() => string)): void {
    this.cases++;
    if (!holds && this.counterexamples++ === 0)
      this.objection = typeof objection === 'function' ? objection() : objection;
    const [list, most] = holds ? [this.examples, MOST_EXAMPLES] : [this.against, MOST_COUNTEREXAMPLES];
    if (list.length < most) list.push({ file: this.file, frame: number });
  }

  measure(value: number): void {
    this.largest = Math.max(this.largest, value);
    this.smallest = Math.min(this.smallest, value);
    if (this.values.length < MOST_VALUES) this.values.push(value);
  }

  /** Counts a row of the table of evidence. */
  count({ number }: Frame, ...cells: (string | number)[]): void {
    const key = cells.join('\t');
    const row = this.table.get(key);
    if (row) row.count++;
    else if (this.table.size < MOST_ROWS)
      this.table.set(key, { cells, count: 1, first: { file: this.file, frame: number } });
  }

  get median(): number {
    return median(this.values);
  }

  get rows(): Row[] {
    const order = (a: Row, b: Row): number =>
      a.cells.map((cell, column) => compare(cell, b.cells[column] ?? '')).find(Boolean) ?? 0;
    return [...this.table.values()].sort(order);
  }

  /** The different values in one column of the table. */
  column(index: number, where: (row: Row) => unknown = () => true): (string | number)[] {
    return [...new Set(this.rows.filter(where).map(({ cells }) => cells[index] ?? ''))];
  }
}

const compare = (a: string | number, b: string | number): number => (a < b ? -1 : a > b ? 1 : 0);
