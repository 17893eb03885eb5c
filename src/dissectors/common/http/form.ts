import type { Fields } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { percentDecode } from '../../../core/percent.js';
import type { MemberPrivacy } from '../json.js';
import { markUnknownName, Parts } from './parts.js';

export interface Form {
  /** As sent, with the secret and unknown values masked. */
  readonly text: string;
  readonly values: Fields;
}

const decode = (text: string): string => percentDecode(text.replaceAll('+', ' '));

/** Base64 ends in "=" too, so a name counts as one only with a value after it. */
const NAME = /^[\w.%[\]-]{1,64}=(?=[^=])/;

export const isForm = (text: string): boolean => NAME.test(text) && !/\s/.test(text);

/** Reads `a=1&b=2`, from a query or a body. */
export function readForm(message: Message, range: Range, privacyOf: MemberPrivacy): Form {
  const { source, start, end } = range;
  const values: Fields = Object.create(null);
  const parts = new Parts(message, range);
  for (const { 0: pair, index } of source.bytes.toString('latin1', start, end).matchAll(/[^&]+/g)) {
    const isKnownAndEmpty = pair.endsWith('=') && privacyOf(pair.slice(0, -1), '0', '') !== 'unknown';
    const prefix = NAME.exec(pair)?.[0] ?? (isKnownAndEmpty && /^\w{1,32}=$/.test(pair) ? pair : '');
    const [valueAt, pairEnd] = [start + index + prefix.length, start + index + pair.length];
    const [name, value] = [decode(prefix.slice(0, -1)), decode(source.bytes.toString('utf8', valueAt, pairEnd))];
    const privacy = value === '' ? 'harmless' : privacyOf(name, value, '');
    if (!privacyOf.knows?.(name, '')) markUnknownName(message, source, start + index, valueAt - 1);
    values[name] = parts.add(name, { kind: 'text', privacy, encoding: 'url' }, valueAt, pairEnd, value);
  }
  return { text: parts.text, values };
}
