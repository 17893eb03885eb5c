import type { Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { markUnknownName, Parts } from './parts.js';
import { MAC_ADDRESS, type Rule } from './vocabulary.js';

/** A tag with plain attributes, or else whatever lies before the next one. */
const TOKEN = /<(\/?)(\??[\w-]{1,80})((?:\s{1,8}[\w-]{1,32}="[^"<]{0,512}"){0,16})\s{0,8}[/?]?>|<?[^<]+|</g;

/**
 * Declares each text and attribute of XML-like markup, which need not be well formed: anything but a tag is a value.
 * `ruleFor` gets `element` for an element's text, and `element.attribute` for an attribute. `knows` gets the same
 * names, and says whether one is the format's own.
 */
export function readMarkup(
  message: Message,
  range: Range,
  ruleFor: (name: string) => Rule | undefined,
  knows: (name: string) => boolean,
): Parts {
  const parts = new Parts(message, range);
  const { source, start, end } = range;
  const add = (name: string, at: number, length: number): void => {
    const value = source.bytes.toString('utf8', start + at, start + at + length);
    const privacy = (!value.startsWith('<') && ruleFor(name)?.(value.trim())) || 'unknown';
    const traits: Traits = {
      kind: ruleFor(name) === MAC_ADDRESS && privacy === 'address' ? 'mac' : 'text',
      privacy,
      encoding: 'xml',
    };
    parts.add(name, traits, start + at, start + at + length, value);
  };
  const checkName = (name: string, at: number, length: number): void => {
    if (!knows(name)) markUnknownName(message, source, start + at, start + at + length);
  };
  let element = '';
  for (const { 0: token, 1: slash, 2: tag, 3: attributes = '', index } of source.bytes
    .toString('latin1', start, end)
    .matchAll(TOKEN)) {
    message.countField();
    if (tag === undefined && token.trim() !== '') add(element, index, token.length);
    if (tag === undefined) continue;
    element = slash ? '' : tag;
    const tagEnd = index + `<${slash}${tag}`.length;
    const nameLength = tag.replace('?', '').length;
    checkName(tag, tagEnd - nameLength, nameLength);
    for (const { 1: name = '', 2: value = '', index: at } of attributes.matchAll(/([\w-]+)="([^"]*)"/g)) {
      checkName(`${tag}.${name}`, tagEnd + at, name.length);
      add(`${tag}.${name}`, tagEnd + at + `${name}="`.length, value.length);
    }
  }
  message.markSyntax(source, start, end);
  return parts;
}
