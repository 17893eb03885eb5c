import type { Run } from '../../../analysis/clock.js';
import { captureAt, type ToBeSure } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Path } from '../model/paths.js';
import { isAfter } from '../model/players.js';
import type { Casebook, Verdict } from './casebook.js';

/** How long one side must go on sending, unanswered, before the other counts as gone. */
const SILENCE = { seconds: 5, datagrams: 10 };
/** A pause is also many times the sender's usual interval, and only several are more than a loading screen. */
const PAUSE = { seconds: 2, datagrams: 5, intervals: 6, many: 3 };
/** What was under way when a machine fell silent has arrived by then. */
const SETTLE_SECONDS = 2;

type Cause = Pick<Verdict, 'because' | 'advice' | 'mustAct'> & {
  readonly explanation: string;
  readonly toBeSure: ToBeSure;
};

/** What else the two machines did meanwhile tells a dead path from a player who has gone. */
function causeOfSilence({ vantage }: ShadnetModel, { from, to }: Path, heard: Frame, run: Run): Cause {
  const isLater = (frame: Frame | undefined): boolean =>
    frame !== undefined && frame.time > heard.time + SETTLE_SECONDS;
  const captureThere = captureAt(to.label, ', to see whether it stopped sending or its datagrams were lost.');
  const isPortClosed = vantage
    .undelivered(from.socket.ip, to.socket.ip)
    .some(
      ({ error, direction, errors }) =>
        error.reason === 'port_closed' && direction.dstport === to.socket.port && isAfter(errors.last, heard),
    );
  if (isPortClosed || vantage.isAt(to.socket.ip))
    return {
      mustAct: [to.player],
      because: `the emulator of ${to.label} stopped sending`,
      explanation: isPortClosed
        ? `The machine of ${to.label} says that nothing listens on that port now.`
        : `Nothing left the machine of ${to.label} for ${from.label}, so the network is not at fault.`,
      advice: `The emulator of ${to.label} ${isPortClosed ? 'crashed or was closed' : 'froze or crashed'}. Look at the end of its log, then summon again.`,
      toBeSure: `Ask ${to.label} what the screen showed.`,
    };
  const { unansweredPings, replies } = from;
  if (
    replies &&
    !isLater(replies.last) &&
    (unansweredPings?.seconds ?? 0) >= SETTLE_SECONDS &&
    !isAfter(unansweredPings?.first, run.last)
  )
    return {
      mustAct: [from.player],
      because: `the connection of ${from.label} seems to have gone down`,
      explanation: `The server stopped answering ${from.label} at the same time.`,
      advice: `Check the Wi-Fi, the cable and the router of ${from.label}, then summon again.`,
      toBeSure: captureThere,
    };
  if (isLater(to.pings?.last))
    return {
      because: `the datagrams of ${to.label} stopped arriving, though that emulator stayed online`,
      explanation: `The emulator of ${to.label} went on pinging the server, so it is still online.`,
      advice:
        'The game there hung, or a router between them dropped the UDP mapping. Nothing times this out, so leave the room and summon again.',
      toBeSure: captureThere,
    };
  return {
    because: `${to.label} fell silent without leaving the room`,
    explanation: isLater(replies?.last)
      ? `The server still answered ${from.label}, whose own connection is therefore up.`
      : '',
    advice: `The emulator of ${to.label} froze, its connection went down, or a router dropped the UDP mapping. Nothing times this out, so leave the room and summon again.`,
    toBeSure: captureThere,
  };
}

function silence(model: ShadnetModel, book: Casebook, path: Path, heard: Frame, run: Run): Verdict {
  const [from, to] = [path.from.player.self, path.to.player.self];
  const { explanation, ...cause } = causeOfSilence(model, path, heard, run);
  return {
    ...cause,
    id: 'shadp2p.peer_silent',
    players: [to, from],
    fails: [book.step(path.link.play ? 'keep_playing' : 'game_data', from, to)],
    message:
      `${to.label} fell silent without leaving the room: ${from.label} sent ${counted(run.count, 'datagram')} over ${duration(run.seconds)} and got none back. ${explanation}`.trimEnd(),
    frames: [heard, run.last],
  };
}

export function examinePlay(model: ShadnetModel, book: Casebook): void {
  const longestPauses = new WeakMap<Path, number>();
  model.peers.on('silenceEnded', (path, run, outcome) => {
    const { from, to, back } = path;
    const heard = back.lastSent;
    if (run.count < PAUSE.datagrams || !heard || !isAfter(path.game?.last, heard)) return;
    if (outcome !== 'answered') {
      if (run.seconds < SILENCE.seconds || run.count < SILENCE.datagrams) return;
      // The peer may have gone on from another endpoint, as after its router changed the port.
      const moved = path.link.sideOf(to.player.self).lastSent;
      if (isAfter(moved, heard) && run.last.time - (moved as Frame).time < SILENCE.seconds) return;
      book.suspect(`silence ${path.link.key}`, heard, () => silence(model, book, path, heard, run));
      return;
    }
    const [seconds, { game }] = [model.clock.since(heard), back];
    if (!game || game.count < PAUSE.datagrams || run.seconds < PAUSE.seconds / 2) return;
    if (seconds < Math.max(PAUSE.seconds, (PAUSE.intervals * game.seconds) / game.count)) return;
    const longest = Math.max(seconds, longestPauses.get(path) ?? 0);
    longestPauses.set(path, longest);
    book.suspect(`pause ${from.address} ${to.address}`, heard, ({ count, frames }) => ({
      id: 'shadp2p.long_pauses',
      severity: count >= PAUSE.many ? 'warning' : 'note',
      players: [to.player, from.player],
      mustAct: [to.player],
      fails: [],
      because: `${to.label} paused ${counted(count, 'time')}`,
      message: `${to.label} paused ${count === 1 ? 'once, for' : `${counted(count, 'time')}, for up to`} ${duration(longest)}, while ${from.label} went on sending. Play then resumed.`,
      advice: model.vantage.isAt(to.socket.ip)
        ? 'The emulator itself stalled, as it may while it loads or compiles shaders. The network is not at fault.'
        : 'A loading screen can do this. Otherwise use a cable in place of Wi-Fi, and stop other uploads.',
      frames,
      toBeSure: model.vantage.isAt(to.socket.ip)
        ? "Compare the times with the emulator's log."
        : captureAt(to.label, ', to see whether the emulator or the network stalled.'),
    }));
  });
}
