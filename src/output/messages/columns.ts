import { integerText, printable } from '../../core/text.js';
import { occurrences, type Reference } from '../../schema/access.js';
import { sixDecimals } from '../time.js';
import type { Printer } from './printer.js';

export interface ColumnStyle {
  header: boolean;
  bom: boolean;
  separator: string;
  /** Empty for none. */
  quote: string;
  occurrence: 'f' | 'l' | 'a';
  aggregator: string;
}

export const DEFAULT_COLUMN_STYLE: ColumnStyle = {
  header: false,
  bom: false,
  separator: '\t',
  quote: '',
  occurrence: 'a',
  aggregator: ',',
};

const FORMULA = /^\s*["']?[=+\-@＝＋－＠]/;
/** Printable ASCII that starts as no formula does: most cells, in one test. */
const PLAIN_TEXT = /^\w[ -~]*$/;
const NUMBERS = /^-?[\d.]+(e[+-]?\d+)?(,-?[\d.]+)*$/;

const textOf = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

/** `String(value)`, which is slow for a number that it has not seen, such as each frame's number and time. */
function numberText(value: number): string {
  if (value >>> 0 === value) return integerText(value);
  const ticks = Math.round(value * 1e6);
  const hasSixDecimals = ticks / 1e6 === value && !Number.isInteger(ticks / 10);
  return value >= 1 && value < 1e9 && hasSixDecimals ? sixDecimals(value) : String(value);
}

/** `-T fields`. Text is a stranger's, so a cell never starts a formula and never spills into the next. */
export function columnPrinter(columns: readonly Reference[], style: ColumnStyle): Printer {
  const { separator, quote, occurrence, aggregator } = style;
  // A spreadsheet may split at either, whichever was asked for.
  const spills = separator === '\t' ? /^"/ : /[",;]/;
  const isPlainStyle = !quote && separator === '\t';

  function cell(text: string): string {
    if (isPlainStyle && PLAIN_TEXT.test(text)) return text;
    const safe = FORMULA.test(text) && !NUMBERS.test(text) ? `'${printable(text)}` : printable(text);
    const mark = quote || (spills.test(safe) || safe.includes(separator) ? '"' : '');
    return mark ? `${mark}${safe.replaceAll(mark, mark + mark)}${mark}` : safe;
  }

  function format(value: unknown): string {
    if (value === undefined) return '';
    if (typeof value === 'number' && !quote) return numberText(value);
    if (typeof value === 'string') return cell(value);
    if (!Array.isArray(value)) return cell(textOf(value));
    const chosen = occurrence === 'a' ? value : occurrences(value.at(occurrence === 'f' ? 0 : -1));
    return chosen.length === 0 ? '' : cell(chosen.map(textOf).join(aggregator));
  }

  const getters = columns.map(({ get }) => get);
  // A packet's IP address is our own text, never a stranger's.
  const needsNoCheck = columns.map(({ field }) => isPlainStyle && field?.path.startsWith('ip.'));
  return {
    begin: () =>
      `${style.bom ? '\ufeff' : ''}${style.header ? `${columns.map(({ path }) => path).join(separator)}\n` : ''}`,
    print(message) {
      let line = '';
      for (let index = 0; index < getters.length; index++) {
        const value = getters[index]?.(message);
        if (index > 0) line += separator;
        line += needsNoCheck[index] && typeof value === 'string' ? value : format(value);
      }
      return `${line}\n`;
    },
  };
}
