import type { DplayMessage } from '../wire/layers.js';
import { SYSTEM_PLAYER } from '../wire/structures.js';

/** The steps of a diagnosis that a join goes through, in order. */
export const JOIN_STAGES = ['join', 'player', 'lobby'] as const;
export type JoinStage = (typeof JOIN_STAGES)[number];

/** One message of a machine's join. */
export interface JoinStep {
  readonly name: string;
  /** The machine reaches it by receiving a message, not by sending one. */
  readonly isReceived?: boolean;
  readonly completes?: JoinStage;
  /** Where another message is due at once. `ifLast` says what failed to follow, and completes "it …". */
  readonly awaits?: { readonly step: JoinStage; readonly ifLast: string };
}

const ID_UNANSWERED = 'asked the host for a player id, and got no answer';

/** DirectPlay's part of a join, in order. A game may add steps of its own. */
export const JOIN = {
  offered: { name: 'session offered', isReceived: true },
  idRequested: { name: 'id requested', awaits: { step: 'join', ifLast: ID_UNANSWERED } },
  idGranted: {
    name: 'id granted',
    isReceived: true,
    awaits: { step: 'join', ifLast: 'was granted a player id, and never asked to join' },
  },
  requested: {
    name: 'join requested',
    awaits: { step: 'join', ifLast: 'asked to join, and the host never sent the list of players' },
  },
  // DirectPlay's join is complete here. The game may create its player much later, or never.
  listed: { name: 'player list', isReceived: true, completes: 'join' },
  playerIdRequested: {
    name: 'player id requested',
    completes: 'join',
    awaits: { step: 'player', ifLast: ID_UNANSWERED },
  },
  playerIdGranted: { name: 'player id granted', isReceived: true },
  playerCreated: { name: 'player created', completes: 'player' },
} as const satisfies Record<string, JoinStep>;

/** A grant does not say what it is for, so `receiverAwaits` does. */
export function joinStepOf(dplay: DplayMessage, receiverAwaits: JoinStage | undefined): JoinStep | undefined {
  switch (dplay.type) {
    case 'ENUM_SESSIONS_REPLY':
      return JOIN.offered;
    case 'REQUEST_PLAYER_ID':
      return dplay.flags & SYSTEM_PLAYER ? JOIN.idRequested : JOIN.playerIdRequested;
    case 'REQUEST_PLAYER_REPLY':
      if (dplay.result !== 0) return undefined;
      return receiverAwaits === 'join' ? JOIN.idGranted : JOIN.playerIdGranted;
    case 'ADD_FORWARD_REQUEST':
      return JOIN.requested;
    case 'ENUM_PLAYERS_REPLY':
    case 'SUPER_ENUM_PLAYERS_REPLY':
      return JOIN.listed;
    case 'CREATE_PLAYER':
      return JOIN.playerCreated;
    default:
      return undefined;
  }
}
