import { captureAt, captureAtEveryEnd, PROVED } from '../../../analysis/to-be-sure.js';
import { counted, duration } from '../../../core/text.js';
import type { Player } from '../model/entities.js';
import { type Path, secondsBetween } from '../model/paths.js';
import type { Play } from '../model/play.js';
import type { PlayFindings } from './play-kinds.js';

const FEWEST_LOST_DATAGRAMS = 3;
/** One shorter pause may be a loading screen. */
const LONG_PAUSE_SECONDS = 5;

const longestOf = ({ longestPause: pause }: Path): number => (pause ? secondsBetween(pause.from, pause.until) : 0);

function examinePauses(path: Path, findings: PlayFindings): void {
  const { from, to, pauses, longestPause } = path;
  if (!pauses || !longestPause) return;
  const longest = duration(longestOf(path));
  findings.raise({
    id: 'pdp.long_pause',
    severity: pauses.count > 1 || longestOf(path) >= LONG_PAUSE_SECONDS ? 'warning' : 'note',
    players: [from, to],
    mustAct: [from],
    fails: [],
    count: pauses.count,
    because: `the packets of ${from.label} paused for ${pauses.count > 1 ? 'up to ' : ''}${longest}`,
    message: `The packets of ${from.label} paused ${pauses.count > 1 ? `${pauses.count} times, for up to` : 'once, for'} ${longest}, while ${to.label} kept sending.`,
    advice: `Unless the game was loading, ${from.label} should keep the emulator running and in front, and use a cable in place of Wi-Fi.`,
    frames: [...pauses.frames, longestPause.from, longestPause.until],
    toBeSure: captureAtEveryEnd(
      `Capture at both players: a pause that shows at ${from.label} too is the emulator's, and any other the network's.`,
    ),
  });
}

function examineFragments({ psp }: Play, path: Path, findings: PlayFindings): void {
  const { from, to, reassembled, reassemblyFailed, back, direct } = path;
  const incomplete = direct && psp.vantage.incomplete(direct.src, direct.dst);
  if (!incomplete || incomplete.count < FEWEST_LOST_DATAGRAMS || incomplete.count <= reassembled) return;
  const lost = incomplete.count;
  // A sender's own capture can lack fragments only through its filter.
  if (!reassemblyFailed && psp.vantage.isAt(direct.src)) return;
  const isReal = reassemblyFailed !== undefined || reassembled + back.reassembled > 0;
  const filter = 'A capture filter on ports hides every fragment but the first, and looks the same.';
  findings.raise({
    id: 'pdp.fragments_lost',
    severity: isReal ? 'warning' : 'note',
    players: [from, to],
    fails: [],
    count: lost,
    because: `the large datagrams of ${from.label} did not arrive whole`,
    caveat: `the large datagrams of ${from.label} lack fragments, which the network or a capture filter dropped`,
    message: `${counted(lost, 'large datagram')} from ${from.label} to ${to.label}, of ${lost + reassembled}, never became whole: some of their IP fragments are missing. A game never gets such a datagram.${isReal ? '' : ` ${filter}`}`,
    advice:
      'A router, firewall or VPN between them drops fragments. Turn off any option there that blocks fragmented packets, or play through a relay server, which needs none.',
    frames: [...incomplete.frames, reassemblyFailed],
    toBeSure: reassemblyFailed ? PROVED : captureAt(to.label, ' with no filter on ports.'),
  });
}

/** Trouble that players can play through. */
export function examineLag(play: Play, findings: PlayFindings): void {
  // A pause shows on the path to every other player, and is told once.
  const worst = play.psp.tables.create<Player, Path>((path) => examinePauses(path, findings));
  play.paths.on('ended', (path) => {
    examineFragments(play, path, findings);
    const known = worst.get(path.from);
    if (longestOf(path) > (known ? longestOf(known) : 0)) worst.set(path.from, path);
  });
}
