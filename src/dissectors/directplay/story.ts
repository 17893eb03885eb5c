import type { Story } from '../../analysis/story.js';
import type { Member } from './model/member.js';
import type { DirectPlayModel, SessionMessage } from './model/model.js';
import { DPLAY } from './wire/layers.js';

/** A message for everyone goes to each machine in turn, and is one event. */
export const TOLD_ONCE = { echoesFor: 1 };

function deletion({ session, history, from, receiver, to }: SessionMessage, id: number): string | undefined {
  const player = session.announcedPlayer(id);
  if (player?.isSystem) return undefined;
  if (player?.machine === receiver) return `${from.label} removes ${to.label} from ${history.label}`;
  const owner = player?.machine && history.byMachine.get(player.machine);
  // To a third machine, a host passes on a leave and a removal alike.
  if (owner && owner !== from) return `${from.label} announces that ${owner.label} is gone from ${history.label}`;
  return `${owner?.label ?? `player ${id}`} leaves ${history.label}`;
}

export function narrateDirectPlay(model: DirectPlayModel, story: Story): void {
  const asking = new WeakSet<Member>();
  model.on('message', (seen) => {
    const { dplay, message, frame, history, from, to } = seen;
    // A game tells its own messages.
    if (message.builtIn?.key !== DPLAY.key) return;
    if (dplay.type === 'PLAYER_MESSAGE')
      story.tell(frame, `${from.label} sends game data to ${to.label}`, { recurring: true, routine: true });
    else if (dplay.type === 'ENUM_SESSIONS_REPLY')
      story.tell(frame, `${from.label} offers ${history.label} to ${to.label}`, { recurring: true });
    else if (dplay.type === 'ADD_FORWARD_REQUEST') {
      asking.add(from);
      story.tell(frame, `${from.label} asks to join ${history.label}`);
    } else if (dplay.type === 'SUPER_ENUM_PLAYERS_REPLY' || dplay.type === 'ENUM_PLAYERS_REPLY') {
      if (asking.delete(to)) story.tell(frame, `${to.label} joins ${history.label}`);
    } else if (dplay.type === 'I_AM_NAME_SERVER') story.tell(frame, `${from.label} takes over as host`, TOLD_ONCE);
    else if (dplay.type === 'CHAT') story.tell(frame, `${from.label}: ${dplay.text}`, TOLD_ONCE);
    else if (dplay.type === 'YOU_ARE_DEAD')
      story.tell(frame, `${from.label} throws ${to.label} out of ${history.label}`);
    else if (dplay.type === 'ADD_PLAYER_TO_GROUP' || dplay.type === 'DELETE_PLAYER_FROM_GROUP')
      story.tell(frame, message.info, { ...TOLD_ONCE, routine: true });
    else if (dplay.type === 'DELETE_PLAYER') {
      const text = deletion(seen, dplay.player_id);
      if (text) story.tell(frame, text, TOLD_ONCE);
    }
  });

  model.searches.on('ended', ({ address, targets }) => {
    for (const [target, { searches, carrier }] of targets)
      story.tell(searches.first, `${address} looks for games ${carrier === 'ip' ? `at ${target}` : 'over IPX'}`, {
        routine: true,
      });
  });

  model.on('ended', ({ session, members, number, label, original }) => {
    const game = session.game?.title ?? session.applicationGuid;
    for (const { person, machine, takesPart } of members) {
      if (!takesPart) continue;
      const address = person.address === machine.location ? machine.address : undefined;
      const told = story.player(person.label, { name: person.label, address, id: person.id, game });
      story.enter(told, `${original?.number ?? number}`, { kind: 'session', name: session.name ?? label, game });
    }
  });
}
