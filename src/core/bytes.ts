const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
export const hexAt = (bytes: Buffer, at: number): string => HEX[bytes[at] as number] as string;

/** What `subarray` makes. Given the memory, it spares the call into the host that `subarray` makes to find it. */
export const BufferView = Reflect.get(Buffer, Symbol.species) as new (
  memory: ArrayBufferLike,
  start: number,
  length: number,
) => Buffer;

const ADDRESS_SLOTS = 256;

/** The same few addresses recur in every message, and a text that is used again is also quick to look up. */
function remembering(size: 4 | 6, format: (bytes: Buffer, at: number) => string): typeof format {
  const addresses = new Float64Array(ADDRESS_SLOTS).fill(-1);
  const texts = new Array<string>(ADDRESS_SLOTS).fill('');
  return (bytes, at) => {
    let address = 0;
    let slot = 0;
    for (let index = at; index < at + size; index++) {
      address = address * 256 + (bytes[index] as number);
      slot = (slot * 31 + (bytes[index] as number)) & (ADDRESS_SLOTS - 1);
    }
    if (addresses[slot] !== address) {
      addresses[slot] = address;
      texts[slot] = format(bytes, at);
    }
    return texts[slot] as string;
  };
}

export const formatMac = remembering(
  6,
  (b, at) =>
    `${hexAt(b, at)}:${hexAt(b, at + 1)}:${hexAt(b, at + 2)}:${hexAt(b, at + 3)}:${hexAt(b, at + 4)}:${hexAt(b, at + 5)}`,
);
export const formatIpv4 = remembering(4, (b, at) => `${b[at]}.${b[at + 1]}.${b[at + 2]}.${b[at + 3]}`);

export function isZero(buffer: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (buffer[at] !== 0) return false;
  return true;
}
