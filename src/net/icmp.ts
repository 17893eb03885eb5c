import type { IcmpError } from '../core/flow.js';
import { IpHeader, TCP, UDP } from './ip.js';

const [ICMP, ICMPV6] = [1, 58];
export const ICMP_HEADER = 8;

type Reason = IcmpError['reason'];
type Reasons = Readonly<Record<number, readonly [usual: Reason, byCode?: Readonly<Record<number, Reason>>]>>;

const REASONS_V4: Reasons = {
  3: [
    'unreachable',
    { 2: 'port_closed', 3: 'port_closed', 4: 'too_big', 9: 'prohibited', 10: 'prohibited', 13: 'prohibited' },
  ],
  11: ['hop_limit', { 1: 'fragments_lost' }],
  12: ['bad_header'],
};
const REASONS_V6: Reasons = {
  1: ['unreachable', { 1: 'prohibited', 4: 'port_closed', 5: 'prohibited', 6: 'prohibited' }],
  2: ['too_big'],
  3: ['hop_limit', { 1: 'fragments_lost' }],
  4: ['bad_header'],
};

export const isIcmp = ({ protocol, addressSize }: IpHeader): boolean =>
  protocol === (addressSize === 4 ? ICMP : ICMPV6);

/** An ICMP or ICMPv6 error about a TCP or UDP packet. One instance is reused for every packet. */
export class IcmpHeader {
  /** The start of the packet that could not be delivered. */
  readonly quoted = new IpHeader();
  reason: Reason = 'unreachable';
  mtu: number | undefined = undefined;

  /** False for any other packet. */
  decode(ip: IpHeader): boolean {
    const { bytes, start, end, addressSize } = ip;
    if (!isIcmp(ip) || ip.isFragment || end - start < ICMP_HEADER) return false;
    const reasons = (addressSize === 4 ? REASONS_V4 : REASONS_V6)[bytes.readUInt8(start)];
    const { quoted } = this;
    if (!reasons || !quoted.decode(bytes.subarray(0, end), start + ICMP_HEADER, 0)) return false;
    this.reason = reasons[1]?.[bytes.readUInt8(start + 1)] ?? reasons[0];
    const mtu = addressSize === 4 ? bytes.readUInt16BE(start + 6) : bytes.readUInt32BE(start + 4);
    this.mtu = this.reason === 'too_big' ? mtu : undefined;
    return quoted.addressSize === addressSize && (quoted.protocol === TCP || quoted.protocol === UDP);
  }
}
