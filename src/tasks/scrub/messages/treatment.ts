import type { Kind, Privacy, Traits } from '../../../core/field.js';
import type { Range, Span } from '../../../core/message.js';

/**
 * What becomes of a span's bytes. `syntax` is kept like `keep`, but narrower spans may lie inside it. `none` is for a
 * container that leaves it to its members.
 */
export type Treatment = 'syntax' | 'payload' | 'keep' | 'blank' | 'replace' | 'none';

const isNumber = (kind: Kind): boolean =>
  kind === 'integer' || kind === 'int64' || kind === 'float' || kind === 'boolean';

export const isContainer = ({ value }: Span): boolean => typeof value === 'object' && value !== null;

/** Bytes that a dissector marked without reading them as a field, so that they could be of any kind. */
export const isUnnamed = ({ name }: Span): boolean => String(name).startsWith('_');

const isWithin = (span: Span, range: Range | undefined): boolean =>
  range?.source === span.source && span.start >= range.start && span.end <= range.end;

/** What scrubbing asks of every span's traits. Those come in so many shapes that each read of one is slow. */
export class Rule {
  readonly kind: Kind;
  readonly privacy: Privacy | undefined;
  readonly hasUnknownName: boolean;
  readonly isChecksum: boolean;
  readonly isNumber: boolean;

  constructor(readonly traits: Traits) {
    this.kind = traits.kind;
    this.privacy = traits.privacy;
    this.hasUnknownName = traits.unknownName !== undefined;
    this.isNumber = isNumber(traits.kind);
    this.isChecksum = traits.checksum !== undefined;
  }
}

/** `payload` is the game's own part of the message. */
export function treatmentOf(span: Span, { kind, privacy, isNumber }: Rule, payload: Range | undefined): Treatment {
  if (privacy === undefined) {
    if (isContainer(span)) return 'none';
    if (isNumber || typeof span.value === 'boolean' || span.value === null) return 'keep';
    if (kind === 'ip' || kind === 'mac' || kind === 'guid') return 'replace';
    return isWithin(span, payload) ? 'payload' : 'blank';
  }
  switch (privacy) {
    case 'payload':
      return 'payload';
    case 'unknown':
    case 'carried':
    case 'padding':
      return 'blank';
    case 'secret':
    case 'email':
    case 'name':
    case 'chat':
    case 'address':
      return 'replace';
    case 'harmless':
      if (kind === 'ip' || kind === 'mac') return isContainer(span) ? 'none' : 'replace';
      return isWithin(span, payload) && !isContainer(span) ? 'keep' : 'syntax';
  }
}
