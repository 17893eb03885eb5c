import type { Source } from './cursor.js';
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
export function ownSpans({ layers, source }: Message): Span[] {
  const own: Span[] = [];
  for (const { spans } of layers) for (const span of spans) if (rootOf(span.source) === source) own.push(span);
  return own;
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

  if (message.masksPayloads || (message.mayHoldSecrets && message.layers.some((layer) => !layer.isComplete))) {
    for (const { masked, leaves } of views.values()) {
      masked.fill(1);
      for (const { start, end } of leaves) masked.fill(0, start, end);
    }
  }
  for (const { source, traits, start, end } of spans) {
    if (message.conceals(traits.privacy)) viewOf(source).masked.fill(1, start, end);
  }
  // Packed bytes give away whatever they unpack to.
  for (const { source, masked } of [...views.values()].reverse()) {
    if (!source.unpacked || !masked.includes(1)) continue;
    for (const [start, end] of source.unpacked.ranges) viewOf(source.unpacked.from).masked.fill(1, start, end);
  }
  return [...views.values()];
}
