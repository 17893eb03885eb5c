// What a machine asks before it can send its first packet to a server: DNS for the address, and ARP for the MAC.
import { formatIpv4 } from '../core/bytes.js';
import { type IpHeader, UDP, UDP_HEADER } from './ip.js';
import { ETHERTYPE, type LinkHeader } from './link.js';

const DNS_PORT = 53;
export const DNS_HEADER = 12;
const LONGEST_LABEL = 63;
const LONGEST_NAME = 255;
/** Server failure, no such name, and refused. */
const DNS_FAILURES = [2, 3, 5];

export interface NameLookup {
  readonly name: string;
  readonly outcome: 'asked' | 'answered' | 'failed';
  /** Where the question's type and class are. */
  readonly typeAt: number;
}

export function nameLookupIn({ protocol, isFragment, bytes, start, end }: IpHeader): NameLookup | undefined {
  const header = start + UDP_HEADER;
  if (protocol !== UDP || isFragment || end < header + DNS_HEADER) return undefined;
  const isResponse = (bytes.readUInt8(header + 2) & 0x80) !== 0;
  if (bytes.readUInt16BE(isResponse ? start : start + 2) !== DNS_PORT || bytes.readUInt16BE(header + 4) !== 1)
    return undefined;
  const labels: string[] = [];
  let at = header + DNS_HEADER;
  for (let size = bytes[at]; size !== 0; size = bytes[at]) {
    if (size === undefined || size > LONGEST_LABEL || at - header - DNS_HEADER > LONGEST_NAME) return undefined;
    labels.push(bytes.toString('latin1', at + 1, at + 1 + size));
    at += 1 + size;
  }
  if (at + 5 > end) return undefined;
  const hasFailed = DNS_FAILURES.includes(bytes.readUInt8(header + 3) & 15);
  const outcome = !isResponse ? 'asked' : hasFailed ? 'failed' : 'answered';
  return { name: labels.join('.').toLowerCase(), outcome, typeAt: at + 1 };
}

/** Ethernet and IPv4, with their addresses' sizes. */
export const ARP_START = Buffer.of(0, 1, 8, 0, 6, 4);
export const ARP = { size: 28, senderMac: 8, sender: 14, target: 24 } as const;

export interface Arp {
  readonly isRequest: boolean;
  readonly sender: string;
  readonly target: string;
}

export function arpIn({ type, start }: LinkHeader, bytes: Buffer): Arp | undefined {
  if (type !== ETHERTYPE.arp || start + ARP.size > bytes.length) return undefined;
  if (!bytes.subarray(start, start + ARP_START.length).equals(ARP_START)) return undefined;
  return {
    isRequest: bytes.readUInt16BE(start + ARP_START.length) === 1,
    sender: formatIpv4(bytes, start + ARP.sender),
    target: formatIpv4(bytes, start + ARP.target),
  };
}
