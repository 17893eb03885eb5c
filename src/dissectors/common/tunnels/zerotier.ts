import type { ByteRange, TunnelKind, TunnelPacket, TunnelSignature } from '../../../core/tunnel.js';
import { distinctBytes, distinctIds, idAt } from './bytes.js';

const kind: TunnelKind = {
  name: 'ZeroTier',
  adapter: 'ZeroTier\'s own adapter: "ZeroTier One" on Windows, zt… on Linux, or feth… on macOS',
};

const PACKET_ID: ByteRange = [0, 8];
const RECEIVER: ByteRange = [8, 13];
const SENDER: ByteRange = [13, 18];
const AUTHENTICATOR: ByteRange = [19, 27];
const SENDER_AGAIN: ByteRange = [41, 46];
const [FLAGS_AT, VERB_AT, HEADER] = [18, 27, 28];
const FRAGMENT_MARK = 0xff;
const [HELLO, UNENCRYPTED] = [1, 0];
const CIPHERS = [1, 3];
/** Up to the end of the sender's public key. */
const SHORTEST_HELLO = 111;
const PACKETS_EACH_WAY = 3;

const cipherOf = (bytes: Buffer): number => (bytes.readUInt8(FLAGS_AT) >> 3) & 7;

/** An address is part of a hash, so it is not the zeros or the small number that a game would have there. */
const hasAddresses = (packet: TunnelPacket): boolean =>
  packet.bytes[SENDER[0]] !== FRAGMENT_MARK &&
  idAt(packet, SENDER) !== idAt(packet, RECEIVER) &&
  [SENDER, RECEIVER].every((range) => distinctBytes(packet.bytes, range) >= 3);

const hello: TunnelSignature = {
  kind,
  transport: 'udp',
  fits: (packet) =>
    packet.size >= SHORTEST_HELLO &&
    packet.bytes.length >= SENDER_AGAIN[1] &&
    cipherOf(packet.bytes) === UNENCRYPTED &&
    (packet.bytes.readUInt8(VERB_AT) & 31) === HELLO &&
    idAt(packet, SENDER) === idAt(packet, SENDER_AGAIN) &&
    hasAddresses(packet) &&
    distinctBytes(packet.bytes, AUTHENTICATOR) >= 5,
  judge: () => 'certain',
  shown: () => ({ kept: [[VERB_AT, HEADER]], replaced: [RECEIVER, SENDER, AUTHENTICATOR, SENDER_AGAIN] }),
};

const exchange: TunnelSignature = {
  kind,
  transport: 'udp',
  // There are also fragments and short keep-alives, and a root server passes on packets for other addresses.
  allowsOthers: true,
  fits: (packet) => packet.bytes.length >= HEADER && CIPHERS.includes(cipherOf(packet.bytes)) && hasAddresses(packet),
  judge(run) {
    const latest = run.at(-1) as TunnelPacket;
    const [sender, receiver] = [idAt(latest, SENDER), idAt(latest, RECEIVER)];
    const isShown = (isSameWay: boolean, from: string, to: string): boolean => {
      const packets = run.filter(
        (each) =>
          (each.direction === latest.direction) === isSameWay &&
          each.bytes[SENDER[0]] === from.charCodeAt(0) &&
          idAt(each, SENDER) === from &&
          idAt(each, RECEIVER) === to,
      );
      return distinctIds(packets, PACKET_ID) >= PACKETS_EACH_WAY;
    };
    return isShown(false, receiver, sender) && isShown(true, sender, receiver) ? 'certain' : undefined;
  },
  shown: () => ({ kept: [[FLAGS_AT, FLAGS_AT + 1]], replaced: [PACKET_ID, RECEIVER, SENDER] }),
};

export const ZEROTIER = [hello, exchange];
