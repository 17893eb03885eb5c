import { extended, type Run } from '../../../analysis/clock.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import { MOST_IN_A_SET, type Player, remember } from '../model/entities.js';
import type { MacReuse } from '../model/events.js';
import { isPdp } from '../wire/relay-layouts.js';
import { MAC_SETTING } from './settings.js';
import type { Setup } from './setup.js';

/** A socket that the relay closes this soon has not timed out. */
const EVICTED_SECONDS = 4;
const FEWEST_EVICTIONS = 6;
const MOST_REUSES = 1000;
const SEE_BOTH_LOGINS = 'Capture at the adhoc server, to see both logins; or compare the setting on each machine.';

/** PPSSPP gives its n-th copy on a machine a MAC of n's, whatever the setting. */
const isOfLaterCopy = (mac: string): boolean => /^0.:(0.)(:\1){4}$/.test(mac) && !mac.endsWith('00');

const cure = (mac: string, who: string): string =>
  isOfLaterCopy(mac)
    ? `PPSSPP gives this MAC to a further copy of itself on one machine. ${who} must close the other copies, and start it again.`
    : `${who} must press Randomize beside ${MAC_SETTING}. Copying a settings file copies the MAC. Some games tie their saves to it, so note the old one.`;

interface Clash {
  readonly mac: string;
  readonly players: Set<Player>;
  readonly frames: (Frame | undefined)[];
  /** Whether it has put two in one group, or has had one thrown off the server. */
  isHarmful: boolean;
}

function raiseClash({ findings, steps }: Setup, { mac, players: holders, frames, isHarmful }: Clash): void {
  const players = [...holders];
  const names = listed(players.map(({ label }) => label));
  findings.raise({
    id: 'adhocctl.duplicate_mac',
    severity: isHarmful ? 'error' : 'note',
    players,
    mustAct: players.slice(1),
    fails: players.map((player) => steps.of(player).at('join_group')),
    detail: mac,
    headline: `${names} have the same MAC address, so they are taken for one player.`,
    message: `${names} were online at the same time with one MAC, ${mac}. The game and the server know a player only by the MAC.`,
    advice: cure(mac, listed(players.slice(1).map(({ label }) => label))),
    frames,
    toBeSure: PROVED,
  });
}

/** A member with the player's own name and MAC is their own old login, or someone with a copy of their settings. */
function raiseNamesake(setup: Setup, player: Player, frame: Frame): void {
  setup.findings.raise({
    id: 'adhocctl.duplicate_mac',
    severity: setup.hasExchanged(player) || player.membership?.hadCompany ? 'note' : 'warning',
    players: [player],
    mustAct: [player],
    fails: [setup.steps.of(player).at('join_group')],
    because: 'the only other member has the same name and MAC address',
    message: `The group of ${player.label} holds a member with the same name and the same MAC, ${player.mac}. It is an old login of theirs, or a player with a copy of their settings.`,
    advice: `An old login times out in half a minute. Otherwise ${cure(player.mac, player.label)}`,
    frames: [player.client?.login?.frame, frame],
    toBeSure: SEE_BOTH_LOGINS,
  });
}

function raiseEvictions({ findings, steps }: Setup, player: Player, evictions: Run): void {
  const close = player.client?.connection.close;
  const isLoggedOut = close?.by === 'server' && close.frame.time <= evictions.last.time;
  findings.raise({
    id: 'adhocctl.duplicate_mac',
    players: [player],
    mustAct: [player],
    fails: [steps.of(player).at('open_sockets')],
    headline: `The relay kept closing the sockets of ${player.label}, probably because another player has the same MAC address.`,
    message: `The relay closed a new socket of ${player.label} ${counted(evictions.count, 'time')} in ${duration(evictions.seconds)}${isLoggedOut ? ', and the adhoc server closed their login' : ''}. That happens when another player comes with the same MAC, ${player.mac}.`,
    advice: cure(player.mac, player.label),
    frames: [isLoggedOut ? close.frame : undefined, ...evictions.frames],
    toBeSure: SEE_BOTH_LOGINS,
  });
}

/** Finds two players with one MAC, and tells them from one player who logs in twice. */
export function examineMacs(setup: Setup): void {
  const { model } = setup;
  const clashes = model.tables.create<string, Clash>();
  const namesakes = model.tables.create<Player, [Player, Frame]>();
  const evictions = model.tables.create<Player, [Player, Run]>();
  const hasOldLogin = new WeakSet<Player>();
  const reuses: MacReuse[] = [];
  const clash = (players: readonly [Player, Player], frames: (Frame | undefined)[], isHarmful: boolean): void => {
    const [{ mac }] = players;
    const known = clashes.obtain(mac, () => ({ mac, players: new Set(), frames, isHarmful }));
    for (const player of players)
      if (!remember(known.players, player)) model.tables.capped('players who share one MAC', MOST_IN_A_SET);
    known.isHarmful ||= isHarmful;
  };

  model.on('macReused', (reuse) => {
    const { client, older } = reuse;
    if (client.player && client.player.self === older.player?.self) hasOldLogin.add(client.player);
    else if (reuses.length < MOST_REUSES) reuses.push(reuse);
    else model.tables.capped('logins with a MAC that is in use', MOST_REUSES);
  });
  model.on('adhocctl', (m, { player: told, login }, frame, { removed }) => {
    if (m.type !== 'CONNECT' || m.direction !== 's2c') return;
    const member = model.roster.announced(m.mac, m.nickname, m.ip, told);
    if (removed && removed.nickname !== m.nickname)
      clash([model.roster.announced(m.mac, removed.nickname, removed.ip, told), member], [removed.frame, frame], true);
    if (member === told) namesakes.obtain(told, () => [told, frame]);
    else if (told?.mac === m.mac && told.name !== member.name) {
      const isOlder = (login?.frame.number ?? 0) < (member.client?.login?.frame.number ?? 0);
      clash(isOlder ? [told, member] : [member, told], [login?.frame, frame], true);
    }
  });
  model.on('socketEnded', ({ type, owner, opened, connection }) => {
    const { close } = connection;
    if (close && isPdp(type) && (connection.closedByServerAfter(opened) ?? EVICTED_SECONDS) < EVICTED_SECONDS)
      evictions.set(owner, [owner, extended(evictions.get(owner)?.[1], close.frame)]);
  });

  model.clock.atEnd(() => {
    for (const { client, older, frame } of reuses) {
      const [first, second] = [older.player, client.player];
      if (!first || !second || first.self === second.self) continue;
      const isEvicted = (older.connection.closedByServerAfter(frame) ?? EVICTED_SECONDS) < EVICTED_SECONDS;
      const isHarmful = isEvicted || model.meetings.between(first, second) !== undefined;
      clash([first, second], [older.login?.frame, frame], isHarmful);
    }
    for (const each of clashes.values()) raiseClash(setup, each);
    const isNew = ({ mac }: Player): boolean => !clashes.get(mac)?.isHarmful;
    for (const [player, frame] of namesakes.values())
      if (isNew(player) && !hasOldLogin.has(player)) raiseNamesake(setup, player, frame);
    for (const [player, run] of evictions.values()) {
      // A relay that stops closes each socket once, and a reopened one never gets as far as its opening.
      const isRepeated = run.count >= Math.max(FEWEST_EVICTIONS, 2 * player.relayPorts.size + 1);
      if (isRepeated && isNew(player) && !setup.findings.isExplained('relay.opened_before_join', [player]))
        raiseEvictions(setup, player, run);
    }
  });
}
