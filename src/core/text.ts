// Controls, line separators and the marks that reorder text: all that could repaint a terminal.
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/u;
const EVERY_UNSAFE = new RegExp(UNSAFE, 'gu');
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const hexDigits = (value: number, width: number): string => value.toString(16).padStart(width, '0');

/** Makes captured text safe to print on one line. */
export function printable(text: string): string {
  if (!UNSAFE.test(text)) return text;
  return text.replace(EVERY_UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return SHORT_ESCAPES[character] ?? (code < 256 ? `\\x${hexDigits(code, 2)}` : `\\u${hexDigits(code, 4)}`);
  });
}

const LEFT_RAW_BY_JSON = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** JSON that is also safe on a terminal: `JSON.stringify` escapes only the C0 controls. */
export const printableJson = (json: string): string =>
  json.replace(LEFT_RAW_BY_JSON, (character) => `\\u${hexDigits(character.charCodeAt(0), 4)}`);

export const hexNumber = (value: number, width = 2): string => `0x${hexDigits(value >>> 0, width)}`;

export const grouped = (value: number): string => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

export const shortened = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** "a, b and c", or "a, b and 7 more". */
export function listed(items: readonly (string | number)[], most = 6): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function duration(seconds: number): string {
  const size = Math.abs(seconds);
  if (size < 1) return `${Number((seconds * 1000).toPrecision(3))} ms`;
  if (size < 600) return `${Number(seconds.toPrecision(3))} s`;
  return size < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** `CREATE_ROOM` as "create room". */
export const spoken = (name: string): string => name.toLowerCase().replaceAll('_', ' ');
