import { UsageError } from '../core/errors.js';
import type { Flow, Transport } from '../core/flow.js';
import type { DatagramDissector, Protocol, StreamDissector } from '../core/protocol.js';
import { listed } from '../core/text.js';

export type StreamProtocol = Protocol & { readonly stream: StreamDissector };
export type DatagramProtocol = Protocol & { readonly datagram: DatagramDissector };

/** One `-d` rule. */
export interface DecodeAs {
  readonly transport: Transport;
  readonly firstPort: number;
  readonly lastPort: number;
  readonly protocol: string;
}

export interface Claim<P> {
  readonly protocol: P;
  readonly serverPort: number;
}

export const FIRST_UNPRIVILEGED_PORT = 1024;

/** The protocols of a run, and which of them a port or the user names for a flow. */
export class Catalog {
  readonly streams: readonly StreamProtocol[];
  readonly datagrams: readonly DatagramProtocol[];
  /** By key. A carrier of streams is also expected on the ports of the streams that it carries. */
  private readonly datagramPorts = new Map<string, readonly number[]>();

  constructor(
    readonly protocols: readonly Protocol[],
    private readonly rules: readonly DecodeAs[],
  ) {
    this.streams = protocols.filter((each): each is StreamProtocol => each.stream !== undefined);
    this.datagrams = protocols.filter((each): each is DatagramProtocol => each.datagram !== undefined);
    for (const { key, datagram } of this.datagrams) {
      const carried = this.streams.filter(({ carriers }) => carriers?.udp === key);
      this.datagramPorts.set(key, [...(datagram.ports ?? []), ...carried.flatMap(({ stream }) => stream.ports ?? [])]);
    }
    for (const { transport, protocol } of rules) {
      if (this.entryPoint(protocol, transport)) continue;
      const choices = protocols
        .filter(({ key, meanings }) => meanings && this.entryPoint(key, transport))
        .map(({ key }) => key);
      throw new UsageError(
        `-d: "${protocol}" is not a protocol that runs over ${transport.toUpperCase()}; choose from ${listed(choices, 99)}`,
      );
    }
  }

  get hasRules(): boolean {
    return this.rules.length > 0;
  }

  /** The last rule wins, as in tshark. */
  ruleFor({ transport, opener, directions }: Flow): Claim<string> | undefined {
    if (this.rules.length === 0) return undefined;
    const { srcport, dstport } = opener ?? directions[0];
    for (const serverPort of [dstport, srcport]) {
      const rule = this.rules.findLast(
        (each) => each.transport === transport && serverPort >= each.firstPort && serverPort <= each.lastPort,
      );
      if (rule) return { protocol: rule.protocol, serverPort };
    }
    return undefined;
  }

  /** The protocol among `among` that the user's rule for this flow leads to. */
  forced<P extends Protocol>(flow: Flow, among: readonly P[]): Claim<P> | undefined {
    const rule = this.ruleFor(flow);
    if (!rule) return undefined;
    const entry = this.entryPoint(rule.protocol, flow.transport);
    const protocol = among.find((each) => each === entry) ?? among.find(({ key }) => key === rule.protocol);
    return protocol && { protocol, serverPort: rule.serverPort };
  }

  /** The protocol whose usual port the server has. A client that merely drew that port does not count. */
  byPort<P extends Protocol>(flow: Flow, among: readonly P[], kind: 'stream' | 'datagram'): Claim<P> | undefined {
    const { srcport, dstport } = flow.opener ?? flow.directions[0];
    const candidates = flow.opener
      ? [dstport]
      : Math.min(srcport, dstport) < FIRST_UNPRIVILEGED_PORT
        ? [Math.min(srcport, dstport)]
        : [dstport, srcport];
    for (const serverPort of candidates) {
      const protocol = among.find((each) =>
        (kind === 'stream' ? each.stream?.ports : this.datagramPorts.get(each.key))?.includes(serverPort),
      );
      if (protocol) return { protocol, serverPort };
    }
    return undefined;
  }

  private entryPoint(key: string, transport: Transport): Protocol | undefined {
    const protocol = this.protocols.find((each) => each.key === key);
    const carrier = protocol?.carriers?.[transport];
    if (carrier) return this.entryPoint(carrier, transport);
    return protocol?.[transport === 'tcp' ? 'stream' : 'datagram'] && protocol;
  }
}
