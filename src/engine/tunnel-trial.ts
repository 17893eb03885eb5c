import type { Chunk, Direction } from '../core/flow.js';
import { TUNNEL_HEAD, type TunnelPacket, type TunnelSample, type TunnelSignature } from '../core/tunnel.js';

const MOST_EACH_WAY = 12;
/** The first packets of a direction are never dropped, since they may be an opening. */
const OPENING_PACKETS = 2;
const EMPTY = Buffer.alloc(0);

/** `position` counts in the bytes that the trial has seen of the direction. */
type Placed = TunnelPacket & { readonly position: number; readonly frame: number };
type Segment = { readonly frame: number; readonly position: number; readonly length: number };

/** How far one direction of a stream has been followed. */
class Chain {
  readonly segments: Segment[] = [];
  position = 0;
  /** Where the next message starts, and what has come of its head. */
  next = 0;
  head = EMPTY;

  constructor(readonly isFirst: boolean) {}
}

/** The packets of one flow that fit one signature. */
export class TunnelTrial {
  run: Placed[] = [];
  private chains: (Chain | undefined)[] = [];
  private hasGrown = false;

  constructor(readonly signature: TunnelSignature) {}

  get isEmpty(): boolean {
    return this.run.length === 0 && !this.chains[0] && !this.chains[1];
  }

  /** Undefined too if no packet has fitted since it was last asked. */
  judge(): ReturnType<TunnelSignature['judge']> {
    const isNews = this.hasGrown && this.run.length > 0;
    this.hasGrown = false;
    return isNews ? this.signature.judge(this.run) : undefined;
  }

  addDatagram(packet: TunnelPacket, frame: number): void {
    if (!this.signature.fits(packet, this.run)) this.reject();
    else this.keep({ ...packet, bytes: Buffer.from(packet.bytes.subarray(0, TUNNEL_HEAD.udp)), position: 0, frame });
  }

  addSegment(direction: Direction, { bytes, packet: { number: frame } }: Chunk, isFirst: boolean): void {
    const chain = this.chains[direction.index] ?? new Chain(isFirst);
    const start = chain.position;
    this.chains[direction.index] = chain;
    chain.segments.push({ frame, position: start, length: bytes.length });
    chain.position += bytes.length;
    while (chain.next + chain.head.length < chain.position) {
      const from = chain.next + chain.head.length - start;
      chain.head = Buffer.concat([chain.head, bytes.subarray(from, from + TUNNEL_HEAD.tcp - chain.head.length)]);
      const size = messageSize(this.signature, chain.head);
      if (size === undefined || chain.head.length < Math.min(size, TUNNEL_HEAD.tcp)) return;
      const message = {
        direction,
        bytes: chain.head.subarray(0, size),
        size,
        isFirst: chain.isFirst && chain.next === 0,
        endsSegment: chain.next + size === chain.position,
        position: chain.next,
        frame,
      };
      if (size === 0 || !this.signature.fits(message, this.run)) {
        this.reject();
        return;
      }
      this.keep(message);
      if (this.signature.judge(this.run) === 'certain') return;
      chain.next += size;
      chain.head = EMPTY;
    }
  }

  /** Bytes of the stream are not in the capture. That does no harm inside a message's body. */
  skip(direction: Direction, length: number | undefined): void {
    const chain = this.chains[direction.index];
    if (!chain) return;
    if (length !== undefined && chain.position + length <= chain.next) chain.position += length;
    else this.reject();
  }

  samples(): TunnelSample[] {
    const standIns = new StandIns();
    const partsOf = (packet: Placed): TunnelSample['parts'] => {
      const { kept = [], replaced = [] } = this.signature.shown(packet);
      return [
        ...kept.map(([at, end]) => ({ at, bytes: packet.bytes.subarray(at, end) })),
        ...replaced.map(([at, end]) => ({ at, bytes: standIns.of(packet.bytes.subarray(at, end)) })),
      ].map(({ at, bytes }) => ({ at: packet.position + at, bytes }));
    };
    if (!this.signature.length) return this.run.map((packet) => ({ frame: packet.frame, parts: partsOf(packet) }));
    return this.chains.flatMap((chain, index) => {
      const packets = this.run.filter(({ direction }) => direction.index === index);
      const parts = packets.flatMap(partsOf);
      const end = Math.max(0, ...packets.map(({ position, bytes }) => position + bytes.length));
      const segments = chain?.segments.filter(({ position }) => position < end) ?? [];
      return segments.map(({ frame, position, length }) => ({
        frame,
        parts: parts
          .filter(({ at, bytes }) => at < position + length && at + bytes.length > position)
          .map(({ at, bytes }) => ({
            at: Math.max(0, at - position),
            bytes: bytes.subarray(Math.max(0, position - at)),
          })),
      }));
    });
  }

  private keep(packet: Placed): void {
    const sameWay = this.run.filter(({ direction }) => direction === packet.direction);
    if (sameWay.length >= MOST_EACH_WAY) {
      // A copy of a stream must chain from its first message, so there it is the newest that goes.
      if (this.signature.length) return;
      this.run = this.run.filter((each) => each !== sameWay[OPENING_PACKETS]);
    }
    this.run.push(packet);
    this.hasGrown = true;
  }

  private reject(): void {
    if (!this.signature.allowsOthers) [this.run, this.chains] = [[], []];
  }
}

/** Undefined until the length has come. */
export function messageSize({ length }: TunnelSignature, head: Buffer): number | undefined {
  if (!length || head.length < length.size) return undefined;
  return head.readUIntBE(0, length.size) + (length.countsItself ? 0 : length.size);
}

/** Equal ids get equal stand-ins, and others get ones that differ in every byte, as ciphertext would. */
class StandIns {
  private readonly numbers = new Map<string, number>();

  of(id: Buffer): Buffer {
    const key = id.toString('latin1');
    const number = this.numbers.get(key) ?? this.numbers.size + 1;
    this.numbers.set(key, number);
    return Buffer.from(id.map((_, at) => (37 * number + 101 * at) % 255));
  }
}
