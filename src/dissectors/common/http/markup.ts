import type { Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { Parts } from './parts.js';
import { anyText, matching, NUMBER, PLAIN_URL, PLAYER, type Rule, vocabulary } from './vocabulary.js';

/** The ad hoc server's status page, by `element` for its text and by `element.attribute`. */
const STATUS_PAGE = vocabulary(
  ['prometheus.usercount game.usercount group.usercount', NUMBER],
  ['game.name game.game_ids group.name', anyText('harmless')],
  ['user', PLAYER],
  ['user.mac_address', matching(/^[\da-f]{2}(:[\da-f]{2}){5}$/i, 'address')],
  [
    '?xml.version ?xml.encoding ?xml-stylesheet.type ?xml-stylesheet.href',
    matching(/^(1\.\d|utf-8|text\/xsl|status\.xsl)$/i),
  ],
);
const STATUS_ROOT = /^\s*(<\?[^>]*>\s*){0,4}<prometheus[\s>/]/;
const PROLOGUE_BYTES = 512;

/** A tag with plain attributes, or else whatever lies before the next one. */
const TOKEN = /<(\/?)(\??[\w-]{1,80})((?:\s{1,8}[\w-]{1,32}="[^"<]{0,512}"){0,16})\s{0,8}[/?]?>|<?[^<]+|</g;

/** Declares each text and attribute of XML-like markup. It need not be well formed: what is no tag is a value. */
function readMarkup(message: Message, range: Range, ruleFor: (name: string) => Rule | undefined): Parts {
  const parts = new Parts(message, range);
  const { source, start, end } = range;
  const add = (name: string, at: number, length: number): void => {
    const value = source.bytes.toString('utf8', start + at, start + at + length);
    const privacy = (!value.startsWith('<') && ruleFor(name)?.(value.trim())) || 'unknown';
    const traits: Traits = {
      kind: name.endsWith('.mac_address') && privacy === 'address' ? 'mac' : 'text',
      privacy,
      encoding: 'xml',
    };
    parts.add(name, traits, start + at, start + at + length, value);
  };
  let element = '';
  for (const { 0: token, 1: slash, 2: tag, 3: attributes = '', index } of source.bytes
    .toString('latin1', start, end)
    .matchAll(TOKEN)) {
    message.countField();
    if (tag === undefined && token.trim() !== '') add(element, index, token.length);
    if (tag === undefined) continue;
    element = slash ? '' : tag;
    for (const { 1: name = '', 2: value = '', index: at } of attributes.matchAll(/([\w-]+)="([^"]*)"/g))
      add(`${tag}.${name}`, index + `<${slash}${tag}${name}="`.length + at, value.length);
  }
  message.markSyntax(source, start, end);
  return parts;
}

/** Addresses, and timers. */
export const readSsInfoMarkup = (message: Message, range: Range): Parts =>
  readMarkup(message, range, (name) => (name.startsWith('api_') ? PLAIN_URL : NUMBER));

export function readStatusMarkup(message: Message, range: Range): Parts | undefined {
  const prologue = range.source.bytes.toString(
    'latin1',
    range.start,
    Math.min(range.end, range.start + PROLOGUE_BYTES),
  );
  return STATUS_ROOT.test(prologue) ? readMarkup(message, range, (name) => STATUS_PAGE.get(name)) : undefined;
}
