import type { Story } from '../../analysis/story.js';
import type { DirectPlayModel } from './model/model.js';
import { DPLAY, type DplayMessage } from './wire/layers.js';

const WORKING_STEPS: Partial<Record<DplayMessage['type'], string>> = {
  ENUM_SESSIONS_REPLY: 'finding the session',
  SUPER_ENUM_PLAYERS_REPLY: 'joining the session',
  ENUM_PLAYERS_REPLY: 'joining the session',
  CREATE_PLAYER: 'creating a player',
  PING_REPLY: 'pings over UDP',
};
/** A message for everyone goes to each machine in turn, and is one event. */
export const TOLD_ONCE = { echoesFor: 1 };

export function narrateDirectPlay(model: DirectPlayModel, story: Story): void {
  model.on('message', ({ dplay, message, frame, history, session, sender: { label: sender }, receiver }) => {
    // A game tells its own messages.
    if (message.builtIn?.key !== DPLAY.key) return;
    const step = WORKING_STEPS[dplay.type];
    if (step) story.worked(`DirectPlay: ${step}`, frame);
    if (dplay.type === 'ENUM_SESSIONS_REPLY')
      story.tell(frame, `${sender} offers ${history.label} to ${receiver.label}`, { recurring: true });
    else if (dplay.type === 'ADD_FORWARD_REQUEST') story.tell(frame, `${sender} joins ${history.label}`);
    else if (dplay.type === 'I_AM_NAME_SERVER') story.tell(frame, `${sender} takes over as host`, TOLD_ONCE);
    else if (dplay.type === 'CHAT') story.tell(frame, `${sender}: ${dplay.text}`, TOLD_ONCE);
    else if (dplay.type === 'PLAYER_MESSAGE')
      story.tell(frame, `${sender} sends game data to ${receiver.label}`, { recurring: true, routine: true });
    else if (dplay.type === 'ADD_PLAYER_TO_GROUP' || dplay.type === 'DELETE_PLAYER_FROM_GROUP')
      story.tell(frame, message.info, { ...TOLD_ONCE, routine: true });
    else if (dplay.type === 'DELETE_PLAYER') {
      const player = session.announcedPlayer(dplay.player_id);
      const leaver = player?.machine?.label ?? `player ${dplay.player_id}`;
      if (!player?.isSystem) story.tell(frame, `${leaver} leaves ${history.label}`, TOLD_ONCE);
    }
  });

  model.on('ended', ({ session, number, label, original }) => {
    const game = session.game?.title ?? session.applicationGuid;
    // Seen on both sides of a router or a proxy, players keep their ids.
    const key = `${original?.number ?? number}`;
    for (const [index, { address, label: name, players }] of session.machines.entries()) {
      const id = players.at(-1)?.id.toString();
      const told = story.player(id ? `${key} ${id} ${name}` : `${number} #${index}`, { name, address, id, game });
      story.enter(told, key, { kind: 'session', name: session.name ?? label, game });
    }
  });
}
