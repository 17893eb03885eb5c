import type { Observation } from '../../../analysis/findings.js';
import type { Step } from '../../../analysis/steps.js';
import { captureAt, captureAtEveryEnd, PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Breakdown } from '../model/endings.js';
import type { Player } from '../model/entities.js';
import { secondsBetween, type TimeOut } from '../model/paths.js';
import type { Play } from '../model/play.js';
import type { Shutdown, Stay } from '../model/stays.js';
import { RELAY_SERVER } from '../services.js';
import type { PspSteps } from '../steps.js';
import type { PLAY_FINDINGS, PlayFindings } from './play-kinds.js';
import { MAC_SETTING, SERVER_SETTING } from './settings.js';
import { goneInPlay, reportedOut, standstill } from './unclear-endings.js';

/** The servers drop a silent client after 14 to 30 s. */
const SERVER_PATIENCE = { least: 11, most: 33 };

type Of<Kind extends Breakdown['kind']> = Extract<Breakdown, { kind: Kind }>;

/** `lost` are the players who could not keep playing. */
type Account = Omit<Observation<keyof typeof PLAY_FINDINGS>, 'fails' | 'headline'> & {
  readonly lost: readonly Player[];
  readonly because: string;
};

const namesOf = (players: readonly Player[]): string => listed(players.map(({ label }) => label));
const between = (earlier: Frame, later: Frame): string => duration(secondsBetween(earlier, later));
const gaveUp = (timeOut: TimeOut | undefined, at: Frame): string =>
  timeOut ? ` The lobby of ${timeOut.by.label} gave up on them ${between(at, timeOut.frame)} later.` : '';
const ifNotClosed = (name: string): string =>
  `If ${name} did not close the emulator, it crashed or the system ended it: look at the end of its log.`;

function vanished({ player, lastHeard }: Stay, { at, isSeen, ranServer, timeOut }: Of<'vanished'>): Account {
  const name = player.label;
  const seen = ranServer
    ? 'the adhoc server on that machine closed at the same moment, without its shutdown notice'
    : isSeen
      ? 'its connection to the adhoc server closed at the same moment, without leaving the group'
      : 'the adhoc server reported them gone at the same moment';
  return {
    id: 'adhocctl.player_vanished',
    players: [player],
    mustAct: [player],
    lost: [player],
    because: `the emulator of ${name} was closed or crashed${ranServer ? ', and the server with it' : ''}`,
    message: `The emulator of ${name} stopped during play, with no goodbye: its packets ended, and ${seen}.${gaveUp(timeOut, at)}`,
    advice: `${ifNotClosed(name)}${ranServer ? ' On a separate server, the others would keep their group.' : ''}`,
    frames: [lastHeard, at, timeOut?.frame],
    toBeSure: isSeen ? PROVED : `Ask ${name} what happened, or capture on that machine.`,
  };
}

function missed({ player }: Stay, { at, report: { told, frame } }: Of<'missed'>): Account {
  const name = player.label;
  return {
    id: 'adhocctl.player_vanished',
    players: [player],
    mustAct: [player],
    lost: [player],
    because: `the emulator of ${name} seems to have been closed or to have crashed`,
    message: `The adhoc server reported ${name} gone, and the lobby of ${told.from.label} gave up on them only ${between(at, frame)} later, as it does when a guest stops with no goodbye.`,
    advice: ifNotClosed(name),
    frames: [at, frame],
    toBeSure: `Ask ${name} what happened, or capture on that machine or at ${told.from.label}.`,
  };
}

