import { deathOf } from '../../../analysis/connection-death.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import type { Vantage } from '../../../analysis/vantage.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration } from '../../../core/text.js';
import type { Member } from '../model/member.js';
import type { Channel, Pair } from '../model/pairs.js';
import type { Examination } from './examination.js';
import { bouncesOf, examineUdp, MISSED_PINGS, missesAnswers } from './udp.js';

/** For a game that sends no pings: how much it must send to a machine that had been sending steadily. */
const INTO_SILENCE = { datagrams: 10, seconds: 15 };
/** An idle machine is pinged within 35 s. */
const STILL_THERE_SECONDS = 40;

/** How one of two machines was lost to the other. */
interface Loss {
  readonly who: Member;
  /** What follows its name. */
  readonly how: string;
  readonly seen: string;
  readonly frames: readonly (Frame | undefined)[];
  /** Its machine still answered, so the network is not the cause. */
  readonly isGameGone?: boolean;
}

function silenceOf(pair: Pair, channel: Channel, vantage: Vantage): Loss | undefined {
  const { from, to: who, tcp, pingsIntoSilence: pings, datagramsIntoSilence: datagrams } = channel;
  const back = pair.from(who);
  const silent = (seen: string, frames: readonly Frame[]): Loss => ({
    who,
    how: 'stopped answering',
    seen,
    frames: [back.last, ...frames],
  });
  const death = tcp && deathOf(tcp, vantage);
  if (death && death.direction === tcp && death.resends.last.number > (back.last?.number ?? 0)) {
    const { count, seconds, frames } = death.resends;
    return silent(
      `${from.label} sent the same data again ${counted(count, 'time')} over ${duration(seconds)}, and it was never acknowledged`,
      frames,
    );
  }
  if (!back.last) return undefined;
  const bounces = pings || datagrams ? bouncesOf(channel, back, vantage) : undefined;
  if (bounces && !vantage.dropsPackets) {
    const isGameGone = bounces.error.reason === 'port_closed';
    const seen = `the datagrams of ${from.label} drew ICMP errors that say ${isGameGone ? "the game's port is closed" : 'it cannot be reached'}`;
    return { ...silent(seen, bounces.errors.frames), isGameGone };
  }
  if (missesAnswers(channel, back, vantage)) return undefined;
  if (pings && pings.count >= MISSED_PINGS)
    return silent(
      `${counted(pings.count, 'ping')} from ${from.label} over ${duration(pings.seconds)} got no reply`,
      pings.frames,
    );
  if (
    back.wasSteady &&
    datagrams &&
    datagrams.count >= INTO_SILENCE.datagrams &&
    datagrams.seconds >= INTO_SILENCE.seconds
  )
    return silent(
      `${from.label} sent ${counted(datagrams.count, 'more message')} over ${duration(datagrams.seconds)}, and nothing came back`,
      datagrams.frames,
    );
  return undefined;
}

/** Whether a leave before this frame would be in the capture, from either machine. */
const wouldShowLeave = ({ channels }: Pair, frame: Frame, vantage: Vantage): boolean =>
  channels.every(({ tcp, lastOnTcp }) => tcp && lastOnTcp && vantage.missedBetween(tcp, lastOnTcp, frame) !== true);

function lossOf(pair: Pair, vantage: Vantage, end: Frame): Loss | undefined {
  const { parting, close, members, rejoined } = pair;
  for (const channel of pair.channels) {
    const hasLeft = (parting?.kind === 'left' && parting.who === channel.to) || (!rejoined && channel.to.left);
    const silence = !hasLeft && silenceOf(pair, channel, vantage);
    if (silence) return silence;
  }
  if (parting?.kind === 'thrown out') {
    const seen = 'DirectPlay told that machine to leave, as it does with one that it has already given up for lost';
    return { who: parting.who, how: 'was thrown out', seen, frames: [parting.frame] };
  }
  // Connections are reset after an orderly end too, such as the host's leaving.
  const ends = [parting?.frame, pair.history.host?.left, ...members.map(({ left, removed }) => left ?? removed?.frame)];
  if (!close?.isReset || ends.some((frame) => frame && frame.number < close.frame.number)) return undefined;
  if (!wouldShowLeave(pair, rejoined ?? end, vantage)) return undefined;
  const seen =
    'that machine reset the connection without leaving the session, as it does when a game crashes or is killed';
  return { who: close.by, how: 'broke off', seen, frames: [pair.from(close.by).last, close.frame], isGameGone: true };
}

function raiseLoss({ findings, steps }: Examination, pair: Pair, { who, how, seen, frames, isGameGone }: Loss): void {
  const { history, parting, rejoined } = pair;
  const other = pair.from(who).to;
  const name = who.label;
  const wasGivenUp = parting?.who === who && how !== 'was thrown out';
  findings.raise({
    id: 'dplay.peer_lost',
    severity: 'error',
    players: [who, other],
    mustAct: [who],
    fails: [steps.of(...pair.members).at('keep_playing')],
    headline: `${who.isHost ? `The host, ${name},` : name} ${how} in the middle of ${history.label}.`,
    message: `${name} ${how}: ${seen}.${wasGivenUp ? ` ${other.label} then dropped ${name} from the session.` : ''}${rejoined ? ' A new join followed.' : ''}`,
    advice: isGameGone
      ? `Ask ${name} whether the game crashed or was closed by force. Their machine was still on the network.`
      : `Ask ${name} whether the game froze, the machine went to sleep, or the Wi-Fi or VPN dropped; if not, look at the connection of ${other.label}. They had reached each other before, so no port needs opening.`,
    frames: [...frames, parting?.frame],
    toBeSure: captureAt(name, ' too, to see whether that game was still running and sending.'),
  });
}

