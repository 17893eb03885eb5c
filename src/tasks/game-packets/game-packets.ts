// This folder is what `select` and `scrub` share: which of a capture's packets belong in a copy of it.
import { servicePortsOf } from '../../analysis/connections.js';
import { BoundedMap } from '../../core/bounded-map.js';
import { type Direction, endpoint, flowKey, sourceOf } from '../../core/flow.js';
import { IPX_HEADER, ipxLength, isSystemIpx } from '../../core/ipx.js';
import { LIMITS } from '../../core/limits.js';
import type { Message } from '../../core/message.js';
import type { Packet } from '../../core/packet.js';
import type { TunnelSample } from '../../core/tunnel.js';
import { FAMILIES, PROTOCOLS } from '../../dissectors/index.js';
import type { Totals } from '../../engine/engine.js';
import { IcmpHeader } from '../../net/icmp.js';
import { IpHeader, TCP, UDP, UDP_HEADER } from '../../net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader, UNSUPPORTED_LINK } from '../../net/link.js';
import { undecodableLinks } from '../../net/notices.js';
import type { Sighting } from '../../net/sighting.js';
import type { ScratchStore } from '../io.js';
import { FailedLookupPackets } from './failed-lookups.js';
import { FlowFlags } from './flow-flags.js';
import { isIpAddress } from './ip-text.js';
import { type IndexedPacket, PacketIndex } from './packet-index.js';
import { Placeholders } from './placeholders.js';

/** Why a packet belongs in a copy. */
export type Role =
  /** Of a game's flow, or of a failed attempt at one. */
  | 'traffic'
  /** A game's native IPX. */
  | 'ipx'
  /** Of a flow between two players that no protocol claimed. Its payload may be any program's. */
  | 'unclaimed'
  /** It shows what its undecodable flow is. */
  | 'sample'
  /** One of the few that name a tunnel. */
  | 'tunnel'
  /** An ICMP error about a game's packet. */
  | 'error'
  | 'name lookup'
  | 'address lookup'
  /** Its link layer hides whether it is a game's. */
  | 'unreadable';

export interface GamePacket {
  readonly role: Role;
  readonly indexed: IndexedPacket;
  /** Of a tunnel's packet, the harmless bytes that name it. */
  readonly tunnelParts: TunnelSample['parts'] | undefined;
}

const [GAVE_MESSAGE, GAVE_GAME_PAYLOAD, HAS_PAYLOAD, DREW_ERROR, IS_TUNNEL] = [1, 2, 4, 8, 16];

/** Such ports are for the system's own services, though a game may use one too. */
const isPrivileged = (port: number): boolean => port < 1024;

/** A connection to one of these is taken for a game's, even if it never carries a byte. */
const GAME_PORTS: ReadonlySet<number> = new Set([
  ...PROTOCOLS.flatMap(({ stream, datagram }) => [...(stream?.ports ?? []), ...(datagram?.ports ?? [])]).filter(
    (port) => !isPrivileged(port),
  ),
  ...servicePortsOf(FAMILIES),
]);

const UNDECODABLE = undecodableLinks(PROTOCOLS);

/** An IPv6 fragment may hide its transport behind options. */
const canCarryGame = ({ protocol, addressSize }: IpHeader): boolean =>
  protocol === TCP || protocol === UDP || addressSize === 16;

/** A game's flow through DOSBox's server may carry these too. */
const tunnelsSystemIpx = ({ protocol, bytes, start, end, fragmentOffset }: IpHeader): boolean =>
  protocol === UDP &&
  fragmentOffset === 0 &&
  end - start >= UDP_HEADER + IPX_HEADER &&
  ipxLength(bytes, start + UDP_HEADER) === bytes.readUInt16BE(start + 4) - UDP_HEADER &&
  isSystemIpx(bytes, start + UDP_HEADER);

const pairOf = (one: string, other: string): string => (one < other ? `${one} ${other}` : `${other} ${one}`);

/**
 * Tells the packets of a game's story from all others. It must hear a whole pass first, since a flow's handshake
 * comes before the message that shows whose flow it is.
 */
export class GamePackets {
  /** The headers of the packet that `classify` was last given. */
  readonly link = new LinkHeader();
  readonly ip = new IpHeader();
  readonly icmp = new IcmpHeader();
  readonly placeholders = new Placeholders();
  private readonly index: PacketIndex;
  private readonly flags = new FlowFlags();
  private hasMessages = false;
  /** The addresses and the endpoints of game flows, and the addresses that their messages announce. */
  private readonly known = new BoundedMap<string, true>(undefined, 2 * LIMITS.identities);
  /** Pairs of machines that sent each other game payloads with no server in between. */
  private readonly peers = new BoundedMap<string, true>();
  /** By flow, the frame at which it was found to be undecodable. */
  private readonly undecodableAt = new Map<number | undefined, number>();
  /** By the frame at which the payload was decoded. */
  private readonly tunnelParts = new Map<number, TunnelSample['parts']>();
  private readonly lookups = new FailedLookupPackets();

  constructor(scratch: ScratchStore) {
    this.index = new PacketIndex(scratch);
  }

  /** Whether the flow has given a message so far. */
  has({ flow }: Direction): boolean {
    return this.flags.has(flowKey(flow), GAVE_MESSAGE);
  }

  addMessage({ direction, builtIn, payload }: Message): void {
    const flow = flowKey(direction.flow);
    this.hasMessages = true;
    if (!payload) this.learnAnnounced(builtIn?.fields);
    else if (!this.flags.has(flow, GAVE_GAME_PAYLOAD)) this.learnPeers(direction);
    if (this.flags.has(flow, GAVE_MESSAGE)) return;
    this.flags.add(flow, GAVE_MESSAGE);
    for (const each of direction.flow.directions)
      for (const end of [each.src, sourceOf(each)]) this.known.set(end, true);
  }

