import { isZero } from '../../../core/bytes.js';
import type { Source } from '../../../core/cursor.js';
import type { Traits } from '../../../core/field.js';
import type { Layer, Message, Span } from '../../../core/message.js';
import { ownSpans } from '../../../core/visible-bytes.js';
import { BLANK, copyBytes, fillBytes } from '../bytes.js';
import type { Identities } from '../identities/identities.js';
import { FILLER } from '../identities/stand-ins.js';
import { replaceAddresses } from './address-text.js';
import { blankAfterText, blankField, blankPayload } from './blanks.js';
import { Mentions } from './mentions.js';
import { PersonalFields } from './personal-fields.js';
import { isContainer, Rule, type Treatment, treatmentOf } from './treatment.js';

type Extent = readonly [start: number, end: number];

export interface ScrubbedMessage {
  readonly bytes: Buffer;
  /** The ranges that are the message's own. It may share a datagram with others. */
  readonly ranges: readonly Extent[];
}

function blankCopy({ bytes: { length } }: Source): Buffer {
  const copy = Buffer.allocUnsafe(length);
  fillBytes(copy, BLANK, 0, length);
  return copy;
}

/**
 * At this stage, only the gaps between a copy's spans are blank. One that held only zeros gets them back, since it may
 * be an empty string. In any other, where the zeros lay would tell of the content.
 */
function keepZeroGaps({ bytes }: Source, copy: Buffer): void {
  for (let start = 0; start < copy.length; start++) {
    if (copy[start] !== BLANK) continue;
    let end = start + 1;
    while (end < copy.length && copy[end] === BLANK) end++;
    if (isZero(bytes, start, end)) fillBytes(copy, 0, start, end);
    start = end;
  }
}

/** The scrubbed copy of a message's bytes, and of whatever was unpacked from them. Each starts blank. */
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

const NO_SPANS: Span[] = [];

/** Most lists stay empty, or get one span. */
function withSpan(spans: Span[], span: Span): Span[] {
  if (spans === NO_SPANS) return [span];
  spans.push(span);
  return spans;
}

/** A message's spans, by what is to be done with them. */
class Sorted {
  syntax = NO_SPANS;
  payload = NO_SPANS;
  readonly keep: Span[] = [];
  blank = NO_SPANS;
  replace = NO_SPANS;
  unknownNames = NO_SPANS;
  checksums = NO_SPANS;
  /** How far the spans that get a treatment reach from the start, without a gap. */
  covered = 0;
  hasUnpacked = false;

  add(span: Span, { hasUnknownName, isChecksum }: Rule, treatment: Treatment): void {
    if (treatment === 'keep') this.keep.push(span);
    else if (treatment === 'blank') this.blank = withSpan(this.blank, span);
    else if (treatment === 'replace') this.replace = withSpan(this.replace, span);
    else if (treatment === 'syntax') this.syntax = withSpan(this.syntax, span);
    else if (treatment === 'payload') this.payload = withSpan(this.payload, span);
    if (span.source.unpacked) this.hasUnpacked = true;
    else if (treatment !== 'none' && span.start <= this.covered) this.covered = Math.max(this.covered, span.end);
    if (hasUnknownName) this.unknownNames = withSpan(this.unknownNames, span);
    if (isChecksum) this.checksums = withSpan(this.checksums, span);
  }
}

function clearAllButGaps(by: Sorted, root: Source, copies: Copies): void {
  for (const spans of [by.syntax, by.payload, by.keep, by.blank, by.replace])
    for (const { source, start, end } of spans) fillBytes(copies.of(source), 0, start, end);
  keepZeroGaps(root, copies.root);
  copies.unpacked?.forEach((copy, source) => {
    keepZeroGaps(source, copy);
  });
}

/** Makes the scrubbed bytes of one message. A byte of the original gets in only if a span explains it as harmless. */
export class MessageScrubber {
  readonly counts = { payloads: 0, chatLines: 0, unknownValues: 0, unpackableBodies: 0 };
  private readonly personal: PersonalFields;
  /** Those of the latest message's spans, since the next mostly has the same fields. */
  private readonly rules: Rule[] = [];
  /** Present when payloads are kept. */
  private readonly mentions: Mentions | undefined;

