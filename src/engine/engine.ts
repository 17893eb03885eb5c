import type { Frame } from '../core/flow.js';
import { IpxFlows } from '../core/ipx.js';
import type { DecodeOptions } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import type { Protocol } from '../core/protocol.js';
import type { Tunnel } from '../core/tunnel.js';
import type { NetworkListener } from '../net/listener.js';
import { Network, type PacketCounts } from '../net/network.js';
import { undecodableLinks } from '../net/notices.js';
import { Catalog, type DecodeAs } from './catalog.js';
import { Context, type Listener } from './context.js';
import { DatagramDispatcher } from './datagrams.js';
import { StreamDispatcher } from './streams.js';

export interface EngineOptions extends Partial<DecodeOptions> {
  readonly decodeAs?: readonly DecodeAs[];
  /** Gives each frame its `headers`. */
  readonly describe?: NetworkListener['describe'];
}

/** What a run saw, beside its messages. */
export interface Totals extends PacketCounts {
  readonly messages: number;
  readonly first: Frame | undefined;
  readonly last: Frame;
  readonly notices: readonly Notice[];
  readonly tunnels: readonly Tunnel[];
}

/** Packets in, messages out. */
export class Engine {
  private readonly context: Context;
  private readonly network: Network;

  constructor(protocols: readonly Protocol[], options: EngineOptions, listener: Listener) {
    const {
      showSecrets = false,
      trace = false,
      provenance = false,
      decodeAs = [],
      isBrief,
      onBug,
      measureBody,
    } = options;
    const secretFree = new Set(protocols.filter((each) => each.holdsSecrets === false).map(({ key }) => key));
    const catalog = new Catalog(protocols, decodeAs);
    const context: Context = new Context(
      catalog,
      { showSecrets, trace, provenance, isBrief, secretFree, onBug, measureBody },
      listener,
      (flow, among) => new StreamDispatcher(context, flow, among),
    );
    this.context = context;
    const receiveIpx = protocols.find(({ nativeIpx }) => nativeIpx)?.nativeIpx?.(context);
    this.network = new Network(
      {
        openStream: (flow) => new StreamDispatcher(context, flow, catalog.streams),
        openDatagrams: (flow) => new DatagramDispatcher(context, flow),
        locateIpx: (bytes) => context.shared(IpxFlows).locate(bytes, 0),
        receiveIpx: (packet) => receiveIpx?.(packet),
        receiveOtherIp: (ip, frame) => context.tunnels.addPacket(ip, frame),
        report: (event) => listener.event?.(event),
        transported(direction, frame, bytes) {
          if (context.messageCount === 0 && bytes > 0) listener.beforeFirstMessage?.(direction);
          listener.transported?.(direction, frame, bytes);
        },
        sighted: listener.sighted,
        describe: options.describe,
        wantsEachPacketOnce: listener.wantsEachPacketOnce === true,
        undecodableLinks: undecodableLinks(protocols),
      },
      context.notices,
      context.budget,
      context.tableShare,
      provenance,
    );
  }

  get messageCount(): number {
    return this.context.messageCount;
  }

  /** The name of the player with this MAC address, if one has been seen. */
  nameOf(mac: string): string | undefined {
    return this.context.names.get(mac);
  }

  receive(packet: Packet): void {
    this.network.receive(packet);
  }

  /** Delivers whatever was still waiting. */
  finish(): Totals {
    const { network, context } = this;
    network.finish();
    context.budget.finish();
    const tunnels = context.tunnels.finish(context.notices);
    return {
      ...network.counts,
      messages: context.messageCount,
      first: network.first,
      last: network.frame,
      notices: context.notices.list(),
      tunnels,
    };
  }
}
