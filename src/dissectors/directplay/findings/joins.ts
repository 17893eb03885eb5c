import type { Findings } from '../../../analysis/findings.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import { counted, duration } from '../../../core/text.js';
import type { Game } from '../game.js';
import type { SessionHistory } from '../model/history.js';
import { JOIN, JOIN_STAGES } from '../model/join-steps.js';
import type { Member, Refusal, Waiting } from '../model/member.js';
import { resultInWords } from '../wire/results.js';
import { GAME_PORTS, ON_BOTH_MACHINES, OVER_IPX } from './advice.js';
import { couldHearBack, type Examination } from './examination.js';

/** A join takes milliseconds. */
const STALLED_SECONDS = 3;
const [INVALID_PASSWORD, NO_NEW_PLAYERS] = [0x88770154, 0x8877014a];

function raiseRefusal(
  { findings, steps }: Examination,
  history: SessionHistory,
  member: Member,
  refusal: Refusal,
): void {
  const { by, step, hresult, times } = refusal;
  const gotIn = (member.completed[step]?.number ?? 0) > times.last.number;
  const reason = hresult ? resultInWords(hresult) : undefined;
  const advice = new Map<number | undefined, string>([
    [INVALID_PASSWORD, `${member.label} must type the password that the host set.`],
    [NO_NEW_PLAYERS, 'Join before the host starts the game, and while there is a free seat.'],
  ]).get(hresult);
  findings.raise({
    id: 'dplay.join_refused',
    severity: gotIn ? 'note' : 'error',
    players: [member, by],
    ...(hresult === INVALID_PASSWORD && { mustAct: [member] }),
    fails: gotIn ? [] : [steps.of(member).at(step)],
    ...(!gotIn && { because: reason ?? 'the host refused' }),
    message: `${by.label} refused to let ${member.label} join ${history.label}${reason ? `: ${reason}` : ''}.${gotIn ? ' A later try got in.' : ''}`,
    advice:
      advice ??
      'Join before the host starts the game, while there is a free seat, and with the same version of the game.',
    frames: times.frames,
    count: times.count,
    toBeSure: PROVED,
  });
}

/** Whether the missing message would be in the capture, or the joiner shows by trying again that it never came. */
function isStallShown({ model }: Examination, history: SessionHistory, member: Member, waiting: Waiting): boolean {
  const { vantage } = model.context;
  const { attempts, machine } = member;
  if (waiting.step === 'join' && attempts && attempts.seconds >= STALLED_SECONDS) return true;
  if (history.hasGap || !couldHearBack(vantage, waiting.direction)) return false;
  const searches = model.searches.at(machine.address, machine.replyPort)?.searches;
  return !vantage.dropsPackets || (searches?.last.time ?? 0) - waiting.frame.time >= STALLED_SECONDS;
}

function adviceFor({ model }: Examination, history: SessionHistory, member: Member, waiting: Waiting): string {
  const { carrier, host, members } = history;
  const hasOthers = members.some((each) => each !== member && each !== host && each.isIn && !each.hasGone);
  const third =
    hasOthers && waiting.step === 'join' && member.reached.includes(JOIN.requested)
      ? ' The host also waits for every other player to acknowledge a newcomer, so one of them may be the cause.'
      : '';
  const games = 'Check that both run the same version of the game, and that neither has frozen or is showing a dialog.';

  const hasAnswered = member.reached.includes(JOIN.offered) || (host && model.pairs.get(host, member)?.from(host).last);
  if (hasAnswered) return `${games} Messages had already passed both ways, so no port needs opening.${third}`;
  if (carrier !== 'ip') return `${games} ${OVER_IPX[carrier]}`;
  return `The host answers over a connection of its own, so ${member.label} must let in TCP ${GAME_PORTS}, and behind a router must forward them. ${games}`;
}

function examineStall(examination: Examination, history: SessionHistory, member: Member, gamesId?: string): void {
  const { model, steps } = examination;
  const { waiting, attempts, left, reached } = member;
  // Only a joiner's own requests show that the capture is where the answers would pass.
  if (!waiting || !(attempts || reached.includes(JOIN.playerIdRequested))) return;
  const since = waiting.step === 'join' && attempts && attempts.count > 1 ? attempts.first : waiting.frame;
  const waited = (left ?? model.context.clock.now).time - since.time;
  if (waited < STALLED_SECONDS || !isStallShown(examination, history, member, waiting)) return;
  // A game's own id is not among DirectPlay's.
  const findings = examination.findings as Findings;
  const id = gamesId ?? 'dplay.join_stalled';
  if (findings.isExplained(id, [member])) return;
  const tries = attempts && attempts.count > 1 ? ` It tried ${counted(attempts.count, 'time')}.` : '';
  findings.raise({
    id,
    severity: 'error',
    players: [member, history.host ?? 'the host'],
    fails: [steps.of(member).at(waiting.step)],
    because: `their machine ${waiting.ifLast}`,
    message: `The join of ${member.label} to ${history.label} stalled: it ${waiting.ifLast}, in the ${duration(waited)} that followed.${tries}`,
    advice: adviceFor(examination, history, member, waiting),
    frames: [attempts?.first, waiting.frame],
    toBeSure: ON_BOTH_MACHINES,
  });
}

function recordStages({ steps }: Examination, member: Member): void {
  const { completed, attempts, waiting, machine } = member;
  if (!member.hasCompletedAStage && !attempts) return;
  const progress = steps.of(member);
  for (const [at, stage] of JOIN_STAGES.entries()) {
    // A later stage shows that the earlier ones worked.
    const frame = JOIN_STAGES.slice(at).flatMap((each) => completed[each] ?? [])[0];
    if (frame) progress.at(stage).worked(frame);
  }
  if (completed.join && machine.isHeard && !waiting && machine.players.length === 0)
    progress.at('player').notReached('their game created no player before the capture ended');
}

export function examineJoins(examination: Examination, games: readonly Game[]): void {
  examination.model.on('ended', (history) => {
    const gamesId = games.find((game) => game === history.session.game)?.joinStalled;
    for (const member of history.members) {
      // After a migration, the host is one who joined.
      if (member.isHost && !member.attempts) continue;
      recordStages(examination, member);
      if (member.refusal) raiseRefusal(examination, history, member, member.refusal);
      examineStall(examination, history, member, gamesId);
    }
  });
}
