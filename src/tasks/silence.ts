import { PortCounts } from '../analysis/port-census.js';
import { counted, listed } from '../core/text.js';
import type { Totals } from '../engine/engine.js';

const PORTS_SHOWN = 4;

/** Says on standard error what a capture with no game traffic holds instead. */
export class PortCensus extends PortCounts {
  explain({ packets, ip, tcp, udp, ipx, notices }: Totals): string {
    if (packets === 0) return 'the capture holds no packets';
    const seen = `no game traffic in ${counted(packets, 'packet')}`;
    if (ip === 0 && ipx > 0 && notices.length === 0) return `${seen}: its IPX is NetWare's or Windows' own`;
    if (ip === 0) return notices.length > 0 ? seen : `${seen}: none of them holds IP`;
    const { busiest } = this;
    const [first] = busiest;
    if (!first) return `${seen}: ${tcp} TCP and ${udp} UDP, none with a payload`;
    const ports = busiest.map(
      ({ transport, port, count }) => `${transport.toUpperCase()} ${port} (${counted(count, 'packet')})`,
    );
    return `${seen}; data went by ${listed(ports, PORTS_SHOWN + 1)}. If a game uses one of them, name its protocol with -d, as in -d ${first.transport}.port==${first.port},data`;
  }
}
