import type { DplayMessage } from '../wire/layers.js';

/** A step of a machine's join. */
export interface JoinStep {
  readonly name: string;
  /** What the machine did and what failed to follow, for a join that stops here. It completes "it …". */
  readonly ifLast?: string;
  /** The machine reaches it by receiving a message, not by sending one. */
  readonly isReceived?: boolean;
}

/** DirectPlay's part of a join, in order. A game may add steps of its own. */
export const JOIN = {
  offered: { name: 'session offered', isReceived: true },
  idRequested: { name: 'id requested', ifLast: 'asked the host for a player id, and got no answer' },
  idGranted: { name: 'id granted', ifLast: 'was granted a player id, and never asked to join', isReceived: true },
  requested: { name: 'join requested', ifLast: 'asked to join, and the host never sent the list of players' },
  // DirectPlay's join is complete here. The game may create its player much later, or never.
  listed: { name: 'player list', isReceived: true },
  playerCreated: { name: 'player created', ifLast: 'created its player, and never entered the lobby' },
} as const satisfies Record<string, JoinStep>;

export function joinStepOf(dplay: DplayMessage): JoinStep | undefined {
  switch (dplay.type) {
    case 'ENUM_SESSIONS_REPLY':
      return JOIN.offered;
    case 'REQUEST_PLAYER_ID':
      return JOIN.idRequested;
    case 'REQUEST_PLAYER_REPLY':
      return dplay.result === 0 ? JOIN.idGranted : undefined;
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
