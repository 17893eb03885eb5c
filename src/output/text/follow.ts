import type { FollowedStream, Piece } from '../../analysis/followed.js';
import { hexAt } from '../../core/bytes.js';
import { relativeTime } from '../../core/flow.js';
import { counted, grouped, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';

const ROW = 16;

const endsOf = ({ from, to }: FollowedStream): string => printable(`${from} → ${to}`);

export function streamLine(stream: FollowedStream): string {
  const { number, bytes, payloads, gapCount, masked } = stream;
  const remarks = `${gapCount > 0 ? `, ${counted(gapCount, 'gap')}` : ''}${masked > 0 ? `, ${grouped(masked)} masked` : ''}`;
  return `  stream ${number}  ${endsOf(stream)}, ${counted(bytes, 'byte')} in ${counted(payloads, 'payload')}${remarks}`;
}

export function conversationHeading(streams: readonly FollowedStream[], palette: Palette): string {
  const [{ conversation, protocol }] = streams as [FollowedStream];
  return `${palette.strong(`Conversation ${conversation}: ${protocol}`)}\n${streams.map(streamLine).join('\n')}\n\n`;
}

function hexRows({ bytes, masked }: Piece, offset: number, palette: Palette): string {
  let text = '';
  for (let row = 0; row < bytes.length; row += ROW) {
    const end = Math.min(row + ROW, bytes.length);
    let hex = '';
    for (let at = row; at < end; at++) hex += masked[at] ? '** ' : `${hexAt(bytes, at)} `;
    const characters = bytes.toString('latin1', row, end).replace(/[^ -~]/g, '.');
    text += `  ${palette.faint((offset + row).toString(16).padStart(8, '0'))}  ${hex.padEnd(3 * ROW)} ${characters}\n`;
  }
  return text;
}

/** Indented, so that captured text cannot pass for a heading or a gap. */
const textRows = ({ bytes }: Piece): string =>
  bytes
    .toString()
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => `  ${printable(line.replace(/[\p{C}\ufffd]/gu, '.'))}\n`)
    .join('');

export function pieceText(stream: FollowedStream, piece: Piece, format: 'hex' | 'text', palette: Palette): string {
  const { frame, bytes } = piece;
  const paint = palette.cycle[(stream.number - 1) % palette.cycle.length] ?? String;
  const heading = `stream ${stream.number}, frame ${frame.number} at ${relativeTime(frame).toFixed(3)} s, ${counted(bytes.length, 'byte')}`;
  return `${paint(heading)}\n${format === 'hex' ? hexRows(piece, stream.bytes, palette) : textRows(piece)}`;
}

export const gapText = ({ number }: FollowedStream, reason: string, palette: Palette): string =>
  `${palette.severity.warning(`[gap in stream ${number}: ${reason}]`)}\n`;

/** What raw bytes cannot say themselves. */
export function rawWarnings({ gaps, gapCount, masked }: FollowedStream): string[] {
  return [
    ...gaps.map(({ offset, reason }) => `gap at offset ${offset} of the output: ${reason}`),
    ...(gapCount > gaps.length ? [`${counted(gapCount - gaps.length, 'more gap')}; -T hex marks them all`] : []),
    ...(masked > 0 ? [`${counted(masked, 'byte')} may be secret, and became * (0x2a); --show-secrets keeps them`] : []),
  ];
}
