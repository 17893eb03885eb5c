import type { FollowedStream, Piece } from '../../analysis/followed.js';
import { BoundedMap } from '../../core/bounded-map.js';
import { skippedBytes } from '../../core/experts.js';
import { type Direction, destinationOf, type FlowEvent, flowKey, reverse, sourceOf } from '../../core/flow.js';
import type { Message, Range } from '../../core/message.js';
import type { PayloadFacts } from '../../core/payload-facts.js';
import type { Protocol } from '../../core/protocol.js';
import { counted } from '../../core/text.js';
import { visibleBytes } from '../../core/visible-bytes.js';
import { Order } from './order.js';

export const MOST_STREAMS = 4096;
const MOST_GAPS_LISTED = 20;
const MASK = 0x2a;
const HOLE = 'the capture lacks part of the connection that carried it';

/** Hears of each before the stream's `bytes` counts it. */
export interface StreamListener {
  payload(stream: FollowedStream, piece: Piece): void;
  gap(stream: FollowedStream, reason: string): void;
}

interface Track {
  readonly stream: FollowedStream;
  readonly name: () => [from: string, to: string];
  readonly hop: PayloadFacts['hop'];
  carrier: number;
  holesMarked: number;
}

export interface Names {
  ofMac(mac: string): string | undefined;
  ofSender(direction: Direction): string | undefined;
}

const carrierOf = ({ flow, index }: Direction): number => 2 * flowKey(flow) + index;
const withPort = (end: string, port: number | undefined, mark = ':'): string =>
  port === undefined ? end : `${end}${mark}${port}`;

function pieceOf(message: Message, { source, start, end }: Range): Piece {
  const bytes = Buffer.from(source.bytes.subarray(start, end));
  const view = visibleBytes(message).find((each) => each.source === source);
  const masked =
    view?.masked.slice(start, end) ?? new Uint8Array(bytes.length).fill(message.options.showSecrets ? 0 : 1);
  for (let at = 0; at < bytes.length; at++) if (masked[at]) bytes[at] = MASK;
  return { frame: message.frame, bytes, masked };
}

/** Sorts traced messages' payloads into streams, each payload once, and says where bytes are missing. */
export class Streams {
  /** Payloads that repeat another: a relay's second leg, or a resend. */
  copies = 0;
  /** Payloads of streams past the limit. */
  omitted = 0;
  private readonly tracks = new Map<string, Track>();
  private readonly conversations = new Map<string, number>();
  /** By carrier: how many holes it has had, and the latest one's description. */
  private readonly holes = new BoundedMap<number, { count: number; reason: string }>();
  private readonly orders = new BoundedMap<string, Order>((forgotten) => {
    for (const order of forgotten.values()) order.release(0);
  });
  private readonly protocols: ReadonlyMap<string, Protocol>;

  constructor(
    protocols: readonly Protocol[],
    private readonly names: Names,
    private readonly takesWholeMessages: boolean,
    private readonly listener: StreamListener,
  ) {
    this.protocols = new Map(protocols.map((protocol) => [protocol.key, protocol]));
  }

  readonly event = ({ kind, direction }: FlowEvent): void => {
    if (kind === 'gap') this.addHole(direction, HOLE);
  };

  /** Takes every message, since one that is not chosen may tell of a hole, or fill one. */
  add(message: Message, isChosen: boolean): void {
    const { direction, source, payload } = message;
    const skipped = skippedBytes.get(message);
    if (skipped) this.addHole(direction, `${counted(skipped, 'byte')} before this belonged to no whole message`);
    const isWhole = this.takesWholeMessages && !message.sharesItsBytes;
    const header = this.protocols.get(message.builtIn?.key ?? '')?.gameHeaderBytes ?? 0;
    const own = payload && { ...payload, start: payload.start - header };
    const range = isWhole ? { source, start: 0, end: source.bytes.length + message.missing } : own;
    const isBroken = !range && (message.missing > 0 || message.builtIn?.isComplete === false);
    const facts = isWhole ? {} : this.factsOf(message);
    const isWanted = isChosen && (isBroken || (range !== undefined && range.end > range.start));
    const isCopy = message.isCopy || facts.isCopy === true;
    const track = isWanted && !isCopy ? this.trackOf(message, facts) : undefined;
    const piece = track && range && pieceOf(message, range);
    const lacking = range ? range.end - range.source.bytes.length : 0;
    const deliver = (): void => {
      if (!track) return;
      const isCut = isBroken || lacking > 0;
      // The hole that cuts a message is reported before that message, but lies after its start.
      this.catchUp(track, direction, isCut && message.isCutExplained && message.missing > 0);
      if (piece && piece.bytes.length > 0) this.addPiece(track.stream, piece);
      const frame = `frame ${message.frame.number}`;
      if (isBroken) this.addGap(track.stream, `the message in ${frame} is cut short or malformed`);
      else if (isCut) this.addGap(track.stream, `the capture lacks the last ${counted(lacking, 'byte')} of ${frame}`);
    };
    if (isWanted && isCopy) this.copies++;
    if (isBroken && !isChosen) this.addHole(direction, 'a message on the same connection is cut short or malformed');
    if (facts.sequence === undefined) deliver();
    else if (!this.orderOf(direction, facts).add(facts.sequence, deliver) && track) this.copies++;
  }

