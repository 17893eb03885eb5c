// Stand-ins come from counters and chance, never from the original, so nothing can be reversed or guessed.
import { randomInt } from 'node:crypto';

const FILLER = 'x';

/** The same name in a field that has room for more or fewer characters. */
export const refitted = (standIn: string, length: number): string => standIn.padEnd(length, FILLER).slice(0, length);

/** Undefined if the number does not fit. */
export function nameStandIn(number: number, length: number): string | undefined {
  return [`Anon${number}`, `A${number}`].find((name) => name.length <= length)?.padEnd(length, FILLER);
}

/** The `number`th text of a length. Digits stay digits, so that a JSON number stays one. */
export function numberedStandIn(number: number, length: number, isNumeric: boolean): string | undefined {
  const text = isNumeric
    ? String(10n ** BigInt(length - 1) + BigInt(number))
    : number.toString(32).padStart(length, FILLER);
  return text.length === length ? text : undefined;
}

export function emailStandIn(number: number, length: number): string | undefined {
  const domain = ['@example.com', '@x.test', '@x.x'].find((each) => each.length + 3 <= length) ?? '';
  return numberedStandIn(number, length - domain.length, false)?.concat(domain);
}

/** The last five bytes. The first is kept, since a fault of some games is to alter just that one. */
export const macStandIn = (number: number): string => `5053${number.toString(16).padStart(6, '0')}`;

/** Addresses that name no machine. A relay-only server's ids read like `1.0.0.0`. */
export const isImpersonal = (address: string): boolean =>
  /^(\d+\.\d+\.0\.0|255\.255\.255\.\d+|2(2[4-9]|3\d)\..*|::1?|ff0.::[\da-f]{1,4})$/.test(address);

const OCTETS_BY_WIDTH = [
  [1, 9],
  [10, 99],
  [100, 254],
] as const;

function* octets(count: number, digits: number): Generator<string> {
  if (count === 0 && digits === 0) yield '';
  if (count === 0 || digits < count || digits > 3 * count) return;
  for (const [index, [lowest, highest]] of OCTETS_BY_WIDTH.entries()) {
    for (const head of octets(count - 1, digits - index - 1))
      for (let octet = lowest; octet <= highest; octet++) yield `${head}.${octet}`;
  }
}

/** What an IPv4 stand-in shares with its original: the length as text, the kind of network, and a broadcast's ending. */
export function ipv4Shape(address: string): readonly [starts: readonly string[], length: number, ending: string] {
  const isLocal = /^(10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./.test(
    address,
  );
  // Where the text is too short or too long for the first choice, the next is taken.
  const starts = address.startsWith('127.') ? ['127'] : isLocal ? ['10', '192.168', '241'] : ['240', '11', '6', '7'];
  return [starts, address.length, /\.(0|255)$/.exec(address)?.[0] ?? ''];
}

export function* ipv4StandIns([starts, length, ending]: ReturnType<typeof ipv4Shape>): Generator<string, undefined> {
  for (const start of starts) {
    const count = 4 - (start + ending).split('.').length;
    for (const rest of octets(count, length - start.length - ending.length - count)) yield start + rest + ending;
  }
}

/** Random digits in the same places, so that the text has the same length. */
export const ipv6StandIn = (address: string): string =>
  address
    .replace(/\b0*[1-9a-f][\da-f]*/g, (group) => group.replace(/./g, () => randomInt(1, 16).toString(16)))
    .replace(/^[\da-f]{4}/, /^(fe80|ff..):/.exec(address)?.[1] ?? 'fd00');
