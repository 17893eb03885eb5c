import { isUtf8 } from '#platform';
import { REDACTED } from '../../core/field.js';
import { shortened } from '../../core/text.js';

const SHOWN_BYTES = 12;
const LONGEST_TEXT = 64;

/** The start of an opaque payload, given in hex, for a one-line description. */
export function preview(hex: string | undefined): string {
  if (!hex || hex === REDACTED) return '';
  return hex.length <= 2 * SHOWN_BYTES ? `: ${hex}` : `: ${hex.slice(0, 2 * SHOWN_BYTES)}…`;
}

/** As `preview`, but in quotes where the payload is plain text, as a lobby's often is. */
export function previewText(hex: string | undefined): string {
  if (!hex || hex.length < 6 || hex.length > 8 * LONGEST_TEXT) return preview(hex);
  const bytes = Buffer.from(hex, 'hex');
  const isText = bytes.length > 0 && isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 && byte !== 0x7f);
  return isText ? `: "${shortened(bytes.toString(), LONGEST_TEXT)}"` : preview(hex);
}
