// Network cards cut and join segments, so what is left of a TCP direction is paired by its sequence numbers.
import type { PacketLog } from './packet-log.js';

/** A segment is looked for among so many that start before its end. */
const MOST_NEIGHBOURS = 128;
const LATEST_SECONDS = 5;

/** The segments of one direction in one file, in the order of their numbers. */
export class Segments {
  private readonly rows: number[];

  constructor(
    readonly log: PacketLog,
    rows: readonly number[],
    private readonly origin: number,
  ) {
    this.rows = rows.toSorted((x, y) => this.startOf(x) - this.startOf(y));
  }

  startOf(row: number): number {
    return ((this.log.number[row] as number) - this.origin) | 0;
  }

  endOf(row: number): number {
    return this.startOf(row) + this.log.spanOf(row);
  }

  overlapping(start: number, end: number): number[] {
    const { rows } = this;
    let [low, high] = [0, rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.startOf(rows[middle] as number) < end) low = middle + 1;
      else high = middle;
    }
    return rows.slice(Math.max(0, low - MOST_NEIGHBOURS), low).filter((row) => this.endOf(row) > start);
  }
}

/**
 * The received segment that completes a sent one, if all its bytes came. Bytes that were sent twice are credited to
 * the sending that was due nearest to their arrival.
 */
export function arrivalOf(
  row: number,
  sent: Segments,
  received: Segments,
  dueAt: (row: number) => number,
): number | undefined {
  const end = sent.endOf(row);
  let covered = sent.startOf(row);
  const rivals = sent.overlapping(covered, end);
  for (const part of received.overlapping(covered, end)) {
    const distance = (sending: number): number => Math.abs(received.log.timeOf(part) - dueAt(sending));
    const isNearer = (rival: number): boolean =>
      sent.startOf(rival) <= covered && sent.endOf(rival) > covered && distance(rival) < distance(row);
    if (received.startOf(part) > covered || distance(row) > LATEST_SECONDS || rivals.some(isNearer)) continue;
    covered = Math.max(covered, received.endOf(part));
    if (covered >= end) return part;
  }
  return undefined;
}
