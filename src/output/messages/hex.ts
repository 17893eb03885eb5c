import { hexAt } from '../../core/bytes.js';
import type { Span } from '../../core/message.js';
import { counted, printable, shortened } from '../../core/text.js';
import { type VisibleBytes, visibleBytes } from '../../core/visible-bytes.js';
import type { Palette } from '../palette.js';
import { columnsOf } from '../width.js';
import { type Printer, spilled } from './printer.js';

const ROW = 16;
const LONGEST_LEGEND = 60;

const fieldName = ({ name }: Span): string => (typeof name === 'number' ? `[${name}]` : name.replace(/^_/, ''));

/** Says which field each byte belongs to, for offsets that only rise. Of fields that overlap, the last wins. */
class FieldSweep {
  /** The first field that has not begun. */
  private next = 0;
  private readonly begun: number[] = [];

  constructor(private readonly ordered: readonly Span[]) {}

  /** -1 for a byte of no field. */
  fieldAt(at: number): number {
    const { ordered, begun } = this;
    while (this.next < ordered.length && (ordered[this.next] as Span).start <= at) begun.push(this.next++);
    while (begun.length > 0 && (ordered[begun.at(-1) as number] as Span).end <= at) begun.pop();
    return begun.at(-1) ?? -1;
  }
}

/** Offset, bytes, characters, and the fields that start in the row. On a terminal each field has a colour. */
function* rows({ source: { bytes }, leaves, masked }: VisibleBytes, palette: Palette): Generator<string> {
  const ordered = leaves.toSorted((a, b) => a.start - b.start);
  const sweep = new FieldSweep(ordered);
  const paint = (index: number, text: string): string =>
    (index < 0 ? palette.faint : (palette.cycle[index % palette.cycle.length] ?? String))(text);

  let named = 0;
  for (let row = 0; row < bytes.length; row += ROW) {
    let [hex, characters, legend] = ['', '', ''];
    const count = Math.min(ROW, bytes.length - row);
    for (let at = row; at < row + count; at++) {
      const byte = bytes[at] as number;
      hex += `${paint(sweep.fieldAt(at), masked[at] ? '**' : hexAt(bytes, at))} `;
      characters += masked[at] ? '*' : byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.';
    }
    for (; named < ordered.length && (ordered[named] as Span).start < row + ROW; named++)
      legend += ` ${paint(named, printable(shortened(fieldName(ordered[named] as Span), LONGEST_LEGEND)))}`;
    const line = `${palette.faint(row.toString(16).padStart(4, '0'))}  ${hex}${'   '.repeat(ROW - count)} ${characters}`;
    const labelled = `${line}${' '.repeat(ROW - count)} ${legend}`;
    if (!legend) yield `${line}\n`;
    else
      yield palette.columns && columnsOf(labelled) > palette.columns ? `${line}\n      └${legend}\n` : `${labelled}\n`;
  }
}

/** Follows each message of another printer with its bytes. */
export const withHexDump = (printer: Printer, palette: Palette): Printer => ({
  print(message, spill) {
    let text = printer.print(message, spill);
    for (const view of visibleBytes(message)) {
      const { unpacked, bytes } = view.source;
      if (unpacked) text += `${unpacked.name} (${counted(bytes.length, 'byte')}):\n`;
      for (const row of rows(view, palette)) text = spilled(text + row, spill);
    }
    return `${text}\n`;
  },
});
