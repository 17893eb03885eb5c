import type { Question, Status } from './question.js';

export interface Unsettleable extends Question {
  readonly reason: string;
}

const IN_THE_PROCESS = 'It happens inside the process.';
const NEEDS_A_TRIAL = 'That a game needs something shows only by running it without.';
const ONLY_A_NAME = 'It is a name in the executable, and traffic cannot be traced to one.';

/** Claims that no capture can settle, each with the reason. */
export const UNSETTLEABLE: readonly Unsettleable[] = (
  [
    [
      'lotr2.opcode_table',
      'needed',
      'The whole table of opcodes and their handlers.',
      'It takes the executable; a capture shows only what was played.',
    ],
    [
      'lotr2.dll_imports',
      'inferred',
      'The game imports DirectPlay 3 by ordinals 1 and 2.',
      "The wire gives the library's version, not the interface's.",
    ],
    ['lotr2.vtable', 'inferred', "DirectPlay's method offsets, and the flags given to Open.", IN_THE_PROCESS],
    [
      'lotr2.system_messages',
      'inferred',
      'What the game does for each DPSYS_* notification.',
      'The local library makes these; only lotr2.player_left and lotr2.host_migration show.',
    ],
    ['lotr2.self_echo', 'inferred', "The game ignores its own player's messages.", 'They never leave the machine.'],
    [
      'lotr2.receiver_checks',
      'inferred',
      'A wrong length or checksum is rejected.',
      'An unmodified game sends none, and a rejection is silent.',
    ],
    ['lotr2.ipx_caps', 'inferred', 'Three capability values mark a provider like IPX.', IN_THE_PROCESS],
    ['matching.api_checks', 'stated', "The library's argument limits, error codes and event numbers.", IN_THE_PROCESS],
    ['matching.local_ack', 'stated', 'PPSSPP makes up DATA_ACK events, and never raises DATA_TIMEOUT.', IN_THE_PROCESS],
    [
      'matching.thread_timing',
      'stated',
      "The library's threads loop every 10 ms, with callbacks 3 ms apart.",
      IN_THE_PROCESS,
    ],
    ['matching.callback_spacing', 'unchecked', 'Some games need their callbacks within 3 to 5 ms.', NEEDS_A_TRIAL],
    ['matching.socket_at_start', 'unchecked', 'Dissidia 012 needs the socket to be made at Start.', NEEDS_A_TRIAL],
    [
      'matching.member_order',
      'unchecked',
      'Gran Turismo and Patapon 3 need members listed host first, then as they joined.',
      NEEDS_A_TRIAL,
    ],
    [
      'matching.start_unknown_id',
      'unchecked',
      'GTA: Vice City Stories needs Start to accept an unknown id.',
      NEEDS_A_TRIAL,
    ],
    ['matching.cancel_any_state', 'unchecked', 'Soul Calibur needs CancelTarget to work in any state.', NEEDS_A_TRIAL],
    [
      'matching.hello_while_joining',
      'unchecked',
      'Super Pocket Tennis needs HELLOs to be ignored while it joins.',
      NEEDS_A_TRIAL,
    ],
    [
      'matching.rejected_peer_kept',
      'unchecked',
      'Crazy Taxi needs a rejected peer to stay until its time-out.',
      NEEDS_A_TRIAL,
    ],
    ['matching.bye_needed', 'unchecked', 'Dragon Ball Z Tag Team needs a BYE at Stop.', NEEDS_A_TRIAL],
    [
      'matching.extra_member',
      'unchecked',
      'Ys vs. Sora no Kiseki needs a client to count one member too many.',
      NEEDS_A_TRIAL,
    ],
    ['matching.savestates', 'stated', 'A savestate holds no matching context.', IN_THE_PROCESS],
    [
      'adhocctl.local_behaviour',
      'stated',
      "The built-in server's start-up, status file, warnings and threads.",
      'These are files and screen output.',
    ],
    [
      'relay.mode_choice',
      'stated',
      'How the setting and the server list choose between relay and peer to peer.',
      'It is configuration; only the outcome is on the wire.',
    ],
    [
      'relay.blocking_retry',
      'stated',
      'A blocking call is tried again every 500 µs.',
      'It is emulated time, and a retry sends nothing.',
    ],
    [
      'relay.game_tolerance',
      'stated',
      "Slow games bear the relay's delay, and fast ones suffer.",
      'It is a judgement of play.',
    ],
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
).map(([id, status, claim, reason]) => ({ id, status, claim, reason, needs: `No capture can settle it. ${reason}` }));

/** Documented behaviour that a capture could show, and that playshark has no test for. */
export const UNTESTED: readonly Question[] = Object.entries({
  'matching.aemu_unicast': 'HELLO and PING go to each member of the group, one by one.',
  'matching.aemu_members': 'ACCEPT gives the member list once; BIRTH and DEATH update it.',
  'matching.aemu_no_retry': 'Nothing is acknowledged or repeated.',
  'matching.aemu_stop': 'Stop sends each member a BYE.',
  'adhocctl.join_order':
    'A joiner gets a CONNECT for each member, then CONNECT_BSSID; each member gets one for the joiner.',
  'adhocctl.scan': "A scan lists the same game's groups.",
  'adhocctl.crosslink': 'A server may take several product codes for one game.',
  'adhocctl.loopback': 'Local instance N has the address 127.0.0.N and its own MAC.',
  'adhocctl.group_merge': 'aemu_postoffice merges the groups of Call of Duty: Roads to Victory, the lobby aside.',
  'adhocctl.upnp': 'The built-in server asks the router to map port 27312.',
  'relay.replace': 'A new connection replaces an older one with the same type and addresses.',
  'relay.pdp_drop': 'A datagram for a socket that is not open vanishes.',
  'relay.pdp_order': 'A reliable connection loses and reorders nothing.',
  'relay.ptp_close': 'The relay closes one end of a stream when the other closes.',
  'relay.strict_mode': 'A strict relay serves only members who are logged in, and only within their group.',
  'relay.reopen': 'A lost connection is opened again at its next use.',
  'relay.port_offset':
    "Players with different port offsets lose each other's traffic (playshark diagnose looks for this).",
  'relay.mode': 'The relay shares a host with the adhoc server, and a game keeps to one mode.',
  'shadnet.leave_room': 'The others get MEMBER_LEFT when a member leaves, and an empty room is destroyed.',
  'shadnet.disconnect': 'Losing the connection counts as leaving.',
  'shadnet.succession': 'An owner who leaves is followed by the succession list, or the first member.',
  'shadnet.restart': 'A restart of the server ends every room.',
  'shadsig.source_preferred': "A reply goes to a packet's source, not to the address written in it.",
  'shadsig.member_left': 'MEMBER_LEFT ends the link to that peer.',
  'shadsig.star': 'In a star room, only the main member takes part in handshakes.',
  'summon.states': 'A sign is advertised, prepared, claimed, delivered and consumed (summon.state follows this).',
  'summon.delete_retained': 'In an active seamless summon, delete keeps the sign unless it is forced.',
}).map(([id, claim]) => ({
  id,
  status: 'stated',
  claim,
  needs: 'playshark has no test for this one; try it with --given and --expect.',
}));
