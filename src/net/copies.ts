import type { Frame } from '../core/flow.js';
import { mix } from './fingerprint.js';
import { type IpHeader, TCP, TCP_HEADER } from './ip.js';

const SLOTS = 4096;
const [VANTAGE, TIME, NUMBER, SLOT_SIZE] = [0, 1, 2, 4];
const LONGEST_TCP_HEADER = 60;

/**
 * How soon a packet must recur to be the capture's copy rather than the sender's repeat. Without an
 * IP id (IPv6, or id 0) only the time tells them apart, so the windows are narrower.
 */
const WINDOW_SECONDS = {
  withId: { sameVantage: 500e-6, otherVantage: 0.1 },
  withoutId: { sameVantage: 4e-6, otherVantage: 2e-3 },
};

/** Spots a packet that the capture recorded more than once: on a bridge, by pktmon, or as a Wi-Fi retry. */
export class CopyDetector {
  /** Apart from the rest of each slot, so that they stay in the processor's cache. */
  private readonly hashes = new Int32Array(SLOTS);
  private readonly seen = new Float64Array(SLOTS * SLOT_SIZE).fill(Number.NEGATIVE_INFINITY);
  /** No sender repeats TCP data within microseconds, so this shows a capture that makes copies. */
  private hasCopiedTcp = false;

  /** The number of the packet that this one is a copy of, if it is one. */
  originalOf(ip: IpHeader, frame: Frame, linkVantage: number): number | undefined {
    const original = this.find(fingerprint(ip), ip.id !== 0, frame, (linkVantage << 8) | ip.hopLimit);
    if (original !== undefined) this.hasCopiedTcp ||= ip.protocol === TCP && ip.end - ip.start > LONGEST_TCP_HEADER;
    return original;
  }

  /** The same for a packet that is not IP. Packets whose seeds differ are no copies. */
  originalOfBytes(bytes: Buffer, seed: number, frame: Frame, linkVantage: number): number | undefined {
    return this.find(mix(seed, bytes, 0, bytes.length), false, frame, linkVantage);
  }

  private find(hash: number, hasId: boolean, frame: Frame, vantage: number): number | undefined {
    const { hashes, seen } = this;
    const index = (hash ^ (hash >>> 15)) & (SLOTS - 1);
    const slot = index * SLOT_SIZE;
    if (hashes[index] === hash) {
      const windows = hasId ? WINDOW_SECONDS.withId : WINDOW_SECONDS.withoutId;
      const window =
        seen[slot + VANTAGE] !== vantage
          ? windows.otherVantage
          : this.hasCopiedTcp
            ? WINDOW_SECONDS.withId.sameVantage
            : windows.sameVantage;
      const isTimed = frame.seconds !== 0 || frame.nanoseconds !== 0;
      const isCopy = Math.abs(frame.time - (seen[slot + TIME] as number)) <= window && (isTimed || hasId);
      if (isCopy) return seen[slot + NUMBER];
    }
    hashes[index] = hash;
    seen[slot + VANTAGE] = vantage;
    seen[slot + TIME] = frame.time;
    seen[slot + NUMBER] = frame.number;
    return undefined;
  }
}

function fingerprint(ip: IpHeader): number {
  const { packet, start } = ip;
  // A TCP header already pins its payload down.
  const end = ip.protocol === TCP && !ip.isFragment ? Math.min(ip.end, start + TCP_HEADER) : ip.end;
  const hash = Math.imul(ip.id ^ ((ip.end - start) << 16), 0x9e3779b1) ^ ip.fragmentOffset;
  return mix(mix(hash, packet, ip.sourceAt, ip.sourceAt + 2 * ip.addressSize), packet, start, end);
}
