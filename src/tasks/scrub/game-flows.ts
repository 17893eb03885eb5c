import { isIP } from 'node:net';
import { BoundedMap } from '../../core/bounded-map.js';
import { type Direction, endpoint, type FlowOffset, flowKey, sourceOf } from '../../core/flow.js';
import { LIMITS } from '../../core/limits.js';
import type { Message } from '../../core/message.js';
import type { Notice } from '../../core/notice.js';
import type { Packet } from '../../core/packet.js';
import type { Protocol } from '../../core/protocol.js';
import { IcmpHeader } from '../../net/icmp.js';
import { IpHeader, TCP } from '../../net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader, UNSUPPORTED_LINK } from '../../net/link.js';
import { UNDECODABLE } from '../../net/notices.js';
import type { Sighting } from '../../net/sighting.js';
import { FailedLookups } from './failed-lookups.js';
import { Landmarks } from './stubs.js';

const WEB_PORT = 80;
const FIRST_UNPRIVILEGED_PORT = 1024;
/** What is known of a flow, as bits. */
const [GAVE_MESSAGE, HAS_PAYLOAD, DREW_ERROR] = [1, 2, 4];

/** Notes about packets that are kept between two passes. */
export interface PacketNotes {
  add(packet: number, note: Buffer): void;
  get(packet: number): readonly Buffer[];
}

/** What the first pass knew of a packet, and a later one cannot see in its bytes. */
export interface Trace {
  /** As `flowKey` gives it. */
  readonly flow?: number;
  /** The index of the direction. */
  readonly side?: number;
  /** The packet at which the payload was decoded: this one, its original, or its datagram's last fragment. */
  readonly source?: number;
  readonly length?: number;
  readonly flowOffset?: FlowOffset;
  readonly copyOf?: number;
  readonly fragmentOf?: number;
  /** For fragments: the transport of the joined datagram, where it starts, and its header in hex. */
  readonly joined?: { readonly protocol: number; readonly start: number; readonly header: string };
}

/**
 * Why a packet is kept. A `sample` shows what its undecodable flow is, and an `unreadable` packet is
 * one whose link layer hides whether it is a game's.
 */
export type Role = 'traffic' | 'sample' | 'error' | 'name lookup' | 'address lookup' | 'unreadable';

export interface Part {
  readonly role: Role;
  readonly trace: Trace;
}

/** Eight bits for each flow, by `flowKey`. */
export class FlowMarks {
  private bits = Buffer.alloc(1024);

  has(flow: number | undefined, mark: number): boolean {
    return flow !== undefined && ((this.bits[flow] ?? 0) & mark) !== 0;
  }

  add(flow: number, mark: number): void {
    if (flow >= this.bits.length) this.bits = Buffer.concat([this.bits], 2 * flow);
    this.bits[flow] = (this.bits[flow] as number) | mark;
  }
}

/**
 * The one definition of the packets that tell a game's story, for `-w` and for `scrub`. It listens to a
 * whole pass first, since a flow's handshake comes before any message shows whose it is.
 */
export class GameFlows {
  /** The headers of the packet that `partOf` was last given. */
  readonly link = new LinkHeader();
  readonly ip = new IpHeader();
  readonly icmp = new IcmpHeader();
  readonly landmarks = new Landmarks();
  private readonly marks = new FlowMarks();
  private hasMessages = false;
  /** The addresses in game flows and in their messages, and the endpoints of those flows. */
  private readonly known = new BoundedMap<string, true>(undefined, 2 * LIMITS.identities);
  /** By flow, the packet at which it was named as undecodable. */
  private readonly namedAt = new Map<number | undefined, number>();
  private readonly lookups = new FailedLookups();
  private readonly ports: ReadonlySet<number>;

  /** `servicePorts` are those at which a failed connection is diagnosed. */
  constructor(
    protocols: readonly Protocol[],
    servicePorts: readonly number[],
    private readonly notes: PacketNotes,
  ) {
    const ports = protocols.flatMap(({ stream, datagram }) => [...(stream?.ports ?? []), ...(datagram?.ports ?? [])]);
    this.ports = new Set([...ports.filter((port) => port !== WEB_PORT), ...servicePorts]);
  }

  /** Whether the flow has given a message so far. */
  has({ flow }: Direction): boolean {
    return this.marks.has(flowKey(flow), GAVE_MESSAGE);
  }

  message({ direction, builtIn, payload }: Message): void {
    this.hasMessages = true;
    if (!payload) this.learnAnnounced(builtIn?.fields);
    if (this.has(direction)) return;
    this.marks.add(flowKey(direction.flow), GAVE_MESSAGE);
    for (const each of direction.flow.directions)
      for (const end of [each.src, sourceOf(each)]) this.known.set(end, true);
  }

