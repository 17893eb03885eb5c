import type { Run } from '../../../analysis/clock.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { classOf } from '../../../core/address-classes.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Socket } from '../model/entities.js';
import { type Path, secondsBetween } from '../model/paths.js';
import type { Play } from '../model/play.js';
import type { Connect } from '../model/streams.js';
import type { PspSteps } from '../steps.js';
import { OPEN } from '../wire/relay-layouts.js';
import type { PlayFindings } from './play-kinds.js';
import { OFFSET_SETTING } from './settings.js';

/** A system repeats an unanswered SYN after a second, and a guest may try before the host listens. */
const PERSISTENT_SECONDS = 0.9;
const GIVEN_UP_SECONDS = 2;
/** The relay's time-outs are 5 s. */
const TIMED_OUT_SECONDS = 4;
const IDLE_LISTENER_SECONDS = 10;

function examineConnect(play: Play, connect: Connect, syns: Run, findings: PlayFindings, steps: PspSteps): void {
  const { path, src, dst, resets, error, hasWorked } = connect;
  const { vantage, clock } = play.psp;
  const [guest, host, port] = [path.from.label, path.to.label, `TCP port ${connect.port}`];
  const step = steps.of(path.from, path.to).at('connect_stream');
  const isTurnedAway = resets !== undefined || error !== undefined;
  const isPersistent = syns.seconds >= PERSISTENT_SECONDS && clock.since(syns.first) >= GIVEN_UP_SECONDS;
  const isEvident = isTurnedAway
    ? isPersistent || clock.since(syns.last) >= GIVEN_UP_SECONDS
    : isPersistent && (connect.isRepeated || vantage.couldHear(dst, src, 'tcp'));
  if (!isEvident) {
    step.notVisible('capture both directions, for longer, while the guest joins');
    return;
  }
  // If a stream joins the two all the same, this may be a spare one, or another program's.
  const hasOther = play.streams.lastWorking(path) !== undefined;
  const common = {
    severity: hasOther ? 'note' : 'error',
    players: [path.from, path.to],
    mustAct: [path.to],
    detail: connect.port,
    fails: [step],
    frames: [...syns.frames, resets?.first, error?.frame],
  } as const;
  const tries = `${counted(syns.count, 'time')}${syns.count > 1 ? ` over ${duration(syns.seconds)}` : ''}`;
  const aside = hasOther ? ' Another stream between them did work.' : '';
  const headline = (because: string): { because: string; headline: string } => ({
    because,
    headline: `${guest} could not connect a stream to ${host}: ${because}.`,
  });
  const isAtHost = vantage.isAt(dst);
  const mayBeRouter = !isAtHost && classOf(dst) === 'public';
  const forwarding =
    mayBeRouter && !hasWorked
      ? ` The router of ${host} must also forward ${port}, which is a rule apart from UDP.`
      : '';
  if (resets) {
    findings.raise({
      ...common,
      ...headline(`nothing listens on ${port} there`),
      id: 'ptp.connect_refused',
      message: `${guest} tried to connect to ${port} of ${host} ${tries}, and was refused: nothing listens on that port.${aside}`,
      advice: `${host} must be waiting in the game before ${guest} joins, and a firewall there must not reject ${port}.${path.hasWorked ? '' : ` Both must have the same ${OFFSET_SETTING}.`}${forwarding}`,
      toBeSure: !mayBeRouter
        ? `Check the firewall of ${host}, since one that rejects looks the same.`
        : captureAt(host, ': if the attempts do not arrive there, the router refuses them.'),
    });
    return;
  }
  const datagrams = path.hasWorked && path.direct ? ' UDP is seen both ways between them.' : '';
  findings.raise({
    ...common,
    ...headline(`the firewall${mayBeRouter ? ' or router' : ''} of ${host} seems to block ${port}`),
    id: 'ptp.connect_unanswered',
    message: `${guest} tried to connect to ${port} of ${host} ${tries}, and ${error ? `${error.reporter} reported that it cannot be reached` : 'got no answer'}.${isAtHost ? ` The attempts reached the machine of ${host}, where this capture was made.` : datagrams}${aside}`,
    advice: hasWorked
      ? `That port had been working, so ${host} should check that the game is still running and online.`
      : `${host} must allow the emulator through the firewall of that machine, on ${port}.${forwarding}`,
    toBeSure: !mayBeRouter
      ? `Turn off the firewall of ${host} for one try.`
      : captureAt(host, ': if the attempts arrive there, it is the firewall, and if not, the router.'),
  });
}

