import type { Source } from './cursor.js';
import type { Privacy } from './field.js';
import type { Message, Span } from './message.js';

/** A run of a message's bytes as it may be shown. */
export interface VisibleBytes {
  readonly source: Source;
  /** The fields that are not containers, in the order in which they were read. */
  readonly leaves: readonly Span[];
  /** 1 for each byte that must not be shown. */
  readonly masked: Uint8Array;
}

const isLeaf = ({ value, start, end }: Span): boolean => end > start && (typeof value !== 'object' || value === null);

function rootOf(source: Source): Source {
  return source.unpacked ? rootOf(source.unpacked.from) : source;
}

/** Not those of a carrier such as ENet, whose header lies outside the message's bytes. */
export function ownSpans({ layers, source }: Message, isWanted?: (span: Span) => boolean): Span[] {
  const own: Span[] = [];
  for (const { spans } of layers)
    for (const span of spans)
      if ((span.source === source || rootOf(span.source) === source) && (!isWanted || isWanted(span))) own.push(span);
  return own;
}

/** Where a string's own bytes end. Games leave stale memory after the terminator. */
function textEnd({ source: { bytes }, start, end, value }: Span): number {
  const field = bytes.subarray(start, end);
  const wide = Buffer.from(String(value), 'utf16le');
  if (wide.length > 0 && field.subarray(0, wide.length).equals(wide)) return start + wide.length;
  return field.includes(0) ? start + field.indexOf(0) : end;
}

/** Zeros give nothing away, and show the structure. */
function maskStale({ source, masked }: VisibleBytes, start: number, end: number): void {
  for (let at = start; at < end; at++) if (source.bytes[at]) masked[at] = 1;
}

/** The message's bytes, then whatever was unpacked from them, each with its secrets marked. */
export function visibleBytes(message: Message): VisibleBytes[] {
  const views = new Map<Source, VisibleBytes & { leaves: Span[] }>();
  const viewOf = (source: Source): VisibleBytes & { leaves: Span[] } => {
    if (source.unpacked) viewOf(source.unpacked.from);
    const view = views.get(source) ?? { source, leaves: [], masked: new Uint8Array(source.bytes.length) };
    views.set(source, view);
    return view;
  };
  viewOf(message.source);
  const spans = ownSpans(message);
  for (const span of spans) if (isLeaf(span)) viewOf(span.source).leaves.push(span);
  if (message.options.showSecrets) return [...views.values()];

  const privacies = new Map<Span, Privacy | undefined>();
  for (const layer of message.layers)
    for (const span of layer.spans) privacies.set(span, message.privacyOf(span.traits, layer));
  const isGuarded = message.masksPayloads || message.mayHoldSecrets;
  if (isGuarded) {
    for (const { masked } of views.values()) masked.fill(1);
    for (const span of spans)
      if (isLeaf(span) || span.traits.privacy === 'harmless')
        views.get(span.source)?.masked.fill(0, span.start, span.end);
    for (const { unpacked } of views.keys())
      if (unpacked) for (const [start, end] of unpacked.ranges) viewOf(unpacked.from).masked.fill(0, start, end);
  }
  for (const span of spans) {
    const { source, traits, start, end } = span;
    const privacy = privacies.get(span);
    if (!message.conceals(privacy)) {
      if (isGuarded && traits.kind === 'text' && isLeaf(span)) maskStale(viewOf(source), textEnd(span), end);
    } else if (privacy === 'padding') maskStale(viewOf(source), start, end);
    else viewOf(source).masked.fill(1, start, end);
  }
  // Packed bytes give away whatever they unpack to.
  for (const { source, masked } of [...views.values()].reverse()) {
    if (!source.unpacked || !masked.includes(1)) continue;
    for (const [start, end] of source.unpacked.ranges) viewOf(source.unpacked.from).masked.fill(1, start, end);
  }
  return [...views.values()];
}
