import type { Run } from '../../../analysis/clock.js';
import type { Observation } from '../../../analysis/findings.js';
import { captureAt } from '../../../analysis/to-be-sure.js';
import { classOf, isAnnouncedPrivately, isBehindCarrierNat } from '../../../core/address-classes.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Link } from '../model/link.js';
import type { Meeting } from '../model/meetings.js';
import { playOf } from '../model/play.js';
import { isRefused } from './exchange.js';
import type { PspFindingId } from './kinds.js';
import { DEFAULT_OFFSET, OFFSET_SETTING, RELAY_SETTING, SERVER_SETTING, USE_A_RELAY } from './settings.js';
import type { Setup } from './setup.js';

/** A member's game takes a moment to open its sockets. */
const SILENCE = { count: 5, seconds: 4 };
const FEWEST_STRAYS = 3;

/** What the capture suggests about why datagrams get no answer. `message` follows the sentence on the silence. */
type Cause = Pick<Observation<PspFindingId>, 'id' | 'because' | 'advice' | 'mustAct'> &
  Partial<Pick<Observation<PspFindingId>, 'message' | 'frames' | 'toBeSure'>>;

const sameSettings = ({ from, to }: Link): string =>
  `${from.label} and ${to.label} need the same ${OFFSET_SETTING}, by default ${DEFAULT_OFFSET}`;
const udpPorts = ({ ports }: Link): string => `UDP ${ports.length > 1 ? 'ports' : 'port'} ${listed(ports)}`;

function unannouncedAddress({ model }: Setup, { to, addresses, sourcePorts }: Link): Cause | undefined {
  const strays = model.strays.all.filter(
    ({ src, dst, port, run }) =>
      dst === addresses?.src && sourcePorts.includes(port) && run.count >= FEWEST_STRAYS && !model.roster.seenAt(src),
  );
  const [stray] = strays.sort((a, b) => b.run.count - a.run.count);
  return (
    stray && {
      id: 'pdp.unannounced_address',
      mustAct: [to],
      because: `${to.label} seems to send from another address than the server gave out`,
      message: `Meanwhile ${counted(stray.run.count, 'datagram')} reached that port from ${stray.src}, not from ${addresses?.dst}, where the server announced ${to.label}. The emulator drops what comes from an address that was not announced.`,
      advice: `${to.label} must reach the server and the players by one route: turn off a VPN, a proxy or a second network adapter. Or all players can ${USE_A_RELAY}.`,
      frames: stray.run.frames,
      toBeSure: `Ask ${to.label} whether ${stray.src} is an address of theirs.`,
    }
  );
}

function unreachableAddress({ from, to, addresses }: Link, meeting: Meeting | undefined): Cause | undefined {
  const server = meeting?.client.connection.serverAddress;
  if (!addresses || !server) return undefined;
  if (isAnnouncedPrivately(addresses.dst, server)) {
    return {
      id: 'adhocctl.private_announced',
      mustAct: [to],
      because: `the server gives out a private address for ${to.label}`,
      message: `The server is on the internet, but announced ${to.label} at ${addresses.dst}, a private address that works only inside their own network. That happens to a player on the same network as the server.`,
      advice: `${to.label} must set ${SERVER_SETTING} to the server's public address, ${server}, and restart the game. If their router cannot loop that back, all players can join one VPN, or ${USE_A_RELAY}.`,
      toBeSure: `Ask whether ${from.label} and ${to.label} are on one network. If they are, a firewall is likelier.`,
    };
  }
  if (!isBehindCarrierNat(addresses.src, server) || classOf(addresses.dst) !== 'public') return undefined;
  return {
    id: 'pdp.carrier_nat',
    mustAct: [from, to],
    because: `${from.label} seems to be behind their provider's NAT`,
    message: `${from.label} reaches the internet from ${addresses.src}, an address of the kind that providers use for carrier-grade NAT. Other players cannot send to it, and no setting on the player's own router changes that.`,
    advice: `All players must ${USE_A_RELAY}, or join one VPN.`,
    toBeSure: captureAt(to.label, ', to see whether they send, and to which address and port.'),
  };
}

function refusal(link: Link, back: Link | undefined): Cause | undefined {
  const { to } = link;
  const channel = link.channels.find((each) => isRefused(each, back));
  if (!channel?.refusal) return undefined;
  const { reason, reporter } = channel.refusal;
  const common = { id: 'pdp.peer_silent', mustAct: [to], frames: channel.refusals?.frames ?? [] } as const;
  if (reason === 'port_closed' && !back) {
    return {
      ...common,
      because: `nothing listens on UDP port ${channel.port} at ${to.label}`,
      message: `${reporter} answered that nothing listens on port ${channel.port}.`,
      advice: `The game of ${to.label} must be in its lobby. ${sameSettings(link)}, and the same choice for ${RELAY_SETTING}. If ${reporter} is a router, ${to.label} must forward ${udpPorts(link)} on it.`,
    };
  }
  return reason === 'unreachable' || reason === 'hop_limit'
    ? {
        ...common,
        because: `there is no route to ${to.label}`,
        message: `${reporter} answered that it cannot reach that address.`,
        advice: `Check that both are on the same network or VPN; or all players can ${USE_A_RELAY}.`,
      }
    : {
        ...common,
        because: `a firewall rejects the datagrams to ${to.label}`,
        message: `${reporter} rejected them.`,
        advice: `Let ${udpPorts(link)} in to ${to.label}, in the firewall at ${reporter}.`,
      };
}

