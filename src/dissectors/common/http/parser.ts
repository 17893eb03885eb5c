import { lazyLibrary } from '#platform';
import { LIMITS } from '../../../core/limits.js';
import { NEED_MORE, UNFINISHED, UNTIL_CLOSE, type Unframed } from '../../../core/protocol.js';
import { grouped } from '../../../core/text.js';

/** As much of http-parser-js as is used. `info` fills as lines are read, so a cut head keeps what it had. */
interface LibraryParser {
  [callback: number]: (...args: never[]) => unknown;
  readonly info: ParsedHead;
  readonly offset: number;
  isChunked: boolean;
  execute(chunk: Buffer, start: number, length: number): number | Error;
}

interface ParsedHead {
  /** Names and values, alternating. */
  readonly headers: readonly string[];
  readonly method?: number;
  readonly url?: string;
  readonly statusCode?: number;
  readonly statusMessage?: string;
  readonly versionMajor?: number;
  readonly versionMinor?: number;
}

interface Library {
  HTTPParser: {
    new (type: 'REQUEST' | 'RESPONSE'): LibraryParser;
    encoding: string;
    readonly methods: readonly string[];
    readonly kOnHeadersComplete: number;
    readonly kOnBody: number;
    readonly kOnMessageComplete: number;
  };
}

const library = lazyLibrary('http-parser-js') as () => Library;

export type Extent = readonly [start: number, end: number];

const LF = 0x0a;
const LONGEST_HEAD = 64 * 1024;
const COMPLETE = Symbol('complete');
const BAD_CHUNK = Symbol('bad chunk');

/**
 * One HTTP message, parsed as its bytes come. The head is fed a line at a time, which gives the
 * ranges that the library does not. All offsets count from the message's start.
 */
export class MessageParser {
  readonly head: ParsedHead;
  startLine: Extent | undefined = undefined;
  /** One for each header, continuation lines included. */
  readonly headerLines: [start: number, end: number][] = [];
  /** Lines of the head that are no header. */
  readonly strayLines: Extent[] = [];
  headLength: number | undefined = undefined;
  isChunked = false;
  readonly chunks: [start: number, end: number][] = [];
  problem: string | undefined = undefined;
  private readonly parser: LibraryParser;
  private fed = 0;
  private scanned = 0;
  private length: number | Unframed = NEED_MORE;
  /** The index of the message's start in the buffer being fed. */
  private base = 0;

  /** `onHead` returns whether a body may follow. */
  constructor(
    readonly isRequest: boolean,
    private readonly onHead: (parser: MessageParser) => boolean,
  ) {
    const { HTTPParser } = library();
    HTTPParser.encoding = 'utf8';
    const parser = new HTTPParser(isRequest ? 'REQUEST' : 'RESPONSE');
    this.parser = parser;
    this.head = parser.info;
    parser[HTTPParser.kOnHeadersComplete] = () => {
      this.headLength = parser.offset - this.base;
      // The library takes an offer to upgrade for the end of HTTP, though the body still follows.
      parser.isChunked = this.saysChunked;
    };
    parser[HTTPParser.kOnBody] = (_: Buffer, __: number, length: number) =>
      this.addChunk(parser.offset - this.base, length);
    // The library would go on into the next message.
    parser[HTTPParser.kOnMessageComplete] = () => {
      throw COMPLETE;
    };
  }

  get method(): string | undefined {
    return library().HTTPParser.methods[this.head.method ?? -1];
  }

  private get saysChunked(): boolean {
    return this.header('transfer-encoding')?.toLowerCase() === 'chunked';
  }

  /** The end of the head, or of its last whole line if it is cut short or broken. */
  get headEnd(): number {
    return this.headLength ?? this.fed;
  }

  header(name: string): string | undefined {
    const { headers } = this.head;
    const index = headers.findLastIndex((text, at) => at % 2 === 0 && text.toLowerCase() === name);
    return index < 0 ? undefined : headers[index + 1];
  }

