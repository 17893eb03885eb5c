// Stand-ins come from counters, never from the original, so nothing can be reversed or guessed.

export const FILLER = 'x';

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

/**
 * The last five bytes. The first is kept, since a fault of some games is to alter just that one.
 * No group starts with a zero, so that it is as long as most originals inside an IPv6 address.
 */
export const macStandIn = (number: number): string => `5053${(0x1000 + number).toString(16).padStart(6, '0')}`;
