import { counted } from './text.js';
import type { Fields, REDACTED, ValueTraits } from './value.js';

/** Bytes that ranges count from: a message, or something unpacked from a part of one. */
export interface Source {
  readonly bytes: Buffer;
  readonly unpacked?: {
    readonly name: string;
    readonly from: Source;
    /** Where the packed bytes lie in `from`, in order. */
    readonly ranges: readonly (readonly [start: number, end: number])[];
    /** Packs edited bytes into exactly the room that the original took, if they fit. */
    readonly repack: (bytes: Buffer) => Buffer | undefined;
  };
}

/** Ends the decoding of a message. Not an Error: hostile input would pay for a stack trace each time. */
export class Malformed {
  constructor(readonly reason: string) {}
}

/** Thrown where the message is sound but the capture lacks the rest of it. */
export const NOT_CAPTURED = new Malformed('the rest was not captured');

/** What reading needs of the message that it fills. `Message` describes each member. */
export interface FieldSink {
  readonly isTraced: boolean;
  readonly isBrief: boolean;
  readonly masksPayloads: boolean;
  guard<T>(value: T, traits: ValueTraits): T | typeof REDACTED;
  trace(
    owner: object,
    name: string | number,
    traits: ValueTraits,
    source: Source,
    start: number,
    end: number,
    value?: unknown,
  ): void;
  markSyntax(source: Source, start: number, end: number): void;
  markPayload(source: Source, start: number, end: number): void;
  countField(): void;
  cursorOver(source: Source, start?: number, end?: number): Cursor;
}

export class Cursor {
  readonly bytes: Buffer;
  /** What offset fields count from. */
  base = 0;
  /** The field being read, for error messages. */
  reading: string | number = '';
  private scratchFields: Fields | undefined;

  /** `end` lies past the bytes when the capture cut the message. */
  constructor(
    readonly message: FieldSink,
    readonly source: Source,
    public at: number,
    public end: number,
  ) {
    this.bytes = source.bytes;
  }

  get remaining(): number {
    return this.end - this.at;
  }

  /** Values that steer the reading but are no part of the record, such as sizes and offsets. */
  get scratch(): Fields {
    this.scratchFields ??= {};
    return this.scratchFields;
  }

  /** Steps over `size` bytes and returns where they start. */
  take(size: number): number {
    const start = this.at;
    const end = start + size;
    if (end > this.end || size < 0) this.overrun(size);
    if (end > this.bytes.length) throw NOT_CAPTURED;
    this.at = end;
    return start;
  }

  slice(size: number): Buffer {
    const start = this.take(size);
    return this.bytes.subarray(start, this.at);
  }

  seek(position: number): void {
    if (position > this.end) throw new Malformed(`${this.subject} is said to lie at ${position}, past the end`);
    this.at = position;
  }

  /** Reads on as if the message ended `size` bytes from here. Returns the end that `widen` restores. */
  narrow(size: number): number {
    const { at, end } = this;
    if (size < 0 || at + size > end) this.overrun(size);
    this.end = at + size;
    return end;
  }

  /** Steps over what is left of the narrowed bytes. */
  widen(end: number): void {
    this.at = this.end;
    this.end = end;
  }

  private get subject(): string {
    return typeof this.reading === 'number' ? `element ${this.reading}` : this.reading.replace(/^_/, '');
  }

  private overrun(size: number): never {
    if (size < 0) throw new Malformed(`${this.subject} would have a negative size`);
    throw new Malformed(`${this.subject} needs ${counted(size, 'byte')}, but ${this.remaining} remain`);
  }
}
