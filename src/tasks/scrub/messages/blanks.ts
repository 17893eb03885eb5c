// A blanked value keeps its size and still parses as its type, so that the message keeps its framing.

import { isZero } from '../../../core/bytes.js';
import type { Span } from '../../../core/message.js';
import { BLANK, fillBytes } from '../bytes.js';
import { FILLER, refitted } from '../identities/stand-ins.js';
import { isContainer, isUnnamed } from './treatment.js';

const [QUOTE, CR, LF] = [0x22, 0x0d, 0x0a];
const MORE_DIGITS = 0x80;

/** Shows only whether all the bytes were zero. Where single zeros lay would tell of the content. */
function blankBytes({ source, start, end }: Span, into: Buffer): void {
  fillBytes(into, isZero(source.bytes, start, end) ? 0 : BLANK, start, end);
}

/** A game's own bytes become zeros, except that a lone zero may be a keep-alive, which is another message. */
export function blankPayload(span: Span, into: Buffer): void {
  const { traits, start, end } = span;
  if (traits.kind === 'bytes') fillBytes(into, end - start === 1 ? BLANK : 0, start, end);
  else blankField(span, into);
}

export function blankField(span: Span, into: Buffer): void {
  const { traits, start, end, value } = span;
  if (traits.privacy === 'padding') fillBytes(into, 0, start, end);
  else if (traits.encoding === 'varint') into.fill(MORE_DIGITS, start, end - 1)[end - 1] = 0;
  else if (traits.kind === 'json') blankJson(span, into);
  else if (traits.kind === 'text' && typeof value === 'string') writeText(span, into, (_, size) => refitted('', size));
  else {
    blankBytes(span, into);
    if (isUnnamed(span) && traits.privacy !== 'payload') keepLineEnds(span, into);
  }
}

/** In a text protocol, they frame what could not be read. */
function keepLineEnds({ source: { bytes }, start, end }: Span, into: Buffer): void {
  for (let at = start + 1; at < end; at++) if (bytes[at] === LF && bytes[at - 1] === CR) into.set([CR, LF], at - 1);
}

/** Base64 stays base64 of the same size, and other text does not become it. */
function blankString(text: string): string {
  const padding = /^[A-Za-z0-9+/]*(={0,2})$/.exec(text.replace(/\s/g, ''));
  return padding ? (padding[1] as string).padStart(padding[0].length, FILLER) : '*'.repeat(text.length);
}

function blankJson(span: Span, into: Buffer): void {
  const { start, end, value } = span;
  if (isContainer(span)) emptyJson(span, into);
  else if (isJsonString(span)) writeJsonString(span, into, blankString(String(value)));
  else if (value === null || typeof value === 'boolean') span.source.bytes.copy(into, start, start, end);
  else into.fill(' ', start, end).write('0', start);
}

function emptyJson({ source, start, end }: Span, into: Buffer): void {
  source.bytes.copy(into, start, start, end);
  into.fill(' ', start + 1, end - 1);
}

export const isJsonString = ({ source: { bytes }, start, end }: Span): boolean =>
  bytes[start - 1] === QUOTE && bytes[end] === QUOTE;

/** Escapes took more room than `text` needs, and JSON allows spaces after the quote. */
export function writeJsonString({ start, end }: Span, into: Buffer, text: string): void {
  into.fill(' ', start, end + 1).write(`${text.slice(0, end - start)}"`, start);
}

const isWide = ({ source, start, end }: Span, text: string): boolean =>
  text !== '' &&
  2 * text.length <= end - start &&
  source.bytes.toString('utf16le', start, start + 2 * text.length) === text;

/** How many bytes of a field its text takes, before any terminator. */
function textSize(span: Span, text: string): number {
  const { source, start, end } = span;
  if (isWide(span, text)) return 2 * text.length;
  let at = start;
  while (at < end && source.bytes[at] !== 0) at++;
  return at - start;
}

/** Games leave stale memory behind a terminator, such as their install path. */
export function blankAfterText(span: Span, into: Buffer, size = textSize(span, String(span.value))): void {
  const { source, start, end, traits } = span;
  const stale = start + size;
  if (stale === end) return;
  into.fill(0, stale, end);
  // A string that runs to its first zero word would end early among zeros.
  const runsToZeroWord = traits.size === undefined && end - stale > 3 && source.bytes.readUInt16LE(end - 2) === 0;
  if (runsToZeroWord && !isZero(source.bytes, stale, end)) into.fill(BLANK, stale + 1, end - 2);
}

/** Writes other text of the same length, 8-bit or UTF-16 as the original is. `make` gets a number of characters. */
export function writeText(span: Span, into: Buffer, make: (text: string, length: number) => string): void {
  const value = String(span.value);
  const [size, unit] = [textSize(span, value), isWide(span, value) ? 2 : 1];
  // The span may leave out the value's start, such as a token's scheme.
  const text = value.slice(Math.max(0, value.length - size));
  // A game may pad a name with spaces in one place and not in another.
  const core = text.replace(/ {1,64}$/, '');
  const length = size / unit - (text.length - core.length);
  const other = length > 0 ? refitted(make(core, length), length) : '';
  into.write(other.padEnd(size / unit), span.start, size, unit === 2 ? 'utf16le' : 'latin1');
  blankAfterText(span, into, size);
}
