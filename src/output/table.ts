import wrapAnsi from 'wrap-ansi';
import { lazyLibrary } from '#platform';
import { grouped, printable } from '../core/text.js';
import type { Palette } from './palette.js';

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

export function tableText({ head, rows, omitted }: Table, palette: Palette): string {
  const table = new (cliTable())({
    head: head.map((title) => palette.faint(title)),
    chars: NO_BORDERS,
    colAligns: head.map((_, column) => (rows.some((row) => typeof row[column] === 'number') ? 'right' : 'left')),
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  table.push(...rows.map((row) => row.map(cellText)));
  return `${table.toString().replace(/ +$/gm, '')}\n${omitted ? `  ${palette.faint(`… and ${grouped(omitted)} more`)}\n` : ''}`;
}

/** Breaks a paragraph at spaces. Every line starts with `indent`. */
export function wrapped(text: string, width: number, indent: string): string {
  const lines = wrapAnsi(printable(text), Math.max(1, width - indent.length)).split('\n');
  return lines.map((line) => `${indent}${line}\n`).join('');
}
