import type { Findings } from '../../../analysis/findings.js';
import { duration } from '../../../core/text.js';
import type { Game } from '../game.js';
import { JOIN, type JoinStep } from '../model/join-steps.js';
import type { DirectPlayModel } from '../model/model.js';
import { resultInWords } from '../wire/results.js';
import type { Machine } from '../wire/session.js';
import type { DirectPlayFindingId } from './kinds.js';

/** A join takes milliseconds. */
const STALLED_SECONDS = 3;

export function examineJoins(model: DirectPlayModel, findings: Findings, games: readonly Game[]): void {
  const refused = new WeakSet<Machine>();
  model.on('refused', ({ sender, receiver, history, frame }, hresult) => {
    refused.add(receiver);
    findings.raise({
      id: 'dplay.join_refused' satisfies DirectPlayFindingId,
      severity: 'error',
      players: [receiver.label, sender.label],
      message: `${sender.label} refused to let ${receiver.label} join ${history.label}${hresult ? `: ${resultInWords(hresult)}` : ''}.`,
      advice:
        'Join before the host starts the game, while there is a free seat, and with the same version and password.',
      frames: [frame],
    });
  });

  model.on('ended', (history) => {
    if (history.hasGap) return;
    const { session } = history;
    const gamesJoin = games.find((game) => game === session.game)?.join;
    const allSteps: JoinStep[] = [...Object.values(JOIN), ...(gamesJoin?.steps ?? [])];
    for (const machine of session.machines) {
      const reached = history.stepsOf(machine);
      if (!reached.has(JOIN.idRequested) || machine === session.host || refused.has(machine)) continue;
      const last = allSteps.findLast((step) => reached.has(step));
      const frame = last && reached.get(last);
      if (!frame || !last.ifLast || last === allSteps.at(-1)) continue;
      const waited = model.context.clock.since(frame);
      if (waited < STALLED_SECONDS) continue;
      findings.raise({
        id: gamesJoin?.stalled ?? ('dplay.join_stalled' satisfies DirectPlayFindingId),
        severity: 'error',
        players: [machine.label, session.host?.label ?? 'the host'],
        message: `The join of ${machine.label} to ${history.label} stalled: it ${last.ifLast}, in the ${duration(waited)} that followed.`,
        advice: history.isOverIpx
          ? "Over IPX, both machines must use the same frame type, or the same DOSBox server. With IPXWrapper, both firewalls must let in all UDP for the game's program."
          : 'The host answers over a connection of its own to the joiner, so both machines must let in TCP and UDP 2300 to 2400, and 47624. Behind a router, forward them on both sides or use a VPN.',
        frames: [reached.get(JOIN.idRequested), frame],
        toBeSure: 'Capture on both machines at once, to see which message leaves one and never reaches the other.',
      });
    }
  });
}
