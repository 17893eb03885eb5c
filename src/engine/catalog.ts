import { UsageError } from '../core/errors.js';
import type { Flow, Transport } from '../core/flow.js';
import type { DatagramDissector, Protocol, StreamDissector } from '../core/protocol.js';
import { listed } from '../core/text.js';

export type StreamProtocol = Protocol & { readonly stream: StreamDissector };
export type DatagramProtocol = Protocol & { readonly datagram: DatagramDissector };

export const isStreamProtocol = (protocol: Protocol): protocol is StreamProtocol => protocol.stream !== undefined;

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

type Kind = 'stream' | 'datagram';

export const FIRST_UNPRIVILEGED_PORT = 1024;

/** The protocols of a run, and which of them a port or the user names for a flow. */
export class Catalog {
  readonly streams: readonly StreamProtocol[];
  readonly datagrams: readonly DatagramProtocol[];
  /** By usual port. A carrier of streams is also expected on the ports of the streams that it carries. */
  private readonly owners = { stream: new Map<number, Protocol[]>(), datagram: new Map<number, Protocol[]>() };

  constructor(
    readonly protocols: readonly Protocol[],
    private readonly rules: readonly DecodeAs[],
  ) {
    this.streams = protocols.filter(isStreamProtocol);
    this.datagrams = protocols.filter((each): each is DatagramProtocol => each.datagram !== undefined);
    for (const protocol of this.streams) this.addOwner(protocol, 'stream', protocol.stream.ports);
    for (const protocol of this.datagrams) {
      this.addOwner(protocol, 'datagram', protocol.datagram.ports);
      for (const { carriers, stream } of this.streams)
        if (carriers?.udp === protocol.key) this.addOwner(protocol, 'datagram', stream.ports);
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
  byPort<P extends Protocol>(flow: Flow, among: readonly P[], kind: Kind): Claim<P> | undefined {
    const { srcport, dstport } = flow.opener ?? flow.directions[0];
    if (flow.opener) return this.atPort(dstport, among, kind);
    const lower = Math.min(srcport, dstport);
    if (lower < FIRST_UNPRIVILEGED_PORT) return this.atPort(lower, among, kind);
    return this.atPort(dstport, among, kind) ?? this.atPort(srcport, among, kind);
  }

  private atPort<P extends Protocol>(serverPort: number, among: readonly P[], kind: Kind): Claim<P> | undefined {
    const owners = this.owners[kind].get(serverPort);
    const protocol = owners?.find((each): each is P => among.includes(each as P));
    return protocol && { protocol, serverPort };
  }

  private addOwner(protocol: Protocol, kind: Kind, ports: readonly number[] = []): void {
    for (const port of ports) this.owners[kind].set(port, [...(this.owners[kind].get(port) ?? []), protocol]);
  }

  private entryPoint(key: string, transport: Transport): Protocol | undefined {
    const protocol = this.protocols.find((each) => each.key === key);
    const carrier = protocol?.carriers?.[transport];
    if (carrier) return this.entryPoint(carrier, transport);
    return protocol?.[transport === 'tcp' ? 'stream' : 'datagram'] && protocol;
  }
}
