import {
  IN_THE_PROCESS,
  type Question,
  type Status,
  unsettleable,
  untested,
} from '../../../analysis/questions/question.js';

const ONLY_A_NAME = 'It is a name in the executable, and traffic cannot be traced to one.';

export const UNTESTED: readonly Question<unknown>[] = Object.entries({
  'shadnet.leave_room': 'The others get MEMBER_LEFT when a member leaves, and an empty room is destroyed.',
  'shadnet.disconnect': 'Losing the connection counts as leaving.',
  'shadnet.succession': 'An owner who leaves is followed by the succession list, or the first member.',
  'shadnet.restart': 'A restart of the server ends every room.',
  'shadsig.source_preferred': "A reply goes to a packet's source, not to the address written in it.",
  'shadsig.member_left': 'MEMBER_LEFT ends the link to that peer.',
  'shadsig.star': 'In a star room, only the main member takes part in handshakes.',
  'summon.states': 'A sign is advertised, prepared, claimed, delivered and consumed (summon.state follows this).',
  'summon.delete_retained': 'In an active seamless summon, delete keeps the sign unless it is forced.',
}).map(untested);

export const UNSETTLEABLE: readonly Question<unknown>[] = (
  [
    ['shadsig.dead_event', 'stated', 'The game is told when a peer is dead.', IN_THE_PROCESS],
    [
      'bbsc.account_creation',
      'stated',
      'A sign-up sends an e-mail, and creates the account with the registration key.',
      'It happens behind the service.',
    ],
    [
      'bloodborne.behavior_sync',
      'indicated',
      'The game has a module that synchronises character behaviour.',
      ONLY_A_NAME,
    ],
    [
      'bloodborne.event_sync',
      'indicated',
      'Events are synchronised by SyncEvent, SetNoNetSync and a script instruction.',
      ONLY_A_NAME,
    ],
    ['bloodborne.wander_demon', 'stated', 'Two functions send messages about wandering demons.', ONLY_A_NAME],
  ] satisfies [string, Status, string, string][]
).map(unsettleable);