function silent(stay: Stay, { at, paths, timeOut, unanswered }: Of<'silent'>): Account {
  const { player, left, gone, client, lastHeard } = stay;
  const [name, others] = [player.label, namesOf(paths.map(({ to }) => to))];
  const isLater = (frame: Frame | undefined): boolean => frame !== undefined && secondsBetween(at, frame) > 4;
  const isBack = paths.some(({ last }) => isLater(last));
  const isOnline = !isBack && [left, lastHeard, client?.connection.lastFromClient].some(isLater);
  const goneAfter = gone ? secondsBetween(at, gone) : 0;
  const wasDropped = !isOnline && !isBack && goneAfter >= SERVER_PATIENCE.least && goneAfter <= SERVER_PATIENCE.most;
  const sent =
    unanswered && !isBack
      ? `, though ${counted(unanswered.count, 'more packet')} went to them over ${duration(unanswered.seconds)}`
      : '';
  const server =
    gone && wasDropped
      ? ` The adhoc server dropped them after ${between(at, gone)}, as it does a client that it no longer hears.`
      : '';
  const since = isOnline ? ` ${name} was still online.` : isBack ? ' Their packets came back after that.' : '';
  const causes = 'lost the network, went to sleep or froze';
  return {
    id: 'pdp.contact_lost',
    players: [player, ...paths.map(({ to }) => to)],
    ...(wasDropped && { mustAct: [player] }),
    detail: player.key,
    lost: [player],
    because: wasDropped
      ? `the machine of ${name} ${causes}`
      : `${others} stopped hearing from ${name}${isOnline ? ', who was still online' : ''}`,
    message: `${name} had been playing, and then nothing ${isBack ? '' : 'more '}came from them to ${others}${sent}. There was no goodbye.${gaveUp(timeOut, at)}${server}${since}`,
    advice: `The ports had been working, so leave them as they are. ${
      isOnline
        ? `Either the game of ${name} hung, or the path between the players broke: look for a VPN that reconnected, or an address that changed.`
        : `${name} should check their Wi-Fi, cable or VPN, and keep the device awake with the emulator in front.`
    }`,
    frames: [at, timeOut?.frame, wasDropped ? gone : unanswered?.last],
    toBeSure: captureAt(name, ' too, to see whether that machine kept sending.'),
  };
}

/** Their machine still answers, so it is the game's sockets that have gone. */
function closedPorts({ player }: Stay, { at, paths, timeOut }: Of<'silent'>, portClosed: Frame): Account {
  const name = player.label;
  return {
    id: 'pdp.contact_lost',
    players: [player, ...paths.map(({ to }) => to)],
    mustAct: [player],
    lost: [player],
    because: `the game of ${name} seems to have exited or crashed`,
    message: `${name} had been playing, and then stopped with no goodbye. Their machine still answered, and reported the game's port as closed.${gaveUp(timeOut, at)}`,
    advice: `The ports had been working, so leave them as they are. If ${name} did not quit, look at the end of the emulator's log.`,
    frames: [at, portClosed, timeOut?.frame],
    toBeSure: `Ask ${name} what happened, or capture all traffic on that machine.`,
  };
}

function unheard({ player }: Stay, { at, path }: Of<'unheard'>): Account {
  const [name, host] = [player.label, path.to.label];
  return {
    id: 'pdp.contact_lost',
    players: [player, path.to],
    detail: player.key,
    lost: [player],
    because: `the packets of ${name} seem to have stopped reaching ${host}`,
    message: `The lobby of ${host} dropped ${name} as it drops a guest whom it no longer hears, although ${name} was still sending.`,
    advice:
      'The ports had been working, so leave them as they are. Look for a VPN that reconnected, an address that changed, or a firewall that was switched on.',
    frames: [at],
    toBeSure: captureAtEveryEnd(`Capture at both players, to see where the packets of ${name} stop.`),
  };
}

