import { BoundedMap } from '../../core/bounded-map.js';
import { LIMITS } from '../../core/limits.js';
import { type IpHeader, TCP, UDP_HEADER } from '../../net/ip.js';
import { DNS_HEADER, type NameLookup, nameLookupIn } from '../../net/lookups.js';
import { buildTransport } from './frames.js';
import type { Part, Trace } from './game-flows.js';
import { BLANK } from './kinds.js';
import { Overlay, unpackNote } from './overlay.js';

/** Enough to tell TLS, a tunnel or DirectPlay 8, and too few to hold anything of the user's. */
const SAMPLE_BYTES = 16;

/** Makes the TCP segments and UDP datagrams of the copy. A byte of payload is blank unless a scrubbed message supplied it. */
export class Payloads {
  blankedBytes = 0;
  private readonly overlay = new Overlay();
  /** By the packet that completed them, so that all the fragments of one agree. */
  private readonly joined = new BoundedMap<number, Buffer>(undefined, LIMITS.fragmentedDatagrams / 4);
  private readonly hostNames = new BoundedMap<string, string>();
  private hostCount = 0;

  constructor(private readonly notesOf: (frame: number) => readonly Buffer[]) {}

  whole(ip: IpHeader, { role, trace }: Part, addresses: Buffer): Buffer {
    const { bytes, start, end, protocol, transportHeaderSize } = ip;
    const { length = 0 } = trace;
    const size = Math.max(0, Math.min(length, end - start - transportHeaderSize));
    const payload =
      role === 'sample'
        ? sampleOf(bytes.subarray(start + transportHeaderSize), size)
        : this.scrubbed(trace, protocol, size);
    return buildTransport(protocol, bytes.subarray(start, end), payload, length, addresses);
  }

  /** The datagram that a fragment is cut from. IPv6 options in front of its transport become padding. */
  datagram(trace: Trace, { protocol, start, header }: NonNullable<Trace['joined']>, addresses: Buffer): Buffer {
    const { source = 0, length = 0 } = trace;
    return this.joined.obtain(source, () => {
      const options = Buffer.concat([Buffer.of(protocol, start / 8 - 1)], start);
      const payload = this.scrubbed(trace, protocol, length);
      return Buffer.concat([options, buildTransport(protocol, Buffer.from(header, 'hex'), payload, length, addresses)]);
    });
  }

  /** The question and the verdict alone, about a numbered name: nothing says that the real one was the game's. */
  nameLookup(ip: IpHeader, addresses: Buffer): Buffer {
    const { bytes, start, protocol } = ip;
    const { name, typeAt } = nameLookupIn(ip) as NameLookup;
    const labels = [this.hostNames.obtain(name, () => `name${++this.hostCount}`), 'invalid', ''];
    const payload = Buffer.concat([
      // The id, the flags and the count of questions.
      Buffer.concat([bytes.subarray(start + UDP_HEADER, start + UDP_HEADER + 6)], DNS_HEADER),
      ...labels.flatMap((label) => [Buffer.of(label.length), Buffer.from(label)]),
      bytes.subarray(typeAt, typeAt + 4),
    ]);
    return buildTransport(protocol, bytes.subarray(start), payload, payload.length, addresses);
  }

  private scrubbed({ source, flowOffset: own }: Trace, protocol: number, size: number): Buffer {
    const payload = Buffer.allocUnsafe(size).fill(BLANK);
    if (size === 0) return payload;
    const known = Buffer.allocUnsafe(size).fill(0);
    const notes = source === undefined ? [] : this.notesOf(source).map(unpackNote);
    for (const { flowOffset, bytes, duplicate } of notes) {
      if (duplicate) continue;
      // No other packet repeats a datagram's own bytes, so they need not be remembered.
      if (protocol === TCP || flowOffset.space !== own?.space) this.overlay.write(flowOffset, bytes);
      else if (flowOffset.offset < size)
        known.fill(1, flowOffset.offset, flowOffset.offset + bytes.copy(payload, flowOffset.offset));
    }
    if (own && protocol === TCP) this.overlay.read(own, payload, known);
    for (const { flowOffset, duplicate } of notes)
      if (duplicate)
        this.overlay.read(
          flowOffset,
          payload.subarray(duplicate.start, duplicate.end),
          known.subarray(duplicate.start),
        );
    for (let at = known.indexOf(0); at >= 0 && at < size; at++) this.blankedBytes += 1 - (known[at] as number);
    return payload;
  }
}

/** The rest counts up, so that it still looks as varied as a cipher's output. */
function sampleOf(original: Buffer, size: number): Buffer {
  const sample = Buffer.from(Uint8Array.from({ length: size }, (_, at) => at));
  original.copy(sample, 0, 0, SAMPLE_BYTES);
  return sample;
}
