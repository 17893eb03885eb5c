import { isZero } from '../../../core/bytes.js';
import type { ByteRange, TunnelKind, TunnelSignature } from '../../../core/tunnel.js';
import { distinctBytes, usesPort } from './bytes.js';

const kind: TunnelKind = {
  name: 'WireGuard or Tailscale',
  adapter: "the VPN's own adapter, such as tailscale0, wg0 or a utun",
};

const PORTS = [51820, 41641];
const DISCOVERY = Buffer.from('TS💬');
const HANDSHAKE_SIZES: Readonly<Record<number, number>> = { 1: 148, 2: 92, 3: 64 };
const DATA = 4;
const CIPHERTEXT: ByteRange = [16, 32];

const wireguard: TunnelSignature = {
  kind,
  transport: 'udp',
  fits: ({ bytes, size, direction }) =>
    bytes.length >= CIPHERTEXT[1] &&
    isZero(bytes, 1, 4) &&
    (bytes[0] === DATA ? size % 16 === 0 : HANDSHAKE_SIZES[bytes.readUInt8(0)] === size) &&
    (distinctBytes(bytes, CIPHERTEXT) >= 12 || PORTS.some((port) => usesPort(direction, port))),
  judge: () => 'certain',
  shown: () => ({ kept: [[0, 4]], replaced: [CIPHERTEXT] }),
};

const tailscaleDiscovery: TunnelSignature = {
  kind,
  transport: 'udp',
  fits: ({ bytes }) =>
    bytes.length >= 32 && bytes[0] === DISCOVERY[0] && DISCOVERY.equals(bytes.subarray(0, DISCOVERY.length)),
  judge: () => 'certain',
  shown: () => ({ kept: [[0, DISCOVERY.length]] }),
};

export const WIREGUARD = [wireguard, tailscaleDiscovery];