function examineRelayConnect(play: Play, socket: Socket, findings: PlayFindings, steps: PspSteps): void {
  const { owner, peer, peerPort = 0, opened, requested, connection, wasInGroup } = socket;
  const waited = connection.lastFromServer || connection.hasGap ? 0 : (connection.closedByServerAfter(opened) ?? 0);
  // A strict relay closes the socket of a player who is in no group, which is another finding.
  if (!peer || waited < TIMED_OUT_SECONDS || (wasInGroup === false && waited < 2 * TIMED_OUT_SECONDS)) return;
  const [guest, host] = [owner.label, peer.label];
  const workedLater = (play.streams.lastWorking(play.paths.between(owner, peer))?.number ?? 0) > opened.number;
  const common = {
    severity: workedLater ? 'note' : 'warning',
    players: [owner, peer],
    mustAct: [peer],
    fails: [steps.of(owner, peer).at('connect_stream')],
    frames: [opened, requested, connection.close?.frame],
    detail: peerPort,
  } as const;
  const attempt = `${guest} connected to PTP port ${peerPort} of ${host}, and the relay gave up after ${duration(waited)}`;
  const aside = workedLater ? ' A stream between them worked later.' : '';
  if (requested) {
    findings.raise({
      ...common,
      id: 'relay.ptp_not_accepted',
      because: `the game of ${host} never accepted it`,
      message: `${attempt}: ${host} was listening and was told, but never accepted.${aside}`,
      advice: `The game of ${host} was not ready, or its emulator was paused. ${host} must wait in the lobby while ${guest} joins again.`,
      toBeSure: PROVED,
    });
    return;
  }
  const ports = [...peer.listeningPorts].filter((port) => port !== peerPort);
  // A socket that was opened before the capture began does not show.
  const isInView = peer.client?.login !== undefined && peer.hasUsedRelay;
  const elsewhere = ports.length > 0 ? `, but on ${listed(ports)}` : '';
  findings.raise({
    ...common,
    id: 'relay.ptp_no_listener',
    because: `${host} was not listening on port ${peerPort}${isInView ? '' : ', or did not accept'}`,
    message: `${attempt}: ${host} was not listening there${isInView ? elsewhere : ', or did not accept'}.${aside}`,
    advice: `${host} must be waiting in the game before ${guest} joins.${play.paths.between(owner, peer).hasWorked ? '' : ` Both must have the same ${OFFSET_SETTING}.`}`,
    toBeSure: isInView
      ? PROVED
      : captureAt(host, ' or at the relay: from the connecting side, the two causes look alike.'),
  });
}

function examineListener({ psp, stays, streams }: Play, socket: Socket, findings: PlayFindings): void {
  const { owner, port, opened, connection } = socket;
  const waited = secondsBetween(opened, connection.close?.frame ?? psp.clock.now);
  const paths = [...stays.of(owner).paths];
  if (connection.lastFromServer || connection.hasGap || waited < IDLE_LISTENER_SECONDS || paths.length === 0) return;
  if (paths.some((path) => streams.lastWorking(path))) return;
  const others = listed(paths.map(({ to }) => to.label));
  findings.raise({
    id: 'relay.ptp_listener_idle',
    severity: 'note',
    players: [owner],
    fails: [],
    detail: port,
    message: `${owner.label} listened on PTP port ${port} of the relay for ${duration(waited)}, and nobody connected, although datagrams passed both ways with ${others}.`,
    advice: `That is harmless unless the game was stuck. If it was, the game of ${others} never got as far as connecting.`,
    frames: [opened, connection.close?.frame],
    toBeSure: 'Compare with a capture of the same game that works.',
  });
}

/** A lobby needs datagrams both ways, so a stream beside one that goes unanswered is not play. */
function lacksDatagrams({ psp }: Play, { from, to }: Path): boolean {
  const links = [psp.link(from, to), psp.link(to, from)];
  return links.includes(undefined) && links.some((link) => link?.channels.some(({ isLobby }) => isLobby));
}

export function examineStreams(play: Play, findings: PlayFindings, steps: PspSteps): void {
  const { psp, streams } = play;
  streams.on('connected', ({ from, to }, frame) => steps.of(from, to).at('connect_stream').worked(frame));
  play.paths.on('ended', (path) => {
    const [there, here] = [streams.firstDataOn(path), streams.firstDataOn(path.back)];
    const step = there && here && steps.of(path.from, path.to).at('exchange_data');
    if (step && step.state !== 'worked' && !lacksDatagrams(play, path)) step.worked(there, here);
  });
  streams.on('ended', (connect) => connect.syns && examineConnect(play, connect, connect.syns, findings, steps));
  psp.on('socketEnded', (socket) => {
    if (socket.type === OPEN.PTP_CONNECT) examineRelayConnect(play, socket, findings, steps);
    else if (socket.type === OPEN.PTP_LISTEN) examineListener(play, socket, findings);
  });
}
