/** The packages that are loaded on first use. One without types is described where it is used. */
export interface Libraries {
  '@rgrove/parse-xml': typeof import('@rgrove/parse-xml');
  'cli-table3': typeof import('cli-table3');
  'fastest-levenshtein': typeof import('fastest-levenshtein');
  'http-parser-js': unknown;
  'ipaddr.js': typeof import('ipaddr.js');
  'jsonc-parser': typeof import('jsonc-parser');
  /** Its types are a package apart, which the library's users do not get. */
  papaparse: { parse(text: string, options: { delimiter: string }): { data: unknown[] } };
  'pcap-parser': unknown;
  protobufjs: typeof import('protobufjs');
  re2js: typeof import('re2js');
  yaml: typeof import('yaml');
}

/** Bytes that a task puts aside between passes. They may hold the capture's secrets. */
export interface ScratchStore {
  append(bytes: Buffer): void;
  /** Fewer bytes at the end of the store. */
  read(position: number, length: number): Buffer;
  /** Discards the bytes. */
  close(): void;
}

/** What surrounds a deflate stream. */
export type DeflateWrapper = 'gzip' | 'zlib' | 'raw';

export class GzipError extends Error {
  constructor(
    message: string,
    readonly isCutShort: boolean,
  ) {
    super(message);
  }
}

/** All that the code below cli/ asks of its host, beyond standard JavaScript and `Buffer`. */
export interface Platform {
  /** A package's loader. It is synchronous, so the per-packet path can call it. */
  lazyLibrary<Name extends keyof Libraries>(name: Name): () => Libraries[Name];
  /** Node's class, which pcap-parser takes its input from. */
  readonly EventEmitter: typeof import('node:events').EventEmitter;
  isUtf8(bytes: Uint8Array): boolean;
  /** 4, 6, or 0 for text that is no address. */
  isIP(text: string): number;
  randomBytes(count: number): Buffer;
  /** From 0 up to, and without, `limit`. */
  randomInt(limit: number): number;
  sha256(data: Uint8Array | string): Buffer;
  hmacSha256(key: Uint8Array, data: Uint8Array | string): Buffer;
  /** Undefined if the result would be longer than `limit`. Throws if the stream is damaged. */
  inflate(packed: Buffer, isRaw: boolean, limit: number): Buffer | undefined;
  /** What the start of a gzip stream inflates to. Throws if it is damaged. */
  inflateStart(packed: Buffer): Buffer;
  deflate(bytes: Buffer, wrapper: DeflateWrapper, level: 6 | 9): Buffer;
  /** Throws GzipError, after giving all that came before the damage. */
  gunzip(input: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
  /** The standard reason phrases, such as "Not Found". */
  httpReasons(): string[];
  readFile(path: string | URL): AsyncIterable<Uint8Array>;
  /** Undefined for a pipe or a device. */
  fileSize(path: string | URL): number | undefined;
  /** A bundle that scripts/pages.js has made. */
  pageFile(name: string): Promise<string>;
  scratchStore(): ScratchStore;
  /** "no such file or directory", without the host's code and call. */
  systemReason(error: unknown): string;
  /** The result of `work`, or undefined if it had to be stopped. */
  withinTime<T>(milliseconds: number, work: () => T): T | undefined;
}
