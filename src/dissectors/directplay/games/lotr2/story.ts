import type { Story } from '../../../../analysis/story.js';
import { counted } from '../../../../core/text.js';
import { TOLD_ONCE } from '../../story.js';
import type { Lotr2Model } from './model.js';

export function narrateLotr2(model: Lotr2Model, story: Story): void {
  model.on('order', (order, { session, from, frame }) => {
    if (order.type === 'TICK') {
      story.tell(frame, 'the game clocks run', { recurring: true, routine: true });
      return;
    }
    // The game also issues END_TURN twice.
    const tell = (text: string, routine = false): void => story.tell(frame, text, { ...TOLD_ONCE, routine });
    const { turnsPlayed } = model.progressOf(session);
    if (order.type === 'JOIN') tell(`${from.label} enters the lobby`);
    else if (order.type === 'CHOOSE_SHIELD') tell(`${from.label} chooses shield ${order.shield}`, true);
    else if (order.type === 'CHAT') tell(`${from.label}: ${order.text}`);
    else if (order.type === 'LETTER') tell(`${from.label} sends a letter: ${order.text}`);
    else if (order.type === 'END_TURN') tell(`${from.label} ends turn ${turnsPlayed + 1}`, true);
    else if (order.type === 'LEAVE') tell(`${from.label} leaves the game`);
    else if (order.type === 'BATTLE_SETUP') tell(`${from.label} sets up a single battle`);
    else if (order.type === 'PAUSE') tell(`${from.label} ${order.paused ? 'pauses the game' : 'lets the game run'}`);
    else if (order.type === 'BATTLE_ORDER') tell(`${from.label} gives battle order ${order.order_number}`, true);
    else if (order.type === 'START_GAME') {
      const players = session.hasPlayerList ? session.playersPresent : session.machines.length;
      tell(`${from.label} starts the game, with ${counted(players, 'player')}`);
    } else if (order.type === 'TURN_RESULT') {
      tell(order.proceed ? `turn ${turnsPlayed} is over` : `turn ${turnsPlayed + 1} is played again`);
    }
  });
}
