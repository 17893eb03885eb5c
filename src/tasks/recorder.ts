import { MARK } from '../analysis/sides/packet-log.js';
import { type Ends, Recording } from '../analysis/sides/recording.js';
import { blend } from '../core/blend.js';
import { BoundedMap } from '../core/bounded-map.js';
import type { Direction, Flow, Transport } from '../core/flow.js';
import { IPX_HEADER } from '../core/ipx.js';
import { LIMITS } from '../core/limits.js';
import type { Message } from '../core/message.js';
import type { Packet } from '../core/packet.js';
import { flattened } from '../core/text.js';
import { int32At, uint16At } from '../core/words.js';
import { mix, tcpTimestamp } from '../net/fingerprint.js';
import { UDP, UDP_HEADER } from '../net/ip.js';
import type { Sighting } from '../net/sighting.js';
import { FIN, SYN } from '../net/tcp.js';

/** Fits in the shortest snapshot length in common use. */
const HEAD_BYTES = 12;
const ACK = 16;
/** What `scrub` leaves: blanks in a payload, and stand-ins for MACs, which go on with these bytes. */
const [BLANKS, STAND_IN_MAC] = [0xeeeeeeee | 0, 0x50530010];
const ENOUGH_SIGNS_OF_SCRUB = 3;

/** Listens to a pass, and makes its recording. */
export class Recorder {
  readonly recording = new Recording();
  private signsOfScrub = 0;
  private readonly byFlow = new WeakMap<Flow, number>();
  private readonly byEnds = new Map<string, number>();
  /** Rows, by the frame of their datagram's first packet. */
  private readonly incomplete = new BoundedMap<number, number>();

  readonly message = ({ direction }: Message): void => {
    if (this.recording.stoppedAt !== undefined) return;
    const index = this.indexOf(direction);
    this.recording.route(index).isGame = true;
    this.recording.route(index ^ 1).isGame = true;
  };

  readonly sighted = (sighting: Sighting, { bytes }: Packet): void => {
    const { frame, direction, length, ip, fragmentOf } = sighting;
    if (this.recording.log.count >= LIMITS.comparedPackets || this.recording.routes.length >= 2 * LIMITS.comparedFlows)
      this.recording.stoppedAt ??= frame.number;
    if (this.recording.stoppedAt !== undefined) return;
    this.recording.first ??= frame;
    this.recording.span = Math.max(this.recording.span, frame.time);
    if (sighting.copyOf !== undefined) return;
    if (fragmentOf !== undefined && (length !== undefined || ip.fragmentOffset > 0))
      this.recording.hasLaterFragments = true;
    if (length === undefined || !direction) {
      if (fragmentOf !== undefined) this.addFirstFragment(sighting, fragmentOf);
      return;
    }
    if (bytes.length > 10 && int32At(bytes, 7) === STAND_IN_MAC) this.noteSignOfScrub();
    const begun = fragmentOf === undefined ? undefined : this.incomplete.get(fragmentOf);
    const row = begun ?? this.addRow(this.indexOf(direction), sighting);
    if (fragmentOf !== undefined) this.incomplete.delete(fragmentOf);
    if (fragmentOf !== undefined) this.recording.log.setMarks(row, MARK.fragmented);
    if (!sighting.isIp)
      this.addPayload(row, bytes, sighting.link.start + IPX_HEADER, bytes.length, length - IPX_HEADER);
    else this.addPayload(row, ip.bytes, ip.start + ip.transportHeaderSize, ip.end, length);
    if (sighting.segment) this.addSegment(row, sighting.segment, tcpTimestamp(ip));
  };

  /** How many packets have been recorded in this direction. */
  packetsOf(direction: Direction): number {
    return this.recording.stoppedAt === undefined ? this.recording.route(this.indexOf(direction)).packets : 0;
  }

