import { httpReasons } from '#platform';
import { REDACTED, type Traits } from '../../../core/field.js';
import { lazy } from '../../../core/lazy.js';
import type { Message } from '../../../core/message.js';
import type { HttpMessage } from './fields.js';
import { HTTP } from './fields.js';
import { readForm } from './form.js';
import type { MessageParser } from './parser.js';
import { markUnknownName } from './parts.js';
import type { Reading } from './rules.js';

const TEXT: Traits = { kind: 'text', privacy: 'harmless' };
const UNKNOWN: Traits = { kind: 'text', privacy: 'unknown' };
const VERSION_SIZE = 'HTTP/1.1'.length;
const STATUS_END = 'HTTP/1.1 200'.length;

const standardReasons = lazy(() => new Set(httpReasons().map((reason) => reason.toLowerCase())));
const isStandard = (reason: string): boolean => reason === 'OK' || standardReasons().has(reason.toLowerCase());

export function readStartLine(message: Message, parser: MessageParser, { http, rules, target }: Reading): void {
  const { source } = message;
  const { head, startLine: [start, end] = [0, 0] } = parser;
  const trace = (name: keyof HttpMessage, from: number, to: number, traits = TEXT): void =>
    message.trace(http, name, traits, source, from, to, http[name]);
  message.markSyntax(source, 0, parser.headEnd);
  http.version = `HTTP/${head.versionMajor}.${head.versionMinor}`;
  if (!parser.isRequest) {
    http.status = head.statusCode;
    const reason = head.statusMessage ?? '';
    const traits = isStandard(reason) ? TEXT : UNKNOWN;
    http.reason = message.guard(reason, traits);
    trace('version', start, start + VERSION_SIZE);
    trace('status', start + VERSION_SIZE + 1, start + STATUS_END, { kind: 'integer' });
    trace('reason', Math.min(end, start + STATUS_END + Number(source.bytes[start + STATUS_END] === 0x20)), end, traits);
    return;
  }
  const targetStart = start + (http.method?.length ?? 0) + 1;
  const targetEnd = end - VERSION_SIZE - 1;
  const mark = source.bytes.subarray(0, targetEnd).indexOf('?', targetStart);
  trace('method', start, targetStart - 1);
  trace('path', targetStart, mark < 0 ? targetEnd : mark);
  rules.paths.trace(message, { source, start: targetStart, end: mark < 0 ? targetEnd : mark }, target);
  trace('version', targetEnd + 1, end);
  if (mark < 0) return;
  http.query = readForm(message, { source, start: mark + 1, end: targetEnd }, rules.queryPrivacy(http, target)).text;
  trace('query', mark + 1, targetEnd);
}

/** Returns the headers as they were sent. */
export function readHeaders(
  message: Message,
  { head, headerLines, strayLines }: MessageParser,
  { http, rules }: Reading,
): Record<string, string> {
  const { source } = message;
  const sent: Record<string, string> = Object.create(null);
  const headers: Record<string, string> = Object.create(null);
  http.headers = headers;
  headerLines.forEach(([start, end], index) => {
    const [name, value] = [head.headers[2 * index]?.toLowerCase() ?? '', head.headers[2 * index + 1] ?? ''];
    const traits: Traits = { kind: 'text', privacy: rules.headers.privacyOf(name, value) };
    const shown = message.guard(value, traits);
    sent[name] = name in sent ? `${sent[name]}, ${value}` : value;
    headers[name] =
      name in headers && !(shown === REDACTED && headers[name] === REDACTED) ? `${headers[name]}, ${shown}` : shown;
    let valueStart = source.bytes.indexOf(':', start) + 1;
    if (!rules.headers.knows(name)) markUnknownName(message, source, start, valueStart - 1);
    while (valueStart < end && source.bytes[valueStart] === 0x20) valueStart++;
    // The scheme is left out of the range, so that `scrub` can match the token with its other copies.
    if (traits.privacy === 'secret')
      valueStart += /^(Bearer|Basic) +/i.exec(source.bytes.toString('latin1', valueStart, end))?.[0].length ?? 0;
    message.trace(headers, name, traits, source, valueStart, end, shown);
  });
  for (const [start, end] of strayLines) message.mask('_stray_line', source, start, end);
  if (strayLines.length > 0)
    message.addExpert(HTTP.experts.stray_line, 'the head has a line that is no header', 'headers');
  return sent;
}
