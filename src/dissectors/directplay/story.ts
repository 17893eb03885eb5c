import type { Story } from '../../analysis/story.js';
import { counted } from '../../core/text.js';
import type { DirectPlayModel } from './model/model.js';

const STEPS: Readonly<Record<string, string>> = {
  ENUM_SESSIONS_REPLY: 'finding the session',
  SUPER_ENUM_PLAYERS_REPLY: 'joining the session',
  ENUM_PLAYERS_REPLY: 'joining the session',
  CREATE_PLAYER: 'creating a player',
  PING_REPLY: 'pings over UDP',
};
/** The game issues END_TURN twice, and sends to each machine in turn. */
const ECHO_SECONDS = 1;

export function narrateDirectPlay(directPlay: DirectPlayModel, story: Story): void {
  directPlay.on('message', (m, game, message) => {
    const { frame, direction } = message;
    const protocol = message.builtIn?.key;
    const step = STEPS[m.type];
    if (step) story.worked(`DirectPlay: ${step}`, frame);
    if (protocol === 'lotr2') return;
    const [sender, receiver] = [game.machine(direction.src).label, game.machine(direction.dst).label];
    const once = { echoesFor: ECHO_SECONDS };
    if (m.type === 'ENUM_SESSIONS_REPLY')
      story.tell(frame, `${sender} offers ${game.label} to ${receiver}`, { recurring: true });
    else if (m.type === 'ADD_FORWARD_REQUEST') story.tell(frame, `${sender} joins ${game.label}`);
    else if (m.type === 'I_AM_NAME_SERVER') story.tell(frame, `${sender} takes over as host`, once);
    else if (m.type === 'CHAT') story.tell(frame, `${sender}: ${m.text}`, once);
    else if (m.type === 'PLAYER_MESSAGE')
      story.tell(frame, `${sender} sends game data to ${receiver}`, { recurring: true, routine: true });
    else if (m.type === 'DELETE_PLAYER' && game.players.get(m.player_id)?.isSystem !== true) {
      story.tell(frame, `${game.machineOf(m.player_id)?.label ?? `player ${m.player_id}`} leaves ${game.label}`, once);
    }
  });

  directPlay.on('order', (order, game, { label }, frame) => {
    const tell = (text: string, routine = false): void => story.tell(frame, text, { echoesFor: ECHO_SECONDS, routine });
    if (order.type === 'TICK') story.tell(frame, 'the game clocks run', { recurring: true, routine: true });
    else if (order.type === 'JOIN') tell(`${label} enters the lobby`);
    else if (order.type === 'WELCOME') story.worked('Lords of the Realm 2: entering the lobby', frame);
    else if (order.type === 'CHOOSE_SHIELD') tell(`${label} chooses shield ${order.shield}`, true);
    else if (order.type === 'CHAT') tell(`${label}: ${order.text}`);
    else if (order.type === 'LETTER') tell(`${label} sends a letter: ${order.text}`);
    else if (order.type === 'END_TURN') tell(`${label} ends turn ${game.turns + 1}`, true);
    else if (order.type === 'LEAVE') tell(`${label} leaves the game`);
    else if (order.type === 'START_GAME') {
      tell(`${label} starts the game, with ${counted(game.machines.size, 'player')}`);
      story.worked('Lords of the Realm 2: starting the game', frame);
    } else if (order.type === 'TURN_RESULT') {
      tell(order.proceed ? `turn ${game.turns} is over` : `turn ${game.turns + 1} is played again`);
      if (order.proceed) story.worked('Lords of the Realm 2: finishing a turn in agreement', frame);
    }
  });

  directPlay.on('ended', (game) => {
    const title = game.isLotr2 ? 'Lords of the Realm 2' : game.applicationGuid;
    for (const { address, label, playerId } of game.machines.values()) {
      const player = story.player(`${game.number} ${address}`, {
        name: label,
        address,
        id: playerId?.toString(),
        game: title,
      });
      story.enter(player, `${game.number}`, { kind: 'session', name: game.name ?? game.label, game: title });
    }
  });
}
