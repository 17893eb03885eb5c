import type { PspModel } from '../model/model.js';
import { playOf } from '../model/play.js';
import type { PspSteps } from '../steps.js';
import { examineEndings } from './endings.js';
import { examineLag } from './lag.js';
import { examineLobbies } from './lobbies.js';
import type { PlayFindings } from './play-kinds.js';
import { examineStreams } from './streams.js';

/** The lobby, streams, and what goes wrong during play. */
export function examinePlay(psp: PspModel, findings: PlayFindings, steps: PspSteps): void {
  const play = playOf(psp);
  for (const examine of [examineLobbies, examineStreams, examineLag, examineEndings]) examine(play, findings, steps);
}
