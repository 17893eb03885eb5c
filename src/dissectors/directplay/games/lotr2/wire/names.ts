import { EVERYONE, type Session } from '../../../wire/session.js';
import { type Body, SLOTS } from './opcodes.js';

/** The game's own messages name a player by slot. */
const SLOT_NAMES = new WeakMap<Session, (string | undefined)[]>();

export const nameInSlot = (session: Session, slot: number): string => SLOT_NAMES.get(session)?.[slot] ?? `slot ${slot}`;

function learn(session: Session, player: number, slot: number | undefined, padded: string): void {
  const name = padded.trim();
  if (name === '') return;
  if (player !== EVERYONE) session.obtainPlayer(player).name = name;
  if (slot === undefined || slot > SLOTS) return;
  const names = SLOT_NAMES.get(session) ?? [];
  names[slot] = name;
  SLOT_NAMES.set(session, names);
}

/** The names that players chose are only in the game's own messages. */
export function learnNames(m: Body, session: Session, from: number): void {
  if (m.type === 'JOIN') learn(session, from, undefined, m.name);
  else if (m.type === 'WELCOME' || m.type === 'CHOOSE_SHIELD') learn(session, from, m.slot, m.name);
  else if (m.type === 'ROSTER')
    for (const { player_id, slot, name } of m.players) learn(session, player_id, slot, name);
}