function examinePauses(
  { model, findings }: Examination,
  { from, to, pauses, pauseCount, tcp, gameDatagrams }: Channel,
): void {
  const { vantage } = model.context;
  const real = pauses.filter(
    (pause) => gameDatagrams > 0 || !tcp || vantage.missedBetween(tcp, pause.from, pause.to) !== true,
  );
  if (real.length === 0) return;
  const count = pauseCount - (pauses.length - real.length);
  const longest = duration(Math.max(...real.map((pause) => pause.to.time - pause.from.time)));
  const howLong = count > 1 ? `${counted(count, 'time')}, for up to ${longest}` : `once, for ${longest}`;
  findings.raise({
    id: 'dplay.long_pauses',
    // A game may stop once to load.
    severity: count > 1 ? 'warning' : 'note',
    players: [from],
    mustAct: [from],
    fails: [],
    count,
    ...(count > 1 && { because: `${from.label} paused ${howLong}` }),
    message: `The steady messages of ${from.label} paused ${howLong}, while ${to.label} went on sending.`,
    advice: `Unless the game was loading, ${from.label} should use a cable in place of Wi-Fi, stop downloads, and keep the game's window in front.`,
    frames: real.slice(0, 3).flatMap((pause) => [pause.from, pause.to]),
    toBeSure: captureAt(
      from.label,
      ': if the pauses show there too, the game or the machine stalls, and if not, the network does.',
    ),
  });
}

function examineMessages({ steps }: Examination, { channels: [one, other], members, parting }: Pair): boolean {
  const step = steps.of(...members).at('messages');
  // A lobby's greeting and its host's heartbeats are no play.
  const isKeptOut = members.some(
    ({ waiting, refusal, completed }) => !completed.lobby && (waiting ?? refusal)?.step === 'lobby',
  );
  if (one.gameMessages && other.gameMessages && !isKeptOut) {
    step.worked(one.gameMessages.first, other.gameMessages.first);
    return true;
  }
  if (!one.last || !other.last || isKeptOut) return false;
  const only = one.gameMessages ? one.from : other.gameMessages && other.from;
  const until = parting?.kind === 'left' ? `${parting.who.label} left` : 'the capture ended';
  steps
    .of(...members)
    .at('keep_playing')
    .notReached();
  step.notReached(`${only ? `only ${only.label} sent` : 'nobody sent'} game messages before ${until}`);
  return false;
}

function examineParting({ findings, steps }: Examination, { parting, members, history }: Pair): void {
  if (parting?.kind === 'left')
    steps
      .of(...members)
      .at('leave')
      .worked(parting.frame);
  if (parting?.kind !== 'removed') return;
  const by = members[members[0] === parting.who ? 1 : 0];
  findings.raise({
    id: 'dplay.player_removed',
    severity: 'note',
    players: [parting.who, by],
    fails: [],
    caveat: `${by.label} removed ${parting.who.label} from the session`,
    message: `${by.label} removed ${parting.who.label} from ${history.label}.`,
    advice: `If that was not meant, ask ${by.label} what the game showed.`,
    frames: [parting.frame],
    toBeSure: PROVED,
  });
}

function examinePair(examination: Examination, pair: Pair): void {
  const { model, steps } = examination;
  const { vantage, clock } = model.context;
  const { members, channels, parting, close } = pair;
  if (!members.every(({ isIn }) => isIn)) return;
  const progress = steps.of(...members);
  const [one, other] = channels;
  if (!members.some(({ isHost }) => isHost) && pair.history.host && one.lastOnTcp && other.lastOnTcp)
    progress.at('connect').worked(one.lastOnTcp, other.lastOnTcp);
  const hasPlayed = examineMessages(examination, pair);
  const loss = lossOf(pair, vantage, clock.now);
  if (examineUdp(examination, pair, loss !== undefined)) return;
  for (const channel of channels) examinePauses(examination, channel);
  if (loss) {
    raiseLoss(examination, pair, loss);
    return;
  }
  examineParting(examination, pair);
  const isThere = ({ last, pingsIntoSilence }: Channel): boolean =>
    !!last && clock.since(last) < STILL_THERE_SECONDS && (pingsIntoSilence?.count ?? 0) <= 1;
  if (hasPlayed && one.last && (parting || (!close && channels.every(isThere))))
    progress.at('keep_playing').worked(one.last, other.last);
}

export function examinePlay(examination: Examination): void {
  examination.model.pairs.on('ended', (pair) => examinePair(examination, pair));
}
