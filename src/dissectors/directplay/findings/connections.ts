import { labelOf, type Who } from '../../../analysis/people.js';
import type { Step } from '../../../analysis/steps.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { classOf, isAnnouncedPrivately } from '../../../core/address-classes.js';
import type { Direction, Frame } from '../../../core/flow.js';
import { counted, duration } from '../../../core/text.js';
import type { FailedConnection } from '../model/attempts.js';
import type { SessionHistory } from '../model/history.js';
import type { Member } from '../model/member.js';
import type { DirectPlayModel } from '../model/model.js';
import type { Searcher } from '../model/searches.js';
import { DIRECTPLAY_PEER } from '../services.js';
import { GAME_PORTS, hasArrived, letIn } from './advice.js';
import { type Examination, whoSearches } from './examination.js';

/** A system repeats an unanswered SYN after one to three seconds. */
const UNANSWERED = { syns: 2, seconds: 0.9 };

/** What a TCP connection between two DirectPlay machines is for. Either may be the host. */
type Purpose =
  | { readonly kind: 'offer'; readonly searcher: Searcher }
  | { readonly kind: 'session'; readonly history: SessionHistory; readonly from: Member; readonly to: Member };

function purposeOf({ roster, searches }: DirectPlayModel, { src, dst, dstport }: Direction): Purpose | undefined {
  const seat = roster.at(dst, dstport);
  // Of two machines behind one router, it is the newer that still has to connect.
  const from = seat?.history.members.findLast((each) => each.machine.address === src && each !== seat.member);
  if (seat && from) return { kind: 'session', history: seat.history, from, to: seat.member };
  const searcher = searches.at(dst, dstport);
  return searcher && { kind: 'offer', searcher };
}

/** Whether a distant player was given an address for `to` that works only on the host's own network. */
export function isOutOfReach({ host }: SessionHistory, from: Member, to: Member): boolean {
  if (!host || host === to || host === from || to.machine.isHeard) return false;
  const { address } = to.machine;
  return isAnnouncedPrivately(address, host.machine.address) || isAnnouncedPrivately(address, from.machine.address);
}

/** Without a step that it fails, the capture does not show the failure, and it is a note. */
export function raisePrivate(
  { findings }: Examination,
  [from, to]: readonly [Member, Member],
  fails: readonly Step[],
  whatFollowed: string,
  frames: readonly (Frame | undefined)[],
): void {
  findings.raise({
    id: 'dplay.private_announced',
    severity: fails.length > 0 ? 'error' : 'note',
    players: [from, to],
    mustAct: [to],
    fails,
    ...(fails.length > 0 && { because: `the host announces ${to.label} at a private address` }),
    message: `The host announced ${to.label} at ${to.machine.address}, a private address that works only on the host's own network, and ${from.label} is outside that network. ${whatFollowed}`,
    advice: `Have everyone join over one VPN, at the host's address in it, or have ${to.label} join from another network. Forwarding ports does not help while that address is announced.`,
    frames,
    toBeSure: `Capture on the machines of ${from.label} and ${to.label} at once: if nothing from one reaches the other, this is the cause.`,
  });
}

function whatHappened({ direction: { dst, dstport }, syns, first, last, refusal, error }: FailedConnection): string {
  const tried = `TCP port ${dstport} at ${dst} ${counted(syns, 'time')}${syns > 1 ? ` over ${duration(last.time - first.time)}` : ''}`;
  if (refusal) return `${tried}, and was refused`;
  return `${tried}, and ${error ? `${error.reporter} reported by ICMP that it cannot be reached` : 'the capture holds no answer'}`;
}

