import { BoundedMap } from '../../../core/bounded-map.js';
import type { Datagram, Direction, FlowOffset, Frame } from '../../../core/flow.js';
import { IPX_HEADER } from '../../../core/ipx.js';

/** A server forwards at once; this leaves room for a capture that also sees the receiving client. */
const WINDOW_SECONDS = 2;
const PACKETS_REMEMBERED = 8192;
const MOST_LEGS = 64;

/** Where a packet was first seen. */
export interface Original {
  readonly frame: Frame;
  readonly flowOffset: FlowOffset | undefined;
}

interface Sightings {
  original: Original;
  /** How often it was sent: the most that any one leg has carried it. */
  sent: number;
  readonly byLeg: Map<Direction, number>;
}

function keyOf(bytes: Buffer): string {
  let hash = 0;
  for (let at = IPX_HEADER; at < bytes.length; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return bytes.toString('latin1', 0, IPX_HEADER) + hash;
}

/**
 * Tells a packet that the server passed on from one that its sender repeated: a repeat comes again on the same leg.
 * The leg to the server need not be in the capture, as that of the host's own client is often not.
 */
export class Forwarded {
  private readonly recent = new BoundedMap<string, Sightings>(undefined, PACKETS_REMEMBERED);

  /** Undefined if the packet is new. */
  originalOf({ bytes, direction, frame, flowOffset }: Datagram): Original | undefined {
    const key = keyOf(bytes);
    let seen = this.recent.get(key);
    if (!seen || Math.abs(frame.time - seen.original.frame.time) > WINDOW_SECONDS) {
      seen = { original: { frame, flowOffset }, sent: 0, byLeg: new Map() };
      this.recent.set(key, seen);
    }
    const count = (seen.byLeg.get(direction) ?? 0) + 1;
    if (seen.byLeg.size < MOST_LEGS || count > 1) seen.byLeg.set(direction, count);
    if (count <= seen.sent) return seen.original;
    seen.sent = count;
    seen.original = { frame, flowOffset };
    return undefined;
  }
}
