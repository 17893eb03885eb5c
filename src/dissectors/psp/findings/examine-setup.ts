import type { PspModel } from '../model/model.js';
import type { PspSteps } from '../steps.js';
import { examineAddresses } from './addresses.js';
import { judgeExchanges, noteIdlePairs } from './exchange.js';
import { examineLoneMembers } from './groups.js';
import type { PspFindings } from './kinds.js';
import { examineMacs } from './macs.js';
import { examinePorts } from './ports.js';
import { followProgress } from './progress.js';
import { examineReach } from './reach.js';
import { examineRelayMode } from './relay-mode.js';
import { examineAdhocServer } from './servers.js';
import { Setup } from './setup.js';
import { examineSilences } from './silence.js';
import { examineRelaySockets } from './sockets.js';

/** The steps and faults from the login to the first game data, apart from the lobby and streams. */
export function examineSetup(model: PspModel, findings: PspFindings, steps: PspSteps): void {
  const setup = new Setup(model, findings, steps);
  for (const follow of [
    followProgress,
    examineReach,
    judgeExchanges,
    examineAdhocServer,
    examineRelaySockets,
    examineMacs,
    examineLoneMembers,
  ])
    follow(setup);
  model.clock.atEnd(() => {
    for (const examine of [examineAddresses, examineRelayMode, examinePorts, noteIdlePairs, examineSilences])
      examine(setup);
  });
}
