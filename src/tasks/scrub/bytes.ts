/** Fills what is blanked. As a type, a length or a flag, zero and 0xff would too often mean something. */
export const BLANK = 0xee;

/** Up to this size, a loop is faster than a call of `Buffer.copy` or `Buffer.fill`. */
const SHORT = 64;

export function copyBytes(from: Buffer, start: number, end: number, into: Buffer, to = start): void {
  if (end - start > SHORT) from.copy(into, to, start, end);
  else for (let at = start; at < end; at++) into[to + at - start] = from[at] as number;
}

export function fillBytes(into: Uint8Array, value: number, start: number, end: number): void {
  if (end - start > SHORT) into.fill(value, start, end);
  else for (let at = start; at < end; at++) into[at] = value;
}
