// Controls, line separators and the marks that reorder text: all that could repaint a terminal.
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/u;
const EVERY_UNSAFE = new RegExp(UNSAFE, 'gu');
/** Up to here, a loop is quicker than starting a regular expression. */
const SHORT_TEXT = 12;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const hexDigits = (value: number, width: number): string => value.toString(16).padStart(width, '0');

function isPlainAscii(text: string): boolean {
  if (text.length > SHORT_TEXT) return false;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) < 0x20 || text.charCodeAt(at) > 0x7e) return false;
  return true;
}

/** Makes captured text safe to print on one line. */
export function printable(text: string): string {
  if (isPlainAscii(text) || !UNSAFE.test(text)) return text;
  return text.replace(EVERY_UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return SHORT_ESCAPES[character] ?? (code < 256 ? `\\x${hexDigits(code, 2)}` : `\\u${hexDigits(code, 4)}`);
  });
}

const LEFT_RAW_BY_JSON = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** JSON that is also safe on a terminal: `JSON.stringify` escapes only the C0 controls. */
export const printableJson = (json: string): string =>
  json.replace(LEFT_RAW_BY_JSON, (character) => `\\u${hexDigits(character.charCodeAt(0), 4)}`);

/** A copy in one run of memory: quick to write again and again, and keeping no larger text alive. */
export const flattened = (text: string): string => [text.slice(0, 1), text.slice(1)].join('');

const THREE_DIGITS = Array.from({ length: 1000 }, (_, value) => String(value).padStart(3, '0'));

/** With leading zeros, from a table: every message has a time, and converting a fresh number is slow. */
export const threeDigits = (value: number): string =>
  THREE_DIGITS[(value - Math.floor(value / 1000) * 1000) | 0] as string;
export const sixDigits = (value: number): string => threeDigits(Math.floor(value / 1000)) + threeDigits(value);
export const integerText = (value: number): string =>
  value < 1000 ? `${value}` : Math.floor(value / 1000) + threeDigits(value);

export const hexNumber = (value: number, width = 2): string => `0x${hexDigits(value >>> 0, width)}`;

export function grouped(value: number): string {
  if (value < 1000) return `${value}`;
  // Most are sizes of packets, which need no regular expression.
  if (value < 1e6 && Number.isInteger(value)) return `${Math.floor(value / 1000)},${threeDigits(value)}`;
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

export const shortened = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** "a, b and c", or "a, b and 7 more". */
export function listed(items: readonly (string | number)[], most = 6): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** Packets can be stamped a little out of order, and what lies between them then took no time. */
export function duration(seconds: number): string {
  if (seconds < 1) return `${Number((Math.max(0, seconds) * 1000).toPrecision(3))} ms`;
  if (seconds < 600) return `${Number(seconds.toPrecision(3))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const MOST_SPOKEN = 512;
const spokenNames = new Map<string, string>();

/** `CREATE_ROOM` as "create room". */
export function spoken(name: string): string {
  let text = spokenNames.get(name);
  if (text === undefined) {
    text = name.toLowerCase().replaceAll('_', ' ');
    if (spokenNames.size < MOST_SPOKEN) spokenNames.set(name, text);
  }
  return text;
}
