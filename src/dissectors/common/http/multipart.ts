import { isUtf8 } from '#platform';
import type { Message, Range } from '../../../core/message.js';
import { type MemberPrivacy, readJson } from '../json.js';
import { markUnknownName, Parts } from './parts.js';
import type { HttpRules } from './rules.js';

const BLANK_LINE = '\r\n\r\n';

function readPart(
  message: Message,
  parts: Parts,
  start: number,
  end: number,
  privacyOf: MemberPrivacy,
  rules: HttpRules,
): void {
  const { source } = parts.range;
  const headLength = source.bytes.subarray(start, end).indexOf(BLANK_LINE);
  const contentAt = headLength < 0 ? start : start + headLength + BLANK_LINE.length;
  const head = source.bytes.toString('latin1', start, contentAt);
  for (const { 0: line, index } of head.matchAll(/[^\r\n]+/g)) {
    const [prefix = '', name = ''] = /^([\w-]{1,64}): */.exec(line) ?? [];
    const [value, at] = [line.slice(prefix.length), start + index];
    const privacy = rules.headers.privacyOf(name.toLowerCase(), value);
    if (!rules.headers.knows(name.toLowerCase())) markUnknownName(message, source, at, at + name.length);
    parts.add(name, { kind: 'text', privacy }, at + prefix.length, at + line.length, value);
  }
  const content = source.bytes.subarray(contentAt, end);
  const isGameData = rules.declarations.some(({ payloadPart }) => payloadPart?.test(head));
  const json = !isGameData && isUtf8(content) && readJson(message, { source, start: contentAt, end }, privacyOf);
  if (json) for (const entry of json.entries) parts.note(entry.traits, entry.start, entry.end);
  else
    parts.add(
      'part',
      { kind: 'bytes', privacy: isGameData ? 'payload' : 'unknown' },
      contentAt,
      end,
      content.toString('hex'),
    );
}

/** Undefined unless the body opens with the boundary that its type names. */
export function readMultipart(
  message: Message,
  range: Range,
  contentType: string,
  privacyOf: MemberPrivacy,
  rules: HttpRules,
): Parts | undefined {
  const boundary = /^multipart\/.*\bboundary="?([^\s";]{1,70})/i.exec(contentType)?.[1];
  const body = range.source.bytes.subarray(range.start, range.end);
  if (!boundary || body.toString('latin1', 0, boundary.length + 2) !== `--${boundary}`) return undefined;
  const parts = new Parts(message, range);
  const delimiter = `\r\n--${boundary}`;
  for (let at = boundary.length + 2; at < body.length; ) {
    const next = body.indexOf(delimiter, at, 'latin1');
    const end = next < 0 ? body.length : next;
    if (end - at > 4 || !/^--(\r\n)?$/.test(body.toString('latin1', at, end)))
      readPart(message, parts, range.start + at, range.start + end, privacyOf, rules);
    at = end + delimiter.length;
  }
  return parts;
}
