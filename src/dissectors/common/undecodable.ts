import { isZero } from '../../core/bytes.js';
import type { Datagram, Frame } from '../../core/flow.js';
import { layerKind } from '../../core/layer-kind.js';
import type { NoticeKind } from '../../core/notice.js';
import type { DissectionContext, Protocol } from '../../core/protocol.js';
import { counted } from '../../core/text.js';

// Traffic that a game may be using and that cannot be decoded. It makes no record, and is named once.

const TUNNEL: NoticeKind = {
  id: 'undecodable.tunnel',
  severity: 'note',
  describe: (count) =>
    `${counted(count, 'flow')} went through a WireGuard or Tailscale tunnel, captured from outside where it is encrypted`,
  advice: "If the game runs through it, capture on the tunnel's own interface, such as tailscale0, wg0 or a utun.",
};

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
export const unreadableDatagrams = <const Key extends string>(
  key: Key,
  kind: NoticeKind,
  isAnnounced: (datagram: Datagram) => boolean,
): Protocol & { readonly key: Key } => ({
  ...layerKind<never>()(key, {}),
  title: key,
  holdsSecrets: false,
  layouts: () => [],
  datagram: { isAnnounced, connect: (_, context) => ({ receive: namer(kind, context) }) },
});

export const UNDECODABLE: readonly Protocol[] = [unreadableDatagrams('wireguard', TUNNEL, isTunnel)];