function examineFailure(examination: Examination, failure: FailedConnection): void {
  const { model, findings, steps } = examination;
  const { vantage } = model.context;
  const { direction, syns, first, last, refusal, error } = failure;
  const isRepeated = syns >= UNANSWERED.syns && last.time - first.time >= UNANSWERED.seconds;
  const purpose = purposeOf(model, direction);
  if (!purpose || !(isRepeated || refusal || error)) return;
  const frames = [first, last, refusal];
  const isThere = hasArrived(vantage, direction);
  const about = (who: Who) => {
    const name = labelOf(who);
    const opening = letIn(name, `TCP ${GAME_PORTS}`, vantage, direction);
    const isAtMachine = isThere || classOf(direction.dst) !== 'public';
    return {
      severity: 'error',
      mustAct: [who],
      frames,
      advice:
        refusal && isAtMachine ? `Check that the game of ${name} is still running. If it is, ${opening}` : opening,
      toBeSure: refusal
        ? PROVED
        : isThere
          ? `Turn the firewall of ${name} off for one try, and capture again.`
          : captureAt(
              name,
              ": if the attempts arrive there, that machine's firewall drops them, and if not, a router does.",
            ),
    } as const;
  };
  const arrival = isThere && !refusal ? ' The attempts did reach that machine.' : '';

  if (purpose.kind === 'offer') {
    const { searcher } = purpose;
    // A game stops listening when it stops searching, and one host's answer is enough.
    if (searcher.offer || searcher.accepted || model.roster.at(searcher.address, searcher.replyPort)) return;
    const who = whoSearches(model, searcher);
    findings.raise({
      ...about(who),
      id: 'dplay.joiner_unreachable',
      players: [who],
      fails: [steps.of(who).at('offer')],
      because: `the host's connection back to their TCP port ${direction.dstport} does not get in`,
      message: `The host at ${direction.src} heard the search of ${labelOf(who)}, and answers on a connection of its own. It tried ${whatHappened(failure)}.${arrival}`,
    });
    return;
  }

  const { history, from, to } = purpose;
  const lastOnTcp = model.pairs.get(from, to)?.from(from).lastOnTcp;
  // A machine that was reached and no longer is has gone away, which is no matter of ports.
  if (lastOnTcp || from.hasGone || to.hasGone) return;
  const seen = `${from.label} tried ${whatHappened(failure)}.${arrival}`;
  if (!from.isIn || !to.isIn) {
    const joiner = from.isIn ? to : from;
    if (joiner === to && !to.waiting) return;
    findings.raise({
      ...about(to),
      id: joiner === to ? 'dplay.joiner_unreachable' : 'dplay.host_unreachable',
      players: [joiner, joiner === to ? from : to],
      fails: [steps.of(joiner).at('join')],
      because: `the connection to TCP port ${direction.dstport} of ${joiner === to ? 'their machine' : 'the host'} does not get in`,
      message: `To join ${history.label}, each side connects to the other. ${seen}`,
    });
    return;
  }
  const fails = [steps.of(from, to).at('connect')];
  if (isOutOfReach(history, from, to)) raisePrivate(examination, [from, to], fails, seen, frames);
  else
    findings.raise({
      ...about(to),
      id: 'dplay.peer_unreachable',
      players: [from, to],
      fails,
      because: `the connection to TCP port ${direction.dstport} of ${to.label} does not get in`,
      message: `Every player of ${history.label} connects to every other. To reach ${to.label}, ${seen}`,
    });
}

/** At the host, the guests' attempts at each other are out of view, but the addresses that it hands out are not. */
function noteMixedAddresses(examination: Examination, history: SessionHistory): void {
  const guests = history.members.filter(({ isHost, completed }) => !isHost && completed.join);
  const distant = guests.find(({ machine }) => classOf(machine.address) === 'public');
  if (history.carrier !== 'ip' || !distant) return;
  for (const local of guests) {
    if (!isAnnouncedPrivately(local.machine.address, distant.machine.address)) continue;
    if (examination.model.pairs.get(distant, local)) continue;
    const frames = [local, distant].map(({ completed }) => completed.join);
    raisePrivate(examination, [distant, local], [], 'The two will probably not hear each other.', frames);
  }
}

export function examineConnections(examination: Examination): void {
  const { model } = examination;
  model.attempts.on('failed', (failure) => examineFailure(examination, failure));
  model.on('ended', (history) => noteMixedAddresses(examination, history));
  model.context.connections.on('failed', (failed) => {
    const { service, client } = failed.connection;
    if (service === DIRECTPLAY_PEER && purposeOf(model, client)) failed.isExplained = true;
  });
}