  measure(bytes: Buffer, at: number, end: number): number | Unframed {
    this.base = at;
    while (this.headLength === undefined && !this.problem) {
      const lineEnd = bytes.subarray(0, end).indexOf(LF, at + this.scanned) + 1;
      this.scanned = (lineEnd || end) - at;
      if (this.scanned > LONGEST_HEAD)
        return this.fail(`the head is longer than the limit of ${grouped(LONGEST_HEAD)} bytes`);
      if (lineEnd === 0) return this.startLine ? UNFINISHED : NEED_MORE;
      this.readHeadLine(bytes, lineEnd);
    }
    if (this.isChunked && this.length === UNFINISHED) this.readChunks(bytes, end);
    return this.length;
  }

  /** Where the line of the last chunk, whose size is 0, should start. */
  get afterChunks(): number {
    return this.chunks.at(-1)?.[1] ?? this.headLength ?? 0;
  }

  private fail(problem: string): Unframed {
    this.problem = problem;
    this.length = { shown: this.startLine ? this.fed : 0 };
    return this.length;
  }

  private feed(bytes: Buffer, end: number): 'more' | 'complete' | 'invalid' {
    const start = this.base + this.fed;
    try {
      if (typeof this.parser.execute(bytes, start, end - start) !== 'number') return 'invalid';
      this.fed = end - this.base;
      return 'more';
    } catch (signal) {
      if (signal !== COMPLETE) return 'invalid';
      this.fed = this.parser.offset - this.base;
      return 'complete';
    }
  }

  private readHeadLine(bytes: Buffer, lineEnd: number): void {
    const text = bytes.toString('latin1', this.base + this.fed, lineEnd).trimEnd();
    const extent: [number, number] = [this.fed, this.fed + text.length];
    const headerCount = this.head.headers.length;
    // The library's pattern for continuation lines is quadratic in a blank one.
    const isBlank = text === '' && lineEnd - this.base - this.fed > 2;
    if (isBlank || this.feed(bytes, lineEnd) === 'invalid')
      this.fail(this.startLine ? 'a header is invalid' : 'the start line is invalid');
    else if (this.headLength !== undefined) this.planBody(this.headLength);
    else if (text === '') return;
    else if (!this.startLine) this.startLine = extent;
    else if (this.head.headers.length > headerCount) this.headerLines.push(extent);
    else if (/^[ \t]/.test(text) && headerCount > 0) (this.headerLines.at(-1) as [number, number])[1] = extent[1];
    else this.strayLines.push(extent);
  }

  private planBody(headLength: number): void {
    const declared = this.header('content-length');
    if (!this.onHead(this)) this.length = headLength;
    else if (this.saysChunked) [this.isChunked, this.length] = [true, UNFINISHED];
    else if (declared === undefined) this.length = this.isRequest ? headLength : UNTIL_CLOSE;
    else if (!/^\d+$/.test(declared)) this.fail('Content-Length is not a number');
    else if (Number(declared) > LIMITS.httpBodyBytes)
      this.fail(`Content-Length is over the limit of ${grouped(LIMITS.httpBodyBytes)} bytes`);
    else this.length = headLength + Number(declared);
  }

  private addChunk(start: number, length: number): void {
    const last = this.chunks.at(-1);
    // The library reads "-5" as a size, and would walk backwards.
    if (length <= 0) throw BAD_CHUNK;
    if (last?.[1] === start) last[1] += length;
    else if (this.chunks.push([start, start + length]) > LIMITS.fieldsPerMessage) throw BAD_CHUNK;
  }

  private readChunks(bytes: Buffer, end: number): void {
    const outcome = this.feed(bytes, end);
    if (outcome === 'more') return;
    // It also takes any size that is not hexadecimal for the last chunk.
    const lastLine = bytes.toString(
      'latin1',
      this.base + this.afterChunks,
      this.base + Math.min(this.fed, this.afterChunks + 64),
    );
    if (outcome === 'complete' && /^\s*0+[;\s]/.test(lastLine)) this.length = this.fed;
    else {
      this.fed = this.afterChunks;
      this.fail('the chunked encoding is invalid');
    }
  }
}
