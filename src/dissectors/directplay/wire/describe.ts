import { counted, spoken } from '../../../core/text.js';
import type { SystemMessage } from './commands.js';
import { resultInWords } from './results.js';
import type { Session } from './session.js';
import { SYSTEM_PLAYER } from './structures.js';

const ANY_GAME = '00000000-0000-0000-0000-000000000000';

const gameOf = ({ game, application_guid }: { game?: string | undefined; application_guid: string }): string =>
  game ?? (application_guid === ANY_GAME ? 'any game' : `game ${application_guid}`);

/** Only a search has no session. */
export function describeSystemMessage(m: SystemMessage, session: Session | undefined): string {
  const who = (player: number): string | undefined => session?.nameOf(player);
  switch (m.type) {
    case 'ENUM_SESSIONS':
      return `looks for sessions of ${gameOf(m)}`;
    case 'ENUM_SESSIONS_REPLY':
    case 'SESSION_DESC_CHANGED': {
      const { name = '', current_players, max_players } = m.session;
      const verb = m.type === 'ENUM_SESSIONS_REPLY' ? 'offers session' : 'changes the session to';
      return `${verb} "${name}" (${gameOf(m.session)}, ${current_players} of ${max_players} players)`;
    }
    case 'REQUEST_PLAYER_ID':
      return `asks for ${m.flags & SYSTEM_PLAYER ? 'a system player' : 'a player'} id`;
    case 'REQUEST_PLAYER_REPLY':
      return m.result === 0 ? `grants id ${m.player_id}` : `refuses an id: ${resultInWords(m.result)}`;
    case 'ADD_FORWARD_REQUEST':
      return `asks to join as system player ${m.player_id}`;
    case 'ADD_FORWARD_REPLY':
      return `refuses the join: ${resultInWords(m.result)}`;
    case 'AUTH_ERROR':
      return `refuses the login: ${resultInWords(m.result)}`;
    case 'ADD_FORWARD':
      return `announces a new machine, system player ${m.player_id}`;
    case 'ENUM_PLAYERS_REPLY':
    case 'SUPER_ENUM_PLAYERS_REPLY':
      return `lists ${counted(m.player_count, 'player')} and ${counted(m.group_count, 'group')} in "${m.session?.name ?? ''}"`;
    case 'CREATE_PLAYER':
    case 'CREATE_GROUP':
      return `creates ${m.type === 'CREATE_GROUP' ? 'group' : 'player'} ${m.player_id}${m.player?.short_name ? ` "${m.player.short_name}"` : ''}`;
    case 'DELETE_PLAYER':
      return `${who(m.player_id)} leaves`;
    case 'ADD_PLAYER_TO_GROUP':
      return `${who(m.player_id)} joins ${who(m.group_id)}`;
    case 'DELETE_PLAYER_FROM_GROUP':
      return `${who(m.player_id)} leaves ${who(m.group_id)}`;
    case 'DELETE_GROUP':
      return `deletes ${who(m.group_id || m.player_id)}`;
    case 'GROUP_NAME_CHANGED':
      return `group ${m.group_id} is now "${m.short_name ?? m.long_name ?? ''}"`;
    case 'PLAYER_NAME_CHANGED':
      return `player ${m.player_id} is now "${m.short_name ?? m.long_name ?? ''}"`;
    case 'PING':
    case 'PING_REPLY':
      return `${spoken(m.type)} from system player ${m.from_player}, tick ${m.tick_count}`;
    case 'CHAT':
      return `${who(m.from_player)}: ${m.text ?? ''}`;
    case 'PACKET':
    case 'PACKET2_DATA':
      return `fragment ${m.packet_index + 1} of ${m.packet_count} of a message of ${counted(m.message_size, 'byte')}`;
    case 'PACKET2_ACK':
      return `acknowledges fragment ${m.packet_index + 1}`;
    case 'I_AM_NAME_SERVER':
      return `system player ${m.player_id} takes over as host`;
    case 'YOU_ARE_DEAD':
      return 'tells the receiver to leave the session';
    case 'UNKNOWN':
      return `unknown command ${m.command}`;
    default:
      return 'player_id' in m ? `${spoken(m.type)}, id ${m.player_id}` : spoken(m.type);
  }
}
