import type { StepKinds, Steps } from '../../analysis/steps.js';

const FROM_THE_START = 'start the capture before the game goes online';
const AT_BOTH = "capture all traffic on both players' machines";

export const PSP_STEPS = {
  reach_server: {
    of: 'player',
    title: 'reach the adhoc server',
    done: 'reached the adhoc server',
    capture: FROM_THE_START,
  },
  log_in: { of: 'player', title: 'log in', done: 'logged in', capture: FROM_THE_START },
  join_group: {
    of: 'player',
    title: 'join a group with another player',
    done: 'met in a group',
    capture: 'capture at the adhoc server while all players enter the same room',
  },
  open_sockets: {
    of: 'player',
    title: 'open a socket on the relay',
    done: 'opened sockets on the relay',
    capture: 'capture at the relay, from before the game goes online',
    isOptional: true,
  },
  see_lobby: {
    of: 'pair',
    title: "see each other's lobby",
    done: 'found the lobby',
    capture: `${AT_BOTH} while the lobby is open`,
    isOptional: true,
  },
  join_lobby: {
    of: 'pair',
    title: 'meet in the lobby',
    done: 'met in the lobby',
    capture: `${AT_BOTH} while the guest asks to join`,
    isOptional: true,
  },
  // Some games use only a stream, whose data counts too.
  exchange_data: {
    of: 'pair',
    title: 'exchange game data',
    done: 'exchanged game data',
    capture: `${AT_BOTH} while they start a game`,
    isPlay: true,
  },
  connect_stream: {
    of: 'pair',
    title: 'connect a stream',
    done: 'connected a stream',
    capture: `${AT_BOTH} while they start a game`,
    isOptional: true,
  },
  keep_playing: {
    of: 'player',
    title: 'keep playing',
    done: 'kept playing',
    capture: `${AT_BOTH} until the game breaks off`,
    isOptional: true,
  },
  leave: {
    of: 'player',
    title: 'leave',
    done: 'left',
    capture: 'capture until the game goes offline',
    isOptional: true,
  },
} as const satisfies StepKinds;

export type PspStepId = keyof typeof PSP_STEPS;
export type PspSteps = Steps<PspStepId>;
