import type { Run } from '../../../analysis/clock.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { groupBy } from '../../../core/group-by.js';
import { counted, listed } from '../../../core/text.js';
import type { Player } from '../model/entities.js';
import type { Link } from '../model/link.js';
import { DEFAULT_OFFSET, OFFSET_SETTING, USE_A_RELAY } from './settings.js';
import type { Setup } from './setup.js';

/** Game mode's port, and the one that Sony's samples and many games use. */
const USUAL_GAME_PORTS = [3658, 31_000];
/** Games like low numbers for their lobbies. */
const LOW_GAME_PORTS = 1024;
/** How long a member's game may take to open its sockets. */
const PATIENCE_SECONDS = 4;

/** A few datagrams go astray while players open and close their sockets. */
const isPersistent = (run: Run | undefined): run is Run => run !== undefined && run.count >= 3 && run.seconds >= 1;
const isSymmetric = ({ channels }: Link): boolean => channels.every(({ sourcePort, port }) => sourcePort === port);

interface Side {
  readonly player: Player;
  readonly ports: readonly number[];
}

/** The offset is never sent, so who has left the default follows from the ports that it would leave to the game. */
function offDefault(low: Side, high: Side, difference: number): { players: Player[]; isSure: boolean } {
  const canBeDefault = ({ ports }: Side): boolean => ports.every((port) => port > DEFAULT_OFFSET);
  const looksDefault = ({ ports }: Side): boolean =>
    ports.some((port) => port - DEFAULT_OFFSET < LOW_GAME_PORTS || USUAL_GAME_PORTS.includes(port - DEFAULT_OFFSET));
  if (!canBeDefault(high)) return { players: [low.player, high.player], isSure: true };
  if (difference > DEFAULT_OFFSET)
    return { players: canBeDefault(low) ? [high.player] : [low.player, high.player], isSure: looksDefault(low) };
  if (!canBeDefault(low)) return { players: [low.player], isSure: looksDefault(high) };
  const unusual = [low, high].filter((side) => !looksDefault(side)).map(({ player }) => player);
  return { players: unusual.length === 1 ? unusual : [low.player, high.player], isSure: false };
}

function examineOffsets(setup: Setup, link: Link, back: Link | undefined): void {
  const { from, to, toRelay, direct, fromRelay } = link;
  const sent = toRelay ?? direct;
  if (!isPersistent(sent) || fromRelay || back?.fromRelay || !isSymmetric(link) || (back && !isSymmetric(back))) return;
  const sideOf = (player: Player, own: Link | undefined): Side => ({
    player,
    ports: [...new Set([...(own?.ports ?? []), ...player.relayPorts])].sort((a, b) => a - b),
  });
  const [mine, theirs] = [sideOf(from, link), sideOf(to, back)];
  if (mine.ports.some((port) => theirs.ports.includes(port))) return;
  const differences = mine.ports.flatMap((port) => theirs.ports.map((other) => port - other));
  const [shifts = []] = [...groupBy(differences, (each) => each).values()].sort((a, b) => b.length - a.length);
  const [shift] = shifts;
  if (shift === undefined) return;
  const areLobbies = [link, back].every((each) => each?.channels.some(({ isLobby }) => isLobby));
  const isProved = shifts.length > 1 || areLobbies || shift % 1000 === 0;
  // One port each may be two sockets of one game, unless all that the two ever sent is in view.
  if (!isProved && (sent.seconds < PATIENCE_SECONDS || !setup.model.meetings.between(from, to))) return;
  const [low, high] = shift < 0 ? [mine, theirs] : [theirs, mine];
  const { players: mustAct, isSure } = offDefault(low, high, Math.abs(shift));
  const names = listed(mustAct.map(({ label }) => label));
  const uses = ({ player, ports }: Side): string =>
    `${player.label} uses ${ports.length > 1 ? 'ports' : 'port'} ${listed(ports)}`;
  setup.findings.raise({
    id: toRelay ? 'relay.port_offset_mismatch' : 'pdp.port_offset_mismatch',
    severity: 'error',
    players: [high.player, low.player],
    mustAct,
    fails: [setup.exchangeOf(from, to)],
    count: back && isPersistent(back.toRelay ?? back.direct) && from.key > to.key ? 0 : 1,
    because: `their port offsets differ by ${Math.abs(shift)}`,
    message: `${uses(high)}, and ${uses(low)}. Each sends to their own numbers, where the other is not listening: their port offsets differ by ${Math.abs(shift)}.`,
    advice:
      mustAct.length > 1
        ? `${names} must both set ${OFFSET_SETTING} to the default, ${DEFAULT_OFFSET}, and restart the game.`
        : `${names} must set ${OFFSET_SETTING} to the default, ${DEFAULT_OFFSET}, and restart the game.${isSure ? '' : ' The other player may not have the default either, and must check it too.'}`,
    frames: [sent.first, (back?.toRelay ?? back?.direct)?.first],
    toBeSure: isProved ? PROVED : `Compare ${OFFSET_SETTING} on both machines.`,
  });
}

