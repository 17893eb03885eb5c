import { BoundedMap } from '../core/bounded-map.js';
import type { Frame } from '../core/flow.js';
import type { NoticeKind, Notices } from '../core/notice.js';
import { counted, duration } from '../core/text.js';
import { int32At } from '../core/words.js';
import { contentFingerprint, mix, tcpTimestamp } from './fingerprint.js';
import { type IpHeader, TCP, UDP } from './ip.js';
import { blankRemembered, haveSameEnds, RecentPackets, type Remembered } from './recent-packets.js';
import { SYN } from './tcp.js';
import { Translations } from './translations.js';

/** A router passes a packet on within `usually`, and within `atMost` when its queue is full. */
const FORWARDING_SECONDS = { usually: 0.002, atMost: 0.1 };
/** No sender's IP ids come round again this soon. */
const ID_SECONDS = 2;
/** Between two recordings, packets are apart by the clocks' offset, give or take the delay between the places. */
const DELAY_SECONDS = 0.25;
const SENDER_SLOTS = 1024;
/** In place of a sender's IP id, once it has used two. */
const IDS_VARY = -1;
/** In place of an original's number, for a packet whose copy is yet to come. */
export const COPY_TO_COME = 0;

const ID = 'capture.seen_twice';
const ACROSS_NAT: NoticeKind = {
  id: ID,
  severity: 'note',
  describe: (count) =>
    `the capture holds both sides of a router or a container bridge that rewrites addresses: ${counted(count, 'second sighting')} of a packet set aside`,
};
const MERGED: NoticeKind = {
  id: ID,
  severity: 'note',
  describe: (count, seconds) =>
    `the capture holds the same traffic twice, about ${duration(seconds / count)} apart, as merged recordings do: ${counted(count, 'copy', 'copies')} of a packet set aside`,
};

const addressOf = ({ packet, addressSize }: IpHeader, at: number): number =>
  addressSize === 4 ? int32At(packet, at) : mix(0, packet, at, at + addressSize);

/** Not a datagram, a bare ACK or a keep-alive, which a sender may go on repeating until its ids come round. */
const isOneOfAKind = (ip: IpHeader): boolean =>
  ip.protocol === TCP &&
  ip.fragmentOffset === 0 &&
  (ip.end - ip.start > ip.transportHeaderSize + 1 ||
    ((ip.bytes[ip.start + 13] ?? 0) & SYN) !== 0 ||
    tcpTimestamp(ip) !== 0);

/**
 * Spots traffic that a capture holds twice: on both sides of a NAT, or from two recordings that were merged. A sender
 * gives each resend and each repeat a new IP id or TCP timestamp, and a copy keeps them.
 */
export class SecondSightings {
  readonly translations = new Translations();
  private readonly recent = new RecentPackets();
  private readonly packet = blankRemembered();
  /** By a hash of the sender's address. Some tools give every packet the same id. */
  private readonly ids = new Int32Array(SENDER_SLOTS);
  /** How far the second recording is behind the first, once copies have shown it. */
  private offset: number | undefined = undefined;
  /** The latest match that was not believed on its own. */
  private doubted = { content: 0, gap: 0, number: 0 };
  /** The numbers of the packets that were held back for their copy, and their flows. */
  private readonly heldBack = new BoundedMap<number | string, true>();
  private ip!: IpHeader;
  private content = 0;
  private isMarked = false;

  constructor(
    private readonly notices: Notices,
    private readonly isKnownFlow: (ip: IpHeader) => boolean,
  ) {}

  /** The number of the packet that this one is a copy of, if it is one. */
  originalOf(ip: IpHeader, frame: Frame, link: number): number | undefined {
    const { packet } = this;
    this.describe(ip, frame, link);
    const original = this.recent.find(packet, this.isOriginal);
    if (!original) {
      this.recent.add(packet);
      return this.holdsBack() ? COPY_TO_COME : undefined;
    }
    const { number } = original;
    const gap = Math.abs(packet.time - original.time);
    const isRewritten = !haveSameEnds(original, packet);
    const isForwarded = gap <= FORWARDING_SECONDS.atMost;
    if (this.isMarked && gap > FORWARDING_SECONDS.usually && !(isRewritten && isForwarded)) this.offset = gap;
    this.notices.add(isRewritten && isForwarded ? ACROSS_NAT : MERGED, frame, gap);
    if (isRewritten) this.learnTranslation(original, isForwarded);
    if (this.heldBack.size === 0 || !this.heldBack.get(number)) return number;
    this.heldBack.delete(number);
    return undefined;
  }