function droppedOffset({ from, to, channels }: Link): Cause | undefined {
  if (!channels.every(({ sourcePort = 0, port = 0 }) => sourcePort - port === DEFAULT_OFFSET)) return undefined;
  return {
    id: 'pdp.peer_silent',
    mustAct: [from],
    because: `${from.label} sends to ports without the port offset`,
    message: 'They go to the game\'s port without the offset, as "UPnP use original port" makes them.',
    advice: `Unless ${to.label} is on a real PSP, ${from.label} must turn off "UPnP use original port" (Settings > Networking), and restart the game.`,
  };
}

function unknownCause(link: Link): Cause {
  const { from, to, toRelay, addresses, sourcePorts } = link;
  const id = toRelay ? 'relay.member_silent' : 'pdp.peer_silent';
  const because = `nothing came back from ${to.label}`;
  if (link.channels.every(({ port = 0, sourcePort }) => port === sourcePort && port <= DEFAULT_OFFSET)) {
    return {
      id,
      mustAct: [from],
      because: `${because}, and ${from.label} does not have the default port offset`,
      advice: `${from.label} must set ${OFFSET_SETTING} to what ${to.label} has, by default ${DEFAULT_OFFSET}, and restart the game.`,
    };
  }
  if (toRelay)
    return {
      id,
      because,
      advice: `The game of ${to.label} must be in its lobby, with ${RELAY_SETTING} set to Yes. ${sameSettings(link)}.`,
    };
  const routers =
    classOf(addresses?.dst ?? '') === 'public' ? ', and forward it on their router or turn on "Enable UPnP"' : '';
  return {
    id,
    because,
    advice: `${to.label} must let ${udpPorts(link)} in through their firewall${routers}; so must ${from.label}, for ${listed(sourcePorts)}. ${sameSettings(link)}, and the same choice for ${RELAY_SETTING}.`,
  };
}

function raiseSilence(setup: Setup, link: Link, sent: Run, cause: Cause, isFault: boolean): void {
  const { from, to, toRelay, ports } = link;
  const fate = setup.model.link(to, from) ? '' : ', and never got one back';
  setup.findings.raise({
    toBeSure: captureAt(
      to.label,
      `${toRelay ? ' or at the relay' : ''}, to see which ports that game uses, and whether the datagrams arrive.`,
    ),
    ...cause,
    severity: isFault ? 'warning' : 'note',
    players: [from, to],
    fails: [setup.exchangeOf(from, to)],
    message:
      `${from.label} sent ${counted(sent.count, 'datagram')} to ${to.label} over ${duration(sent.seconds)}, on port ${listed(ports)}${fate}. ${cause.message ?? ''}`.trim(),
    frames: [...sent.frames, ...(cause.frames ?? [])],
  });
}

/** A game may answer a datagram by opening a stream, but a member of a lobby must ping too. */
function isAnsweredByStream({ model }: Setup, { from, to, channels }: Link): boolean {
  const { streams, paths } = playOf(model);
  const path = paths.between(from, to);
  const hasStream = (streams.lastWorking(path) ?? streams.lastWorking(path.back)) !== undefined;
  return hasStream && !channels.some(({ isLobby }) => isLobby);
}

/** Whether the capture would hold an answer. */
function couldHearAnswer({ model }: Setup, { from, addresses, sourcePorts }: Link): boolean {
  if (addresses) return model.vantage.couldHear(addresses.dst, addresses.src, 'udp', sourcePorts[0]);
  const { client, relayPorts } = from;
  return relayPorts.size > 0 && client?.connection.lastFromServer !== undefined;
}

/** Finds datagrams that never get an answer. Every other fault looks like that too, so it comes last. */
export function examineSilences(setup: Setup): void {
  const { model, findings } = setup;
  for (const link of model.links) {
    const { from, to, toRelay, direct, fromRelay } = link;
    const [sent, back] = [toRelay ?? direct, model.link(to, from)];
    if (!sent || sent.count < SILENCE.count || sent.seconds < SILENCE.seconds || from.self === to.self) continue;
    if (setup.exchangeOf(from, to).state === 'worked' || link.hasAnswered) continue;
    if (findings.isExplained('pdp.unannounced_address', [from, to])) continue;
    const refused = refusal(link, back);
    if (!refused && (back || fromRelay || isAnsweredByStream(setup, link) || !couldHearAnswer(setup, link))) continue;
    // A capture that starts late may have missed the answers, and in some games guests talk only to the host.
    const meeting = model.meetings.between(from, to);
    const areGuests =
      setup.hasExchanged(from) && setup.hasExchanged(to) && !link.channels.some(({ isLobby }) => isLobby);
    const cause =
      direct &&
      (unannouncedAddress(setup, link) ?? unreachableAddress(link, meeting) ?? droppedOffset(link) ?? refused);
    if (meeting || from.client || !from.isMacKnown)
      raiseSilence(setup, link, sent, cause ?? unknownCause(link), meeting !== undefined && !areGuests);
  }
}
