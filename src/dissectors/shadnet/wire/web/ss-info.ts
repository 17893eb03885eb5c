import { REDACTED, type Traits } from '../../../../core/field.js';
import type { Message, Range } from '../../../../core/message.js';
import { counted } from '../../../../core/text.js';
import { derived, record } from '../../../../schema/layout.js';
import { base64Source } from '../../../common/base64.js';
import type { TextBody } from '../../../common/http/declaration.js';
import { readMarkup } from '../../../common/http/markup.js';
import { NUMBER, PLAIN_URL } from '../../../common/http/vocabulary.js';

export interface SsInfo {
  readonly encoding: 'base64' | 'plain';
  readonly status?: number;
  readonly apis: Record<string, string>;
}

export const ssInfoFields = record({
  ss_info: derived<SsInfo>('object', {
    members: record({
      encoding: derived('text', { privacy: 'harmless' }),
      status: derived('integer'),
      apis: derived('json', { privacy: 'address' }),
    }),
  }),
});

export const SS_INFO_MEANINGS = {
  ss_info: 'the file that tells the game where its API is',
  'ss_info.encoding': 'base64 or plain',
  'ss_info.status': 'the number in <ss>; it must be 0',
  'ss_info.apis': 'addresses by API name',
};

const OWN_ELEMENT = /^(ss|gameurl\d{1,3})$/;
/** An API's address, or its timer. */
const API_ELEMENT = /^api_(\w+)$|^(\w+)Interval\d{1,3}$/;

/** It is XML-like text with no root, so an XML parser would refuse it. The real server sends it in base64. */
export function readSsInfo(message: Message, body: Range, knownApis: ReadonlySet<string>): TextBody | undefined {
  const isPlain = body.source.bytes.subarray(body.start, body.end).includes('<');
  const unpacked = isPlain ? undefined : base64Source('ss.info', body);
  const { source, start, end } = unpacked ? { source: unpacked, start: 0, end: unpacked.bytes.length } : body;
  const text = source.bytes.toString('latin1', start, end);
  const status = /<ss>\s{0,8}(-?\d{1,9})\s{0,8}<\/ss>/.exec(text)?.[1];
  const first = /<gameurl\d{1,3}>/.exec(text);
  if (status === undefined && !first) return undefined;
  const apis: Record<string, string> = Object.create(null);
  const listStart = first?.index ?? text.length;
  const list = text.slice(listStart).split('</gameurl', 1)[0] ?? '';
  for (const { 1: name = '', 2: address = '', index } of list.matchAll(/<api_(\w{1,64})>([^<]*)</g)) {
    message.countField();
    const at = start + listStart + index + '<api_>'.length + name.length;
    const value = source.bytes.toString('utf8', at, at + address.length);
    const traits: Traits = { kind: 'text', privacy: PLAIN_URL(value.trim()) ?? 'unknown', encoding: 'xml' };
    apis[name] = message.guard(value, traits);
    message.trace(apis, name, traits, source, at, at + address.length, apis[name]);
  }
  // The other elements are timers.
  const parts = readMarkup(
    message,
    { source, start, end },
    (name) => (name.startsWith('api_') ? PLAIN_URL : NUMBER),
    (name) => OWN_ELEMENT.test(name) || knownApis.has(API_ELEMENT.exec(name)?.slice(1).join('') ?? ''),
  );
  const ss_info: SsInfo = {
    encoding: isPlain ? 'plain' : 'base64',
    ...(status !== undefined && { status: Number(status) }),
    apis,
  };
  return {
    fields: { ss_info },
    summary: counted(Object.keys(apis).length, 'API address', 'API addresses'),
    text: isPlain
      ? parts.text
      : parts.hasMasked
        ? REDACTED
        : body.source.bytes.toString('latin1', body.start, body.end),
  };
}
