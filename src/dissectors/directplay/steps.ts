import type { StepKinds } from '../../analysis/steps.js';

const ON_BOTH = 'capture on both machines at once';

export const DIRECTPLAY_STEPS = {
  register: {
    title: 'register with the IPX server',
    done: 'registered with the IPX server',
    of: 'player',
    capture: 'capture from before DOSBox connects to the server',
    isOptional: true,
  },
  search: {
    title: 'find a host',
    done: 'reached a host with a search',
    of: 'player',
    capture: 'capture on the adapter that the game uses, from before it lists the games to join',
  },
  offer: {
    title: 'see the game listed',
    done: 'got the offer of a game',
    of: 'player',
    capture: `${ON_BOTH}, from before the game lists the games to join`,
  },
  join: {
    title: 'join the session',
    done: 'joined the session',
    of: 'player',
    capture: 'capture both directions, from before the join until the game has started',
  },
  player: {
    title: 'create a player',
    done: 'joined and created a player',
    of: 'player',
    capture: 'capture both directions, from before the join until the game has started',
  },
  lobby: {
    title: "enter the game's lobby",
    done: "entered the game's lobby",
    of: 'player',
    capture: `${ON_BOTH}, from before the join`,
    isOptional: true,
  },
  connect: {
    title: 'connect to each other',
    done: 'connected to each other',
    of: 'pair',
    capture: `${ON_BOTH}, from before the second of them joins`,
    isOptional: true,
  },
  messages: {
    title: 'exchange game messages',
    done: 'exchanged game messages',
    of: 'pair',
    capture: 'capture both directions, TCP and UDP, while they play',
    isPlay: true,
  },
  udp: {
    title: 'reach each other over UDP',
    done: 'reached each other over UDP',
    of: 'pair',
    capture: `${ON_BOTH}, with UDP, for at least a minute after the join`,
    isOptional: true,
  },
  keep_playing: {
    title: 'keep playing',
    done: 'kept playing',
    of: 'pair',
    capture: `${ON_BOTH}, until the game ends or breaks off`,
  },
  leave: {
    title: 'part in good order',
    done: 'parted in good order',
    of: 'pair',
    capture: 'capture until a player has left the game',
    isOptional: true,
  },
} as const satisfies StepKinds;

export type DirectPlayStep = keyof typeof DIRECTPLAY_STEPS;