  private describe(ip: IpHeader, frame: Frame, link: number): void {
    const { packet, ids } = this;
    const { id, protocol, sourceAt } = ip;
    const hasPorts = (protocol === TCP || protocol === UDP) && ip.fragmentOffset === 0 && ip.start + 4 <= ip.end;
    const timestamp = tcpTimestamp(ip);
    this.ip = ip;
    this.content = contentFingerprint(ip);
    packet.hash = Math.imul(this.content ^ id, 0x9e3779b1) ^ timestamp;
    packet.source = addressOf(ip, sourceAt);
    packet.destination = addressOf(ip, sourceAt + ip.addressSize);
    packet.ports = hasPorts ? int32At(ip.bytes, ip.start) : 0;
    packet.hopLimit = ip.hopLimit;
    packet.link = link & 0xffffff;
    packet.number = frame.number;
    packet.time = frame.time;
    const slot = (Math.imul(packet.source, 0x9e3779b1) >>> 16) & (SENDER_SLOTS - 1);
    if (id !== 0 && ids[slot] !== id) ids[slot] = ids[slot] === 0 ? id : IDS_VARY;
    this.isMarked = timestamp !== 0 || (id !== 0 && ids[slot] === IDS_VARY);
  }

  private readonly isOriginal = (earlier: Remembered): boolean => {
    const gap = Math.abs(this.packet.time - earlier.time);
    return haveSameEnds(earlier, this.packet) ? this.isMergedCopy(gap) : this.isRewrittenCopy(earlier, gap);
  };

  private isMergedCopy(gap: number): boolean {
    const { ip, offset, packet, content, doubted } = this;
    // A timestamp ticks too slowly to tell apart the duplicate ACKs of a burst.
    if (gap <= FORWARDING_SECONDS.usually && ip.id === 0) return false;
    if (offset !== undefined) {
      const slack = ip.id !== 0 || ip.protocol === TCP ? DELAY_SECONDS : FORWARDING_SECONDS.usually;
      if (Math.abs(gap - offset) <= Math.min(slack, offset / 2)) return true;
    }
    if (!this.isMarked) return false;
    if (gap <= ID_SECONDS || isOneOfAKind(ip)) return true;
    // Ids do come round, and games repeat themselves, so this takes two different packets that agree.
    this.doubted = { content, gap, number: packet.number };
    return doubted.content !== content && packet.number - doubted.number <= 4 && Math.abs(gap - doubted.gap) < 0.01;
  }

  private isRewrittenCopy(earlier: Remembered, gap: number): boolean {
    const { ip, packet, translations } = this;
    const hasMoved = earlier.hopLimit !== packet.hopLimit || (earlier.link !== packet.link && ip.id !== 0);
    if (ip.addressSize !== 4 || !hasMoved) return false;
    const isForwarded =
      gap <= (ip.id === 0 && ip.protocol !== TCP ? FORWARDING_SECONDS.usually : FORWARDING_SECONDS.atMost);
    if (!isForwarded && !this.isMergedCopy(gap)) return false;
    const [mine, its] = [translations.keptFor(ip.protocol, packet), translations.keptFor(ip.protocol, earlier)];
    if (mine || its) return haveSameEnds(mine ?? packet, its ?? earlier);
    if (ip.protocol === TCP) return true;
    // Two players can send the same datagram with the same id, but hardly just as one of them begins.
    const sharesAnEnd = earlier.source === packet.source || earlier.destination === packet.destination;
    const isNextHop = gap <= FORWARDING_SECONDS.usually && earlier.hopLimit - packet.hopLimit === 1;
    const isExpected = translations.isOnOtherSide(earlier) || translations.isOnOtherSide(packet);
    return isNextHop || (sharesAnEnd && (isExpected || !this.isKnownFlow(ip)));
  }

  /** The side that was seen first is kept, and later flows keep to it, so that a machine has one address. */
  private learnTranslation(original: Remembered, isForwarded: boolean): void {
    const { packet, translations } = this;
    const { protocol } = this.ip;
    if (packet.ports === 0 || translations.keptFor(protocol, packet) || translations.keptFor(protocol, original))
      return;
    const keepsCopy = translations.isOnOtherSide(original) && !translations.isOnOtherSide(packet);
    if (keepsCopy) translations.add(protocol, original, packet, isForwarded);
    else translations.add(protocol, packet, original, isForwarded);
  }

  /** A flow that begins on the side that is set aside: only the copy of its first packet can say whose it is. */
  private holdsBack(): boolean {
    const { ip, packet, translations, heldBack } = this;
    if (!translations.isOnOtherSide(packet) || packet.ports === 0 || ip.isFragment) return false;
    if (translations.keptFor(ip.protocol, packet) || this.isKnownFlow(ip)) return false;
    const flow = `${packet.source} ${packet.destination} ${packet.ports}`;
    if (heldBack.get(flow)) return false;
    for (const key of [flow, packet.number]) heldBack.set(key, true);
    return true;
  }
}
