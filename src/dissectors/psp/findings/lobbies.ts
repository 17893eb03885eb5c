import type { Run } from '../../../analysis/clock.js';
import { captureAt, PROVED, type ToBeSure } from '../../../analysis/to-be-sure.js';
import { classOf } from '../../../core/address-classes.js';
import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import { type Path, secondsBetween } from '../model/paths.js';
import type { Play } from '../model/play.js';
import type { Seat } from '../model/seat.js';
import type { PspSteps } from '../steps.js';
import type { PlayFindings } from './play-kinds.js';

const JOIN_ANSWER_SECONDS = 2;
const INSISTENT_JOINS = 3;
/** A guest who is turned down often just asks again. */
const REFUSAL_FINAL_SECONDS = 5;

const couldNotJoin = ({ guest, host }: Seat, because: string): { because: string; headline: string } => ({
  because,
  headline: `${guest.label} could not join the lobby of ${host.label}: ${because}.`,
});

/** Who could have stopped a JOIN that was sent peer to peer, and what to do about it. */
function blockedJoin({ psp, lobbies, streams }: Play, seat: Seat, address: string): Explanation {
  const [guest, host, port] = [seat.guest.label, seat.host.label, `UDP port ${seat.port}`];
  const { reachedBy } = lobbies.of(seat.host);
  const orAccept = `If the game did show the request, ${host} only has to accept it.`;
  if (seat.toHost.portClosed)
    return {
      because: `the machine of ${host} turned the request away`,
      seen: ` The machine of ${host} reported ${port} as closed.`,
      advice: `${host} must keep the lobby open, and allow the emulator through the firewall, on ${port}.`,
    };
  if (reachedBy)
    return {
      because: `${host} never answered the request`,
      seen: ` ${host} has answered ${reachedBy === seat.guest ? 'an earlier request' : reachedBy.label} on that port, so it is open.`,
      advice: `${guest} should ask again, since a lost request is not repeated. ${orAccept} If it fails again, ${host} should close the lobby and open a new one.`,
    };
  if (psp.vantage.isAt(address))
    return {
      because: `the request reached the machine of ${host} and got no answer, so the firewall there probably dropped it`,
      seen: ` The request reached the machine of ${host}, where this capture was made. A capture sees packets before the firewall does.`,
      advice: `${host} must allow the emulator through the firewall of that machine, on ${port}. The router needs no change. ${orAccept}`,
      toBeSure: `Turn off the firewall of ${host} for one try.`,
    };
  const stream = streams.lastWorking(seat.toHost) ? ' A TCP stream between them does work.' : '';
  if (classOf(address) !== 'public')
    return {
      because: `${host} never answered, so the firewall on that machine probably dropped the request`,
      seen: stream,
      advice: `${host} must allow the emulator through the firewall of that machine, on ${port}. ${orAccept}`,
      toBeSure: `Turn off the firewall of ${host} for one try. A capture there shows the JOIN even if the firewall drops it.`,
    };
  return {
    because: `${host} never answered, so the request is probably not getting through`,
    seen: stream,
    advice: `${host} must let in ${port}: allow the emulator through the firewall, and forward that port on the router or turn on "Enable UPnP". ${orAccept}`,
  };
}

interface Explanation {
  readonly because: string;
  readonly seen: string;
  readonly advice: string;
  readonly toBeSure?: ToBeSure;
}

function raiseUnanswered(play: Play, seat: Seat, joins: Run, findings: PlayFindings, steps: PspSteps): void {
  const { guest, host, toHost, refusal } = seat;
  const pair = steps.of(host, guest);
  const common = { players: [guest, host], mustAct: [host], detail: guest.key, fails: [pair.at('join_lobby')] };
  if (refusal) {
    findings.raise({
      ...common,
      ...couldNotJoin(seat, `${host.label} turned ${guest.label} down once, and ignored the next request`),
      id: 'matching.join_ignored',
      message: `${host.label} refused the first JOIN of ${guest.label}, and never answered the next. PPSSPP ignores a guest whom it has refused, for as long as that lobby stays open.`,
      advice: `${host.label} must close the lobby and open a new one, and then accept ${guest.label}.`,
      frames: [refusal.join, refusal.frame, ...joins.frames],
      toBeSure: `Look for "Join Event(2) Ignored" in the log of ${host.label}.`,
    });
    return;
  }
  const { because, seen, advice, toBeSure } = toHost.direct
    ? blockedJoin(play, seat, toHost.direct.dst)
    : {
        because: `${host.label} never answered the request`,
        seen: ' It went through the relay, so no firewall or router is to blame.',
        advice: `${host.label} must accept the request in the game. If none was shown, ${host.label} should close the lobby and open a new one.`,
        toBeSure: undefined,
      };
  // Datagrams in a capture may be as far from the host's socket as the JOIN was.
  const isInDoubt = toHost.direct && toHost.lastData && !play.lobbies.of(host).reachedBy;
  findings.raise({
    ...common,
    ...couldNotJoin(seat, because),
    id: 'matching.join_unanswered',
    fails: isInDoubt ? [...common.fails, pair.at('exchange_data')] : common.fails,
    message: `${guest.label} sent JOIN to ${host.label}${joins.count > 1 ? ` ${joins.count} times` : ''}${toHost.direct ? `, on UDP port ${seat.port},` : ''} and never got an ACCEPT or a refusal.${seen}`,
    advice,
    frames: joins.frames,
    toBeSure: toBeSure ?? captureAt(host.label, ', to see whether the JOIN arrives.'),
  });
}

