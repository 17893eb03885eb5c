import type { Observation } from '../../../analysis/findings.js';
import { captureAt } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { duration, listed } from '../../../core/text.js';
import type { Report } from '../model/lobbies.js';
import { secondsBetween } from '../model/paths.js';
import type { Stay } from '../model/stays.js';
import type { PspSteps } from '../steps.js';
import type { PLAY_FINDINGS } from './play-kinds.js';

type Ending = Observation<keyof typeof PLAY_FINDINGS>;

/** Nothing shows whose fault it is, so it is one finding for all who played together. */
export function standstill({ player, paths, lastHeard }: Stay, at: Frame, end: Frame, steps: PspSteps): Ending {
  const players = [player, ...[...paths].filter(({ back }) => back.isEngaged).map(({ to }) => to)];
  const names = listed(players.map(({ label }) => label));
  return {
    id: 'adhocctl.traffic_stopped',
    players,
    mustAct: [],
    detail: Math.min(...players.map(({ key }) => key)),
    fails: [steps.of(player).at('keep_playing')],
    headline: `${names} played, and then all of the game's traffic stopped at once, with no goodbye.`,
    message: `All traffic of ${names} stopped in the middle of play, the pings to the adhoc server too. Nobody left or closed a connection, and the capture ran on for ${duration(secondsBetween(at, end))}.`,
    advice:
      'The ports had been working, so leave them as they are. If the game broke off, the machine where this was captured probably slept or lost its Wi-Fi or VPN. If it went on, its traffic moved to another adapter.',
    frames: [lastHeard, at],
    toBeSure: "Capture on all adapters, and on another player's machine too.",
  };
}

/** The server's word is the same for a player who leaves and for one who crashes. */
export function goneInPlay({ player, lastHeard }: Stay, gone: Frame): Ending {
  const name = player.label;
  return {
    id: 'adhocctl.gone_in_play',
    severity: 'note',
    players: [player],
    fails: [],
    caveat: `${name} went in the middle of it, and may have quit or crashed`,
    message: `${name} was sending game data until the adhoc server reported them gone. From another player's machine, a leave and a crash look the same.`,
    advice: `If ${name} did not quit, look at the end of that emulator's log.`,
    frames: [lastHeard, gone],
    toBeSure: `Ask ${name}, or capture on that machine or at the server.`,
  };
}

/** The host's word is the same for a guest who leaves, is removed or times out. */
export function reportedOut({ guest, told, frame }: Report): Ending {
  const [name, host] = [guest.label, told.from.label];
  return {
    id: 'matching.player_out',
    severity: 'note',
    players: [guest],
    fails: [],
    caveat: `${name} left the lobby of ${host}, was removed or dropped out`,
    message: `${host} told ${told.to.label} that ${name} was out of the lobby. From another guest's machine, a leave, a kick and a lost connection look the same.`,
    advice: `If ${name} did not mean to leave, ask whether ${host} removed them.`,
    frames: [frame],
    toBeSure: captureAt(host, ` or at ${name}.`),
  };
}
