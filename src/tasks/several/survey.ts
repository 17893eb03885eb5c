import { readPackets } from '../../capture/read.js';
import { CaptureError } from '../../core/errors.js';
import type { Packet } from '../../core/packet.js';
import { int32At } from '../../core/words.js';
import { mix } from '../../net/fingerprint.js';
import { IpHeader, TCP } from '../../net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader } from '../../net/link.js';
import { SYN } from '../../net/tcp.js';
import { type ByteSource, sourceOfScratch } from '../io.js';
import type { Job } from '../reading.js';

export interface NamedSource {
  readonly name: string;
  readonly source: ByteSource;
}

/** The sequence numbers of one direction of a TCP connection. */
export interface SequenceSpan {
  readonly first: number;
  readonly isOpenedHere: boolean;
  next: number;
}

const MOST_REMEMBERED = 8192;
const PACKET_BLOCK_BYTES = 35;

export const secondsOf = ({ seconds, nanoseconds }: Packet): number => seconds + nanoseconds / 1e9;

const link = new LinkHeader();
const header = new IpHeader();

/** The result is overwritten by the next call. */
export function ipOf({ linkType, bytes, originalLength }: Packet): IpHeader | undefined {
  if (bytes.length === 0) return undefined;
  decodeLink(linkType, bytes, link);
  const isIp = link.type === ETHERTYPE.ipv4 || link.type === ETHERTYPE.ipv6;
  return isIp && header.decode(bytes, link.start, Math.max(0, originalLength - bytes.length)) ? header : undefined;
}

/** What a first look at a file shows, without decoding it. */
export class Survey implements NamedSource {
  packets = 0;
  /** About how many bytes its packets take as pcapng. */
  joinedSize = 0;
  start = Number.POSITIVE_INFINITY;
  end = Number.NEGATIVE_INFINITY;
  /** Of the packets and their times, so that it is the same in any format. */
  digest = 0;
  /** Whether a snapshot length cut any packet. */
  isSnapped = false;
  /** Hashes of a source and a destination address. */
  readonly routes = new Set<number>();
  /** By a hash of the addresses and ports. */
  readonly streams = new Map<number, SequenceSpan>();

  private constructor(
    readonly name: string,
    public source: ByteSource,
  ) {}

  /** A stream is kept in a scratch store, since it will be read again. Throws CaptureError for what is no capture. */
  static async of(job: Job, { name, source }: NamedSource): Promise<Survey> {
    const survey = new Survey(name, source);
    const store = source.isRepeatable ? undefined : job.scratch();
    let size = 0;
    async function* chunks(): AsyncGenerator<Buffer> {
      for await (const chunk of source.chunks()) {
        store?.append(chunk);
        size += chunk.length;
        yield chunk;
        if (job.signal?.aborted) return;
      }
    }
    const report = (isDone: boolean): unknown =>
      job.onProgress?.({ pass: 1, bytesRead: size, totalBytes: source.size, isDone });
    try {
      await report(false);
      for await (const _ of readPackets(chunks(), (packet) => survey.add(packet))) await report(false);
    } catch (error) {
      if (!(error instanceof CaptureError)) throw error;
      // Damage further on is told by the pass that decodes the file.
      if (survey.packets === 0 && !job.signal?.aborted) throw new CaptureError(`${name}: ${error.message}`);
    } finally {
      await report(true);
    }
    if (store) survey.source = sourceOfScratch(store, size);
    return survey;
  }

  private add(packet: Packet): void {
    const { bytes, seconds, nanoseconds } = packet;
    const time = secondsOf(packet);
    this.packets++;
    this.joinedSize += bytes.length + PACKET_BLOCK_BYTES;
    if (time < this.start) this.start = time;
    if (time > this.end) this.end = time;
    this.digest = mix(Math.imul(this.digest, 31) ^ seconds ^ Math.floor(nanoseconds / 1000), bytes, 0, bytes.length);
    this.isSnapped ||= packet.originalLength > bytes.length;
    const ip = ipOf(packet);
    if (!ip) return;
    const route = mix(1, bytes, ip.sourceAt, ip.sourceAt + 2 * ip.addressSize);
    if (this.routes.size < MOST_REMEMBERED) this.routes.add(route);
    if (ip.protocol !== TCP || ip.isFragment || ip.end - ip.start < 14) return;
    const key = mix(route, bytes, ip.start, ip.start + 4);
    const first = int32At(bytes, ip.start + 4);
    const isOpenedHere = ((bytes[ip.start + 13] as number) & SYN) !== 0;
    const next = (first + Number(isOpenedHere) + ip.end + ip.missing - ip.start - ip.transportHeaderSize) | 0;
    const span = this.streams.get(key);
    if (span && (isOpenedHere || ((next - span.next) | 0) > 0)) span.next = next;
    else if (!span && this.streams.size < MOST_REMEMBERED) this.streams.set(key, { first, isOpenedHere, next });
  }
}
