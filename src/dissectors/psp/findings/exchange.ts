import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { Channel, Link } from '../model/link.js';
import type { Setup } from './setup.js';

/** Systems send about one ICMP error a second, however many datagrams come. */
const ICMP_PAUSE_SECONDS = 1.5;
const IDLE_SECONDS = 5;

/** Whether ICMP errors met a channel from start to end. A few are normal before a socket opens and after it closes. */
export function isRefused({ run, refusals, port, refusedWhileOpen }: Channel, back: Link | undefined): boolean {
  if (!refusals || refusals.count < 3 || refusals.count < run.seconds / ICMP_PAUSE_SECONDS) return false;
  const spans = Math.max(refusals.first.time - run.first.time, run.last.time - refusals.last.time) < ICMP_PAUSE_SECONDS;
  const fromThere = back?.channels.filter(({ sourcePort }) => sourcePort === port) ?? [];
  const refusedAt = refusedWhileOpen?.time ?? Number.POSITIVE_INFINITY;
  return spans && (fromThere.length === 0 || fromThere.some((each) => each.run.last.time - refusedAt > 0.5));
}

/** The first game data on a link that went to a socket which wanted it. */
function wantedData(link: Link, back: Link): Frame | undefined {
  const hasShakenHands = link.hasAnswered && (back.hasAnswered || back.hasAskedToJoin);
  // The receiver has a socket on a port that it sends from, or that the same game on its side sends to.
  const open = [...back.sourcePorts, ...(link.direct ? back.ports : [])];
  const isWanted = (channel: Channel): boolean =>
    channel.isDelivered ||
    (channel.isLobby && (hasShakenHands || (back.hasAnswered && link.hasAskedToJoin))) ||
    (channel.port !== undefined && channel.port !== 0 && open.includes(channel.port) && !isRefused(channel, back));
  return link.channels.find((channel) => channel.gameData && isWanted(channel))?.gameData;
}

/** A machine's own firewall drops a datagram after the capture has seen it. A JOIN that is ignored gives that away. */
const isIgnored = (link: Link, back: Link): boolean =>
  link.direct !== undefined && link.hasAskedToJoin && !link.hasAnswered && !back.hasAnswered;

/** Settles, for each pair, whether game data passed both ways. */
export function judgeExchanges(setup: Setup): void {
  const { model } = setup;
  model.on('linkEnded', (link) => {
    const { from, to } = link;
    const back = model.link(to, from);
    if (from.self === to.self || !back || isIgnored(link, back) || isIgnored(back, link)) return;
    const isOnePath = (link.direct && back.direct) || (link.fromRelay && (back.fromRelay ?? back.toRelay));
    const [there, here] = [wantedData(link, back), wantedData(back, link)];
    if (!isOnePath || !there || !here) return;
    const step = setup.exchangeOf(from, to);
    if (step.state !== 'worked') step.worked(there, here);
    setup.noteExchange(from, to);
  });
}

/** Says how far members got who were not seen to exchange game data. */
export function noteIdlePairs(setup: Setup): void {
  const { model } = setup;
  const active = new Set(model.links.flatMap(({ from, to }) => [from, to]));
  for (const meeting of model.meetings.all) {
    const { told, member, client } = meeting;
    const { address } = client.connection;
    const seconds = model.meetings.secondsOf(meeting);
    const step = setup.exchangeOf(told, member);
    const links = [model.link(told, member), model.link(member, told)];
    if (links.every((link) => link?.channels.every(({ isLobby }) => isLobby)))
      step.notReached('stayed in the lobby, with no game data both ways');
    if (seconds < IDLE_SECONDS || active.has(told) || active.has(member)) continue;
    if (model.vantage.isAt(address) && model.vantage.seesSentBy(address, 'udp'))
      step.notReached(`sent each other no datagram in ${duration(seconds)}`);
    else
      step.notVisible(
        `it holds no datagram of theirs in ${duration(seconds)}, so capture all traffic on a player's machine while they start a game`,
      );
  }
}
