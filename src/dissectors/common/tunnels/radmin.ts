// Radmin VPN's protocol is closed and has no known signature, so it is never more than probable.
import type { TunnelKind, TunnelPacket, TunnelSignature } from '../../../core/tunnel.js';
import { usesPort } from './bytes.js';

const kind: TunnelKind = {
  name: 'Radmin VPN',
  adapter: "Radmin VPN's own adapter, which has an address in 26.0.0.0/8",
};

const [SERVER_PORT, DNS_PORT, DNS_HEADER] = [17301, 53, 12];
/** As a DNS question spells them. */
const SERVER_NAMES = ['\x05proxy\x08radminte\x03com\0', '\x04fail\x08radminte\x03com\0'];

const nameIn = ({ bytes }: TunnelPacket): string | undefined =>
  SERVER_NAMES.find((name) => bytes.toString('latin1', DNS_HEADER, DNS_HEADER + name.length).toLowerCase() === name);

const lookup: TunnelSignature = {
  kind,
  transport: 'udp',
  showsOnlySender: true,
  fits: (packet) => packet.direction.dstport === DNS_PORT && nameIn(packet) !== undefined,
  judge: () => 'probable',
  // The flags and the count of questions, and the question with its type and class.
  shown: (packet) => ({
    kept: [
      [2, 6],
      [DNS_HEADER, DNS_HEADER + (nameIn(packet)?.length ?? 0) + 4],
    ],
  }),
};

const toServer: TunnelSignature = {
  kind,
  transport: 'tcp',
  length: { size: 4 },
  fits: ({ direction, size }) => usesPort(direction, SERVER_PORT) && size > 4 && size <= 0xffff,
  // Of three messages, one starts where another ended.
  judge: (run) =>
    run.length >= 3 || run.filter(({ endsSegment }) => endsSegment).length >= 2 ? 'probable' : undefined,
  shown: () => ({ kept: [[0, 4]] }),
};

export const RADMIN = [lookup, toServer];
