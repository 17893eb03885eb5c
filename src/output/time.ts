import { type Frame, relativeTime, stampedGap } from '../core/flow.js';
import { sixDigits } from '../core/text.js';
import type { Utf8Writer } from './utf8-writer.js';

export const TIME_FORMATS = ['r', 'a', 'ad', 'e', 'd', 'dd', 'u', 'ud'] as const;
export type TimeFormat = (typeof TIME_FORMATS)[number];

const TIME_WIDTH = 11;

const microseconds = (frame: Frame): string => sixDigits(Math.floor(frame.nanoseconds / 1000));

/** `toFixed(6)`, at a fraction of its cost. */
export function sixDecimals(seconds: number): string {
  if (!(seconds >= 0 && seconds < 1e9)) return seconds.toFixed(6);
  const ticks = Math.round(seconds * 1e6);
  const whole = Math.floor(ticks / 1e6);
  return `${whole}.${sixDigits(ticks - whole * 1e6)}`;
}

/** "2026-12-31 23:59:59", or the raw number for a time that no calendar holds. */
export function calendar(seconds: number, isUtc: boolean): string {
  const shift = isUtc ? 0 : new Date(seconds * 1000).getTimezoneOffset() * 60;
  const date = new Date((seconds - shift) * 1000);
  return Number.isNaN(date.getTime()) ? String(seconds) : date.toISOString().slice(0, -5).replace('T', ' ');
}

/** Writes `sixDecimals(seconds).padStart(width)`. */
export function writeSixDecimals(seconds: number, out: Utf8Writer, width = 0): void {
  if (!(seconds >= 0 && seconds < 1e9)) {
    out.text(seconds.toFixed(6).padStart(width));
    return;
  }
  const rounded = Math.round(seconds * 1e6) / 1e6;
  const whole = rounded | 0;
  out.integer(whole, width - 7);
  out.millionths(((rounded - whole) * 1e6 + 0.5) | 0);
}

/** Writes each frame's time as tshark's `-t` does. `d` needs the frame's headers, and `dd` counts from the last line shown. */
export function timeWriter(format: TimeFormat): (frame: Frame, out: Utf8Writer) => void {
  if (format === 'r') return (frame, out) => writeSixDecimals(relativeTime(frame), out, TIME_WIDTH);
  const time = timeFormatter(format);
  return (frame, out) => out.printable(time(frame));
}

function timeFormatter(format: Exclude<TimeFormat, 'r'>): (frame: Frame) => string {
  if (format === 'e') return (frame) => `${frame.seconds}.${microseconds(frame)}`;
  if (format === 'd') return ({ headers }) => sixDecimals(Number(headers?.['frame.time_delta'])).padStart(TIME_WIDTH);
  let previous: Frame | undefined;
  let clock = '';
  return (frame) => {
    const before = previous ?? frame;
    const isNewSecond = previous?.seconds !== frame.seconds;
    previous = frame;
    if (format === 'dd') return sixDecimals(stampedGap(before, frame)).padStart(TIME_WIDTH);
    if (isNewSecond) clock = calendar(frame.seconds, format.startsWith('u')).slice(format.endsWith('d') ? 0 : -8);
    return `${clock}.${microseconds(frame)}`;
  };
}
