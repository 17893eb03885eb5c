import { median } from '../median.js';
import type { Doubt } from './premises.js';

export interface Sighting {
  readonly file: number;
  readonly frame: number;
}

export interface Row {
  readonly cells: readonly (string | number)[];
  count: number;
  readonly first: Sighting;
}

/** The cases that were set aside for one reason. */
export interface SetAside extends Doubt {
  cases: number;
  /** How many of them would have been counter-examples. */
  against: number;
  readonly sightings: Sighting[];
}

const MOST = { examples: 5, counterexamples: 1000, rows: 1024, values: 4096, reasons: 32, programs: 16 };

const compare = (a: string | number, b: string | number): number => (a < b ? -1 : a > b ? 1 : 0);
export const inOrder = (a: Sighting, b: Sighting): number => a.file - b.file || a.frame - b.frame;

function append<T>(list: T[], more: readonly T[], most: number): void {
  list.push(...more.slice(0, Math.max(0, most - list.length)));
}

/** Cases, values and rows, added up in bounded room. This is what a judge reads. */
export class Tally {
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
  /** The programs that the cases were seen on, where the captures show it. */
  readonly programs = new Set<string>();
  /** The captures that gave a case. */
  readonly files = new Set<number>();
  /** By reason. */
  readonly uncounted = new Map<string, SetAside>();
  private readonly values: number[] = [];
  private readonly table = new Map<string, Row>();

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

  protected addCase(holds: boolean, file: number, frame: number): void {
    this.cases++;
    if (!holds) this.counterexamples++;
    this.files.add(file);
    const list = holds ? this.examples : this.against;
    if (list.length < (holds ? MOST.examples : MOST.counterexamples)) list.push({ file, frame });
  }

  protected addValue(value: number): void {
    this.largest = Math.max(this.largest, value);
    this.smallest = Math.min(this.smallest, value);
    if (this.values.length < MOST.values) this.values.push(value);
  }

  protected addRow({ cells, count, first }: Row): void {
    const key = cells.join('\t');
    const row = this.table.get(key);
    if (row) row.count += count;
    else if (this.table.size < MOST.rows) this.table.set(key, { cells, count, first });
  }

  protected addUncounted({ reason, kind, cases, against, sightings }: SetAside): void {
    if (cases <= 0) return;
    const isKnown = this.uncounted.has(reason) || this.uncounted.size < MOST.reasons;
    const doubt: Doubt = isKnown ? { reason, kind } : { reason: 'for other reasons', kind: 'open' };
    const entry = this.uncounted.get(doubt.reason) ?? { ...doubt, cases: 0, against: 0, sightings: [] };
    this.uncounted.set(doubt.reason, entry);
    entry.cases += cases;
    entry.against += against;
    append(entry.sightings, sightings, MOST.examples);
  }

  /** Takes in all that another has counted, but not what it set aside. */
  protected absorb(other: Tally): void {
    this.cases += other.cases;
    this.counterexamples += other.counterexamples;
    this.objection ??= other.objection;
    this.largest = Math.max(this.largest, other.largest);
    this.smallest = Math.min(this.smallest, other.smallest);
    append(this.examples, other.examples, MOST.examples);
    append(this.against, other.against, MOST.counterexamples);
    append(this.values, other.values, MOST.values);
    for (const fact of other.facts) this.facts.add(fact);
    for (const file of other.files) this.files.add(file);
    for (const name of other.programs) if (this.programs.size < MOST.programs) this.programs.add(name);
    for (const row of other.table.values()) this.addRow(row);
  }
}