function examineSeat(play: Play, seat: Seat, findings: PlayFindings, steps: PspSteps): void {
  const { guest, host, toHost, toGuest, joins, refusal, hello, seen, joined } = seat;
  const { clock } = play.psp;
  if (!seen) {
    // A name shows that the capture began before the two met, and the guest's packets that it could hear a JOIN.
    const isInLobby = toHost.isInLobby || toHost.parted || toHost.lastData || play.lobbies.of(guest).reachedBy;
    if (guest.name !== undefined && toHost.hasWorked && !isInLobby)
      steps
        .of(host, guest)
        .at('join_lobby')
        .notReached(`${guest.label} did not ask to join the lobby of ${host.label}`);
    return;
  }
  const pair = steps.of(host, guest);
  pair.at('see_lobby').worked(seen, hello);
  if (joined) pair.at('join_lobby').worked(joined);
  if (joins) {
    const waited = secondsBetween(joins.first, toGuest.last ?? joins.first);
    // The host's later packets show that an answer would have been captured, and so do the guest's repeats.
    const isInsistent = joins.count >= INSISTENT_JOINS && joins.seconds >= JOIN_ANSWER_SECONDS;
    const mayBeMissed = play.psp.vantage.dropsPackets && toHost.lastData && toGuest.lastData;
    if (isInsistent || (waited >= JOIN_ANSWER_SECONDS && !mayBeMissed))
      raiseUnanswered(play, seat, joins, findings, steps);
    else pair.at('join_lobby').notVisible('capture for longer, until the host has answered');
  } else if (refusal?.join) {
    const { end, paths } = play.stays.of(guest);
    const playedAnyway = [...paths].some(({ lastData, isInLobby, parted }) => lastData ?? parted ?? isInLobby);
    const isFinal = !playedAnyway && (end !== undefined || clock.since(refusal.frame) >= REFUSAL_FINAL_SECONDS);
    const because = `${host.label} turned the request down`;
    pair.at('join_lobby').notReached(because);
    findings.raise({
      ...couldNotJoin(seat, because),
      id: 'matching.join_refused',
      severity: isFinal ? 'warning' : 'note',
      players: [guest, host],
      mustAct: [host],
      detail: guest.key,
      fails: [pair.at('join_lobby')],
      message: `${host.label} refused the JOIN of ${guest.label}. ${refusal.hasData ? 'The game itself gave that answer' : 'The lobby was full, or the game said no'}; the network works both ways.`,
      advice: `${host.label} must make room or accept ${guest.label}, in a new lobby: PPSSPP ignores a guest whom the game has refused once.`,
      frames: [refusal.join, refusal.frame],
      toBeSure: PROVED,
    });
  }
}

function examineDialects({ paths }: Play, findings: PlayFindings, steps: PspSteps): void {
  const dialects = new WeakMap<Path, { dialect: string; frame: Frame }>();
  paths.on('lobbyPacket', (path, { message: { frame } }, { dialect }) => {
    if (dialects.get(path)?.dialect === dialect) return;
    dialects.set(path, { dialect, frame });
    const other = dialects.get(path.back);
    if (!other || other.dialect === dialect) return;
    const [sony, aemu] = dialect === 'sony' ? [path.from, path.to] : [path.to, path.from];
    findings.raise({
      id: 'matching.dialect_mismatch',
      severity: 'error',
      players: [sony, aemu],
      mustAct: [sony],
      fails: [steps.of(sony, aemu).at('see_lobby')],
      because: 'their lobbies speak different dialects',
      message: `${sony.label} speaks Sony's dialect of matching, and ${aemu.label} speaks aemu's. Each ignores the other's packets.`,
      advice: `${sony.label} must use the aemu plugin's matching module, not the firmware's.`,
      frames: [other.frame, frame],
      toBeSure: PROVED,
    });
  });
}

export function examineLobbies(play: Play, findings: PlayFindings, steps: PspSteps): void {
  examineDialects(play, findings, steps);
  play.lobbies.on('ended', (seat) => {
    examineSeat(play, seat, findings, steps);
    const { host, guest, removal } = seat;
    if (!removal) return;
    const stayed = secondsBetween(removal, play.lobbies.of(host).lastAlive ?? removal);
    findings.raise({
      id: 'matching.player_removed',
      severity: 'note',
      players: [guest, host],
      fails: [],
      caveat: `${host.label} removed ${guest.label} from the lobby`,
      message: `${host.label} removed ${guest.label} from the lobby${stayed > 1 ? `, and stayed in it for another ${duration(stayed)}` : ''}. That was the choice of the host or of the game, not a network fault.`,
      advice: `${guest.label} can ask to join again.`,
      frames: [removal],
      toBeSure: PROVED,
    });
  });
}
