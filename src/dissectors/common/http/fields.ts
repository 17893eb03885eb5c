import type { Fields, Layout, Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record } from '../../../schema/layout.js';

/** These are put together from parts, each of which is masked or shown by its own declaration. */
const BY_PARTS = { privacy: 'harmless' } as const;
const text = derived<string>('text', BY_PARTS);
const integer = derived<number>('integer');

const shape = {
  type: derived<'REQUEST' | 'RESPONSE'>('text', { choices: ['REQUEST', 'RESPONSE'] }),
  version: text,
  method: text,
  path: text,
  query: text,
  status: integer,
  reason: text,
  exchange: integer,
  request_frame: integer,
  time: derived<number>('float', { unit: 's' }),
  service: text,
  route: text,
  api: text,
  headers: derived<Record<string, string>>('json', BY_PARTS),
  chunked: derived<boolean>('boolean'),
  content_encoding: text,
  body_length: derived<number>('integer', { unit: 'bytes' }),
  body: derived<Fields>('json', BY_PARTS),
  text,
  data: derived<string>('bytes', BY_PARTS),
};

const plainFields = record(shape);

export const httpFields = (services: readonly string[]): Layout<unknown> =>
  record({ ...shape, service: derived<string>('text', { choices: services }) });

export type HttpMessage = Value<typeof plainFields>;

export const HTTP = layerKind<HttpMessage>()('http', {
  stray_line: ['warning', 'The head has a line that is not a header'],
  large_body: ['note', 'The body is too large to parse, and is kept as text or bytes'],
});

export const HTTP_MEANINGS = {
  version: 'HTTP/1.1 or HTTP/1.0',
  method: 'GET, POST and so on; a response copies it from its request',
  path: 'as sent, without the query; a response copies it from its request',
  query: 'the text after the question mark',
  status: 'the status code',
  reason: 'its reason phrase',
  exchange: 'counts the requests on a connection from 1',
  request_frame: 'the frame that completed the request',
  time: 'seconds since that frame',
  service: 'which service the path belongs to',
  route: 'the pattern that the path fits, with its parameters as {names}',
  api: "the call's name, for a service that names its routes",
  headers: 'by lower-case name, as in http.headers.host',
  chunked: 'whether the body was sent in chunks',
  content_encoding: 'how the body was compressed',
  body_length: 'bytes after removing chunking and compression',
  body: 'a JSON body, by member, as in http.body.error; integers beyond 32 bits are strings',
  text: 'a body that is text but not JSON',
  data: 'any other body',
};
