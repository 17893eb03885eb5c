import type { Message, Range } from '../../core/message.js';
import { base64Source } from '../walkers/base64.js';

export interface SsInfo {
  readonly encoding: 'base64' | 'plain';
  readonly status?: number;
  readonly apis: Record<string, string>;
}

/** It is XML-like text with no root, so an XML parser would refuse it. The real server sends it in base64. */
export function readSsInfo(message: Message, body: Range): SsInfo | undefined {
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
    apis[name] = source.bytes.toString('utf8', at, at + address.length);
    message.trace(apis, name, { kind: 'text' }, source, at, at + address.length, apis[name]);
  }
  return { encoding: isPlain ? 'plain' : 'base64', ...(status !== undefined && { status: Number(status) }), apis };
}
