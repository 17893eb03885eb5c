import { isZero } from '../../../core/bytes.js';
import type { ByteRange, IpTunnelSignature, TunnelKind, TunnelPacket, TunnelSignature } from '../../../core/tunnel.js';
import { distinctIds, eachWay, looksEncrypted, usesPort } from './bytes.js';

const kind: TunnelKind = {
  name: 'IPsec',
  adapter: "the VPN's own adapter, such as ipsec0, ppp0 or a utun, or behind the machine that ends the tunnel",
};

const [IKE_PORT, NAT_PORT, ESP] = [500, 4500, 50];
const [IKE_HEADER, VERSION_AT, LENGTH_AT] = [28, 17, 24];
const IKE_VERSIONS = [0x10, 0x20];
/** Four zeros, where ESP would have its SPI. */
const NON_ESP_MARK = 4;

const ikeStartOf = ({ bytes, direction }: TunnelPacket): number | undefined =>
  bytes.length >= NON_ESP_MARK && bytes.readUInt32BE(0) === 0
    ? NON_ESP_MARK
    : usesPort(direction, IKE_PORT)
      ? 0
      : undefined;

const ike: TunnelSignature = {
  kind,
  transport: 'udp',
  fits(packet) {
    const { bytes, size } = packet;
    const at = ikeStartOf(packet);
    return (
      at !== undefined &&
      bytes.length >= at + IKE_HEADER &&
      IKE_VERSIONS.includes(bytes.readUInt8(at + VERSION_AT)) &&
      bytes.readUInt32BE(at + LENGTH_AT) === size - at &&
      !isZero(bytes, at, at + 8)
    );
  },
  judge: () => 'certain',
  shown(packet) {
    const at = ikeStartOf(packet) ?? 0;
    return {
      kept: [
        [at + VERSION_AT, at + VERSION_AT + 2],
        [at + LENGTH_AT, at + IKE_HEADER],
      ],
      replaced: [[at, at + 8]],
    };
  },
};

const SPI: ByteRange = [0, 4];
const SEQUENCE_NUMBER: ByteRange = [4, 8];
/** After the IV, which some ciphers count up. */
const CIPHERTEXT: ByteRange = [16, 32];
const ESP_PACKETS = 3;

/** On any other port, only IKE shows that a constant and a counter are ESP's. */
const espInUdp: TunnelSignature = {
  kind,
  transport: 'udp',
  // There are also keep-alives.
  allowsOthers: true,
  fits: ({ bytes, direction }) =>
    usesPort(direction, NAT_PORT) && bytes.length >= CIPHERTEXT[1] && !isZero(bytes, ...SPI),
  judge(run) {
    const isEsp = (packets: TunnelPacket[]): boolean => {
      const numbers = packets.map(({ bytes }) => bytes.readUInt32BE(SEQUENCE_NUMBER[0]));
      const counts = new Set(numbers).size === ESP_PACKETS && Math.max(...numbers) - Math.min(...numbers) <= 0xffff;
      return counts && distinctIds(packets, SPI) === 1 && looksEncrypted(packets, CIPHERTEXT);
    };
    return eachWay(run).some((packets) => isEsp(packets.slice(-ESP_PACKETS))) ? 'certain' : undefined;
  },
  shown: () => ({ kept: [SEQUENCE_NUMBER], replaced: [SPI, CIPHERTEXT] }),
};

const esp: IpTunnelSignature = { kind, ipProtocol: ESP, shownIn: () => Buffer.of(0, 0, 1, 0, 0, 0, 0, 1) };

export const IPSEC = [ike, espInUdp, esp];
