import type { Privacy, Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { percentDecode } from '../../../core/percent.js';
import type { HttpDeclaration } from './declaration.js';
import { Parts } from './parts.js';
import type { Target } from './router.js';
import { HOST, merged, type Vocabulary, vocabulary, words } from './vocabulary.js';

const USUAL_WORDS = words('v1 v2 api oauth token index.html favicon.ico *');
const USUAL_PARTS_AFTER = vocabulary(['token', () => 'secret']);

/** Through a proxy the target is a whole URL, whose first three parts are the scheme, nothing and the host. */
const URL_PARTS = 3;

const traitsOf = (privacy: Privacy | undefined): Traits => ({ kind: 'text', privacy, encoding: 'url' });

/** Judges the parts of a path, which may be names or tokens. */
export class PathRules {
  private readonly words: ReadonlySet<string>;
  private readonly partsAfter: Vocabulary;

  constructor(declarations: readonly HttpDeclaration[]) {
    this.words = new Set([
      ...USUAL_WORDS,
      ...declarations.flatMap(({ pathWords = [], pages = {} }) => [...pathWords, ...Object.keys(pages)]),
    ]);
    this.partsAfter = merged(USUAL_PARTS_AFTER, ...declarations.map(({ pathPartsAfter }) => pathPartsAfter));
  }

  /** The path with each part masked that is not known to be harmless. */
  shown(message: Message, path: string, target: Target): string {
    const parts = path.split('/');
    return this.privaciesOf(parts, target)
      .map((privacy, index) => message.guard(parts[index], traitsOf(privacy)))
      .join('/');
  }

  /** Records the range of each part of a request's path that is not harmless. */
  trace(message: Message, range: Range, target: Target): void {
    if (!message.isTraced) return;
    const { source, start, end } = range;
    const sent = source.bytes.toString('latin1', start, end).split('/');
    const parts = sent.map((part) => Buffer.from(part, 'latin1').toString());
    const traced = new Parts(message, range);
    let at = start;
    this.privaciesOf(parts, target).forEach((privacy, index) => {
      const partEnd = at + (sent[index]?.length ?? 0);
      if (privacy !== 'harmless')
        traced.add('path_part', traitsOf(privacy), at, partEnd, percentDecode(parts[index] ?? ''));
      at = partEnd + 1;
    });
  }

  private privaciesOf(parts: readonly string[], { service, route }: Target): Privacy[] {
    const isUrl = /^https?:$/.test(parts[0] ?? '') && parts[1] === '';
    const pattern = route?.path.split('/') ?? [];
    return parts.map((part, index) => {
      if (part === '' || (isUrl && index === 0)) return 'harmless';
      if (isUrl && index < URL_PARTS) return HOST(part) ?? 'unknown';
      const expected = pattern[index - parts.length + pattern.length];
      if (part === expected) return 'harmless';
      const rule = expected ? service?.parameters?.get(expected) : this.partsAfter.get(parts[index - 1] ?? '');
      const privacy = rule?.(percentDecode(part));
      if (privacy === 'secret' || (privacy && expected)) return privacy;
      // Outside a known service, the part before proves nothing: other programs have /users/… too.
      return this.words.has(part) ? 'harmless' : (service && privacy) || 'unknown';
    });
  }
}
