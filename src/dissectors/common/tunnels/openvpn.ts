import { isZero } from '../../../core/bytes.js';
import type { ByteRange, TunnelKind, TunnelPacket, TunnelSignature } from '../../../core/tunnel.js';
import { distinctIds, eachWay, idAt, looksEncrypted, usesPort } from './bytes.js';

const kind: TunnelKind = {
  name: 'OpenVPN',
  adapter: "OpenVPN's own adapter, such as tun0, tap0, a utun, or its TAP or Wintun adapter on Windows",
};

const PORT = 1194;
/** First bytes, with the key id 0 that a new session has. */
const CLIENT_OPENINGS = [0x38, 0x50];
const SERVER_OPENING = 0x40;
const LATER_CONTROL = [0x20, 0x58, 0x28, 0x18];
const [DATA, DATA_WITH_PEER_ID] = [6, 9];
const SHORTEST_CONTROL = 14;
const PACKETS_EACH_WAY = 10;

function signaturesOver(transport: TunnelSignature['transport']): TunnelSignature[] {
  const at = transport === 'tcp' ? 2 : 0;
  const common = { kind, transport, ...(at > 0 && { length: { size: 2 as const } }) };
  const lead: ByteRange = [0, at + 1];
  const session: ByteRange = [at + 1, at + 9];
  const peerId: ByteRange = [at + 1, at + 4];
  const ciphertext: ByteRange = [at + 8, at + 24];
  const firstByte = ({ bytes }: TunnelPacket): number => bytes[at] ?? 0;
  const opcode = (packet: TunnelPacket): number => firstByte(packet) >> 3;

  // QUIC's short header also has such first bytes before a constant id, so the opening must start the flow.
  const opening: TunnelSignature = {
    ...common,
    fits(packet, run) {
      const [first] = run;
      if (!first && !(packet.isFirst && CLIENT_OPENINGS.includes(firstByte(packet)))) return false;
      if (packet.bytes.length < at + SHORTEST_CONTROL || isZero(packet.bytes, ...session)) return false;
      if (!first) return true;
      const isFromClient = packet.direction === first.direction;
      const answer = run.find(({ direction }) => direction !== first.direction);
      const own = isFromClient ? first : answer;
      if (!own) return firstByte(packet) === SERVER_OPENING && idAt(packet, session) !== idAt(first, session);
      const isAllowed = firstByte(packet) === firstByte(own) || LATER_CONTROL.includes(firstByte(packet));
      return isAllowed && idAt(packet, session) === idAt(own, session);
    },
    judge: (run) =>
      eachWay(run)[1].length > 0 && run.some((packet) => LATER_CONTROL.includes(firstByte(packet)))
        ? 'certain'
        : undefined,
    shown: () => ({ kept: [lead], replaced: [session] }),
  };

  const data: TunnelSignature = {
    ...common,
    fits: (packet, [first = packet]) =>
      (opcode(packet) === DATA || opcode(packet) === DATA_WITH_PEER_ID) &&
      opcode(packet) === opcode(first) &&
      packet.bytes.length >= ciphertext[1],
    judge(run) {
      const isData = (packets: TunnelPacket[]): boolean =>
        packets.length >= PACKETS_EACH_WAY &&
        (packets.every((packet) => opcode(packet) === DATA) || distinctIds(packets, peerId) === 1) &&
        looksEncrypted(packets, ciphertext);
      if (!eachWay(run).every(isData)) return undefined;
      return run.some(({ direction }) => usesPort(direction, PORT)) ? 'certain' : 'possible';
    },
    shown: () => ({ kept: [lead], replaced: [ciphertext] }),
  };
  return [opening, data];
}

export const OPENVPN = [...signaturesOver('udp'), ...signaturesOver('tcp')];
