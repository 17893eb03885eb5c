import type { Undelivered, Vantage } from '../../../analysis/vantage.js';
import { counted, duration } from '../../../core/text.js';
import type { Channel, Pair } from '../model/pairs.js';
import type { DirectPlayStep } from '../steps.js';
import { GAME_PORTS, hasArrived, letIn, ON_BOTH_MACHINES } from './advice.js';
import { isOutOfReach, raisePrivate } from './connections.js';
import { couldHearBack, type Examination } from './examination.js';

/** DirectPlay itself answers every ping, so this many without a reply are no chance loss. */
export const MISSED_PINGS = 3;
const BOUNCES = 2;
/** Datagrams to a machine that has never been heard from. */
const UNHEARD = { datagrams: 5, seconds: 10 };

/** The ICMP errors that this channel's datagrams drew, if nothing came back after them. */
export function bouncesOf({ udp }: Channel, back: Channel, vantage: Vantage): Undelivered | undefined {
  if (!udp) return undefined;
  return vantage
    .undelivered(udp.src, udp.dst)
    .find(
      ({ direction, error, errors }) =>
        direction.flow.transport === 'udp' &&
        direction.dstport === udp.dstport &&
        error.reason !== 'too_big' &&
        errors.count >= BOUNCES &&
        errors.last.number > (back.datagrams?.last.number ?? 0),
    );
}

/** A reply to a ping that the capture lacks shows that it misses that direction. */
export const missesAnswers = (channel: Channel, back: Channel, vantage: Vantage): boolean =>
  !channel.udp || !couldHearBack(vantage, channel.udp) || (back.pingAnswered !== undefined && !back.datagrams);

/** What shows that this channel's datagrams do not arrive, though the machine is there or never was heard. */
function signOfBlock(pair: Pair, channel: Channel, vantage: Vantage): string | undefined {
  const { from, to, unansweredPings: pings, pingsIntoSilence, pingAnswered, datagrams } = channel;
  const back = pair.from(to);
  const bounces = back.datagrams ? undefined : bouncesOf(channel, back, vantage);
  if (bounces)
    return `The datagrams of ${from.label} to ${to.label} drew ${counted(bounces.errors.count, 'ICMP error')}`;
  if (!datagrams || missesAnswers(channel, back, vantage)) return undefined;
  // Pings that only began once the other machine fell silent show that it is gone, and nothing about UDP.
  const wasTalking = back.datagrams !== undefined || back.gameMessages !== undefined;
  const missed = (pings?.count ?? 0) - (wasTalking ? (pingsIntoSilence?.count ?? 0) : 0);
  if (pings && missed >= MISSED_PINGS)
    return `${to.label} answered none of ${pingAnswered ? 'the last ' : ''}${counted(pings.count, 'ping')} from ${from.label} over ${duration(pings.seconds)}`;
  const isUnheard = datagrams.count >= UNHEARD.datagrams && datagrams.seconds >= UNHEARD.seconds;
  if (isUnheard && isOutOfReach(pair.history, from, to))
    return `${from.label} sent ${counted(datagrams.count, 'datagram')} there, and none came back`;
  return undefined;
}

/** Judges UDP between two machines, and returns whether it is what stopped them. */
export function examineUdp(examination: Examination, pair: Pair, hasBrokenOff: boolean): boolean {
  const { model, findings, steps } = examination;
  const { vantage } = model.context;
  const [one, other] = pair.channels;
  if (pair.history.carrier !== 'ip') return false;
  const progress = steps.of(...pair.members);
  const blocks = pair.channels.flatMap((channel) => {
    const sign = signOfBlock(pair, channel, vantage);
    return sign && channel.udp ? { channel, sign, direction: channel.udp } : [];
  });
  // Where both directions are in the capture and neither is answered, the machine that it was made on drops them.
  const block = blocks.find(({ direction }) => hasArrived(vantage, direction)) ?? blocks[0];
  if (!block) {
    const reply = one.pingAnswered ?? other.pingAnswered;
    if (reply) progress.at('udp').worked(reply);
    else if (one.datagrams && other.datagrams) progress.at('udp').worked(one.datagrams.first, other.datagrams.first);
    return false;
  }

  const { channel, sign, direction } = block;
  const { from, to, pingAnswered, unansweredPings, datagrams } = channel;
  const frames = (unansweredPings ?? datagrams)?.frames ?? [];
  const isAllOnTcp = pair.channels.every(({ gameMessages, gameDatagrams }) => gameMessages && gameDatagrams === 0);
  const isHarmless = isAllOnTcp && !hasBrokenOff;
  const lost: DirectPlayStep[] = pingAnswered ? ['keep_playing'] : isAllOnTcp ? ['udp'] : ['messages', 'udp'];
  const fails = isHarmless ? [] : lost.map((id) => progress.at(id));
  if (isOutOfReach(pair.history, from, to)) {
    raisePrivate(examination, [from, to], fails, `${sign}.`, frames);
    return true;
  }
  if (pingAnswered) progress.at('udp').worked(pingAnswered);
  const isHeard = pair.from(to).datagrams !== undefined;
  const isTheirs = isHeard || hasArrived(vantage, direction);
  const ports = `UDP ${GAME_PORTS}`;
  findings.raise({
    id: 'dplay.udp_blocked',
    severity: isHarmless ? 'warning' : 'error',
    players: [to, from],
    mustAct: [to],
    fails,
    because: pingAnswered ? `UDP stopped reaching ${to.label}` : `UDP to ${to.label} gets no answer`,
    message: `${sign}${pair.from(to).tcp ? ', though TCP between them worked' : ''}.${isHeard ? '' : ` No UDP at all came from ${to.label}.`}${isHarmless ? ' The game itself uses TCP, but DirectPlay drops a player who is idle and answers no ping.' : ''}`,
    advice: pingAnswered
      ? `UDP had been working, so the ports were open. A router or a firewall at ${to.label} has probably forgotten the connection: restart it, or play over a VPN.`
      : `${letIn(to.label, ports, vantage, direction)}${isTheirs ? '' : ` If that is so already, ${from.label} must do the same.`}`,
    frames,
    toBeSure: ON_BOTH_MACHINES,
  });
  return !isHarmless;
}
