import type { Message, Range, Span } from '../core/message.js';
import { type VisibleBytes, visibleBytes } from '../core/visible-bytes.js';

/** A part of a message that no field marks as personal, but that may still mention someone. */
export interface Region extends Range {
  /** `opaque` is a game's own bytes; `words` is a value in HTTP, where a name counts only as a whole word. */
  readonly kind: 'opaque' | 'text' | 'words' | 'between fields';
  readonly span?: Span;
}

/** A player called "POST" or "json" must not change how a message is read. */
const HTTP_SYNTAX = /^(method|version|reason|content-\w+|transfer-encoding|connection|accept(-\w+)?|MessageId)$/;

/** Games, groups and servers have a `name` too. */
const namesNoPlayer = ({ owner, name }: Span): boolean => name === 'name' && 'usercount' in owner;

export const isPersonal = (span: Span): boolean =>
  ![undefined, 'harmless', 'payload'].includes(span.traits.privacy) && !namesNoPlayer(span);

export function* runsOf(marks: Uint8Array, value: number): Generator<[start: number, end: number]> {
  for (let start = marks.indexOf(value); start >= 0; ) {
    let end = start;
    while (marks[end] === value) end++;
    yield [start, end];
    start = marks.indexOf(value, end);
  }
}

export function coverage({ source, leaves }: VisibleBytes): Uint8Array {
  const covered = new Uint8Array(source.bytes.length);
  for (const { start, end } of leaves) covered.fill(1, start, end);
  return covered;
}

/** The parts of a path that its route leaves open, such as a user's name. */
function* openSegments(span: Span): Generator<Region> {
  const { route, service } = span.owner as { route?: string; service?: string };
  if (service && service !== 'webapi' && !route) return;
  let start = span.start;
  for (const segment of span.source.bytes.toString('latin1', span.start, span.end).split('/')) {
    if (!route?.split('/').includes(segment))
      yield { source: span.source, start, end: start + segment.length, kind: 'words' };
    start += segment.length + 1;
  }
}

export function* regionsOf(message: Message, views = visibleBytes(message)): Generator<Region> {
  const isHttp = message.layers[0]?.key === 'http';
  for (const view of views) {
    const { source } = view;
    for (const span of view.leaves) {
      const { start, end, name, traits, value } = span;
      if (isPersonal(span) || typeof value !== 'string' || traits.kind === 'int64' || traits.kind === 'float') continue;
      if (traits.kind === 'bytes' || traits.kind === 'guid') yield { source, start, end, span, kind: 'opaque' };
      else if (isHttp && name === 'path') yield* openSegments(span);
      else if (!isHttp || !HTTP_SYNTAX.test(String(name)))
        yield { source, start, end, span, kind: isHttp ? 'words' : 'text' };
    }
    if (isHttp || message.sharesItsBytes) continue;
    for (const [start, end] of runsOf(coverage(view), 0)) yield { source, start, end, kind: 'between fields' };
  }
}

/** What a region decodes to, if it is a JSON string that reads as base64. */
export function base64In({ span }: Region): Buffer | undefined {
  const text = span?.traits.kind === 'json' ? String(span.value) : '';
  return text.length >= 8 && /^[A-Za-z0-9+/\s]+={0,2}\s*$/.test(text) ? Buffer.from(text, 'base64') : undefined;
}