function examinePortZero(setup: Setup, { from, to, channels, direct }: Link): void {
  const channel = direct && channels.find(({ port }) => port === 0);
  if (!channel) return;
  const step = setup.exchangeOf(from, to);
  setup.findings.raise({
    id: 'pdp.port_zero',
    severity: step.state === 'worked' ? 'note' : 'error',
    players: [from, to],
    mustAct: [from],
    fails: [step],
    because: `the datagrams of ${from.label} go to UDP port 0`,
    message: `${from.label} sent ${counted(channel.run.count, 'datagram')} to ${to.label} on UDP port 0, where nothing can listen. The game's port and the port offset add up to 65536, or both are 0.`,
    advice: `${from.label} must set ${OFFSET_SETTING} to what ${to.label} has. If it is the same already, all players must change to another number, or ${USE_A_RELAY}.`,
    frames: channel.run.frames,
    toBeSure: PROVED,
  });
}

/** PPSSPP answers to a changed port, so it explains only lobby packets that go unanswered. */
function examineRewrittenPort(
  setup: Setup,
  { from, to, channels, direct, addresses }: Link,
  back: Link | undefined,
): void {
  const channel = direct && channels.find(({ isLobby, sourcePort, port }) => isLobby && sourcePort !== port);
  if (!channel || channel.run.seconds < PATIENCE_SECONDS || back?.hasAnswered || back?.hasAskedToJoin) return;
  const { sourcePort = 0, port = 0, run } = channel;
  // An answer to a rewritten port has unequal ports too, and "UPnP use original port" drops the offset on purpose.
  if (
    back?.ports.includes(sourcePort) ||
    back?.sourcePorts.includes(port) === false ||
    sourcePort - port === DEFAULT_OFFSET
  )
    return;
  if (!addresses || !setup.model.vantage.couldHear(addresses.dst, addresses.src, 'udp', sourcePort)) return;
  setup.findings.raise({
    id: 'matching.port_rewritten',
    players: [from, to],
    mustAct: [from],
    fails: [setup.steps.of(from, to).at('see_lobby')],
    because: `a router changes the lobby port of ${from.label}`,
    message: `The lobby packets of ${from.label} reach ${to.label} from port ${sourcePort} in place of ${port}, and get no answer there. A router rewrote the port. PPSSPP accepts that, but the aemu plugin on a PSP does not.`,
    advice: `${from.label} must forward UDP port ${port} on their router, or turn on "Enable UPnP"; or all players can ${USE_A_RELAY}.`,
    frames: run.frames,
    toBeSure: captureAt(to.label, ' while their game is in its lobby.'),
  });
}

/** Finds datagrams that go to, or come from, the wrong port. */
export function examinePorts(setup: Setup): void {
  for (const link of setup.model.links) {
    if (link.from === link.to) continue;
    const back = setup.model.link(link.to, link.from);
    examinePortZero(setup, link);
    if (setup.exchangeOf(link.from, link.to).state === 'worked') continue;
    examineOffsets(setup, link, back);
    examineRewrittenPort(setup, link, back);
  }
}