function dropped({ player, paths }: Stay, { at, connection, playedOn }: Of<'dropped'>): Account {
  const isRelay = connection.service === RELAY_SERVER;
  const server = `${isRelay ? 'relay' : 'adhoc server'} at ${connection.server}`;
  const wasPlaying = [...paths].some((path) => path.isEngaged || path.timeOut || path.back.timeOut);
  // After a game that ended in order, nothing is lost.
  const isHarmless = playedOn || (paths.size > 0 && !wasPlaying);
  return {
    id: isRelay ? 'relay.dropped_in_play' : 'adhocctl.dropped_by_server',
    severity: isHarmless ? 'note' : 'warning',
    players: [player],
    mustAct: [],
    detail: `${connection.server} ${Math.round(at.time / 10)}`,
    lost: [player],
    because: `the ${isRelay ? 'relay' : 'adhoc server'} closed the connection`,
    message: `The ${server} closed the connection of ${player.label}, who ${wasPlaying ? 'was playing' : 'was in a group'} and had not asked to leave.${playedOn ? ' The game went on without it.' : ''}`,
    advice: `If all players were dropped, the server stopped or restarted: ask its operator, or choose another ${SERVER_SETTING}. If only ${player.label} was, someone else may have logged in with the same ${MAC_SETTING}.`,
    frames: [connection.lastFromClient, at],
    toBeSure: "Read the server's log for that moment, or capture there.",
  };
}

function cutOff({ player, paths }: Stay, breakdown: Of<'cut off'>): Account {
  const { at, connection, resends, host, heard, silent: alsoSilent } = breakdown;
  const name = player.label;
  const server = host
    ? `the machine of ${host.label}, which runs the adhoc server`
    : `the adhoc server at ${connection.server}`;
  const isOwnFault = heard.length === 0 && alsoSilent.length > 0;
  const check = (who: Player): string =>
    `${who.label} should check their Wi-Fi, cable or VPN, and keep the device awake.`;
  const common = {
    id: 'adhocctl.server_lost',
    frames: [at, resends.last],
    toBeSure: host ? captureAt(host.label, ' too.') : 'Capture at the server, or at another player, too.',
  } as const;
  const message = `Nothing more came from ${server}, though ${name} kept trying for ${between(at, resends.last)}.`;
  if (isOwnFault)
    return {
      ...common,
      players: [player],
      mustAct: [player],
      lost: [player],
      because: `${name} lost the network`,
      message: `${message} The packets of ${namesOf(alsoSilent)} stopped at the same time, so the break is at the end of ${name}.`,
      advice: check(player),
    };
  const isFarEnd = heard.length > 0;
  const wasPlayingHost = host && [...paths].some(({ to }) => to === host);
  const farAdvice = host ? check(host) : `Ask its operator, or choose another ${SERVER_SETTING}.`;
  return {
    ...common,
    players: host ? [host, player] : [player],
    lost: wasPlayingHost ? [host] : isFarEnd ? [] : [player],
    because: `${host ? `the machine of ${host.label}` : 'the adhoc server'} went silent${isFarEnd ? '' : `, or ${name} lost the network`}`,
    message: `${message} ${isFarEnd ? `${namesOf(heard)} could still be heard, so the network of ${name} was up.` : `Either that machine went away, or ${name} lost the network.`}`,
    advice: isFarEnd
      ? farAdvice
      : `If other programs of ${name} were still online, the break is at the far end. ${farAdvice}`,
  };
}

function accountOf(stay: Stay, breakdown: Exclude<Breakdown, Of<'standstill'>>): Account {
  switch (breakdown.kind) {
    case 'vanished':
      return vanished(stay, breakdown);
    case 'silent': {
      const portClosed = breakdown.paths.find(({ back }) => back.portClosed)?.back.portClosed;
      return portClosed ? closedPorts(stay, breakdown, portClosed) : silent(stay, breakdown);
    }
    case 'missed':
      return missed(stay, breakdown);
    case 'unheard':
      return unheard(stay, breakdown);
    case 'dropped':
      return dropped(stay, breakdown);
    case 'cut off':
      return cutOff(stay, breakdown);
  }
}

