import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { EVERYONE } from '../../../wire/session.js';
import type { Lotr2Model } from '../model.js';
import { onFrame } from './watching.js';

/** Checks both player ids of each frame against the players that were announced. */
export function watchAddressing(model: Lotr2Model, evidence: Evidence): void {
  onFrame(model, ({ session, sender, from, to, bytes, frame }) => {
    const owner = session.announcedPlayer(from)?.machine;
    if (!session.hasPlayerList) evidence.setAside(frame, 'the list of players was not captured', false);
    else if (session.isGroup(to)) evidence.check(false, frame, `a frame goes to ${session.nameOf(to)}`);
    else if (!owner || (to !== EVERYONE && !session.announcedPlayer(to)))
      evidence.setAside(frame, 'the capture does not show that player being created', true);
    // Behind a NAT, a player is announced at an address that never appears, or that another has too.
    else if (owner !== sender && (!owner.isHeard || owner.address === sender.address))
      evidence.setAside(frame, "the capture does not show which machine is that player's", true);
    else
      evidence
        .check(owner === sender, frame, () => `${sender.label} sends as player ${from}`)
        .count(frame, bytes[0] ?? 0, to === EVERYONE ? 'everyone' : 'one player');
  });
}
