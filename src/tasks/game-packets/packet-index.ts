import { type FlowOffset, flowKey } from '../../core/flow.js';
import { putUint32Le, uint32LeAt } from '../../core/words.js';
import type { Sighting } from '../../net/sighting.js';
import type { ScratchStore } from '../io.js';
import { type Entry, FrameStore, flowOffsetSize, readFlowOffset, writeFlowOffset } from './frame-store.js';

/** The TCP or UDP header of a datagram that was reassembled from IP fragments. */
export interface Reassembled {
  readonly protocol: number;
  /** Where the header starts in the datagram: after any IPv6 options. */
  readonly start: number;
  readonly header: Buffer;
}

/** What decoding showed of a packet, and a later pass cannot see in its bytes. */
export interface IndexedPacket {
  /** As `flowKey` gives it. */
  readonly flow: number | undefined;
  readonly directionIndex: number;
  /** The frame at which the payload was decoded: this one, the one that it duplicates, or the last fragment. */
  readonly decodedAt: number | undefined;
  /** Of the payload on the wire; 0 unless it was decoded. */
  readonly length: number;
  readonly flowOffset: FlowOffset | undefined;
  readonly reassembled: Reassembled | undefined;
}

const NO_FLOW: IndexedPacket = {
  flow: undefined,
  directionIndex: 0,
  decodedAt: undefined,
  length: 0,
  flowOffset: undefined,
  reassembled: undefined,
};

/** An entry's first byte. The first two are followed by another frame's number, and the others by the fields of `AT`. */
const [DUPLICATE, FRAGMENT, IN_FLOW, DECODED] = [0, 1, 2, 3];
/** After these come the flow offset, and a reassembled datagram's header. */
const AT = { flow: 1, directionIndex: 5, decodedAt: 6, length: 10, protocol: 14, headerStart: 15, end: 19 };
const NO_OFFSET: FlowOffset = { space: '', offset: 0 };

const tagOf = ({ bytes, start }: Entry): number | undefined => bytes[start];

/** Remembers each packet's flow, and its position there, from one pass to the next. */
export class PacketIndex {
  private readonly store: FrameStore;

  constructor(scratch: ScratchStore) {
    this.store = new FrameStore(scratch);
  }

  add({ ip, direction, length, flowOffset = NO_OFFSET, copyOf, fragmentOf }: Sighting, frame: number): void {
    const other = copyOf ?? fragmentOf;
    if (other !== undefined) {
      const { bytes, start } = this.store.add(frame, 5);
      bytes[start] = copyOf === undefined ? FRAGMENT : DUPLICATE;
      putUint32Le(bytes, start + 1, other);
    }
    if (!direction) return;
    const isReassembled = length !== undefined && fragmentOf !== undefined;
    const headerSize = isReassembled ? Math.min(ip.transportHeaderSize, ip.end - ip.start) : 0;
    // All the fragments of a datagram share the entries of the first.
    const { bytes, start } = this.store.add(fragmentOf ?? frame, AT.end + flowOffsetSize(flowOffset) + headerSize);
    bytes[start] = length === undefined ? IN_FLOW : DECODED;
    putUint32Le(bytes, start + AT.flow, flowKey(direction.flow));
    bytes[start + AT.directionIndex] = direction.index;
    putUint32Le(bytes, start + AT.decodedAt, frame);
    putUint32Le(bytes, start + AT.length, length ?? 0);
    bytes[start + AT.protocol] = ip.protocol;
    putUint32Le(bytes, start + AT.headerStart, ip.start);
    const headerAt = writeFlowOffset(flowOffset, bytes, start + AT.end);
    if (isReassembled) ip.bytes.copy(bytes, headerAt, ip.start, ip.start + headerSize);
  }

  /** A fragment gives the same as its datagram, and a duplicate the same as its original. */
  get(frame: number): IndexedPacket {
    const own = this.store.get(frame)[0];
    if (!own) return NO_FLOW;
    const tag = tagOf(own);
    if (tag !== DUPLICATE && tag !== FRAGMENT) return unpack(own);
    const other = uint32LeAt(own.bytes, own.start + 1);
    if (tag === DUPLICATE) return this.get(other);
    const entries = this.store.get(other);
    const best =
      entries.findLast((each) => tagOf(each) === DECODED) ?? entries.findLast((each) => tagOf(each) === IN_FLOW);
    return best ? unpack(best) : NO_FLOW;
  }
}

function unpack({ bytes, start, end }: Entry): IndexedPacket {
  const flowOffset = readFlowOffset(bytes, start + AT.end);
  const headerAt = start + AT.end + flowOffsetSize(flowOffset);
  return {
    flow: uint32LeAt(bytes, start + AT.flow),
    directionIndex: bytes[start + AT.directionIndex] as number,
    decodedAt: bytes[start] === DECODED ? uint32LeAt(bytes, start + AT.decodedAt) : undefined,
    length: uint32LeAt(bytes, start + AT.length),
    flowOffset: flowOffset.space === NO_OFFSET.space ? undefined : flowOffset,
    reassembled:
      headerAt === end
        ? undefined
        : {
            protocol: bytes[start + AT.protocol] as number,
            start: uint32LeAt(bytes, start + AT.headerStart),
            header: bytes.subarray(headerAt, end),
          },
  };
}
