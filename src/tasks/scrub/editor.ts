import type { Source } from '../../core/cursor.js';
import type { Layer, Message, Span } from '../../core/message.js';
import { ownSpans } from '../../core/visible-bytes.js';
import { blankAfterText, blankBytes, blankField, blankPayload } from './blanks.js';
import type { Identities } from './identities.js';
import { BLANK } from './kinds.js';
import { replaceMarked } from './marked-fields.js';
import { Mentions, replaceAddresses } from './mentions.js';
import { FILLER } from './stand-ins.js';
import { isContainer, TREATMENTS, type Treatment, treatmentOf } from './treatment.js';

type Extent = readonly [start: number, end: number];

function blankCopy({ bytes }: Source): Buffer {
  const copy = Buffer.allocUnsafe(bytes.length);
  blankBytes(bytes, copy, 0, copy.length);
  return copy;
}

/** The scrubbed twin of a message's bytes, and of whatever was unpacked from them. Each starts blank. */
class Copies {
  readonly root: Buffer;
  /** Each after the source that it was unpacked from. Most messages have none. */
  unpacked: Map<Source, Buffer> | undefined = undefined;

  constructor(source: Source) {
    this.root = blankCopy(source);
  }

  of(source: Source): Buffer {
    if (!source.unpacked) return this.root;
    this.unpacked ??= new Map();
    if (!this.unpacked.has(source)) {
      this.of(source.unpacked.from);
      this.unpacked.set(source, blankCopy(source));
    }
    return this.unpacked.get(source) as Buffer;
  }
}

/** Makes the scrubbed bytes of one message. A byte of the original gets in only if a span explains it as harmless. */
export class Editor {
  readonly counts = { payloads: 0, unexplainedFields: 0, unpackableBodies: 0 };
  /** Present when payloads are kept. */
  private mentions: Mentions | undefined;

  constructor(private readonly identities: Identities) {}

  /** Call it once every message has been edited once, since a payload may name a player before any field does. */
  keepPayloads(): void {
    this.mentions = new Mentions(this.identities);
    Object.assign(this.counts, { payloads: 0, unexplainedFields: 0, unpackableBodies: 0 });
    this.identities.chatLines = 0;
  }

  /** Returns the bytes, and the ranges of them that are this message's own. */
  edit(message: Message): { bytes: Buffer; ranges: readonly Extent[] } {
    const copies = new Copies(message.source);
    const bytes = copies.root;
    // A protocol with secrets, decoded as something else, has no fields to say where they are.
    if (message.masksPayloads) return { bytes, ranges: [] };
    const spans = trustedSpans(message);
    const treatments = spans.map((span) => treatmentOf(span, message.payload));
    for (const treatment of TREATMENTS) {
      for (let at = 0; at < spans.length; at++) {
        const span = spans[at] as Span;
        // Before an object that is emptied takes its members' names with it.
        if (treatment === 'keep' && span.traits.unknownName) this.unknownName(span, copies);
        if (treatments[at] === treatment) this.apply(treatment, span, copies.of(span.source));
      }
    }
    if (copies.unpacked) for (const source of [...copies.unpacked.keys()].reverse()) this.repack(source, copies);
    for (const span of spans) if (span.traits.checksum) reseal(span, copies.of(span.source));
    const ranges = message.sharesItsBytes ? extentsOf(spans) : [[0, bytes.length] as const];
    return { bytes, ranges };
  }

  private apply(treatment: Treatment, span: Span, into: Buffer): void {
    if (treatment === 'replace') replaceMarked(span, into, this.identities);
    else if (treatment === 'payload') this.payload(span, into);
    else if (treatment === 'blank') this.blank(span, into);
    else this.keep(span, into);
  }

  private unknownName(span: Span, copies: Copies): void {
    const [into, [start, end]] = [copies.of(span.source), span.traits.unknownName as Extent];
    if (span.traits.privacy === 'payload' && this.mentions)
      this.mentions.replaceIn({ ...span, start, end, value: '' }, into);
    else into.fill(FILLER, start, end);
  }

  private keep(span: Span, into: Buffer): void {
    const { start, end, traits, value } = span;
    copyOriginal(span, into);
    if (traits.kind === 'text' && typeof value === 'string') blankAfterText(span, into);
    // Text of no fixed size, such as an error or a URL, may quote an address.
    if (traits.size === undefined && (traits.kind === 'text' || traits.kind === 'json') && typeof value === 'string')
      replaceAddresses(into.subarray(start, end), into.subarray(start, end), this.identities);
  }

  private payload(span: Span, into: Buffer): void {
    if (span.traits.privacy === 'payload' && span.end > span.start) this.counts.payloads++;
    if (!this.mentions) {
      blankPayload(span, into);
      return;
    }
    copyOriginal(span, into);
    this.mentions.replaceIn(span, into);
    if (span.traits.kind === 'text') blankAfterText(span, into);
  }

  private blank(span: Span, into: Buffer): void {
    const { privacy } = span.traits;
    if (privacy !== 'padding' && privacy !== 'carried') this.counts.unexplainedFields++;
    blankField(span, into);
  }

  /** Even unchanged content is packed anew: the original packing may hold a file name, or trailing bytes. */
  private repack(source: Source, copies: Copies): void {
    if (!source.unpacked) return;
    const { from, ranges, repack } = source.unpacked;
    const [packed, outer] = [repack(copies.of(source)), copies.of(from)];
    if (!packed) this.counts.unpackableBodies++;
    let at = 0;
    for (const [start, end] of ranges) {
      outer.fill(BLANK, start, end);
      if (packed && at < packed.length) at += packed.copy(outer, start, at, at + end - start);
    }
  }
}

/** An empty JSON string still has a name. */
const hasBytes = ({ start, end, source, traits }: Span): boolean =>
  Math.min(end, source.bytes.length) > start || traits.kind === 'json';

/** A user's layout that does not fit a payload has misread it, so what it took for numbers could be anything. */
const isMisfit = ({ isFromLayoutFile, isComplete }: Layer): boolean => isFromLayoutFile === true && !isComplete;

function trustedSpans(message: Message): Span[] {
  const spans = ownSpans(message).filter(hasBytes);
  if (message.missing > 0) return spans.map((span) => ({ ...span, end: Math.min(span.end, span.source.bytes.length) }));
  if (!message.layers.some(isMisfit)) return spans;
  const misread = new Set(message.layers.filter(isMisfit).flatMap((layer) => layer.spans));
  return spans.filter((span) => !misread.has(span) || treatmentOf(span, span) !== 'keep');
}

function copyOriginal({ source: { bytes }, start, end }: Span, into: Buffer): void {
  // A call to `copy` costs more than a number's few bytes do.
  if (end - start > 16) bytes.copy(into, start, start, end);
  else for (let at = start; at < end; at++) into[at] = bytes[at] as number;
}

/** What the fields cover, with neighbours joined. */
function extentsOf(spans: readonly Span[]): Extent[] {
  const extents: [number, number][] = [];
  for (const span of spans) {
    if (isContainer(span)) continue;
    const last = extents.at(-1);
    if (last && span.start >= last[0] && span.start <= last[1]) last[1] = Math.max(last[1], span.end);
    else extents.push([span.start, span.end]);
  }
  return extents;
}

/** A checksum that was wrong stays wrong by as much, since that is a finding. */
function reseal({ traits: { checksum }, source, start }: Span, edited: Buffer): void {
  if (checksum)
    edited[start] = (source.bytes[start] as number) + checksum(edited, start) - checksum(source.bytes, start);
}
