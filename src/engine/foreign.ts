const GREETINGS = ['SSH-2.0-', 'SSH-1.', '\x13BitTorrent prot'].map((text) => Buffer.from(text, 'latin1'));
const [HANDSHAKE, APPLICATION_DATA, LONGEST_RECORD] = [22, 23, 18_432];

export function startsTls(bytes: Buffer): boolean {
  if (bytes.length < 6 || (bytes[0] !== HANDSHAKE && bytes[0] !== APPLICATION_DATA)) return false;
  const [version, length] = [bytes.readUInt16BE(1), bytes.readUInt16BE(3)];
  return version >= 0x0301 && version <= 0x0303 && length > 0 && length <= LONGEST_RECORD;
}

/** Whether a stream's first bytes name a well-known protocol that no game of ours speaks. */
export const startsForeign = (bytes: Buffer): boolean =>
  GREETINGS.some((greeting) => greeting[0] === bytes[0] && greeting.equals(bytes.subarray(0, greeting.length)));
