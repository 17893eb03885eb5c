/** What is known of a logged packet. */
export const MARK = {
  tcp: 1,
  /** The file lacks some of its payload. */
  cut: 2,
  fragmented: 4,
  /** The file has its first fragment, and not all the others. */
  incomplete: 8,
  /** A SYN or a FIN, which takes a sequence number. */
  control: 16,
} as const;

const MARK_BITS = 5;
const FIRST_CAPACITY = 2048;
/** Pages that were never written cost nothing, while each outgrown column is garbage. */
const GROWTH = 32;

function enlarged<T extends Float64Array | Int32Array>(column: T): T {
  const larger = new (column.constructor as new (length: number) => T)(GROWTH * column.length);
  larger.set(column);
  return larger;
}

/** A row of numbers for each segment and whole datagram of a file, in columns. It keeps no payload. */
export class PacketLog {
  count = 0;
  /** Seconds since the file's first packet. */
  time = new Float64Array(FIRST_CAPACITY);
  frame = new Int32Array(FIRST_CAPACITY);
  /** An index into the recording's routes, above the bits of the marks. */
  routeAndMarks = new Int32Array(FIRST_CAPACITY);
  length = new Int32Array(FIRST_CAPACITY);
  /** A hash of the payload. */
  content = new Int32Array(FIRST_CAPACITY);
  /** For TCP, a hash of the numbers, flags and timestamp. For a datagram, one of its first bytes. */
  head = new Int32Array(FIRST_CAPACITY);
  /** For TCP, the sequence number. For a datagram, the IP id, or 0 where it tells nothing. */
  number = new Int32Array(FIRST_CAPACITY);

  /** Returns the new row. */
  add(route: number): number {
    if (this.count === this.time.length) {
      this.time = enlarged(this.time);
      for (const column of ['frame', 'routeAndMarks', 'length', 'content', 'head', 'number'] as const)
        this[column] = enlarged(this[column]);
    }
    this.routeAndMarks[this.count] = route << MARK_BITS;
    return this.count++;
  }

  addMarks(row: number, marks: number): void {
    this.routeAndMarks[row] = (this.routeAndMarks[row] as number) | marks;
  }

  setMarks(row: number, marks: number): void {
    this.routeAndMarks[row] = (this.routeOf(row) << MARK_BITS) | marks;
  }

  get hasCutPackets(): boolean {
    for (let row = 0; row < this.count; row++) if (this.has(row, MARK.cut)) return true;
    return false;
  }

  has(row: number, marks: number): boolean {
    return ((this.routeAndMarks[row] as number) & marks) !== 0;
  }

  timeOf(row: number): number {
    return this.time[row] as number;
  }

  routeOf(row: number): number {
    return (this.routeAndMarks[row] as number) >> MARK_BITS;
  }

  idOf(row: number): number {
    return this.has(row, MARK.tcp) ? 0 : (this.number[row] as number);
  }

  lengthOf(row: number): number {
    return this.length[row] as number;
  }

  /** The sequence numbers that a segment takes. */
  spanOf(row: number): number {
    return this.lengthOf(row) + (this.has(row, MARK.control) ? 1 : 0);
  }
}