  /** To keep payloads, `identities` must already know everyone whom the capture names. */
  constructor(
    private readonly identities: Identities,
    { keepsPayloads = false } = {},
  ) {
    this.personal = new PersonalFields(identities, this.counts);
    this.mentions = keepsPayloads ? new Mentions(identities) : undefined;
  }

  scrub(message: Message): ScrubbedMessage {
    const copies = new Copies(message.source);
    const bytes = copies.root;
    // A protocol with secrets, decoded as something else, has no fields to say where they are.
    if (message.masksPayloads) return { bytes, ranges: [] };
    const spans = trustedSpans(message);
    const by = new Sorted();
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index] as Span;
      const rule = this.ruleAt(index, span.traits);
      by.add(span, rule, treatmentOf(span, rule, message.payload));
    }
    if (by.covered >= bytes.length && !by.hasUnpacked) fillBytes(bytes, 0, 0, bytes.length);
    else clearAllButGaps(by, message.source, copies);
    // Where spans overlap, the later wins: values over the syntax around them, a layout's numbers over the payload
    // that they lie in, and an emptied object over its members' names.
    for (const span of by.syntax) this.keep(span, copies.of(span.source));
    for (const span of by.payload) this.payload(span, copies.of(span.source));
    for (const span of by.keep) this.keep(span, copies.of(span.source));
    for (const span of by.unknownNames) this.blankName(span, copies.of(span.source));
    for (const span of by.blank) this.blank(span, copies.of(span.source));
    const isInDosbox = message.ends !== message.direction && message.ends.flow.transport === 'ipx';
    for (const span of by.replace) this.personal.replace(span, copies.of(span.source), isInDosbox);
    if (copies.unpacked) for (const source of [...copies.unpacked.keys()].reverse()) this.repack(source, copies);
    for (const span of by.checksums) updateChecksum(span, copies.of(span.source));
    return { bytes, ranges: message.sharesItsBytes ? extentsOf(spans) : [[0, bytes.length]] };
  }

  private ruleAt(index: number, traits: Traits): Rule {
    if (this.rules[index]?.traits !== traits) this.rules[index] = new Rule(traits);
    return this.rules[index] as Rule;
  }

  private keep(span: Span, into: Buffer): void {
    const { source, start, end, traits, value } = span;
    copyBytes(source.bytes, start, end, into);
    if (typeof value !== 'string') return;
    if (traits.kind === 'text') blankAfterText(span, into);
    // Text of no fixed size, such as an error or a URL, may quote an address.
    if (traits.size === undefined && (traits.kind === 'text' || traits.kind === 'json'))
      replaceAddresses(into.subarray(start, end), into.subarray(start, end), this.identities);
  }

  private payload(span: Span, into: Buffer): void {
    const { source, start, end, traits } = span;
    if (traits.privacy === 'payload' && end > start) this.counts.payloads++;
    if (!this.mentions) {
      blankPayload(span, into);
      return;
    }
    copyBytes(source.bytes, start, end, into);
    this.mentions.replaceIn(span, into);
    if (traits.kind === 'text') blankAfterText(span, into);
  }

  private blankName(span: Span, into: Buffer): void {
    const [start, end] = span.traits.unknownName as Extent;
    if (span.traits.privacy === 'payload' && this.mentions)
      this.mentions.replaceIn({ ...span, start, end, value: '' }, into);
    else into.fill(FILLER, start, end);
  }

  private blank(span: Span, into: Buffer): void {
    const { privacy } = span.traits;
    if (privacy !== 'padding' && privacy !== 'carried') this.counts.unknownValues++;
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
  let spans = ownSpans(message, hasBytes);
  if (message.layers.some(isMisfit)) {
    const misread = new Set(message.layers.filter(isMisfit).flatMap((layer) => layer.spans));
    spans = spans.filter((span) => !misread.has(span) || treatmentOf(span, new Rule(span.traits), span) !== 'keep');
  }
  if (message.missing === 0) return spans;
  return spans.map((span) => ({ ...span, end: Math.min(span.end, span.source.bytes.length) }));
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
function updateChecksum({ traits, source, start }: Span, edited: Buffer): void {
  const checksum = traits.checksum as NonNullable<Traits['checksum']>;
  edited[start] = (source.bytes[start] as number) + checksum(edited, start) - checksum(source.bytes, start);
}
