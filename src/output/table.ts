import wrapAnsi from 'wrap-ansi';
import { lazyLibrary } from '#platform';
import { grouped, printable } from '../core/text.js';
import type { Palette } from './palette.js';
import { columnsOf, linesOf } from './width.js';

const cliTable = lazyLibrary('cli-table3');

export type Cell = string | number;

/** A bounded table for a report. */
export interface Table {
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  /** Rows that were left out. */
  readonly omitted?: number;
}

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left-mid mid mid-mid right right-mid';
const NO_BORDERS = { ...Object.fromEntries(BORDERS.split(' ').map((name) => [name, ''])), left: '  ', middle: '  ' };

export const cellText = (cell: Cell): string =>
  typeof cell === 'number' ? (Number.isInteger(cell) ? grouped(cell) : String(cell)) : printable(cell);

const NARROWEST_COLUMN = 8;

/** Takes room from the widest columns until the table fits: first between words, and only then inside them. */
function columnWidths(cells: readonly (readonly string[])[], room: number): number[] {
  const widest = (parts: (cell: string) => string[]): number[] =>
    (cells[0] ?? []).map((_, column) =>
      cells.flatMap((row) => parts(row[column] ?? '')).reduce((most, part) => Math.max(most, columnsOf(part)), 0),
    );
  const widths = widest((cell) => [cell]);
  let excess = widths.reduce((sum, width) => sum + width + 2, -room);
  for (const floors of [widest((cell) => cell.split(' ')), widths.map(() => NARROWEST_COLUMN)]) {
    for (; excess > 0; excess--) {
      const candidates = widths.map((width, column) => (width > (floors[column] ?? 0) ? width : 0));
      const most = Math.max(...candidates);
      if (most === 0) break;
      widths[candidates.lastIndexOf(most)] = most - 1;
    }
  }
  return widths;
}

/** On a terminal, cells are folded so that it fits, `margin` columns from the left. */
export function tableText({ head, rows, omitted }: Table, palette: Palette, margin = 0): string {
  const cells = [head, ...rows.map((row) => row.map(cellText))];
  const widths = palette.columns === undefined ? [] : columnWidths(cells, palette.columns - margin);
  const [titles = [], ...body] = cells.map((row) =>
    row.map((cell, column) => linesOf(cell, widths[column] ?? Number.POSITIVE_INFINITY).join('\n')),
  );
  const table = new (cliTable())({
    head: titles.map((title) => palette.faint(title)),
    chars: NO_BORDERS,
    colAligns: head.map((_, column) => (rows.some((row) => typeof row[column] === 'number') ? 'right' : 'left')),
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  table.push(...body);
  return `${table.toString().replace(/ +$/gm, '')}\n${omitted ? `  ${palette.faint(`… and ${grouped(omitted)} more`)}\n` : ''}`;
}

/** Breaks a paragraph at spaces. Every line starts with `indent`. */
export function wrapped(text: string, width: number, indent: string): string {
  const lines = wrapAnsi(printable(text), Math.max(1, width - indent.length)).split('\n');
  return lines.map((line) => `${indent}${line}\n`).join('');
}
