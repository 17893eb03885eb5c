import type { Traits } from '../../core/field.js';
import type { Message } from '../../core/message.js';
import type { HttpMessage } from './fields.js';
import { readForm } from './form.js';
import type { MessageParser } from './parser.js';
import { isSecretHeader, mentionsSecret } from './privacy.js';

const TEXT: Traits = { kind: 'text' };
const SECRET: Traits = { kind: 'text', privacy: 'secret' };
const VERSION_SIZE = 'HTTP/1.1'.length;

export function readStartLine(message: Message, parser: MessageParser, http: HttpMessage): void {
  const { source } = message;
  const { head, startLine: [start, end] = [0, 0] } = parser;
  const place = (name: keyof HttpMessage, from: number, to: number, traits = TEXT): void =>
    message.trace(http, name, traits, source, from, to, http[name]);
  http.version = `HTTP/${head.versionMajor}.${head.versionMinor}`;
  if (!parser.isRequest) {
    http.status = head.statusCode;
    http.reason = head.statusMessage;
    place('version', start, start + VERSION_SIZE);
    place('status', start + VERSION_SIZE + 1, start + VERSION_SIZE + 4, { kind: 'integer' });
    place('reason', Math.min(end, start + VERSION_SIZE + 5), end);
    return;
  }
  const targetStart = start + (http.method?.length ?? 0) + 1;
  const targetEnd = end - VERSION_SIZE - 1;
  const mark = source.bytes.subarray(0, targetEnd).indexOf('?', targetStart);
  place('method', start, targetStart - 1);
  place('path', targetStart, mark < 0 ? targetEnd : mark);
  place('version', targetEnd + 1, end);
  if (mark < 0) return;
  http.query = readForm(message, { source, start: mark + 1, end: targetEnd }, http.service).text;
  place('query', mark + 1, targetEnd);
}

export function readHeaders(
  message: Message,
  { head, headerLines, strayLines }: MessageParser,
  http: HttpMessage,
): void {
  const { source } = message;
  const headers: Record<string, string> = Object.create(null);
  http.headers = headers;
  headerLines.forEach(([start, end], index) => {
    const [name, value] = [head.headers[2 * index]?.toLowerCase() ?? '', head.headers[2 * index + 1] ?? ''];
    const joined = name in headers ? `${headers[name]}, ${value}` : value;
    // Referer and Location repeat a query.
    const traits =
      isSecretHeader(name) || (joined.includes('?') && mentionsSecret(joined, http.service)) ? SECRET : TEXT;
    headers[name] = message.guard(joined, traits) as string;
    let valueStart = source.bytes.indexOf(':', start) + 1;
    while (valueStart < end && source.bytes[valueStart] === 0x20) valueStart++;
    message.trace(headers, name, traits, source, valueStart, end, headers[name]);
  });
  for (const [start, end] of strayLines) message.mask('_stray_line', source, start, end);
  if (strayLines.length > 0)
    message.flag('warning', 'http.stray_line', 'the head has a line that is no header', 'headers');
}
