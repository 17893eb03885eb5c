import { BoundedMap } from '../core/bounded-map.js';
import { type Direction, destinationOf, type Flow, flowKey, sourceOf } from '../core/flow.js';
import type { Message } from '../core/message.js';

const WEB_PORT = 80;

/** Tells game traffic from the rest of a machine's. Any HTTP is decoded, so HTTP alone proves nothing. */
export class GameFlows {
  private marks = new Uint8Array(1024);
  private readonly webServers = new BoundedMap<string, true>();
  private readonly ports: ReadonlySet<number>;

  /** `serverPorts` are the TCP ports of the protocols: a connection that fails there is evidence. */
  constructor(serverPorts: readonly number[]) {
    this.ports = new Set(serverPorts.filter((port) => port !== WEB_PORT));
  }

  has({ flow, srcport, dstport }: Direction): boolean {
    if (this.marks[flowKey(flow)] === 1) return true;
    const isServerPort = (flow.opener ? [flow.opener.dstport] : [srcport, dstport]).some((port) =>
      this.ports.has(port),
    );
    return flow.transport === 'tcp' && isServerPort;
  }

  /** Whether the message belongs to game traffic, as far as is known yet. */
  admit({ direction, builtIn }: Message): boolean {
    const http = builtIn?.key === 'http' ? builtIn.fields : undefined;
    const server = http?.type === 'REQUEST' ? destinationOf(direction) : sourceOf(direction);
    if (http && !http.service && !this.has(direction) && !this.webServers.get(server)) return false;
    if (http?.service || builtIn?.key === 'adhocstatus') this.webServers.set(server, true);
    this.mark(direction.flow);
    return true;
  }

  private mark(flow: Flow): void {
    const key = flowKey(flow);
    if (key >= this.marks.length) this.marks = Uint8Array.from({ length: 2 * key }, (_, at) => this.marks[at] ?? 0);
    this.marks[key] = 1;
  }
}
