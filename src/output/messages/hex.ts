import type { Span } from '../../core/message.js';
import { counted, printable, shortened } from '../../core/text.js';
import { type VisibleBytes, visibleBytes } from '../../core/visible-bytes.js';
import type { Palette } from '../palette.js';
import type { Printer } from './printer.js';

const ROW = 16;
const LONGEST_LEGEND = 60;

const fieldName = ({ name }: Span): string => (typeof name === 'number' ? `[${name}]` : name.replace(/^_/, ''));

/** Offset, bytes, characters, and the fields that start in the row. On a terminal each field has a colour. */
function dump({ source: { bytes }, leaves, masked }: VisibleBytes, palette: Palette): string {
  const fieldAt = new Int32Array(bytes.length).fill(-1);
  const legends = new Map<number, number[]>();
  const ordered = leaves.toSorted((a, b) => a.start - b.start);
  ordered.forEach(({ start, end }, index) => {
    fieldAt.fill(index, start, end);
    const row = start - (start % ROW);
    legends.set(row, [...(legends.get(row) ?? []), index]);
  });
  const paint = (index: number, text: string): string =>
    (index < 0 ? palette.faint : (palette.cycle[index % palette.cycle.length] ?? String))(text);

  let text = '';
  for (let row = 0; row < bytes.length; row += ROW) {
    let [hex, characters] = ['', ''];
    const count = Math.min(ROW, bytes.length - row);
    for (let at = row; at < row + count; at++) {
      const byte = bytes[at] as number;
      hex += `${paint(fieldAt[at] as number, masked[at] ? '**' : byte.toString(16).padStart(2, '0'))} `;
      characters += masked[at] ? '*' : byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.';
    }
    const legend = (legends.get(row) ?? []).map((index) =>
      paint(index, printable(shortened(fieldName(ordered[index] as Span), LONGEST_LEGEND))),
    );
    const line = `${palette.faint(row.toString(16).padStart(4, '0'))}  ${hex}${'   '.repeat(ROW - count)} ${characters}`;
    text += legend.length > 0 ? `${line}${' '.repeat(ROW - count)}  ${legend.join(' ')}\n` : `${line}\n`;
  }
  return text;
}

/** Follows each message of another printer with its bytes. */
export const withHexDump = (printer: Printer, palette: Palette): Printer => ({
  print(message) {
    const dumps = visibleBytes(message).map((view) => {
      const { unpacked, bytes } = view.source;
      return `${unpacked ? `${unpacked.name} (${counted(bytes.length, 'byte')}):\n` : ''}${dump(view, palette)}`;
    });
    return `${printer.print(message)}${dumps.join('')}\n`;
  },
});
