import { counted, printable, shortened } from '../../core/text.js';
import { omissionRow } from './rows.js';

export const DATA_PREFIX = 'playshark/1 ';
const LINE_PREFIX = '[playshark] ';
/** Of any version, and line by line, since Wireshark 4.4 takes each line of a comment for a comment. */
const OUR_LINES = /^(?:playshark\/\d+ |\[playshark\] ).*(?:\r?\n)?/gm;
const ROWS_PER_COMMENT = 0xffff - DATA_PREFIX.length;
const MOST_LINES = 64;
const LONGEST_LINE = 1000;
/** More than the lines, the options' headers and the rows that tell of omissions can take. */
const RESERVED_BYTES = 256 * 1024;

/** A message or a finding, as a packet's comments hold it. */
export interface Annotation {
  /** For a reader without the plugin. */
  readonly line: string;
  readonly row: string;
  /** A message's bytes and fields: null if they are too large, and empty for a finding. */
  readonly tree: string | null;
}

/** What is left of a comment without playshark's own lines. Undefined if that was all of it. */
export function usersPartOf(comment: Buffer): Buffer | undefined {
  const rest = comment.toString('latin1').replace(OUR_LINES, '');
  if (rest.length === comment.length) return comment;
  return rest === '' ? undefined : Buffer.from(rest, 'latin1');
}

/** One packet's comments, within `room` bytes, and how many annotations did not fit whole. */
export function commentsOf(annotations: readonly Annotation[], room: number): { comments: string[]; cut: number } {
  let left = room - RESERVED_BYTES;
  if (left < 0) return { comments: [], cut: annotations.length };
  const noTree = omissionRow('This message is too large for a comment; playshark -V shows its tree');
  let [rows, cut, dropped] = ['', 0, 0];
  for (const { row, tree } of annotations) {
    const isWhole = tree !== null && row.length + tree.length <= left;
    const text = row + (isWhole ? tree : noTree);
    if (!isWhole) cut++;
    if (text.length > left) dropped++;
    else [rows, left] = [rows + text, left - text.length];
  }
  if (dropped > 0) rows += omissionRow(`No room for ${counted(dropped, 'more message')}; playshark shows them`);
  const lines = annotations.slice(0, MOST_LINES).map(({ line }) => shortened(printable(line), LONGEST_LINE));
  if (annotations.length > MOST_LINES) lines.push(`and ${annotations.length - MOST_LINES} more`);
  const comments = lines.map((line) => LINE_PREFIX + line);
  // The rows are ASCII, so they can be split anywhere.
  for (let at = 0; at < rows.length; at += ROWS_PER_COMMENT)
    comments.push(DATA_PREFIX + rows.slice(at, at + ROWS_PER_COMMENT));
  return { comments, cut };
}
