import { counted, spoken } from '../../../../../core/text.js';
import type { Session } from '../../../wire/session.js';
import { nameInSlot } from './names.js';
import type { Body } from './opcodes.js';

const GOODS: Readonly<Record<number, string>> = { 1: 'grain', 2: 'cattle' };

export function describeMessage(m: Body, session: Session, from: number, to: number): string {
  switch (m.type) {
    case 'TICK':
      return `${nameInSlot(session, m.slot)} is at tick ${m.tick}`;
    case 'JOIN':
      return `${session.nameOf(from)} joins`;
    case 'WELCOME':
      return `${session.nameOf(from)} welcomes ${session.nameOf(to)} to slot ${m.assigned_slot}`;
    case 'ROSTER':
      return `roster: ${m.players.map(({ name, human }) => `${name.trim()}${human ? '' : ' (computer)'}`).join(', ')}`;
    case 'ROSTER_HEARTBEAT':
      return `lobby heartbeat, ${counted(m.player_count, 'player')}`;
    case 'START_GAME':
      return 'the host starts the game';
    case 'CHOOSE_SHIELD':
      return `${nameInSlot(session, m.slot)} asks for shield ${m.shield}`;
    case 'SHIELD_GRANTED':
      return `${session.nameOf(to)} gets shield ${m.shield}`;
    case 'CHAT':
      return `${nameInSlot(session, m.slot)}: ${m.text}`;
    case 'GAME_OPTIONS':
      return `game options: ${counted(m.options.nobles + 2, 'lord')}, difficulty ${m.options.difficulty}, ${counted(m.player_count, 'player')}`;
    case 'GAME_TYPE':
      return `game type: ${m.game_type === 0 ? 'the full game' : 'a single battle'}`;
    case 'MAP_CHOICE':
      return `the host chooses map ${m.map}`;
    case 'LAG_PROBE':
      return `lag probe, due at tick ${m.due_tick}`;
    case 'END_TURN':
      return `${nameInSlot(session, m.slot)} ends the turn (season ${m.season})`;
    case 'TURN_SYNC':
      return `the host asks for state hashes at tick ${m.due_tick}`;
    case 'TURN_HASH':
    case 'STATE_HASH':
      return `${nameInSlot(session, m.slot)} has state ${m.state_hash} at tick ${m.tick}`;
    case 'TURN_RESULT':
      return m.proceed ? 'the next turn begins' : 'the host has the turn replayed';
    case 'SET_TAX':
      return `${session.nameOf(from)} sets the tax in county ${m.county} to ${m.rate}`;
    case 'TRADE':
      return `${nameInSlot(session, m.slot)} ${m.quantity < 0 ? 'sells' : 'buys'} ${Math.abs(m.quantity)} ${GOODS[m.good] ?? `of good ${m.good}`} in county ${m.county}`;
    case 'LETTER':
      return `${nameInSlot(session, m.slot)} writes to ${nameInSlot(session, m.to_slot)}${m.gold ? `, with ${m.gold} gold` : ''}: ${m.text}`;
    case 'PAUSE':
      return `${session.nameOf(from)} ${m.paused ? 'pauses the game' : 'lets the game run'}`;
    case 'BATTLE_SETUP_REQUEST':
      return `${session.nameOf(from)} asks for the battle's set-up`;
    case 'BATTLE_SETUP':
      return `${session.nameOf(from)} sends the battle's set-up`;
    case 'BATTLE_ARMY':
      return `${nameInSlot(session, m.slot)} has army ${m.army} in the battle`;
    case 'BATTLE_ORDER':
      return `${nameInSlot(session, m.slot)} gives battle order ${m.order_number}, at (${m.x}, ${m.y})`;
    case 'LEAVE':
      return `${nameInSlot(session, m.slot)} leaves`;
    case 'UNKNOWN':
      return `${session.nameOf(from)}: unknown opcode ${m.opcode}`;
    default:
      return `${session.nameOf(from)}: ${spoken(m.type)}${'county' in m ? ` in county ${m.county}` : ''}${'army' in m ? `, army ${m.army}` : ''}`;
  }
}
