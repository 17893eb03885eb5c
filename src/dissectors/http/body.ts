import { isUtf8 } from 'node:buffer';
import { Malformed, NOT_CAPTURED } from '../../core/cursor.js';
import type { Fields, Traits } from '../../core/field.js';
import type { Message, Range } from '../../core/message.js';
import { type JsonBody, readJson } from '../walkers/json.js';
import { dechunk, inflate, isInflatable } from './encodings.js';
import type { HttpMessage } from './fields.js';
import { isForm, readForm } from './form.js';
import type { MessageParser } from './parser.js';
import { mentionsSecret, privacyOf } from './privacy.js';
import { readSsInfo } from './ss-info.js';

/** A body, for the protocol on top. */
export interface Body {
  readonly range?: Range;
  readonly json?: JsonBody;
  readonly form?: Fields;
}

const JSON_BODY: Traits = { kind: 'json' };
/** These services put a credential in nearly every body. */
const CARRIES_CREDENTIALS: readonly unknown[] = ['summon', 'fromsoft', 'bbsc'];

const isText = (bytes: Buffer): boolean =>
  isUtf8(bytes) && bytes.every((byte) => (byte >= 0x20 && byte !== 0x7f) || byte === 9 || byte === 10 || byte === 13);

/** Throws Malformed, having masked the body, when it cannot be read. */
export function readBody(message: Message, parser: MessageParser, http: HttpMessage): Body {
  const { source } = message;
  const sent: Range = { source, start: parser.headLength ?? source.bytes.length, end: source.bytes.length };
  const encoding = http.headers?.['content-encoding']?.toLowerCase().replace('identity', '');
  http.chunked = parser.isChunked;
  if (encoding) http.content_encoding = encoding;
  try {
    if (parser.problem) throw new Malformed(parser.problem);
    if (message.missing > 0) throw NOT_CAPTURED;
    if (parser.isChunked) maskTrailers(message, parser.afterChunks);
    let range = parser.isChunked ? dechunk(source, parser.chunks) : sent;
    const isEmpty = range.end === range.start;
    if (encoding && !isEmpty && isInflatable(encoding)) range = inflate(range, encoding);
    http.body_length = range.end - range.start;
    if (http.body_length === 0) return {};
    return encoding && !isInflatable(encoding)
      ? readOpaque(message, range, http, true)
      : readContent(message, range, http);
  } catch (problem) {
    if (sent.end > sent.start) message.mask('_body', source, sent.start, sent.end);
    throw problem;
  }
}

/** Trailers are left out of the record, and could be anything. */
function maskTrailers(message: Message, afterChunks: number): void {
  const { source } = message;
  const start = source.bytes.indexOf(0x0a, source.bytes.indexOf('0', afterChunks)) + 1;
  if (source.bytes.length - start > 2) message.mask('_trailers', source, start, source.bytes.length - 4);
}

function readContent(message: Message, range: Range, http: HttpMessage): Body {
  const { source, start, end } = range;
  const bytes = source.bytes.subarray(start, end);
  const json = isUtf8(bytes)
    ? readJson(message, range, (name, text) => privacyOf(name, text, http.service))
    : undefined;
  if (json) {
    http.body = json.value;
    message.trace(http, 'body', JSON_BODY, source, start, end, json.value);
    return { range, json };
  }
  const text = bytes.toString('latin1');
  if (isText(bytes) && isForm(text) && http.api !== 'ss.info') {
    const form = readForm(message, range, http.service);
    http.text = form.text;
    message.trace(http, 'text', { kind: 'text' }, source, start, end, form.text);
    return { range, form: form.values };
  }
  const ssInfo = http.api === 'ss.info' ? readSsInfo(message, range) : undefined;
  // A cut can fall between a secret and its name, so for these services the name need not be there.
  const isSuspect = !ssInfo && CARRIES_CREDENTIALS.includes(http.service);
  const body = readOpaque(message, range, http, isSuspect || mentionsSecret(text, http.service));
  if (ssInfo) http.ss_info = ssInfo;
  return body;
}

function readOpaque(message: Message, range: Range, http: HttpMessage, isSecret: boolean): Body {
  const { source, start, end } = range;
  const bytes = source.bytes.subarray(start, end);
  const name = isText(bytes) ? 'text' : 'data';
  const traits: Traits = { kind: name === 'text' ? 'text' : 'bytes', privacy: isSecret ? 'secret' : 'payload' };
  http[name] = message.guard(bytes.toString(name === 'text' ? 'utf8' : 'hex'), traits) as string;
  message.trace(http, name, traits, source, start, end, http[name]);
  if (!isSecret) message.markPayload(source, start, end);
  return { range };
}
