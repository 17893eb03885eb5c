/** Opcode, length, checksum and the sequence byte. */
export const HEADER_SIZE = 4;
/** The two parts of the sequence byte. */
export const [SEQ_BITS, COPY_BITS] = [0x3f, 0xc0];

/** The low 8 bits of the bytes' sum. */
export function checksumOf(bytes: Buffer, start: number, end: number): number {
  let total = 0;
  for (let at = start; at < end; at++) total += bytes[at] as number;
  return total & 0xff;
}