  readonly addPacket = (sighting: Sighting, { number, bytes }: Packet): void => {
    const { ip, direction, length } = sighting;
    this.placeholders.add(sighting);
    if (!this.hasMessages) this.lookups.learn(sighting.lookupIn(bytes), sighting.frame);
    this.index.add(sighting, number);
    if (!direction) return;
    const flow = flowKey(direction.flow);
    if (sighting.isError) this.flags.add(flow, DREW_ERROR);
    // A payload that the capture cut short may be a game's, though no message could be read.
    if (length && ip.missing === 0) this.flags.add(flow, HAS_PAYLOAD);
  };

  /** Ends that pass. The few flows that a notice cites as undecodable may be the game's. */
  finish({ notices, tunnels }: Totals): void {
    this.placeholders.finish(notices);
    for (const { frame, parts } of tunnels.flatMap(({ samples }) => samples)) {
      const { flow } = this.index.get(frame);
      if (flow !== undefined) this.flags.add(flow, IS_TUNNEL);
      this.tunnelParts.set(frame, [...(this.tunnelParts.get(frame) ?? []), ...parts]);
    }
    for (const frame of notices.flatMap(({ id, frames }) => (id.startsWith('undecodable.') ? frames : []))) {
      const { flow } = this.index.get(frame);
      if (flow !== undefined) this.undecodableAt.set(flow, frame);
    }
  }

  /** Undefined for another program's packet. */
  classify(packet: Packet): GamePacket | undefined {
    const indexed = this.index.get(packet.number);
    const tunnelParts = this.tunnelParts.get(indexed.decodedAt ?? packet.number);
    const role = this.roleOf(packet, indexed, tunnelParts !== undefined);
    return role && { role, indexed, tunnelParts };
  }

  private roleOf(
    { number, linkType, bytes, originalLength }: Packet,
    indexed: IndexedPacket,
    namesTunnel: boolean,
  ): Role | undefined {
    const { link, ip, icmp } = this;
    const { flow, decodedAt } = indexed;
    if (bytes.length === 0 || number > this.placeholders.lastFrame) return undefined;
    decodeLink(linkType, bytes, link);
    if (link.type === UNSUPPORTED_LINK || UNDECODABLE.has(link.type)) return 'unreadable';
    // Where a game got through, a look-up that failed is another program's.
    if (!this.hasMessages && this.lookups.hasAddress(link, bytes)) return 'address lookup';
    if (link.type === ETHERTYPE.ipx) return this.flags.has(flow, GAVE_MESSAGE) ? 'ipx' : undefined;
    if (link.type !== ETHERTYPE.ipv4 && link.type !== ETHERTYPE.ipv6) return undefined;
    if (!ip.decode(bytes, link.start, Math.max(0, originalLength - bytes.length))) return undefined;
    if (namesTunnel) return 'tunnel';
    if (!this.hasMessages && this.lookups.hasName(ip)) return 'name lookup';
    if (icmp.decode(ip)) return this.isGameFlow(icmp.quoted, flow, true) ? 'error' : undefined;
    // A tunnel carries all of a machine's traffic, so the packets that name it must do.
    if (this.flags.has(flow, IS_TUNNEL) || tunnelsSystemIpx(ip)) return undefined;
    const undecodableAt = this.undecodableAt.get(flow);
    if (undecodableAt === undefined) {
      if (this.isGameFlow(ip, flow, ip.isFragment && canCarryGame(ip))) return 'traffic';
      return flow !== undefined && this.isBetweenPeers(ip) ? 'unclaimed' : undefined;
    }
    if (ip.protocol !== TCP) return decodedAt === undecodableAt ? 'sample' : undefined;
    return number <= undecodableAt ? 'sample' : 'traffic';
  }

  /**
   * A flow that gave a message, or a failed attempt that no payload shows to be another program's. `isRemnant` is
   * for an error's quote and for a fragment, which may be all that the capture holds of a flow.
   */
  private isGameFlow(ip: IpHeader, flow: number | undefined, isRemnant: boolean): boolean {
    if (this.flags.has(flow, GAVE_MESSAGE)) return true;
    const isTcp = ip.protocol === TCP;
    const hasFailed =
      flow === undefined
        ? isRemnant
        : !this.flags.has(flow, HAS_PAYLOAD) || (!isTcp && this.flags.has(flow, DREW_ERROR));
    const ports: readonly number[] = ip.ports ?? [];
    if (!hasFailed || (!isTcp && ports.some(isPrivileged))) return false;
    const ends = [ip.source, ip.destination];
    return (
      ends.every((address) => this.known.get(address)) ||
      ports.some((port, at) => GAME_PORTS.has(port) || this.known.get(endpoint(ends[at] as string, port)))
    );
  }

  private isBetweenPeers(ip: IpHeader): boolean {
    if (this.peers.size === 0 || ip.isFragment || ip.ports?.some(isPrivileged) !== false) return false;
    return this.peers.get(pairOf(ip.source, ip.destination)) !== undefined;
  }

  /** Within one machine, every local program would count. */
  private learnPeers({ flow, src, dst, srcport, dstport }: Direction): void {
    this.flags.add(flowKey(flow), GAVE_GAME_PAYLOAD);
    if (src !== dst && !GAME_PORTS.has(srcport) && !GAME_PORTS.has(dstport)) this.peers.set(pairOf(src, dst), true);
  }

  private learnAnnounced(value: unknown): void {
    if (typeof value === 'object' && value !== null) for (const each of Object.values(value)) this.learnAnnounced(each);
    else if (typeof value === 'string' && isIpAddress(value)) this.known.set(value, true);
  }
}
