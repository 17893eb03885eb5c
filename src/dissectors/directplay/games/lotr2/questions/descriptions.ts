import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { nothingMissed, type Premise, provided } from '../../../../../analysis/questions/premises.js';
import type { Frame } from '../../../../../core/flow.js';
import { descriptionIn } from '../../../wire/commands.js';
import type { Session } from '../../../wire/session.js';
import type { Description } from '../../../wire/structures.js';
import { isLotr2, type Lotr2Model } from '../model.js';
import { onMessage } from './watching.js';

/** NEW_PLAYERS_DISABLED and JOIN_DISABLED, which no session starts with. */
const CLOSED = 0x21;

/** The game may change a description, so only a session's first is judged. `isOriginal` fails if it may be a change. */
export function onFirstDescription(
  model: Lotr2Model,
  judge: (description: Description, frame: Frame, isOriginal: Premise) => void,
): void {
  const judged = new WeakSet<Session>();
  onMessage(model, ({ dplay, session, frame }) => {
    const description = descriptionIn(dplay);
    if (!description || judged.has(session)) return;
    judged.add(session);
    const isOpen = (dplay.type === 'ENUM_SESSIONS_REPLY' || 'players' in dplay) && !(description.flags & CLOSED);
    judge(
      description,
      frame,
      provided(() => isOpen, 'the description may have been changed before the capture shows it'),
    );
  });
}

/** Checks that a joiner ends up in a session that it was offered, even if the later GUID is another game's. */
export function watchGuids(model: Lotr2Model, evidence: Evidence): void {
  const offered = model.tables.create<string, true>();
  const latestOffers = model.tables.create<string, Frame>();
  model.directPlay.on('message', ({ dplay, message, history, session, sender, receiver, frame }) => {
    const description = descriptionIn(dplay);
    if (!description || history.original) return;
    const { application_guid, instance_guid } = description;
    const pair = `${sender.address} ${receiver.address}`;
    const offer = `${pair} ${application_guid} ${instance_guid}`;
    if (dplay.type === 'ENUM_SESSIONS_REPLY') {
      offered.set(offer, true);
      if (isLotr2(session)) latestOffers.set(pair, frame);
    }
    const latest = latestOffers.get(pair);
    const isStray = latest !== undefined && 'players' in dplay && !offered.get(offer);
    if (!isStray && !isLotr2(session)) return;
    const premises = isStray ? [nothingMissed(message.ends, latest, frame)] : [];
    evidence
      .check(!isStray, frame, 'the GUIDs changed between the offer and the join', ...premises)
      .count(frame, application_guid, instance_guid);
  });
}