  private noteSignOfScrub(): void {
    this.recording.isScrubbed = ++this.signsOfScrub >= ENOUGH_SIGNS_OF_SCRUB;
  }

  private addFirstFragment(sighting: Sighting, fragmentOf: number): void {
    const { ip } = sighting;
    const { ports, bytes, start, end } = ip;
    if (!ports || ip.protocol !== UDP || end - start < UDP_HEADER || this.incomplete.get(fragmentOf) !== undefined)
      return;
    const ends = sighting.direction ?? { src: ip.source, dst: ip.destination, srcport: ports[0], dstport: ports[1] };
    const row = this.addRow(this.indexOfEnds('udp', ends), sighting);
    this.recording.log.setMarks(row, MARK.fragmented | MARK.incomplete);
    this.addPayload(row, bytes, start + UDP_HEADER, end, uint16At(bytes, start + 4) - UDP_HEADER);
    this.incomplete.set(fragmentOf, row);
  }

  private addRow(index: number, { frame, ip, isIp }: Sighting): number {
    const { log } = this.recording;
    const row = log.add(index);
    const route = this.recording.route(index);
    const id = isIp ? ip.id & 0xffff : 0;
    log.time[row] = frame.time;
    log.frame[row] = frame.number;
    // Some senders give every packet the same id.
    log.number[row] = id === route.lastId ? 0 : id;
    route.lastId = id;
    route.hopLimit = isIp ? ip.hopLimit : 0;
    route.packets++;
    return row;
  }

  private addPayload(row: number, bytes: Buffer, start: number, captured: number, wireLength: number): void {
    const { log } = this.recording;
    const length = Math.max(0, wireLength);
    const end = Math.min(captured, start + length);
    log.length[row] = length;
    log.content[row] = mix(length, bytes, start, end);
    log.head[row] = mix(length, bytes, start, Math.min(end, start + HEAD_BYTES));
    if (length > 0 && end - start < length) log.addMarks(row, MARK.cut);
    if (end - start >= 4 && int32At(bytes, end - 4) === BLANKS) this.noteSignOfScrub();
  }

  private addSegment(row: number, { seq, ack, flags }: NonNullable<Sighting['segment']>, timestamp: number): void {
    const { log } = this.recording;
    const route = this.recording.route(log.routeOf(row));
    log.addMarks(row, MARK.tcp | (flags & (SYN | FIN) ? MARK.control : 0));
    log.number[row] = seq;
    log.head[row] = blend(blend(blend(blend(1, seq), ack), flags), timestamp);
    if (flags & ACK && (route.acknowledged === undefined || ((ack - route.acknowledged) | 0) > 0))
      route.acknowledged = ack;
  }

  private indexOf(direction: Direction): number {
    const { flow } = direction;
    let index = this.byFlow.get(flow);
    if (index === undefined) {
      index = this.indexOfEnds(flow.transport, flow.directions[0]);
      this.byFlow.set(flow, index);
    }
    return index ^ direction.index;
  }

  /** A TCP connection that reuses another's ports has numbers of its own, and so routes of its own. */
  private indexOfEnds(transport: Transport, ends: Ends): number {
    const { src, dst, srcport, dstport } = ends;
    const back = { src: dst, dst: src, srcport: dstport, dstport: srcport };
    const index = this.recording.routes.length;
    if (transport !== 'tcp') {
      const key = flattened(`${src} ${dst} ${srcport} ${dstport}`);
      const known = this.byEnds.get(key);
      if (known !== undefined) return known;
      this.byEnds.set(flattened(`${dst} ${src} ${dstport} ${srcport}`), index + 1).set(key, index);
    }
    for (const each of [ends, back])
      this.recording.routes.push({
        transport,
        src: each.src,
        dst: each.dst,
        srcport: each.srcport,
        dstport: each.dstport,
        packets: 0,
        isGame: false,
        hopLimit: 0,
        lastId: 0,
        acknowledged: undefined,
      });
    return index;
  }
}
