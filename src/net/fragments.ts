import { type Budget, type BufferOwner, CHUNK_OVERHEAD } from '../core/budget.js';
import type { Frame } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import { type Sequenced, Sequencer } from '../core/sequencer.js';
import type { IpHeader } from './ip.js';

const LARGEST_DATAGRAM = 65535;
const MOST_FRAGMENTS = 8192;
/** As in Linux. It keeps a lost datagram's pieces out of a later one with the same id. */
const TIMEOUT_SECONDS = 30;
/** A fragment that comes this soon after its datagram was complete is a repeat. */
const REPEAT_SECONDS = 1;

interface Fragment extends Sequenced {
  readonly missing: number;
}

class PartialDatagram implements BufferOwner {
  readonly frames: number[] = [];
  readonly parts: Buffer[] = [];
  length: number | undefined;
  isDone = false;
  isCut = false;
  held = 0;
  readonly sequencer: Sequencer<Fragment>;

  constructor(
    readonly first: Frame,
    private readonly budget: Budget,
    readonly flush: () => void,
  ) {
    const deliver = (fragment: Fragment, overlap: number): void => {
      if (!this.isCut) this.parts.push(Buffer.from(fragment.bytes.subarray(overlap)));
      this.isCut ||= fragment.missing > 0;
    };
    this.sequencer = new Sequencer(0, { deliver, skip: () => (this.isCut = true) }, budget);
  }

  discard(): void {
    this.isCut = true;
    this.sequencer.release();
    this.parts.length = 0;
    this.budget.hold(this, 0);
  }
}

const keyOf = ({ id, protocol, packet, sourceAt, addressSize }: IpHeader): string =>
  `${id} ${protocol} ${packet.toString('latin1', sourceAt, sourceAt + 2 * addressSize)}`;

/** Joins IPv4 and IPv6 fragments, in any order. */
export class FragmentTable {
  /** The number of the first packet of the datagram that a fragment was last added to. */
  latest: number | undefined;
  private readonly datagrams = new Map<string, PartialDatagram>();

  constructor(
    private readonly budget: Budget,
    private readonly onIncomplete: (first: Frame) => void,
  ) {}

  /** Returns true when `ip` has become the whole datagram. */
  add(ip: IpHeader, frame: Frame): boolean {
    const span = ip.end - ip.start + ip.missing;
    const key = keyOf(ip);
    const datagram = this.find(key, ip, frame);
    this.latest = this.datagrams.get(key)?.first.number;
    if (!datagram || ip.fragmentOffset + span > LARGEST_DATAGRAM || datagram.frames.length > MOST_FRAGMENTS)
      return false;
    datagram.frames.push(frame.number);
    datagram.held += span + CHUNK_OVERHEAD;
    this.budget.hold(datagram, datagram.held);
    if (!ip.hasMoreFragments) datagram.length ??= ip.fragmentOffset + span;
    const bytes = ip.bytes.subarray(ip.start, ip.end);
    datagram.sequencer.add({ position: ip.fragmentOffset, span, bytes, missing: ip.missing });
    if (datagram.length === undefined || datagram.sequencer.next < datagram.length) return false;

    ip.bytes = Buffer.concat(datagram.parts).subarray(0, datagram.length);
    ip.start = 0;
    ip.end = ip.bytes.length;
    ip.missing = datagram.length - ip.end;
    ip.isFragment = false;
    frame.fragments = datagram.frames;
    datagram.isDone = true;
    datagram.discard();
    datagram.parts.push(ip.bytes);
    this.budget.hold(datagram, ip.bytes.length);
    return ip.addressSize === 4 || (ip.skipExtensions() && !ip.isFragment);
  }

  finish(): void {
    for (const key of this.datagrams.keys()) this.drop(key);
  }

  /** Undefined for a repeat of a fragment whose datagram is already complete. */
  private find(key: string, ip: IpHeader, frame: Frame): PartialDatagram | undefined {
    const known = this.datagrams.get(key);
    if (known) {
      const age = Math.abs(frame.time - known.first.time);
      if (!known.isDone && age < TIMEOUT_SECONDS) return known;
      const before = known.parts[0]?.subarray(ip.fragmentOffset, ip.fragmentOffset + ip.end - ip.start);
      if (known.isDone && age < REPEAT_SECONDS && before?.equals(ip.bytes.subarray(ip.start, ip.end))) return undefined;
      this.drop(key);
    }
    if (this.datagrams.size >= LIMITS.fragmentedDatagrams) {
      for (const oldest of [...this.datagrams.keys()].slice(0, LIMITS.fragmentedDatagrams / 4)) this.drop(oldest);
    }
    const datagram = new PartialDatagram(frame, this.budget, () => this.drop(key));
    this.datagrams.set(key, datagram);
    return datagram;
  }

  private drop(key: string): void {
    const datagram = this.datagrams.get(key);
    if (!datagram) return;
    if (!datagram.isDone) this.onIncomplete(datagram.first);
    datagram.discard();
    this.datagrams.delete(key);
  }
}