function shutdownNote({ frame, client, host, members, playing }: Shutdown): Observation<keyof typeof PLAY_FINDINGS> {
  const { server } = client.connection;
  const ended = playing.length > 1 ? ` ${namesOf(playing)} had been playing until then.` : '';
  return {
    id: 'adhocctl.server_shutdown',
    severity: 'note',
    players: members.length > 0 ? members : [client.player ?? client.connection.address],
    mustAct: host ? [host] : [],
    detail: server,
    fails: [],
    because: 'the adhoc server was shut down',
    ...(playing.length > 1 && { caveat: 'the adhoc server was shut down in the middle of it' }),
    message: `The adhoc server at ${server} said that it was shutting down${host ? `. It runs on the machine of ${host.label}, and stops when that game exits` : ''}.${ended} That is no network fault.`,
    advice: host
      ? `${host.label} must stay in the game for as long as anyone plays, or all can use a separate server.`
      : 'Log in again when the server is back.',
    frames: [frame],
    toBeSure: PROVED,
  };
}

export function examineEndings(play: Play, findings: PlayFindings, steps: PspSteps): void {
  const { psp, stays, endings } = play;
  const hasPlayed = (one: Player, other: Player): boolean => {
    const pair = steps.of(one, other);
    const faults = findings.all;
    const failed = (step: Step): boolean => faults.some(({ fails }) => fails.has(step));
    return pair.at('exchange_data').state === 'worked' && ![...pair.steps.values()].some(failed);
  };
  // Whether they played at all is settled only at the end.
  const unbroken = psp.tables.create<Player, { player: Player; until: Frame; partners: Player[] }>(
    ({ player, until, partners }) => {
      if (partners.some((partner) => hasPlayed(player, partner))) steps.of(player).at('keep_playing').worked(until);
    },
  );
  const stoodStill = new WeakSet<Stay>();
  const announced = psp.tables.create<string, Frame>();
  stays.on('shutdown', (shutdown) => {
    const { server } = shutdown.client.connection;
    // Each member gets the notice.
    const earlier = announced.get(server);
    if (!earlier || secondsBetween(earlier, shutdown.frame) > 2) findings.raise(shutdownNote(shutdown));
    announced.set(server, shutdown.frame);
  });

  stays.on('over', (stay, returned) => {
    const { player, left, gone, lastHeard, paths } = stay;
    const breakdown = endings.breakdownOf(stay);
    if (!breakdown) {
      const report = endings.unexplainedReport(stay);
      if (report) findings.raise(reportedOut(report));
      if (report && !left) {
        steps
          .of(player)
          .at('leave')
          .notVisible(`capture at ${report.told.from.label}, to see why ${player.label} went`);
        return;
      }
      const goodbye = left ?? (gone && [...paths].find((path) => path.parted && !path.isEngaged)?.parted);
      if (goodbye) steps.of(player).at('leave').worked(goodbye);
      else if (gone && !stay.client && [...paths].some((path) => path.isEngaged)) {
        if (endings.stoppedInPlay(stay, gone)) findings.raise(goneInPlay(stay, gone));
        steps.of(player).at('leave').notVisible(`capture at ${player.label}, to see whether they left on purpose`);
        return;
      }
      const partners = [...paths].map(({ to }) => to).filter((to) => !endings.breakdownOf(stays.of(to)));
      if (lastHeard && partners.length > 0) unbroken.set(player, { player, until: lastHeard, partners });
      return;
    }
    if (breakdown.kind === 'standstill') {
      const count = stoodStill.has(stay) ? 0 : 1;
      for (const { to } of paths) stoodStill.add(stays.of(to));
      findings.raise({ ...standstill(stay, breakdown.at, breakdown.end, steps), count });
      return;
    }
    const { lost, message, ...account } = accountOf(stay, breakdown);
    const others = endings.playingOn(lost[0] ? stays.of(lost[0]) : stay, breakdown.at);
    const playOn = others.length > 0 ? ` ${namesOf(others)} played on.` : '';
    const back = returned ? ` ${player.label} came back after ${between(breakdown.at, returned)}.` : '';
    findings.raise({
      ...account,
      fails: lost.map((each) => steps.of(each).at('keep_playing')),
      headline: `${namesOf(lost)} dropped out${others.length > 0 ? `, while ${namesOf(others)} played on` : ''}: ${account.because}.`,
      message: `${message}${playOn}${back}`,
    });
  });
}
