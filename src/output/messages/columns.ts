import { printable } from '../../core/text.js';
import { occurrences, type Reference } from '../../schema/access.js';
import { writeSixDecimals } from '../time.js';
import type { Utf8Writer } from '../utf8-writer.js';
import { bytePrinter, NEWLINE, type Printer } from './printer.js';

export interface ColumnStyle {
  header: boolean;
  bom: boolean;
  separator: string;
  /** Empty for none. Undefined quotes only a cell that would spill. */
  quote: string | undefined;
  occurrence: 'f' | 'l' | 'a';
  aggregator: string;
}

export const DEFAULT_COLUMN_STYLE: ColumnStyle = {
  header: false,
  bom: false,
  separator: '\t',
  quote: undefined,
  occurrence: 'a',
  aggregator: ',',
};

const TAB = 0x09;
const FORMULA = /^\s*["']?[=+\-@＝＋－＠]/;
/** Where a spreadsheet could split an unquoted cell, and find a formula in the rest. */
const INNER_FORMULA = /[,;](?=\s*["']?[=+\-@＝＋－＠])(?!-[\d.]+(?:[,;]|$))/g;
const NUMBERS = /^-?[\d.]+(e[+-]?\d+)?(,-?[\d.]+)*$/;

export const textOf = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

/** Writes `String(value)`, which is slow for a number that it has not seen, such as each frame's number and time. */
function writeNumber(value: number, out: Utf8Writer): void {
  if (value >>> 0 === value) {
    out.integer(value >>> 0);
    return;
  }
  const ticks = Math.round(value * 1e6);
  const hasSixDecimals = ticks / 1e6 === value && !Number.isInteger(ticks / 10);
  if (value >= 1 && value < 1e9 && hasSixDecimals) writeSixDecimals(value, out);
  else out.printable(String(value));
}

/** As most cells do, and no formula or quotation does. */
function startsWithLetterOrDigit(text: string): boolean {
  const code = text === '' ? 0 : text.charCodeAt(0);
  return (code >= 0x30 && code <= 0x39) || (code >= 0x41 && code <= 0x5a) || (code >= 0x61 && code <= 0x7a);
}

/** `-T fields`. Text is a stranger's, so a cell never starts a formula, and spills only under `quote=n`. */
export function columnPrinter(columns: readonly Reference[], style: ColumnStyle): Printer {
  const { separator, quote, occurrence, aggregator } = style;
  // A spreadsheet may split at either, whichever was asked for.
  const spills = separator === '\t' ? /^"/ : /[",;]/;
  const isPlainStyle = !quote && separator === '\t';

  function cell(text: string): string {
    const safe = FORMULA.test(text) && !NUMBERS.test(text) ? `'${printable(text)}` : printable(text);
    const mark = quote ?? (spills.test(safe) || safe.includes(separator) ? '"' : '');
    if (quote === '') return safe.replace(INNER_FORMULA, "$&'");
    return mark ? `${mark}${safe.replaceAll(mark, mark + mark)}${mark}` : safe;
  }

  function format(value: unknown): string {
    if (!Array.isArray(value)) return cell(textOf(value));
    const chosen = occurrence === 'a' ? value : occurrences(value.at(occurrence === 'f' ? 0 : -1));
    return chosen.length === 0 ? '' : cell(chosen.map(textOf).join(aggregator));
  }

  function writeCell(value: unknown, out: Utf8Writer): void {
    if (typeof value === 'number' && !quote) writeNumber(value, out);
    else if (typeof value === 'string' && isPlainStyle && startsWithLetterOrDigit(value)) out.printable(value);
    else if (value !== undefined) out.text(format(value));
  }

  const getters = columns.map(({ get }) => get);
  return {
    begin: () =>
      `${style.bom ? '\ufeff' : ''}${style.header ? `${columns.map(({ path }) => path).join(separator)}\n` : ''}`,
    ...bytePrinter((message, out) => {
      for (let index = 0; index < getters.length; index++) {
        if (index > 0 && separator === '\t') out.ascii(TAB);
        else if (index > 0) out.text(separator);
        writeCell(getters[index]?.(message), out);
      }
      out.ascii(NEWLINE);
    }),
  };
}
