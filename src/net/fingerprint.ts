import { int32At, uint16At } from '../core/words.js';
import { ICMP_HEADER } from './icmp.js';
import { type IpHeader, TCP, TCP_HEADER, UDP, UDP_HEADER } from './ip.js';

/** With the length and the IP id, this much of each end of a payload tells datagrams apart. */
const PAYLOAD_ENDS = 48;
const [NO_OPERATION, TIMESTAMPS] = [1, 8];

export function mix(seed: number, bytes: Buffer, start: number, end: number): number {
  let hash = seed;
  let at = start;
  for (; at + 1 < end; at += 2) hash = Math.imul(hash ^ uint16At(bytes, at), 0x01000193);
  return at < end ? Math.imul(hash ^ (bytes[at] as number), 0x01000193) : hash;
}

/** The sender's clock in a TCP segment, or 0. A resend has a later one, and a copy has the same. */
export function tcpTimestamp({ bytes, start, end, protocol, fragmentOffset, transportHeaderSize }: IpHeader): number {
  if (protocol !== TCP || fragmentOffset > 0) return 0;
  const last = Math.min(end, start + transportHeaderSize);
  for (let at = start + TCP_HEADER; at + 6 <= last; ) {
    if (bytes[at] === TIMESTAMPS) return int32At(bytes, at + 2);
    at += bytes[at] === NO_OPERATION ? 1 : Math.max(2, bytes[at + 1] as number);
  }
  return 0;
}

/**
 * A hash of what a packet keeps on its way through routers and NAT, and in a copy by `-w`. It leaves out the
 * addresses, ports, hop limit, checksums and IP id.
 */
export function contentFingerprint(ip: IpHeader): number {
  const { bytes, start, end, protocol, fragmentOffset } = ip;
  const seed = Math.imul(((end + ip.missing - start) << 8) ^ protocol, 0x9e3779b1) ^ fragmentOffset;
  // Sequence numbers and flags pin a segment's payload down.
  if (protocol === TCP && fragmentOffset === 0) return mix(seed, bytes, start + 4, Math.min(end, start + 14));
  // NAT rewrites what an ICMP error quotes, but not the quoted IPv4 id.
  if (protocol !== UDP && fragmentOffset === 0) {
    const idAt = start + ICMP_HEADER + 4;
    return mix(mix(seed, bytes, start, Math.min(end, start + 2)), bytes, idAt, Math.min(end, idAt + 2));
  }
  const from = fragmentOffset === 0 ? start + UDP_HEADER : start;
  const head = Math.min(end, from + PAYLOAD_ENDS);
  return mix(mix(seed, bytes, from, head), bytes, Math.max(head, end - PAYLOAD_ENDS), end);
}
