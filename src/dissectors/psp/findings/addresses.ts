import { PROVED } from '../../../analysis/to-be-sure.js';
import { classOf } from '../../../core/address-classes.js';
import { groupBy } from '../../../core/group-by.js';
import { counted, listed } from '../../../core/text.js';
import type { Meeting } from '../model/meetings.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import { RELAY_PORT } from '../wire/relay-layouts.js';
import { GAME_MODE_PORTS } from '../wire/route-layouts.js';
import { SERVER_SETTING, USE_A_RELAY } from './settings.js';
import type { Setup } from './setup.js';

/** Until then, the game may still be about to connect to a relay. */
const SETTLED_SECONDS = 3;
const FEWEST_GAME_MODE_DATAGRAMS = 5;
const MOST_ANNOUNCEMENTS = 256;
const SEE_THE_RELAY = `Capture TCP port ${RELAY_PORT} too, while they start a game: through a relay, this does no harm.`;

function examineLoopback(setup: Setup, meeting: Meeting): void {
  const { model, findings } = setup;
  const { told, member, ip, client, from } = meeting;
  const { address, serverAddress } = client.connection;
  if (classOf(ip) !== 'loopback' || classOf(address) === 'loopback' || address === serverAddress) return;
  const isSentToSelf = model.link(member, member)?.direct !== undefined;
  const isSettled = isSentToSelf || model.meetings.secondsOf(meeting) >= SETTLED_SECONDS;
  const seesNoRelay = model.vantage.seesSentBy(address, 'tcp', RELAY_PORT);
  findings.raise({
    id: 'adhocctl.loopback_announced',
    severity: isSettled && client.connection.lastFromClient ? 'error' : 'note',
    players: [member, told],
    mustAct: [member],
    fails: [setup.exchangeOf(member, told)],
    because: `the server gives out ${ip} (localhost) as the address of ${member.label}`,
    message: `The server told ${told.label} that ${member.label} is at ${ip}. On any machine that address means the machine itself, so the game traffic of ${told.label} never leaves it. Only chat works.`,
    advice: `${member.label} must change ${SERVER_SETTING} from localhost to the address that the others use, ${serverAddress}, and restart the game.`,
    frames: [from],
    toBeSure: isSentToSelf || seesNoRelay ? PROVED : SEE_THE_RELAY,
  });
}

/** `meetings` all announce members of one group at one address. */
function examineSharedAddress(setup: Setup, meetings: readonly Meeting[]): void {
  const { model, findings } = setup;
  const endOf = (meeting: Meeting): number => meeting.from.time + model.meetings.secondsOf(meeting);
  const together = meetings.filter((a) =>
    meetings.some((b) => a.member.mac !== b.member.mac && a.from.time < endOf(b) && b.from.time < endOf(a)),
  );
  const players = [...new Set(together.map(({ member }) => member))].sort((a, b) => a.key - b.key);
  const [first] = together;
  if (!first) return;
  const links = model.links.filter(({ from, to, direct }) => direct && from !== to && players.includes(to));
  const failures = links.map(({ from, to }) => setup.exchangeOf(from, to)).filter(({ state }) => state !== 'worked');
  const names = listed(players.map(({ label }) => label));
  findings.raise({
    id: 'adhocctl.shared_ip',
    severity: players.every((player) => setup.hasExchanged(player)) ? 'note' : 'warning',
    players,
    mustAct: players,
    fails: failures,
    because: `${names} are behind one address`,
    message: `${names} are at one address, ${first.ip}, as in one home. Peer to peer, the others cannot tell them apart, and when one leaves all are reported gone.`,
    advice: `Everyone must ${USE_A_RELAY}; or give each player an address with a VPN. If all players are in one home, run the built-in server there and use its LAN address.`,
    frames: together.slice(0, 6).map(({ from }) => from),
    toBeSure: PROVED,
  });
}

/** Game mode has no header, so without the group in the capture only its port hints at it. */
function noteGameMode({ model, findings }: Setup): void {
  const strays = model.strays.all.filter(
    ({ sourcePort, port }) => sourcePort === port && GAME_MODE_PORTS.includes(port),
  );
  for (const [port, same] of groupBy(strays, (stray) => stray.port)) {
    const count = same.reduce((sum, { run }) => sum + run.count, 0);
    if (count < FEWEST_GAME_MODE_DATAGRAMS) continue;
    findings.raise({
      id: 'pdp.game_mode_undecoded',
      severity: 'note',
      players: [],
      fails: [],
      detail: port,
      because: `it holds no login, only datagrams on UDP port ${port}, which PSP game mode uses`,
      message: `${counted(count, 'datagram')} on UDP port ${port}, the port of PSP game mode, were not decoded: the capture does not show their senders joining a group.`,
      advice: `If they are the game's, decode them with -d udp.port==${port},pdp.`,
      frames: same[0]?.run.frames ?? [],
      toBeSure: 'Start the capture before the game goes online.',
    });
  }
}

/** Finds addresses that the server gives out, and that cannot work peer to peer. */
export function examineAddresses(setup: Setup): void {
  const { model } = setup;
  const direct = model.meetings.all.filter(
    ({ told, member, ip }) => !isRelayId(ip) && !model.hasUsedRelay(told) && !model.hasUsedRelay(member),
  );
  for (const meeting of direct)
    if (setup.exchangeOf(meeting.member, meeting.told).state !== 'worked') examineLoopback(setup, meeting);
  const placeOf = ({ client, membership, ip }: Meeting): string =>
    `${client.connection.server} ${client.player?.product} ${membership?.group ?? client.connection.key} ${ip}`;
  for (const meetings of groupBy(direct, placeOf).values()) {
    if (meetings.length > MOST_ANNOUNCEMENTS)
      model.tables.capped('announcements of one address in a group', MOST_ANNOUNCEMENTS);
    examineSharedAddress(setup, meetings.slice(0, MOST_ANNOUNCEMENTS));
  }
  noteGameMode(setup);
}
