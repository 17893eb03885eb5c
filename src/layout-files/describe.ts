import { type Fields, REDACTED } from '../core/field.js';
import { shortened } from '../core/text.js';

const FIELDS_IN_INFO = 8;
const LONGEST_VALUE_IN_INFO = 32;

/** A layout's fields, for the one-line description. */
export function describe({ type, ...fields }: Fields): string {
  const shown = Object.entries(fields)
    .filter(([name, value]) => typeof value !== 'object' && value !== REDACTED && !(`${name}_name` in fields))
    .map(([name, value]) => {
      const brief = typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;
      return `${name.replace(/_name$/, (suffix) => (name.slice(0, -suffix.length) in fields ? '' : suffix))}=${shortened(String(brief), LONGEST_VALUE_IN_INFO)}`;
    });
  const head = type === undefined ? [] : [typeof type === 'string' ? type : `type=${type}`];
  return [...head, ...shown.slice(0, FIELDS_IN_INFO), ...(shown.length > FIELDS_IN_INFO ? ['…'] : [])].join(' ');
}
