import { endpoint } from '../../../core/flow.js';
import { counted, listed, spoken } from '../../../core/text.js';
import type { Body } from './body-members.js';
import type { MessageType } from './commands.js';
import { NOTIFICATION, REQUEST, SERVER_INFO } from './header.js';
import type { ShadnetMessage } from './messages.js';

const where = (address: string | undefined, port: number | undefined): string =>
  !address ? '' : port ? ` at ${endpoint(address, port)}` : ` at ${address}, with no UDP port known`;

/** What the request asks, to follow the player's name. */
function request(type: MessageType, body: Body): string {
  switch (type) {
    case 'LOGIN':
      return `logs in${body.title_name || body.title_id ? ` to play ${body.title_name ?? body.title_id}` : ''}`;
    case 'CREATE':
      return 'registers an account';
    case 'DELETE':
      return 'deletes the account';
    case 'TERMINATE':
      return 'logs out';
    case 'CONTEXT_START':
      return 'starts matchmaking';
    case 'CONTEXT_STOP':
      return 'stops matchmaking';
    case 'CREATE_ROOM':
      return `creates a room for ${body.max_slots ?? 0}`;
    case 'SEARCH_ROOM':
      return 'searches for rooms';
    case 'JOIN_ROOM':
      return `asks to join room ${body.room_id ?? 0}`;
    case 'LEAVE_ROOM':
      return `leaves room ${body.room_id ?? 0}`;
    case 'KICKOUT_ROOM_MEMBER':
      return `kicks member ${body.target_member_id ?? 0} from room ${body.room_id ?? 0}`;
    case 'REQUEST_SIGNALING_INFOS':
      return `asks where ${body.target_npid ?? 'nobody'} is`;
    case 'SEND_ROOM_MESSAGE':
      return `writes to room ${body.room_id ?? 0}`;
    case 'RECORD_SCORE':
      return `records a score of ${body.score ?? 0} on board ${body.board_id ?? 0}`;
    default:
      return `asks: ${spoken(type)}${[
        body.npid,
        body.version,
        body.room_id && `room ${body.room_id}`,
        body.board_id && `board ${body.board_id}`,
      ]
        .filter(Boolean)
        .map((detail) => `, ${detail}`)
        .join('')}`;
  }
}

function outcome(type: MessageType, body: Body, name: string): string | undefined {
  switch (type) {
    case 'LOGIN':
      return `${name} is logged in as user ${body.user_id ?? 0}`;
    case 'CREATE_ROOM':
      return `${name} owns room ${body.room_id ?? 0}, as member ${body.member_id ?? 0}`;
    case 'JOIN_ROOM': {
      const others = body.details?.members
        ?.filter(({ member_id }) => member_id !== body.member_id)
        .map(({ npid }) => npid ?? '?');
      return `${name} is in room ${body.room_id ?? 0}, as member ${body.member_id ?? 0}${others?.length ? `, with ${listed(others)}` : ''}`;
    }
    case 'SEARCH_ROOM':
      return `found ${counted(body.rooms?.length ?? 0, 'room')}`;
    case 'REQUEST_SIGNALING_INFOS':
      return `${body.target_npid ?? 'the peer'} is${where(body.target_ip, body.target_port) || ' nowhere known'}`;
    case 'RECORD_SCORE':
      return `the score ranks ${body.rank ?? 0}`;
    default:
      return body.rank_array && `${spoken(type)}: ${counted(body.rank_array.length, 'score')}`;
  }
}

function notification(type: MessageType, body: Body): string {
  const { member, room_id = 0, event_name = 'UNKNOWN' } = body;
  switch (type) {
    case 'ROOM_EVENT':
      if (event_name === 'MEMBER_JOINED')
        return `${member?.npid ?? 'a member'} has joined room ${room_id}${where(member?.addr, member?.port)}`;
      if (event_name !== 'MEMBER_LEFT') return `room ${room_id}: ${spoken(event_name)}`;
      return `${member?.npid ?? 'a member'} ${body.event_cause_name === 'KICKOUT_ACTION' ? 'was kicked from' : 'has left'} room ${room_id}`;
    case 'ROOM_MESSAGE':
      return `${body.src_npid ?? 'a member'} wrote to room ${room_id}`;
    case 'FRIEND_STATUS':
      return `friend ${body.npid} is ${body.online ? 'online' : 'offline'}`;
    default: {
      const detail = body.npid ?? body.data_type ?? body.from_npid ?? body.message;
      return detail ? `${spoken(type)}: ${detail}` : spoken(type);
    }
  }
}

/** `name` is the player on this connection. */
export function describe(m: ShadnetMessage, name: string): string {
  const { type, body = {} } = m;
  if (m.packet_type === SERVER_INFO) return `the server greets, protocol version ${m.version}`;
  if (m.packet_type === NOTIFICATION)
    return type === 'UNKNOWN' ? `unknown notification ${m.command}` : notification(type, body);
  if (m.packet_type === REQUEST)
    return type === 'UNKNOWN' ? `${name} sends unknown command ${m.command}` : `${name} ${request(type, body)}`;
  const subject = type === 'UNKNOWN' ? `command ${m.command}` : spoken(type);
  return m.error ? `${subject} refused: ${m.error_name}` : (outcome(type, body, name) ?? `${subject}: done`);
}
