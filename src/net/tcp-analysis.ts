// Wireshark's view of TCP. Its guesses go by timing, so they differ from what reassembly knows.
import { BoundedMap } from '../core/bounded-map.js';
import type { HeaderValues } from '../core/header-values.js';
import { FIN, RST, SYN } from './tcp.js';

const ACK = 16;
const FAST_SECONDS = 0.02;
const USUAL_ROUND_TRIP = 0.003;

export interface SegmentHeader {
  readonly seq: number;
  readonly ack: number;
  readonly flags: number;
  readonly window: number;
  readonly length: number;
}

/** Negative if `a` comes first, across the wrap. */
const distance = (a: number, b: number): number => (a - b) | 0;

class Sender {
  base: number | undefined;
  next: number | undefined;
  window: number | undefined;
  lastAck: number | undefined;
  lastTime = Number.NEGATIVE_INFINITY;
  /** When `next` last advanced. */
  advancedAt = 0;
  duplicateAcks = 0;
}

class Conversation {
  readonly senders = [new Sender(), new Sender()] as const;
  synTime: number | undefined;
  roundTrip: number | undefined;
}

function resendKinds(segment: SegmentHeader, own: Sender, peer: Sender, time: number, roundTrip: number): string[] {
  const { seq, flags, length } = segment;
  const isCounted = (flags & (SYN | FIN)) !== 0;
  if (length === 0 && !isCounted) return [];
  if (length > 0 && peer.lastAck && distance(seq + length, peer.lastAck) <= 0)
    return ['retransmission', 'spurious_retransmission'];
  const behind = own.next === undefined ? 0 : distance(own.next, seq);
  if (behind <= 0 || (behind === 1 && length > 1)) return [];
  const sincePeer = time - peer.lastTime;
  if (peer.duplicateAcks >= 2 && peer.lastAck === seq && sincePeer < FAST_SECONDS)
    return ['retransmission', 'fast_retransmission'];
  const isLatest = behind === length + Number(isCounted);
  return time - own.advancedAt < roundTrip && !isLatest ? ['out_of_order'] : ['retransmission'];
}

function remarksOn(segment: SegmentHeader, own: Sender, peer: Sender, time: number, roundTrip: number): string[] {
  const { seq, ack, flags, window, length } = segment;
  const ahead = own.next === undefined ? Number.NaN : distance(seq, own.next);
  const isPlain = (flags & (SYN | FIN | RST)) === 0;
  const remarks: string[] = [];
  if (window === 0 && isPlain) remarks.push('zero_window');
  if (ahead > 0 && !(flags & RST)) remarks.push('lost_segment');
  if (length <= 1 && ahead === -1 && isPlain) return [...remarks, 'keep_alive'];
  if (ack !== own.lastAck) own.duplicateAcks = 0;
  else if (length === 0 && window > 0 && window === own.window && ahead === 0 && isPlain) own.duplicateAcks++;
  return [...remarks, ...resendKinds(segment, own, peer, time, roundTrip)];
}

/** Gives relative sequence numbers and the `tcp.analysis` flags. */
export class TcpAnalysis {
  private readonly conversations = new BoundedMap<string, Conversation>();

  add(from: string, to: string, segment: SegmentHeader, time: number, values: HeaderValues): void {
    const { seq, ack, flags, window, length } = segment;
    const [key, side] = from < to ? ([`${from} ${to}`, 0] as const) : ([`${to} ${from}`, 1] as const);
    let conversation = this.conversations.obtain(key, () => new Conversation());
    const opens = (flags & (SYN | ACK)) === SYN;
    if (opens && (conversation.senders[side].base ?? seq) !== seq) {
      conversation = new Conversation();
      this.conversations.set(key, conversation);
    }
    const [own, peer] = [conversation.senders[side], conversation.senders[side === 0 ? 1 : 0]];
    if (opens) conversation.synTime = time;
    else if ((flags & (SYN | ACK)) === ACK && conversation.synTime !== undefined)
      conversation.roundTrip ??= time - conversation.synTime;
    own.base = flags & SYN ? seq : (own.base ?? seq - 1);
    if (flags & ACK) peer.base ??= ack - 1;
    values['tcp.seq'] = (seq - own.base) >>> 0;
    values['tcp.ack'] = flags & ACK ? (ack - (peer.base ?? 0)) >>> 0 : ack;

    const isProbe = length === 1 && seq === own.next && peer.window === 0;
    const remarks = isProbe ? [] : remarksOn(segment, own, peer, time, conversation.roundTrip || USUAL_ROUND_TRIP);
    for (const remark of remarks) values[`tcp.analysis.${remark}`] = true;
    if (remarks.length > 0) values['tcp.analysis.flags'] = true;

    const end = (seq + length + (flags & (SYN | FIN) ? 1 : 0)) >>> 0;
    if (!isProbe && (own.next === undefined || distance(end, own.next) > 0)) [own.next, own.advancedAt] = [end, time];
    Object.assign(own, { window, lastAck: ack, lastTime: time });
  }
}
