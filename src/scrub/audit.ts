import type { Message } from '../core/message.js';
import type { Packet } from '../core/packet.js';
import { Finder } from './finder.js';
import type { Identities } from './identities.js';
import { base64In, regionsOf } from './regions.js';
import { spellingsOf } from './spellings.js';

/** A short secret or a plain word may also be a header's bytes or a member's name, by chance. */
const isUnmistakable = (secret: Buffer): boolean =>
  secret.length >= 8 && !/^[a-z\0-]+$/i.test(secret.toString('latin1'));

/** Looks for the original secrets in the result: in its raw packets, and in its messages once they are unpacked. */
export class Audit {
  /** The first frame that still holds one. */
  survivor: number | undefined;
  private readonly inMessages: Finder;
  private readonly inPackets: Finder;

  constructor(private readonly identities: Identities) {
    const secrets = [...spellingsOf(identities)].filter(({ isSecret }) => isSecret);
    this.inMessages = new Finder(secrets);
    this.inPackets = new Finder(secrets.filter(({ original }) => isUnmistakable(original)));
  }

  packet({ number, bytes }: Packet): void {
    if (!this.inPackets.find(bytes).next().done) this.survivor ??= number;
  }

  message(message: Message): void {
    const holdsOne = (bytes: Buffer | undefined): boolean =>
      bytes !== undefined && !this.inMessages.find(bytes).next().done;
    const isInField = message.layers.some(({ spans }) =>
      spans.some(
        ({ traits, value }) => traits.privacy === 'secret' && this.identities.of('secrets').has(String(value)),
      ),
    );
    const isElsewhere = [...regionsOf(message)].some(
      (region) => holdsOne(region.source.bytes.subarray(region.start, region.end)) || holdsOne(base64In(region)),
    );
    if (isInField || isElsewhere) this.survivor ??= message.frame.number;
  }
}
