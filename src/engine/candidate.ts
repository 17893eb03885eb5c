import { PROOF, STRONG_SIGN } from '../core/evidence.js';
import type { Direction } from '../core/flow.js';
import type { DissectionContext, Verdict } from '../core/protocol.js';
import { BoundaryFinder, isOpening, StreamWindow } from './boundary.js';
import { FIRST_UNPRIVILEGED_PORT, type StreamProtocol } from './catalog.js';
import type { StreamBuffer } from './stream-buffer.js';

/** One reading of a stream, a protocol and which end is its client, with the evidence for it so far. */
export class Candidate {
  /** For each direction, the stream position of the first segment not yet weighed. */
  private readonly tried = [0, 0];
  private weight = 0;
  /** Whether anything in the stream has looked like the protocol. */
  hasSign = false;

  constructor(
    readonly protocol: StreamProtocol,
    readonly client: Direction,
    readonly isOnItsPort: boolean,
    private readonly context: DissectionContext,
  ) {}

  /** At the buffer's first byte. */
  window(direction: Direction, buffer: StreamBuffer, isExpected = this.isOnItsPort): StreamWindow {
    return new StreamWindow(buffer, direction, direction === this.client, isExpected, this.context);
  }

  opens(direction: Direction, buffer: StreamBuffer, isExpected?: boolean): Verdict {
    return isOpening(this.protocol.stream, this.window(direction, buffer, isExpected));
  }

  /** Weighs the message that starts each new segment, or on a game's port any new byte. `cutAt` is as for `confirm`. */
  isProved(direction: Direction, buffer: StreamBuffer, mayStartAnywhere: boolean, cutAt?: number): boolean {
    const isThorough = mayStartAnywhere && this.isOnItsPort && this.client.dstport >= FIRST_UNPRIVILEGED_PORT;
    const { stream } = this.protocol;
    const window = this.window(direction, buffer);
    const finder = new BoundaryFinder(stream, buffer, window);
    const origin = buffer.position - buffer.at;
    let at = Math.max(buffer.at, (this.tried[direction.index] as number) - origin);
    while (at < buffer.end && this.weight < PROOF) {
      const isAligned = buffer.isSegmentEdge(at);
      if (!isAligned && !isThorough) {
        at = buffer.segmentEnd(at);
        continue;
      }
      const found = finder.confirm(at, isAligned, cutAt);
      if (found === 'more') break;
      if (found) {
        this.weight +=
          stream.weigh?.(window.moveTo(at, isAligned), found) ??
          (isAligned || found.evidence === 'certain' ? PROOF : STRONG_SIGN);
        this.hasSign = true;
      } else
        this.weight =
          (cutAt !== undefined && isAligned && stream.weigh?.(window.moveTo(at, isAligned), undefined)) || 0;
      at = found ? at + found.length : isThorough ? at + 1 : buffer.segmentEnd(at);
    }
    this.tried[direction.index] = origin + at;
    return this.weight >= PROOF;
  }
}
