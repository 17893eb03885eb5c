import { isUtf8 } from '#platform';
import { Malformed, NOT_CAPTURED } from '../../../core/cursor.js';
import { type Fields, REDACTED, type Traits } from '../../../core/field.js';
import { LIMITS } from '../../../core/limits.js';
import type { Message, Range } from '../../../core/message.js';
import { grouped } from '../../../core/text.js';
import { type JsonBody, readJson } from '../json.js';
import { readChunkFraming } from './chunks.js';
import type { TextBody } from './declaration.js';
import { dechunk, type Inflater, isInflatable } from './encodings.js';
import type { HttpMessage } from './fields.js';
import { HTTP } from './fields.js';
import { isForm, readForm } from './form.js';
import { readMultipart } from './multipart.js';
import type { MessageParser } from './parser.js';
import type { Reading } from './rules.js';

/** A body, for the protocol on top. */
export interface Body {
  readonly range?: Range;
  readonly json?: JsonBody;
  readonly form?: Fields;
  readonly summary?: string | undefined;
}

const JSON_BODY: Traits = { kind: 'json', privacy: 'harmless' };

const isText = (bytes: Buffer): boolean =>
  isUtf8(bytes) && bytes.every((byte) => (byte >= 0x20 && byte !== 0x7f) || byte === 9 || byte === 10 || byte === 13);

/** Throws Malformed, having masked the body, when it cannot be read. */
export function readBody(message: Message, parser: MessageParser, reading: Reading, inflater: Inflater): Body {
  const { http } = reading;
  const { source } = message;
  const sent: Range = { source, start: parser.headLength ?? source.bytes.length, end: source.bytes.length };
  if (sent.start > parser.headEnd) message.mask('_unfinished_line', source, parser.headEnd, sent.start);
  const encoding = parser.header('content-encoding')?.toLowerCase().replace('identity', '');
  http.chunked = parser.isChunked;
  if (encoding) http.content_encoding = http.headers?.['content-encoding']?.toLowerCase();
  if (parser.isChunked) readChunkFraming(message, parser);
  try {
    if (parser.problem) throw new Malformed(parser.problem);
    if (message.missing > 0) throw NOT_CAPTURED;
    let range = parser.isChunked ? dechunk(source, parser.chunks) : sent;
    const isEmpty = range.end === range.start;
    if (encoding && !isEmpty && isInflatable(encoding)) range = inflater.inflate(range, encoding);
    http.body_length = range.end - range.start;
    if (http.body_length === 0) return {};
    return encoding && !isInflatable(encoding)
      ? readOpaque(message, range, http, 'unknown')
      : readContent(message, range, reading, parser.header('content-type') ?? '');
  } catch (problem) {
    for (const [start, end] of parser.isChunked ? parser.chunks : [[sent.start, sent.end] as const])
      if (end > start) message.mask('_body', source, start, end);
    throw problem;
  }
}

function readContent(message: Message, range: Range, reading: Reading, contentType: string): Body {
  const { http, rules, target } = reading;
  const { source, start, end } = range;
  const bytes = source.bytes.subarray(start, end);
  const isGameData = http.status === 200 && target.route?.replyIsPayload;
  // Parsing can take forty times a text's size.
  if (bytes.length > LIMITS.httpParsedBytes) {
    readOpaque(message, range, http, isGameData ? 'payload' : 'unknown');
    message.addExpert(
      HTTP.experts.large_body,
      `a body over the limit of ${grouped(LIMITS.httpParsedBytes)} bytes is not parsed`,
      'body_length',
    );
    return {};
  }
  const privacyOf = rules.bodyPrivacy(http, target, bytes);
  const json = isUtf8(bytes) ? readJson(message, range, isGameData ? () => 'payload' : privacyOf) : undefined;
  if (json) {
    http.body = json.value;
    message.trace(http, 'body', JSON_BODY, source, start, end, json.value);
    return { range, json };
  }
  if (isGameData) return readOpaque(message, range, http, 'payload');
  /** For a body whose values have all been declared. */
  const show = (name: 'text' | 'data', value: string): Body => {
    http[name] = value;
    message.trace(
      http,
      name,
      { kind: name === 'text' ? 'text' : 'bytes', privacy: 'harmless' },
      source,
      start,
      end,
      value,
    );
    return { range };
  };
  const isAllText = isText(bytes);
  const multipart = readMultipart(message, range, contentType, privacyOf, rules);
  if (multipart && isAllText) return show('text', multipart.text);
  if (multipart) return show('data', multipart.hasMasked ? REDACTED : bytes.toString('hex'));
  if (!isAllText) return readOpaque(message, range, http, 'unknown');
  const declared = readDeclaredText(message, range, reading);
  if (declared) {
    show('text', declared.text);
    Object.assign(http, declared.fields);
    return { range, summary: declared.summary };
  }
  if (!isForm(bytes.toString('latin1'))) return readOpaque(message, range, http, 'unknown');
  const form = readForm(message, range, privacyOf);
  return { ...show('text', form.text), form: form.values };
}

function readDeclaredText(message: Message, range: Range, { http, rules, target }: Reading): TextBody | undefined {
  let body = target.route?.readText?.(message, range);
  if (http.type === 'RESPONSE') for (const { readReply } of rules.declarations) body ??= readReply?.(message, range);
  return body;
}

function readOpaque(message: Message, range: Range, http: HttpMessage, privacy: 'payload' | 'unknown'): Body {
  const { source, start, end } = range;
  const bytes = source.bytes.subarray(start, end);
  const name = isText(bytes) ? 'text' : 'data';
  const traits: Traits = { kind: name === 'text' ? 'text' : 'bytes', privacy };
  http[name] = message.guard(bytes.toString(name === 'text' ? 'utf8' : 'hex'), traits);
  message.trace(http, name, traits, source, start, end, http[name]);
  if (privacy === 'payload') message.markPayload(source, start, end);
  return { range };
}
