import type { ChalkInstance } from 'chalk';
import type { Severity } from '../core/message.js';

export type Paint = (text: string) => string;

export interface Palette {
  readonly isColoured: boolean;
  /** The terminal's width, which text must fit. Absent for a pipe or a file. */
  readonly columns?: number | undefined;
  readonly strong: Paint;
  readonly faint: Paint;
  readonly name: Paint;
  readonly good: Paint;
  readonly severity: Readonly<Record<Severity, Paint>>;
  /** For telling neighbours apart: protocols in lines, fields in a hex dump. */
  readonly cycle: readonly Paint[];
}

const asIs: Paint = (text) => text;

export const PLAIN: Palette = {
  isColoured: false,
  strong: asIs,
  faint: asIs,
  name: asIs,
  good: asIs,
  severity: { note: asIs, warning: asIs, error: asIs },
  cycle: [asIs],
};

export const colouredPalette = (chalk: ChalkInstance): Palette => ({
  isColoured: true,
  strong: chalk.bold,
  faint: chalk.dim,
  name: chalk.cyan,
  good: chalk.green,
  severity: { note: chalk.blue, warning: chalk.yellow, error: chalk.red },
  cycle: [chalk.cyan, chalk.green, chalk.magenta, chalk.yellow, chalk.blue],
});
