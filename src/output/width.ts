import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const ASCII = /^[ -~]*$/;
/** A continuation gets at least this many columns. */
const NARROWEST_REST = 28;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours start with ESC
const COLOURS = /\x1b\[\d+m/g;

/** The terminal columns that text takes: two for a wide character, none for a colour or a combining mark. */
export const columnsOf = (text: string): number => (ASCII.test(text) ? text.length : stringWidth(text));

export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - columnsOf(text)));

/** Breaks at spaces, and inside a word only if no line can hold it. Each line keeps the text's indent. */
export function linesOf(text: string, width: number): string[] {
  if (columnsOf(text) <= width) return [text];
  const indent = ' '.repeat(Math.min(text.length - text.trimStart().length, width / 2));
  const lines = wrapAnsi(text, Math.max(2, width - indent.length), { hard: true }).split('\n');
  return lines.map((line) => indent + line);
}

/** Cuts text to `width` columns, with an ellipsis. */
export const clipped = (text: string, width: number): string =>
  columnsOf(text) <= width
    ? text
    : `${wrapAnsi(text, Math.max(2, width - 1), { hard: true, wordWrap: false, trim: false }).split('\n')[0]}…`;

/** Where a line's last column starts, or else its text. */
function hangOf(line: string, width: number): number {
  const plain = line.replace(COLOURS, '').slice(0, width);
  const starts = [...plain.matchAll(/ {2,}/g)].map((gap) => columnsOf(plain.slice(0, gap.index + gap[0].length)));
  return starts.findLast((start) => start <= width - NARROWEST_REST) ?? 2;
}

/** One line as several that fit. The later ones start at column `hang`. */
export function folded(line: string, width: number, hang?: number): string {
  if (columnsOf(line) <= width) return line;
  const indent = Math.min(hang ?? hangOf(line, width), Math.max(0, width - NARROWEST_REST));
  const rows = wrapAnsi(line, Math.max(2, width), { hard: true, trim: false }).split('\n');
  const [first = '', ...later] = rows;
  const rest = later.join('').trimStart();
  if (columnsOf(rest) === 0) return first.trimEnd() + rest;
  return [first.trimEnd(), ...linesOf(rest, width - indent)].join(`\n${' '.repeat(indent)}`);
}

/** Folds each line that a terminal of this width would break. Without a width, text stays as it is. */
export const fitted = (text: string, width: number | undefined): string =>
  width === undefined ? text : text.replace(/^.+$/gm, (line) => folded(line, width));
