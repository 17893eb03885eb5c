import type { Kind } from '../../core/field.js';
import type { Range, Span } from '../../core/message.js';

/**
 * What becomes of a span's bytes, in the order in which it is done. Where spans overlap the later wins:
 * `syntax` keeps what lies around narrower values, a layout's numbers show through the payload that they lie in,
 * and an address is replaced though it is also a number.
 */
export const TREATMENTS = ['syntax', 'payload', 'keep', 'blank', 'replace'] as const;
export type Treatment = (typeof TREATMENTS)[number];

const NUMBERS: ReadonlySet<Kind> = new Set(['integer', 'int64', 'float', 'boolean']);

export const isContainer = ({ value }: Span): boolean => typeof value === 'object' && value !== null;

const isWithin = (span: Span, range: Range | undefined): boolean =>
  range?.source === span.source && span.start >= range.start && span.end <= range.end;

/** Undefined for a container that leaves it to its members. `payload` is the game's own part of the message. */
export function treatmentOf(span: Span, payload: Range | undefined): Treatment | undefined {
  const { kind, privacy } = span.traits;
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
      if (kind === 'ip' || kind === 'mac') return isContainer(span) ? undefined : 'replace';
      return isWithin(span, payload) && !isContainer(span) ? 'keep' : 'syntax';
    case undefined:
      if (isContainer(span)) return undefined;
      if (NUMBERS.has(kind) || typeof span.value === 'boolean' || span.value === null) return 'keep';
      if (kind === 'ip' || kind === 'mac' || kind === 'guid') return 'replace';
      return isWithin(span, payload) ? 'payload' : 'blank';
  }
}
