import type { FindingKinds } from '../../../analysis/finding-kinds.js';
import type { Findings } from '../../../analysis/findings.js';

export const PLAY_FINDINGS = {
  'matching.dialect_mismatch': { rank: 'meeting', meaning: "Sony's dialect meets aemu's" },
  'matching.join_ignored': { rank: 'meeting', meaning: 'A host ignores a guest whom it has turned down before' },
  'matching.join_refused': { rank: 'meeting', meaning: 'A host turns a guest down, or its lobby is full' },
  'adhocctl.player_vanished': {
    rank: 'play',
    meaning: 'An emulator is closed or crashes during play',
  },
  'adhocctl.dropped_by_server': {
    rank: 'play',
    isSymptom: true,
    meaning: 'The server closes the connection of a group member, with no reason that shows',
  },
  'adhocctl.server_lost': { rank: 'play', meaning: 'The server stops answering a group member' },
  'relay.dropped_in_play': { rank: 'play', isSymptom: true, meaning: "The relay closes a player's socket during play" },
  'pdp.contact_lost': {
    rank: 'play',
    isSymptom: true,
    meaning: 'The packets of a player who had been playing stop, with or without the relay',
  },
  'adhocctl.traffic_stopped': {
    rank: 'play',
    isSymptom: true,
    meaning: "All of a session's traffic stops at once, with no goodbye, while the capture runs on",
  },
  'adhocctl.gone_in_play': {
    rank: 'play',
    meaning: 'A player goes in the middle of play, and the capture cannot tell a leave from a crash (a note)',
  },
  'adhocctl.server_shutdown': { rank: 'play', meaning: 'The server says that it is shutting down (a note)' },
  'matching.player_removed': { rank: 'play', meaning: 'A host removes a guest on purpose (a note)' },
  'matching.player_out': {
    rank: 'play',
    meaning: 'A host reports a guest out of the lobby, and the capture cannot tell why (a note)',
  },
  'matching.join_unanswered': { rank: 'silence', isSymptom: true, meaning: 'A JOIN gets no ACCEPT or refusal' },
  'ptp.connect_refused': { rank: 'silence', isSymptom: true, meaning: "A peer's machine refuses a stream" },
  'ptp.connect_unanswered': { rank: 'silence', isSymptom: true, meaning: "A peer's machine never answers a stream" },
  'relay.ptp_no_listener': { rank: 'silence', isSymptom: true, meaning: 'A stream connection finds nobody listening' },
  'relay.ptp_not_accepted': {
    rank: 'silence',
    isSymptom: true,
    meaning: 'The listener never accepts a stream connection',
  },
  'relay.ptp_listener_idle': {
    rank: 'silence',
    meaning: 'A player listens for a stream on the relay, and nobody connects (a note)',
  },
  'pdp.fragments_lost': {
    rank: 'loss',
    replaces: 'ip.incomplete_datagram',
    meaning: "A player's large datagrams never become whole",
  },
  'pdp.long_pause': { rank: 'loss', meaning: "A player's packets stop for seconds, and then go on" },
} as const satisfies FindingKinds;

export type PlayFindings = Findings<keyof typeof PLAY_FINDINGS>;
