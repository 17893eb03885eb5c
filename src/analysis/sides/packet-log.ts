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

const FIRST_CAPACITY = 2048;
/** Pages that were never written cost nothing, while each outgrown column is garbage. */
const GROWTH = 32;

function enlarged<T extends Float64Array | Int32Array | Uint16Array | Uint8Array>(column: T): T {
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
  /** An index into the recording's routes. */
  route = new Int32Array(FIRST_CAPACITY);
  length = new Int32Array(FIRST_CAPACITY);
  /** The IP id, or 0 where it tells nothing. */
  id = new Uint16Array(FIRST_CAPACITY);
  marks = new Uint8Array(FIRST_CAPACITY);
  /** A hash of the payload. */
  content = new Int32Array(FIRST_CAPACITY);
  /** For TCP, a hash of the numbers, flags and timestamp. For a datagram, one of its first bytes. */
  head = new Int32Array(FIRST_CAPACITY);
  seq = new Int32Array(FIRST_CAPACITY);

  /** Returns the new row. */
  add(): number {
    if (this.count === this.time.length) {
      this.time = enlarged(this.time);
      this.id = enlarged(this.id);
      this.marks = enlarged(this.marks);
      for (const column of ['frame', 'route', 'length', 'content', 'head', 'seq'] as const)
        this[column] = enlarged(this[column]);
    }
    return this.count++;
  }

  get hasCutPackets(): boolean {
    return this.marks.subarray(0, this.count).some((marks) => marks & MARK.cut);
  }

  has(row: number, marks: number): boolean {
    return ((this.marks[row] as number) & marks) !== 0;
  }

  timeOf(row: number): number {
    return this.time[row] as number;
  }

  routeOf(row: number): number {
    return this.route[row] as number;
  }

  lengthOf(row: number): number {
    return this.length[row] as number;
  }

  /** The sequence numbers that a segment takes. */
  spanOf(row: number): number {
    return this.lengthOf(row) + (this.has(row, MARK.control) ? 1 : 0);
  }
}