  finish(): FollowedStream[] {
    for (const order of this.orders.values()) order.release(0);
    return [...this.tracks.values()].map((track) => {
      this.markHoles(track);
      [track.stream.from, track.stream.to] = track.name();
      return track.stream;
    });
  }

  private factsOf(message: Message): PayloadFacts {
    const builtIn = message.layers.filter(({ isFromLayoutFile }) => !isFromLayoutFile);
    return Object.assign({}, ...builtIn.map(({ key }) => this.protocols.get(key)?.payloadFacts?.(message)));
  }

  private orderOf(direction: Direction, { channel, sequence = 0 }: PayloadFacts): Order {
    const key = `${carrierOf(direction)} ${channel}`;
    const lost = (count: number): void =>
      this.addHole(direction, `the capture lacks ${counted(count, 'reliable packet')}`);
    const known = this.orders.get(key);
    if (known) return known;
    // A connection whose opening was captured counts from 1.
    return this.orders.obtain(key, () => new Order(direction.flow.opener ? 1 : sequence, lost));
  }

  private trackOf({ ends, direction, builtIn }: Message, facts: PayloadFacts): Track | undefined {
    const { senderMac, receiverMac, senderPort, receiverPort, channel, hop } = facts;
    const protocol = withPort(builtIn?.key ?? '', channel, ' channel ');
    const sender = senderMac ?? facts.sender ?? sourceOf(ends);
    const receiver = receiverMac ?? facts.receiver ?? destinationOf(ends);
    const pair = [withPort(sender, senderPort), withPort(receiver, receiverPort)];
    const kind = `${protocol} ${facts.socket ?? ends.flow.transport}`;
    const key = `${kind} ${pair}`;
    const known = this.tracks.get(key);
    if (known?.hop === 'to server' && hop === 'from server') this.copies++;
    else if (known && known.hop === hop) return known;
    // The relay's copies came first, as where a capture starts: going on with them keeps the stream whole.
    else if (known) this.copies++;
    else if (this.tracks.size === MOST_STREAMS) this.omitted++;
    else {
      const both = `${kind} ${pair.toSorted()}`;
      const conversation = this.conversations.get(both) ?? this.conversations.size + 1;
      this.conversations.set(both, conversation);
      const named = (end: string, mac: string | undefined, port: number | undefined, way: Direction): string => {
        const name = mac ? this.names.ofMac(mac) : end === sourceOf(way) ? this.names.ofSender(way) : undefined;
        if (port === undefined) return name ? `${name} (${end})` : end;
        return name ? `${name}:${port}` : `${end} port ${port}`;
      };
      const counts = { payloads: 0, bytes: 0, masked: 0, gapCount: 0, gaps: [] };
      const track: Track = {
        stream: { number: this.tracks.size + 1, conversation, protocol, from: '', to: '', ...counts },
        name: () => [
          named(sender, senderMac, senderPort, direction),
          named(receiver, receiverMac, receiverPort, reverse(direction)),
        ],
        hop,
        carrier: carrierOf(direction),
        holesMarked: 0,
      };
      this.tracks.set(key, track);
      return track;
    }
    return undefined;
  }

  private addHole(direction: Direction, reason: string): void {
    const key = carrierOf(direction);
    this.holes.set(key, { count: (this.holes.get(key)?.count ?? 0) + 1, reason });
  }

  private catchUp(track: Track, direction: Direction, isLastHoleInside: boolean): void {
    const carrier = carrierOf(direction);
    if (carrier !== track.carrier) {
      this.markHoles(track);
      if (direction.flow.transport === 'tcp') this.addGap(track.stream, 'a new connection starts here');
      track.carrier = carrier;
      track.holesMarked = 0;
    }
    this.markHoles(track, isLastHoleInside ? 1 : 0);
  }

  private markHoles(track: Track, explained = 0): void {
    const { count = 0, reason = HOLE } = this.holes.get(track.carrier) ?? {};
    if (count - explained > track.holesMarked) this.addGap(track.stream, reason);
    track.holesMarked = count;
  }

  private addGap(stream: FollowedStream, reason: string): void {
    this.listener.gap(stream, reason);
    if (stream.gapCount++ < MOST_GAPS_LISTED) stream.gaps.push({ offset: stream.bytes, reason });
  }

  private addPiece(stream: FollowedStream, piece: Piece): void {
    this.listener.payload(stream, piece);
    stream.payloads++;
    stream.bytes += piece.bytes.length;
    for (const isMasked of piece.masked) stream.masked += isMasked;
  }
}
