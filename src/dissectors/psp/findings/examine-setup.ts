import type { Player } from '../model/entities.js';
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

/** Tells whether two players have had a stream. A game may answer a datagram that way. */
function followStreams(model: PspModel): (one: Player, other: Player) => boolean {
  const pairs = model.tables.create<string, true>();
  const keyOf = (one: Player, other: Player): string =>
    `${Math.min(one.key, other.key)} ${Math.max(one.key, other.key)}`;
  model.on('flow', ({ kind, direction }) => {
    const players = kind === 'connect' && !model.isToServer(direction) ? model.playersAt(direction) : undefined;
    if (players && model.link(players[1], players[0])) pairs.set(keyOf(...players), true);
  });
  model.on('relay', (m, socket) => {
    if (m.type === 'PTP_ESTABLISHED' && socket?.peer) pairs.set(keyOf(socket.owner, socket.peer), true);
  });
  return (one, other) => pairs.get(keyOf(one, other)) === true;
}

/** The steps and faults from the login to the first game data, apart from the lobby and streams. */
export function examineSetup(model: PspModel, findings: PspFindings, steps: PspSteps): void {
  const setup = new Setup(model, findings, steps);
  const hasStream = followStreams(model);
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
    for (const examine of [examineAddresses, examineRelayMode, examinePorts, noteIdlePairs]) examine(setup);
    examineSilences(setup, hasStream);
  });
}
