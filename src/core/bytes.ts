const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
export const hexAt = (bytes: Buffer, at: number): string => HEX[bytes[at] as number] as string;

export const formatMac = (b: Buffer, at: number): string =>
  `${hexAt(b, at)}:${hexAt(b, at + 1)}:${hexAt(b, at + 2)}:${hexAt(b, at + 3)}:${hexAt(b, at + 4)}:${hexAt(b, at + 5)}`;
export const formatIpv4 = (b: Buffer, at: number): string => `${b[at]}.${b[at + 1]}.${b[at + 2]}.${b[at + 3]}`;

export function isZero(buffer: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (buffer[at] !== 0) return false;
  return true;
}
