import {
  IN_THE_PROCESS,
  type Question,
  type Status,
  unsettleable,
  untested,
} from '../../../analysis/questions/question.js';

const NEEDS_A_TRIAL = 'That a game needs something shows only by running it without.';

export const UNTESTED: readonly Question<unknown>[] = Object.entries({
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
}).map(untested);

export const UNSETTLEABLE: readonly Question<unknown>[] = (
  [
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
  ] satisfies [string, Status, string, string][]
).map(unsettleable);
