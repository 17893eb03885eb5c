// Ways of seeing less of a capture, or the same twice, as real captures do.

import { PcapngWriter } from '../../src/capture/pcapng-writer.js';
import { IpHeader } from '../../src/net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader } from '../../src/net/link.js';
import { pick } from './mutate.js';

export function pcapngOf(packets) {
  const chunks = [];
  const writer = new PcapngWriter((bytes) => chunks.push(Buffer.from(bytes)));
  for (const packet of packets) writer.packet(packet);
  writer.end();
  return Buffer.concat(chunks);
}

/** Empty for a packet that is not IP. */
function headersOf({ linkType, bytes }) {
  const [link, ip] = [new LinkHeader(), new IpHeader()];
  decodeLink(linkType, bytes, link);
  if (![ETHERTYPE.ipv4, ETHERTYPE.ipv6].includes(link.type) || !ip.decode(bytes, link.start, 0)) return {};
  return { source: ip.source, destination: ip.destination, protocol: ip.protocol, ports: ip.ports };
}

export function shifted(packets, seconds) {
  return packets.map((packet) => {
    const nanoseconds = packet.nanoseconds + Math.round(seconds * 1e9);
    const carried = Math.floor(nanoseconds / 1e9);
    return { ...packet, seconds: packet.seconds + carried, nanoseconds: nanoseconds - carried * 1e9 };
  });
}

/** As mergecap does: the earlier of the two next packets comes first. */
export function merged(one, other) {
  const packets = [];
  for (let [a, b] = [0, 0]; a < one.length || b < other.length; ) {
    const lead = one[a] && other[b] && (one[a].seconds - other[b].seconds || one[a].nanoseconds - other[b].nanoseconds);
    packets.push(!other[b] || (one[a] && lead <= 0) ? one[a++] : other[b++]);
  }
  return packets;
}

/** By name. `withFilters` adds what a capture filter would leave. */
export function partialViews(packets, random, withFilters) {
  const headers = packets.map(headersOf);
  const where = (keeps) => packets.filter((_, index) => keeps(headers[index], index + 1));
  const cut = () => Math.ceil((packets.length * (100 + random.below(800))) / 1000);
  const [late, early, chosen] = [cut(), cut(), headers[cut() - 1]];
  const dropped = new Set(packets.flatMap((_, index) => (random.below(50) === 0 ? index + 1 : [])));
  const apart = pick(random, [0.3, 0.3, 0.04, 1.7, 7.4]);
  const port = chosen.ports && Math.min(...chosen.ports);
  return {
    [`from packet ${late + 1}`]: packets.slice(late),
    [`up to packet ${early}`]: packets.slice(0, early),
    [`without packets ${[...dropped]}`]: where((_, number) => !dropped.has(number)),
    [`only what ${chosen.source} sent`]: where(({ source }) => source === chosen.source),
    [`merged with itself ${apart} s later`]: merged(packets, shifted(packets, apart)),
    ...(withFilters && {
      'only TCP': where(({ protocol }) => protocol === 6),
      'only UDP': where(({ protocol }) => protocol === 17),
      [`only port ${port}`]: where(({ ports }) => ports?.includes(port)),
      [`only what ${chosen.destination} received`]: where(({ destination }) => destination === chosen.destination),
    }),
  };
}
