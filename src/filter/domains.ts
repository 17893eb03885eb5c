import { lazyLibrary } from '#platform';
import type { Kind } from '../core/field.js';
import type { Word } from './syntax.js';

const ipaddr = lazyLibrary('ipaddr.js');

/** Negative, zero or positive as a value is below, equal to or above a literal; NaN if they do not compare. */
export type Order = (value: unknown) => number;

/** How the values of one kind meet literals. */
export interface Domain {
  /** What a literal should look like, for an error message. */
  readonly expects: string;
  order(literal: Word): Order | undefined;
  /** The value as bytes, for slices and `len()`. */
  readonly bytes?: (value: unknown) => Buffer | undefined;
}

type Comparable = number | bigint | string;
const compare = (a: Comparable, b: Comparable): number => (a < b ? -1 : a > b ? 1 : Number.isNaN(a) ? Number.NaN : 0);

/** Decimal, 0x, 0b or, with a leading zero, octal. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^(-?)(0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  return sign ? -magnitude : magnitude;
}

/** Records hold 64-bit integers as decimal strings. */
export function numberOf(value: unknown): number | bigint {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value !== 'string' || value === '') return Number.NaN;
  return /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
}

function numeric(expects: string, allowsFractions: boolean): Domain {
  return {
    expects,
    order({ text }) {
      const whole = parseInteger(text);
      const number =
        whole === undefined
          ? allowsFractions && /^-?[\d.]+(e-?\d+)?$/i.test(text)
            ? Number(text)
            : Number.NaN
          : Number(whole);
      if (Number.isNaN(number)) return undefined;
      const literal = whole !== undefined && !Number.isSafeInteger(number) ? whole : number;
      return (value) => compare(numberOf(value), literal);
    },
  };
}

const INTEGER = numeric('a whole number', false);
const FLOAT = numeric('a number', true);

const BOOLEAN: Domain = {
  expects: 'true, false, 1 or 0',
  order({ text }) {
    const literal = ['0', '1', 'false', 'true'].indexOf(text.toLowerCase());
    return literal < 0
      ? undefined
      : (value) => (typeof value === 'boolean' ? Number(value) - (literal % 2) : Number.NaN);
  },
};

const TEXT: Domain = {
  expects: 'text in double quotes',
  order:
    ({ text }) =>
    (value) =>
      typeof value === 'string' ? compare(value, text) : Number.NaN,
  bytes: (value) => (typeof value === 'string' ? Buffer.from(value) : undefined),
};

/** `aa:bb`, `aa-bb`, `aa.bb`, `aabb` or `0xaabb`, as hex without separators. */
export function parseBytes(text: string): string | undefined {
  const groups = text.toLowerCase().replace(/^0x/, '').split(/[:.-]/);
  if (!groups.every((group) => /^[0-9a-f]+$/.test(group))) return undefined;
  const hex = groups
    .map((group) => (group.length % 2 === 1 && (group.length === 1 || text.startsWith('0x')) ? `0${group}` : group))
    .join('');
  return hex.length % 2 === 0 ? hex : undefined;
}

/** A quoted literal is its text's bytes, as in Wireshark, or hex as a record prints it. */
export const readingsAsBytes = ({ kind, text }: Word): string[] =>
  [kind === 'string' ? Buffer.from(text).toString('hex') : undefined, parseBytes(text)].filter(
    (hex) => hex !== undefined,
  );

function hexadecimal(expects: string, size?: number): Domain {
  const hexOf = (value: unknown): string | undefined =>
    typeof value === 'string' ? value.replace(/[:-]/g, '') : undefined;
  return {
    expects,
    order(literal) {
      const readings = readingsAsBytes(literal).filter((hex) => size === undefined || hex.length === 2 * size);
      const [first] = readings;
      if (first === undefined) return undefined;
      return (value) => {
        const hex = hexOf(value);
        return hex === undefined ? Number.NaN : readings.includes(hex) ? 0 : compare(hex, first);
      };
    },
    bytes: (value) => Buffer.from(hexOf(value) ?? '', 'hex'),
  };
}

function addressBytes(value: unknown): Buffer | undefined {
  const { IPv4, IPv6, parse } = ipaddr();
  const isAddress = typeof value === 'string' && (IPv4.isValidFourPartDecimal(value) || IPv6.isValid(value));
  return isAddress ? Buffer.from(parse.call(ipaddr(), value).toByteArray()) : undefined;
}

const MOST_ADDRESSES_CACHED = 4096;

const ADDRESS: Domain = {
  expects: 'an address, such as 192.0.2.1, 192.0.2.0/24 or 2001:db8::1',
  order({ text }) {
    const [, host, bits] = /^([^/]+)(?:\/(\d+))?$/.exec(text) ?? [];
    const network = addressBytes(host);
    const hostBits = network ? 8 * network.length - Number(bits ?? 8 * network.length) : -1;
    if (!network || hostBits < 0) return undefined;
    const prefix = (bytes: Buffer): bigint => BigInt(`0x${bytes.toString('hex')}`) >> BigInt(hostBits);
    const cache = new Map<unknown, number>();
    return (value) => {
      if (!cache.has(value)) {
        if (cache.size === MOST_ADDRESSES_CACHED) cache.clear();
        const bytes = addressBytes(value);
        cache.set(value, bytes?.length === network.length ? compare(prefix(bytes), prefix(network)) : Number.NaN);
      }
      return cache.get(value) as number;
    };
  },
  bytes: addressBytes,
};

/** A JSON member's kind is known only when it is read. */
const JSON_VALUE: Domain = {
  expects: 'a value',
  order(literal) {
    const [asNumber, asBoolean, asText] = [FLOAT, BOOLEAN, TEXT].map((domain) => domain.order(literal));
    return (value) => {
      if (typeof value === 'boolean') return asBoolean?.(value) ?? Number.NaN;
      const numerically = typeof value === 'number' || literal.kind === 'word' ? asNumber?.(value) : undefined;
      return numerically === undefined || Number.isNaN(numerically) ? (asText?.(value) ?? Number.NaN) : numerically;
    };
  },
  bytes: TEXT.bytes,
};

export const DOMAINS: Readonly<Record<Kind, Domain | undefined>> = {
  integer: INTEGER,
  int64: INTEGER,
  float: FLOAT,
  boolean: BOOLEAN,
  text: TEXT,
  bytes: hexadecimal('bytes, such as 01:2c or "text"'),
  mac: hexadecimal('a MAC address, such as 02:1f:a7:30:11:0a', 6),
  guid: hexadecimal('a GUID', 16),
  ip: ADDRESS,
  json: JSON_VALUE,
  object: undefined,
};

/** Compares the values of two fields. */
export function orderBetween(a: unknown, b: unknown): number {
  if (typeof a === 'string' && typeof b === 'string' && !(/^-?[\d.]+$/.test(a) && !Number.isNaN(Number(a) - Number(b))))
    return compare(a, b);
  const [first, second] = [a, b].map((value) => (typeof value === 'boolean' ? Number(value) : numberOf(value))) as [
    number | bigint,
    number | bigint,
  ];
  return Number.isNaN(second) ? Number.NaN : compare(first, second);
}
