import { type Fields, REDACTED } from '../core/field.js';
import type { Layer, Message, Range, Span } from '../core/message.js';
import { counted } from '../core/text.js';
import { type Definition, UNREAD } from './definition.js';
import { Probe, tryToFill } from './probe.js';
import type { UserTraits } from './types.js';

/** Masks a value that was read in the clear, so that a masked number could still give a size or choose a case. */
function concealed(span: Span, showSecrets: boolean): Span {
  const { name, traits } = span;
  const privacy = traits.privacy === 'secret' ? 'secret' : 'unknown';
  if (showSecrets) return { ...span, traits: { ...traits, privacy } };
  const owner = span.owner as Fields;
  if (Object.hasOwn(owner, name)) owner[name] = REDACTED;
  if (traits.names) owner[`${name}_name`] = REDACTED;
  return { ...span, traits: { kind: traits.kind, privacy }, value: REDACTED };
}

/** The layout's spans say what each byte is, so the one that masks them all would only overrule them. */
function dropWholeMask({ layers }: Message, { source, start, end }: Range): void {
  for (const { spans } of layers.slice(0, -1)) {
    const index = spans.findIndex(
      (span) => span.source === source && span.start === start && span.end === end && span.traits.privacy === 'unknown',
    );
    if (index >= 0) spans.splice(index, 1);
  }
}

/**
 * Reads an unknown command's body into the innermost layer, and says whether it fits. It may hold a password, so a
 * value is shown and shared only if the layout fits and says `private: false`.
 */
export function readMaskedBody(message: Message, { layout, protocol }: Definition, body: Range): boolean {
  const { source, start, end } = body;
  const { showSecrets } = message.options;
  const layer = message.current as Layer;
  const probe = new Probe(true);
  const cursor = probe.cursorOver(source, start, end);
  const stop = tryToFill(layout, cursor, layer.fields);
  layer.isComplete = !stop;
  for (const span of probe.spans) {
    const isStructure = typeof span.value === 'object' || span.traits.choices !== undefined;
    const isShown = isStructure || (!stop && (span.traits as UserTraits).isPublic);
    const kept = isShown ? span : concealed(span, showSecrets);
    if (message.isTraced) layer.spans.push(kept);
  }
  const { at } = cursor;
  if (at < end) message.read(message.cursorOver(source, at, end), UNREAD.masked);
  if (stop) {
    // The reason may quote a number that was read.
    const why = showSecrets
      ? `stopped at byte ${at - start} of the payload: ${stop.reason}`
      : 'the layout does not fit, so every value stays masked; --show-secrets says where and why';
    message.addExpert(protocol.experts.partial_fit, why, 'unread');
    return false;
  }
  if (at < end)
    message.addExpert(protocol.experts.trailing_bytes, `${counted(end - at, 'byte')} after the last field`, 'unread');
  dropWholeMask(message, body);
  message.payload = probe.payload ?? body;
  return true;
}
