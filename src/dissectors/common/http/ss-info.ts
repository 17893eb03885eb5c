import { REDACTED, type Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { base64Source } from '../base64.js';
import { readSsInfoMarkup } from './markup.js';
import { PLAIN_URL } from './vocabulary.js';

export interface SsInfo {
  readonly encoding: 'base64' | 'plain';
  readonly status?: number;
  readonly apis: Record<string, string>;
}

/** It is XML-like text with no root, so an XML parser would refuse it. The real server sends it in base64. */
export function readSsInfo(message: Message, body: Range): { ssInfo: SsInfo; text: string } | undefined {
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
  const parts = readSsInfoMarkup(message, { source, start, end });
  return {
    ssInfo: { encoding: isPlain ? 'plain' : 'base64', ...(status !== undefined && { status: Number(status) }), apis },
    text: isPlain
      ? parts.text
      : parts.hasMasked
        ? REDACTED
        : body.source.bytes.toString('latin1', body.start, body.end),
  };
}
