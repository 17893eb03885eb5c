import type { Datagram, Frame } from '../../core/flow.js';
import type { NoticeKind } from '../../core/notice.js';
import type { DissectionContext, Protocol } from '../../core/protocol.js';
import { counted } from '../../core/text.js';
import { isZero } from '../../schema/scalars.js';

// Traffic that a game may be using and that cannot be decoded. It makes no record, and is named once.

const DIRECTPLAY_8: NoticeKind = {
  id: 'undecodable.directplay8',
  severity: 'warning',
  describe: (count) =>
    `${counted(count, 'flow')} used DirectPlay 8, which is another protocol than DirectPlay 3 and 4, and is not decoded`,
  advice: 'Wireshark decodes it as dpnet; -d udp.port==2302,data --show-secrets shows the bytes.',
};

const TUNNEL: NoticeKind = {
  id: 'undecodable.tunnel',
  severity: 'note',
  describe: (count) =>
    `${counted(count, 'flow')} went through a WireGuard or Tailscale tunnel, captured from outside where it is encrypted`,
  advice: "If the game runs through it, capture on the tunnel's own interface, such as tailscale0, wg0 or a utun.",
};

const isDirectPlayPort = (port: number): boolean => port >= 2300 && port <= 2400;

function isDirectPlay8({ bytes, direction: { srcport, dstport } }: Datagram): boolean {
  const isQuery = dstport === 6073 && bytes[1] === 2 && (bytes[4] === 2 || (bytes[4] === 1 && bytes.length >= 21));
  // A response describes its session in 80 bytes, and says so.
  const isResponse = srcport === 6073 && bytes[1] === 3 && bytes.length >= 92 && bytes.readUInt32LE(12) === 80;
  if (bytes[0] === 0 && (isQuery || isResponse)) return true;
  const isConnect =
    bytes.length >= 16 && (bytes.readUInt8(0) & 0xf7) === 0x80 && bytes.readUInt8(1) >= 1 && bytes.readUInt8(1) <= 3;
  return (
    isConnect &&
    bytes.readUInt16LE(6) === 1 &&
    bytes.readUInt16LE(4) <= 6 &&
    (bytes.length === 16 || (bytes.length === 48 && isDirectPlayPort(dstport)))
  );
}

const TAILSCALE_DISCOVERY = Buffer.from('TS💬');
const WIREGUARD_HANDSHAKE_SIZES: Readonly<Record<number, number>> = { 1: 148, 2: 92, 3: 64 };
const WIREGUARD_PORTS = [51820, 41641];

function isTunnel({ bytes, missing, direction: { srcport, dstport } }: Datagram): boolean {
  if (bytes.length < 32) return false;
  if (bytes[0] === TAILSCALE_DISCOVERY[0])
    return bytes.subarray(0, TAILSCALE_DISCOVERY.length).equals(TAILSCALE_DISCOVERY);
  const size = bytes.length + missing;
  if (
    !isZero(bytes, 1, 4) ||
    !(bytes[0] === 4 ? size % 16 === 0 : WIREGUARD_HANDSHAKE_SIZES[bytes.readUInt8(0)] === size)
  )
    return false;
  const looksEncrypted = new Set(bytes.subarray(16, 32)).size >= 12;
  return looksEncrypted || WIREGUARD_PORTS.includes(srcport) || WIREGUARD_PORTS.includes(dstport);
}

/** Names a flow at its first bytes, and ignores the rest. */
function namer(kind: NoticeKind, context: DissectionContext): (first: { frame: Frame }) => void {
  let isNamed = false;
  return ({ frame }) => {
    if (!isNamed) context.notice(kind, frame);
    isNamed = true;
  };
}

/** Tested after every announcement, so that a game's own datagrams are never taken for these. */
const unreadableDatagrams = (
  key: string,
  kind: NoticeKind,
  isAnnounced: (datagram: Datagram) => boolean,
): Protocol => ({
  key,
  title: key,
  holdsSecrets: false,
  layouts: () => [],
  datagram: { isAnnounced, connect: (_, context) => ({ receive: namer(kind, context) }) },
});

export const UNDECODABLE: readonly Protocol[] = [
  unreadableDatagrams('directplay8', DIRECTPLAY_8, isDirectPlay8),
  unreadableDatagrams('wireguard', TUNNEL, isTunnel),
];
