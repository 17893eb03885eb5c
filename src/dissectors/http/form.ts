import { unescape as percentDecode } from 'node:querystring';
import type { Fields, Traits } from '../../core/field.js';
import type { Message, Range } from '../../core/message.js';
import { privacyOf } from './privacy.js';
import type { Service } from './services.js';

export interface Form {
  /** As sent, with the secret values masked. */
  readonly text: string;
  readonly values: Fields;
}

const decode = (text: string): string => percentDecode(text.replaceAll('+', ' '));

export const isForm = (text: string): boolean => text.split('&').every((pair) => /^[\w.%[\]-]+=[^\s=]*=*$/.test(pair));

/** Reads `a=1&b=2`, from a query or a body, marking the values that should not be published. */
export function readForm(message: Message, { source, start, end }: Range, service: Service | undefined): Form {
  const values: Fields = Object.create(null);
  let at = start;
  const pairs = source.bytes.toString('latin1', start, end).split('&');
  const shown = pairs.map((pair) => {
    message.countField();
    const [pairAt, valueAt] = [at, at + pair.indexOf('=') + 1];
    const pairEnd = at + pair.length;
    at = pairEnd + 1;
    const [prefix, value] = [
      source.bytes.toString('utf8', pairAt, valueAt),
      source.bytes.toString('utf8', valueAt, pairEnd),
    ];
    const name = decode(prefix.slice(0, -1));
    values[name] = decode(value);
    const privacy = value === '' ? undefined : privacyOf(name, decode(value), service);
    if (!privacy) return prefix + value;
    const traits: Traits = { kind: 'text', privacy };
    const guarded = message.guard(value, traits);
    message.trace(values, name, traits, source, valueAt, pairEnd, guarded);
    return `${prefix}${guarded}`;
  });
  return { text: shown.join('&'), values };
}
