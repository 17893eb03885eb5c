import { lazy } from './lazy.js';

export interface Checksum {
  readonly name: string;
  readonly size: 1 | 2 | 4;
  readonly compute: (bytes: Uint8Array) => number;
}

function total(bytes: Uint8Array): number {
  let sum = 0;
  for (const byte of bytes) sum += byte;
  return sum;
}

function xor(bytes: Uint8Array): number {
  let result = 0;
  for (const byte of bytes) result ^= byte;
  return result;
}

const endAround = (sum: number, modulus: number): number => (sum === 0 ? 0 : ((sum - 1) % modulus) + 1);

function internet(bytes: Uint8Array): number {
  let sum = 0;
  for (let at = 0; at < bytes.length; at += 2) sum += (bytes[at] as number) * 256 + (bytes[at + 1] ?? 0);
  return 0xffff - endAround(sum, 0xffff);
}

/** `polynomial` is given reflected where the CRC is. */
function crc(
  name: string,
  size: Checksum['size'],
  polynomial: number,
  initial: number,
  isReflected: boolean,
  finalXor = 0,
): Checksum {
  const [shift, mask] = [8 * size - 8, 2 ** (8 * size) - 1];
  const tableOf = lazy(() =>
    Uint32Array.from({ length: 256 }, (_, byte) => {
      let value = isReflected ? byte : byte << shift;
      for (let bit = 0; bit < 8; bit++) {
        const isSet = isReflected ? value & 1 : (value >>> (shift + 7)) & 1;
        value = (isReflected ? value >>> 1 : value << 1) ^ (isSet ? polynomial : 0);
      }
      return value & mask;
    }),
  );
  function compute(bytes: Uint8Array): number {
    const table = tableOf();
    let value = initial;
    for (const byte of bytes) {
      value = isReflected
        ? (table[(value ^ byte) & 0xff] as number) ^ (value >>> 8)
        : ((table[((value >>> shift) ^ byte) & 0xff] as number) ^ (value << 8)) & mask;
    }
    return ((value ^ finalXor) & mask) >>> 0;
  }
  return { name, size, compute };
}

export const INTERNET_CHECKSUM: Checksum = { name: 'Internet checksum', size: 2, compute: internet };

/** The checksums that games commonly use. */
export const CHECKSUMS: readonly Checksum[] = [
  { name: 'sum', size: 1, compute: (bytes) => total(bytes) & 0xff },
  { name: 'XOR', size: 1, compute: xor },
  { name: 'negated sum', size: 1, compute: (bytes) => -total(bytes) & 0xff },
  { name: 'inverted sum', size: 1, compute: (bytes) => ~total(bytes) & 0xff },
  { name: 'sum with end-around carry', size: 1, compute: (bytes) => endAround(total(bytes), 0xff) },
  crc('CRC-8', 1, 0x07, 0, false),
  crc('CRC-8/MAXIM', 1, 0x8c, 0, true),
  { name: '16-bit sum', size: 2, compute: (bytes) => total(bytes) & 0xffff },
  INTERNET_CHECKSUM,
  crc('CRC-16/ARC', 2, 0xa001, 0, true),
  crc('CRC-16/MODBUS', 2, 0xa001, 0xffff, true),
  crc('CRC-16/CCITT-FALSE', 2, 0x1021, 0xffff, false),
  crc('CRC-16/XMODEM', 2, 0x1021, 0, false),
  crc('CRC-16/KERMIT', 2, 0x8408, 0, true),
  crc('CRC-16/X-25', 2, 0x8408, 0xffff, true, 0xffff),
  { name: '32-bit sum', size: 4, compute: total },
  crc('CRC-32', 4, 0xedb88320, 0xffffffff, true, 0xffffffff),
  crc('CRC-32C', 4, 0x82f63b78, 0xffffffff, true, 0xffffffff),
];
