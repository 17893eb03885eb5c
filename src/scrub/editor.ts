import { isIPv6 } from 'node:net';
import type { Source } from '../core/cursor.js';
import type { Message, Span } from '../core/message.js';
import { ownSpans, type VisibleBytes, visibleBytes } from '../core/visible-bytes.js';
import { Finder } from './finder.js';
import type { Identities } from './identities.js';
import { BLANK } from './kinds.js';
import { replaceMarked } from './marked-fields.js';
import { base64In, coverage, type Region, regionsOf, runsOf } from './regions.js';
import { spellingsOf } from './spellings.js';

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IN_TEXT = new RegExp(
  [
    `(?<![\\d.])(?<ip>${OCTET}(?:\\.${OCTET}){3})(?!\\.?\\d)`,
    '(?<![\\w:])(?<ipv6>[23f][\\da-f]{3}(?::[\\da-f]{0,4}){2,7})(?![\\w:])',
    '(?<![\\da-f])(?<mac>[\\da-f]{2}(?:[:-][\\da-f]{2}){5})(?![\\da-f])',
    '(?<![\\w.+-])(?<email>[\\w.+-]{2,64}@(?:[a-z\\d-]{2,63}\\.){1,4}[a-z]{2,24})',
  ].join('|'),
  'gi',
);
const SHORTEST_PATTERN = '1.2.3.4'.length;

/** Makes the scrubbed bytes of one message. */
export class Editor {
  opaquePayloads = 0;
  /** Compressed bodies whose stand-ins would not pack into the same room. */
  blankedBodies = 0;
  private finder = new Finder([]);

  constructor(
    private readonly identities: Identities,
    private readonly blanksPayloads: boolean,
  ) {}

  stopLearning(): void {
    this.identities.stopLearning();
    this.finder = new Finder(spellingsOf(this.identities));
    this.opaquePayloads = 0;
  }

  /** Returns the bytes, and the ranges of them that are this message's own. */
  edit(message: Message): { bytes: Buffer; ranges: Iterable<readonly [number, number]> } {
    const views = visibleBytes(message);
    const root = views[0] as VisibleBytes;
    const copies = new Map(views.map(({ source }) => [source, Buffer.from(source.bytes)]));
    const bytes = copies.get(message.source) as Buffer;
    const spans = ownSpans(message).filter(({ source }) => copies.has(source));
    const isHttp = message.layers[0]?.key === 'http';

    // A protocol with secrets, decoded as something else, has no fields to say where they are.
    if (message.masksPayloads) return { bytes, ranges: [] };
    for (const region of regionsOf(message, views)) this.sweep(region, copies.get(region.source) as Buffer, message);
    // Where reading stopped, the rest could be anything. HTTP marks such a rest itself.
    if (!isHttp && message.layers.some((layer) => !layer.isComplete && !layer.isFromLayoutFile))
      bytes.fill(BLANK, coverage(root).lastIndexOf(1) + 1);
    for (const span of spans) replaceMarked(span, copies.get(span.source) as Buffer, this.identities, isHttp);
    if (!this.identities.isLearning) for (const { source } of views.toReversed()) this.repack(source, copies);
    for (const span of spans) reseal(span, copies.get(span.source) as Buffer);
    return { bytes, ranges: message.sharesItsBytes ? runsOf(coverage(root), 1) : [[0, bytes.length]] };
  }

  private sweep(region: Region, copy: Buffer, message: Message): void {
    const { source, start, end, kind } = region;
    const [original, into] = [source.bytes.subarray(start, end), copy.subarray(start, end)];
    const isPayload = isGamePayload(region, message);
    if (isPayload) this.opaquePayloads++;
    if (isPayload && this.blanksPayloads) {
      into.fill(kind === 'opaque' ? 0 : '.');
      return;
    }
    this.replaceMentions(original, into, kind);
    const decoded = base64In(region);
    if (!decoded) return;
    const edited = Buffer.from(decoded);
    this.replaceMentions(decoded, edited, 'opaque');
    // Without its padding if the original had none, and with spaces where that had escapes or line breaks.
    if (!edited.equals(decoded)) into.fill(' ').write(edited.toString('base64'));
  }

  private replaceMentions(original: Buffer, into: Buffer, kind: Region['kind']): void {
    const isBinary = kind === 'opaque' || kind === 'between fields';
    for (const [at, { standIn, isText }] of this.finder.find(original, kind === 'words'))
      if (isText || isBinary) standIn.copy(into, at);
    if (original.length < SHORTEST_PATTERN) return;
    for (const { index, groups = {} } of original.toString('latin1').matchAll(IN_TEXT)) {
      const { ipv6, ip = ipv6?.toLowerCase(), mac, email = '' } = groups;
      if (ipv6 && !isIPv6(ipv6)) continue;
      const standIn = mac
        ? this.macText(mac)
        : ip
          ? this.identities.standIn('ips', ip)
          : this.identities.standIn('emails', email);
      into.write(standIn, index, 'latin1');
    }
  }

  private macText(mac: string): string {
    const tail = mac.slice(3).replace(/[:-]/g, '').toLowerCase();
    const standIn = this.identities.standIn('macs', tail);
    return standIn === tail ? mac : mac.slice(0, 2) + standIn.replace(/../g, `${mac[2]}$&`);
  }

  private repack(source: Source, copies: ReadonlyMap<Source, Buffer>): void {
    const edited = copies.get(source) as Buffer;
    if (!source.unpacked || edited.equals(source.bytes)) return;
    const { from, ranges, repack } = source.unpacked;
    const [packed, outer] = [repack(edited), copies.get(from) as Buffer];
    if (!packed) this.blankedBodies++;
    let at = 0;
    for (const [start, end] of ranges) {
      if (packed) at += packed.copy(outer, start, at, at + end - start);
      else outer.fill(BLANK, start, end);
    }
  }
}

/** Not an HTTP body that a protocol on top has read, such as a status page. */
function isGamePayload({ span, kind, source, start, end }: Region, { payload, builtIn, layers }: Message): boolean {
  if (layers[0]?.key === 'http')
    return span?.traits.privacy === 'payload' && builtIn?.key === 'http' && !builtIn.fields.ss_info;
  const isInside = payload?.source === source && start >= payload.start && end <= payload.end;
  return span?.traits.privacy === 'payload' || (kind === 'opaque' && isInside);
}

/** A checksum that was wrong stays wrong by as much, since that is a finding. */
function reseal({ traits: { checksum }, source, start }: Span, edited: Buffer): void {
  if (checksum)
    edited[start] = (source.bytes[start] as number) + checksum(edited, start) - checksum(source.bytes, start);
}
