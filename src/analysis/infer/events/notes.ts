import { lazyLibrary } from '#platform';
import { shortened } from '../../../core/text.js';

/** Something that the player did or said, in seconds from the capture's first packet. */
export interface Note {
  readonly time: number;
  readonly label: string;
  /** Its line in the file, if it came from one. */
  readonly line?: number;
}

/** A line of the file that gave no event. */
export interface SkippedLine {
  readonly line: number;
  readonly text: string;
  readonly reason: string;
}

const TIME = String.raw`[[(]?\+?((?:\d+:){0,2}(?:\d{1,3}(?:,\d{3})+(?=\.)|\d+)(?:[.,]\d+)?|\.\d+)(?:\s?(?:s|secs?|seconds)\b)?[\])]?`;
const ONLY_TIME = new RegExp(`^${TIME}$`, 'i');
const TIME_FIRST = new RegExp(String.raw`^(?:[-*•]\s+)?${TIME}(?:\s*[-–—:=>]+\s+|\s+|[:=-](?=\p{L}))(.+)$`, 'iu');
const TIME_LAST = new RegExp(String.raw`^(.+?)(?:\s*[-–—:=@]|\s+at)?\s+${TIME}$`, 'iu');
const TIME_HEADING = /^(t|time|times|timestamp|when|at|secs?|seconds)\b/i;
const LABEL_HEADING = /^(event|action|label|what|note|message|text|chat)/i;
const LONGEST_LINE = 500;

function secondsOf(text: string): number {
  const parts = text
    .replace(/,(?=.*\.)/g, '')
    .replace(',', '.')
    .split(':')
    .map(Number);
  return parts.slice(1).some((part) => part >= 60) ? Number.NaN : parts.reduce((sum, part) => 60 * sum + part);
}

/** Typed notes mix their separators, so each line has its own. A comma inside a leading number is a decimal one. */
function cellsOf(line: string): string[] {
  const bare = line.replace(/"[^"]*"/g, '');
  const delimiter = ['\t', ';', '|'].find((each) => bare.includes(each)) ?? ',';
  if (delimiter === ',' && /^[^,\p{L}"]*\d,\d+[^,\d.:][^,]|^[^,]*\s\d+,\d+$/u.test(line)) return [line];
  const [cells = []] = lazyLibrary('papaparse')().parse(line, { delimiter }).data as string[][];
  return cells.map((cell) => cell.trim());
}

/** The same action, however it was typed. */
export const labelOf = (text: string): string =>
  shortened(
    text
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .trim()
      .replace(/(?<=[\p{L}\p{N}])[.!]+$/u, ''),
    60,
  );

interface Columns {
  readonly time: number;
  readonly label: number;
}

type Row =
  { readonly time: string; readonly label: string; readonly isTimeLast?: boolean } | { readonly reason: string };

function rowOf(cells: readonly string[], columns: Columns | undefined): Row {
  const timeIn = (cell = ''): string | undefined => ONLY_TIME.exec(cell)?.[1];
  const timed = cells.flatMap((cell, index) => (timeIn(cell) ? index : []));
  if (timed.length > 1 && !(columns && (columns.label < 0 || !timed.includes(columns.label))))
    return { reason: 'it has several numbers; head the right column "time", or quote a decimal comma' };
  const at = columns && cells.length > 1 ? columns.time : timed[0];
  const time = at === undefined ? undefined : timeIn(cells[at]);
  if (time) {
    const label = cells[columns?.label ?? -1] ?? cells.find((cell, index) => cell && !timed.includes(index));
    return label ? { time, label } : { reason: 'it has a time, but does not say what happened' };
  }
  const text = cells.filter(Boolean).join(', ');
  const [, first, after] = TIME_FIRST.exec(text) ?? [];
  if (first && after) return { time: first, label: after };
  const [, before, last] = TIME_LAST.exec(text) ?? [];
  return before && last
    ? { time: last, label: before, isTimeLast: true }
    : { reason: 'it has no time such as 12.5 or 1:05' };
}

/** Reads notes as people type or save them. Every line is a note, a heading, empty, or in `skipped`. */
export function readNotes(text: string): { notes: Note[]; skipped: SkippedLine[] } {
  let columns: Columns | undefined;
  let hasBegun = false;
  // A Japanese keyboard types digits and spaces at full width.
  const rows = text
    .normalize('NFKC')
    .split(/\r\n?|\n/)
    .flatMap((whole, index) => {
      const line = whole.trim().slice(0, LONGEST_LINE);
      const cells = cellsOf(whole.includes('\t') ? whole.slice(0, LONGEST_LINE) : line);
      if (cells.every((cell) => cell === '')) return [];
      const row = rowOf(cells, columns);
      const time = cells.findIndex((cell) => TIME_HEADING.test(cell));
      hasBegun ||= 'time' in row && !row.isTimeLast;
      if (hasBegun || time < 0 || cells.length < 2 || 'time' in row)
        return { line: index + 1, text: shortened(line, 60), row };
      columns = { time, label: cells.findIndex((cell) => LABEL_HEADING.test(cell)) };
      return [];
    });
  // Among notes that start with their time, "Session 2" is a title.
  const startsWithTime = rows.some(({ row }) => 'time' in row && !row.isTimeLast);
  const [notes, skipped]: [Note[], SkippedLine[]] = [[], []];
  for (const { line, text, row } of rows) {
    const skip = (reason: string): unknown => skipped.push({ line, text, reason });
    if ('reason' in row) skip(row.reason);
    else if (row.isTimeLast && startsWithTime) skip('it does not start with a time, as the others do');
    else if (Number.isNaN(secondsOf(row.time))) skip('its minutes or seconds are over 59');
    else notes.push({ time: secondsOf(row.time), label: labelOf(row.label), line });
  }
  return { notes, skipped };
}
