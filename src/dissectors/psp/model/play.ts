import { Endings } from './endings.js';
import { Lobbies } from './lobbies.js';
import type { PspModel } from './model.js';
import { Paths } from './paths.js';
import { Stays } from './stays.js';
import { Streams } from './streams.js';

/** What passes between players once they share a group. */
export class Play {
  readonly paths: Paths;
  readonly lobbies: Lobbies;
  readonly streams: Streams;
  readonly stays: Stays;
  readonly endings: Endings;

  constructor(readonly psp: PspModel) {
    this.paths = new Paths(psp);
    this.lobbies = new Lobbies(psp, this.paths);
    this.streams = new Streams(psp, this.paths);
    this.stays = new Stays(psp, this.paths, this.lobbies);
    this.endings = new Endings(psp, this.stays);
  }
}

const plays = new WeakMap<PspModel, Play>();

/** The story and the findings share it. The questions do not ask for it, and so do not pay for it. */
export function playOf(psp: PspModel): Play {
  const play = plays.get(psp) ?? new Play(psp);
  plays.set(psp, play);
  return play;
}
