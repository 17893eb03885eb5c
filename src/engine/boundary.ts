import type { Direction } from '../core/flow.js';
import type { Boundary, DissectionContext, StreamDissector, Verdict, Window } from '../core/protocol.js';
import type { StreamBuffer } from './stream-buffer.js';

const LONGEST_CHAIN = 1024;
const NONE: readonly Boundary[] = [];

/** A position in one direction's buffer, as a dissector sees it. */
export class StreamWindow implements Window {
  bytes: Buffer;
  at = 0;
  end = 0;
  isAligned = false;

  constructor(
    private readonly buffer: StreamBuffer,
    readonly direction: Direction,
    readonly fromClient: boolean,
    readonly isExpected: boolean,
    readonly context: DissectionContext,
  ) {
    this.bytes = buffer.bytes;
    this.moveTo(buffer.at, true);
  }

  get segmentEnd(): number {
    return this.buffer.segmentEnd(this.at);
  }

  moveTo(at: number, isAligned: boolean): this {
    this.bytes = this.buffer.bytes;
    this.at = at;
    this.end = this.buffer.end;
    this.isAligned = isAligned;
    return this;
  }
}

/** Whether the bytes in the window are what this side of a connection says first. */
export const isOpening = ({ speaksFirst, opens }: StreamDissector, window: Window): Verdict =>
  !opens || (speaksFirst && window.fromClient !== (speaksFirst === 'client')) ? 'no' : opens(window);

/** Tests positions in one direction's buffer for the start of a message, by parsing on trial. */
export class BoundaryFinder {
  constructor(
    private readonly dissector: StreamDissector,
    private readonly buffer: StreamBuffer,
    private readonly window: StreamWindow,
    private readonly allows?: (boundary: Boundary) => boolean,
  ) {}

  /**
   * The message that starts at `at`, if the bytes after it confirm it. `cutAt` is given when no more
   * bytes will come: it is where the last segment would have ended, had it been captured whole.
   */
  confirm(at: number, isAligned: boolean, cutAt?: number): Boundary | 'more' | undefined {
    const candidates = this.candidates(at, isAligned);
    if (candidates === 'more') return cutAt === undefined ? 'more' : undefined;
    for (const candidate of candidates) {
      if (candidate.evidence === 'weak' && !isAligned) continue;
      const verdict = this.follow(at, candidate, cutAt);
      if (verdict === 'yes') return candidate;
      if (verdict === 'more' && cutAt === undefined) return 'more';
      // No more bytes will come to confirm it, so being whole and starting a segment is enough.
      if (verdict === 'more' && isAligned && at + candidate.length <= this.buffer.end) return candidate;
    }
    return undefined;
  }

  private follow(start: number, first: Boundary, cutAt: number | undefined): Verdict {
    if (first.evidence === 'certain') return 'yes';
    let at = start + first.length;
    for (let links = 0; links < LONGEST_CHAIN; links++) {
      if (at > this.buffer.end) return at === cutAt ? 'yes' : 'more';
      if (this.buffer.isSegmentEdge(at)) return 'yes';
      const candidates = at === this.buffer.end ? 'more' : this.candidates(at, true);
      if (candidates === 'more') return 'more';
      const next = candidates.find(({ framing }) => framing === first.framing);
      if (!next) return 'no';
      if (first.evidence === 'likely') return 'yes';
      at += next.length;
    }
    return 'no';
  }

  private candidates(at: number, isAligned: boolean): readonly Boundary[] | 'more' {
    const { recognise } = this.dissector;
    const found = typeof recognise === 'function' ? recognise(this.window.moveTo(at, isAligned)) : NONE;
    return found === 'more' || found.length === 0 || !this.allows ? found : found.filter(this.allows);
  }
}
