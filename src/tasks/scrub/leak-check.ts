import type { Message } from '../../core/message.js';
import type { Packet } from '../../core/packet.js';
import type { Identities } from './identities/identities.js';
import { SpellingSearch } from './identities/spelling-search.js';
import { spellingsOf } from './identities/spellings.js';

/** A short secret or a plain word may also be a header's bytes or a member's name, by chance. */
const isUnmistakable = (secret: Buffer): boolean =>
  secret.length >= 8 && !/^[a-z\0-]+$/i.test(secret.toString('latin1'));

/** Looks for the original secrets in the result: in its raw packets, and in its messages once joined and unpacked. */
export class LeakCheck {
  /** The first frame that still holds one. */
  leakingFrame: number | undefined;
  private readonly secrets: SpellingSearch;

  constructor(identities: Identities) {
    const secrets = [...spellingsOf(identities)].filter(({ isSecret }) => isSecret);
    // In a capture that was scrubbed before, one secret may be another's stand-in.
    const standIns = new Set(secrets.map(({ standIn }) => standIn.toString('latin1')));
    this.secrets = new SpellingSearch(
      secrets.filter(({ original }) => isUnmistakable(original) && !standIns.has(original.toString('latin1'))),
    );
  }

  packet({ number, bytes }: Packet): void {
    this.search(bytes, number);
  }

  message({ frame, source, layers, mayHoldSecrets }: Message): void {
    if (!mayHoldSecrets || this.secrets.isEmpty) return;
    this.search(source.bytes, frame.number);
    for (const { fields } of layers) this.search(Buffer.from(JSON.stringify(fields)), frame.number);
  }

  private search(bytes: Buffer, frame: number): void {
    if (!this.secrets.isEmpty && !this.secrets.find(bytes).next().done) this.leakingFrame ??= frame;
  }
}