  readonly sighted = (sighting: Sighting, { number, bytes }: Packet): void => {
    const { link, ip, direction, length, flowOffset, copyOf, fragmentOf } = sighting;
    this.landmarks.pass(sighting.frame);
    if (!this.hasMessages && sighting.isIp) this.lookups.learnName(ip);
    else if (!this.hasMessages) this.lookups.learnAddress(link, bytes);
    if (copyOf !== undefined || fragmentOf !== undefined) this.note(number, { copyOf, fragmentOf });
    if (!direction) return;
    const flow = flowKey(direction.flow);
    if (sighting.isError) this.marks.add(flow, DREW_ERROR);
    // Payload that the capture cut short may be a game's, though no message could be read.
    if (length && ip.missing === 0) this.marks.add(flow, HAS_PAYLOAD);
    const isWhole = length !== undefined;
    const header = (): string => ip.bytes.toString('hex', ip.start, ip.start + ip.transportHeaderSize);
    this.note(fragmentOf ?? number, {
      flow,
      side: direction.index,
      source: isWhole ? number : undefined,
      length,
      flowOffset,
      joined: isWhole && fragmentOf ? { protocol: ip.protocol, start: ip.start, header: header() } : undefined,
    });
  };

  /** Ends that pass. The few flows that a notice cites as undecodable may be the game's. */
  finish(notices: readonly Notice[]): void {
    this.landmarks.finish(notices);
    for (const frame of notices.flatMap(({ id, frames }) => (id.startsWith('undecodable.') ? frames : []))) {
      const { flow } = this.traceOf(frame);
      if (flow !== undefined) this.namedAt.set(flow, frame);
    }
  }

  /** The packet's part in the story, if it has one. */
  partOf(packet: Packet): Part | undefined {
    const trace = this.traceOf(packet.number);
    const role = this.roleOf(packet, trace);
    return role && { role, trace };
  }

  private roleOf({ number, linkType, bytes, originalLength }: Packet, trace: Trace): Role | undefined {
    const { link, ip, icmp } = this;
    if (bytes.length === 0 || number > this.landmarks.last) return undefined;
    decodeLink(linkType, bytes, link);
    if (link.type === UNSUPPORTED_LINK || UNDECODABLE.has(link.type)) return 'unreadable';
    // Beside a game that got through, a look-up that fails is another program's.
    if (!this.hasMessages && this.lookups.hasAddress(link, bytes)) return 'address lookup';
    if (link.type !== ETHERTYPE.ipv4 && link.type !== ETHERTYPE.ipv6) return undefined;
    if (!ip.decode(bytes, link.start, Math.max(0, originalLength - bytes.length))) return undefined;
    if (!this.hasMessages && this.lookups.hasName(ip)) return 'name lookup';
    if (icmp.decode(ip)) return this.belongs(icmp.quoted, trace, true) ? 'error' : undefined;
    const namedAt = this.namedAt.get(trace.flow);
    if (namedAt === undefined) return this.belongs(ip, trace, false) ? 'traffic' : undefined;
    // A tunnel carries all of a machine's traffic, so one datagram must do.
    if (ip.protocol !== TCP) return trace.source === namedAt ? 'sample' : undefined;
    return number <= namedAt ? 'sample' : 'traffic';
  }

  /** A flow that gave a message, or an attempt that no payload shows to be another program's. */
  private belongs(ip: IpHeader, { flow, fragmentOf }: Trace, isQuoted: boolean): boolean {
    if (this.marks.has(flow, GAVE_MESSAGE)) return true;
    const { ports } = ip;
    // What is left of a datagram that never became whole is all that shows of its flow.
    const isLost = isQuoted || fragmentOf !== undefined;
    const hasFailed =
      flow === undefined
        ? isLost
        : !this.marks.has(flow, HAS_PAYLOAD) || (ip.protocol !== TCP && this.marks.has(flow, DREW_ERROR));
    if (!hasFailed) return false;
    const ends = [ip.source, ip.destination];
    const isToAnotherService = ports?.some((port) => port < FIRST_UNPRIVILEGED_PORT) && ip.protocol !== TCP;
    if (isToAnotherService) return false;
    return (
      ends.every((address) => this.known.get(address)) ||
      (ports ?? []).some((port, at) => this.ports.has(port) || this.known.get(endpoint(ends[at] as string, port)))
    );
  }

  /** A fragment has its datagram's trace, and a copy has its original's. */
  private traceOf(number: number): Trace {
    const [own = {}] = this.tracesAt(number);
    if (own.copyOf !== undefined) return { ...this.traceOf(own.copyOf), copyOf: own.copyOf };
    if (own.fragmentOf === undefined) return own;
    return Object.assign({}, ...this.tracesAt(own.fragmentOf));
  }

  private tracesAt(number: number): Trace[] {
    return this.notes.get(number).map((note) => JSON.parse(note.toString()));
  }

  private note(number: number, trace: Trace): void {
    this.notes.add(number, Buffer.from(JSON.stringify(trace)));
  }

  private learnAnnounced(value: unknown): void {
    if (typeof value === 'object' && value !== null) for (const each of Object.values(value)) this.learnAnnounced(each);
    else if (typeof value === 'string' && /^[\da-f]{0,4}[.:]/.test(value) && isIP(value)) this.known.set(value, true);
  }
}
