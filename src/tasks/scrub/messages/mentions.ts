import type { Span } from '../../../core/message.js';
import type { Identities } from '../identities/identities.js';
import { SpellingSearch } from '../identities/spelling-search.js';
import { spellingsOf } from '../identities/spellings.js';
import { replaceAddresses } from './address-text.js';

/** What a JSON string decodes to, if it reads as base64. */
function base64In({ traits, value }: Span): Buffer | undefined {
  const text = traits.kind === 'json' && typeof value === 'string' ? value : '';
  return text.length >= 8 && /^[A-Za-z0-9+/\s]+={0,2}\s*$/.test(text) ? Buffer.from(text, 'base64') : undefined;
}

/** Replaces the capture's names, secrets and addresses inside the opaque payloads that the user has chosen to keep. */
export class Mentions {
  private readonly search: SpellingSearch;

  constructor(private readonly identities: Identities) {
    this.search = new SpellingSearch(spellingsOf(identities));
  }

  replaceIn(span: Span, copy: Buffer): void {
    const { source, start, end, traits } = span;
    const into = copy.subarray(start, end);
    this.replace(source.bytes.subarray(start, end), into, traits.kind === 'bytes');
    const decoded = base64In(span);
    if (!decoded) return;
    const edited = Buffer.from(decoded);
    this.replace(decoded, edited, true);
    // Without its padding if the original had none, and with spaces where that had escapes or line breaks.
    if (!edited.equals(decoded)) into.fill(' ').write(edited.toString('base64'));
  }

  private replace(original: Buffer, into: Buffer, isBinary: boolean): void {
    for (const [at, { standIn, isText }] of this.search.find(original)) if (isText || isBinary) standIn.copy(into, at);
    replaceAddresses(original, into, this.identities);
  }
}
