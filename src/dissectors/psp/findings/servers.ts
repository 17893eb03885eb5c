import { PROVED } from '../../../analysis/to-be-sure.js';
import { duration } from '../../../core/text.js';
import type { Client } from '../model/entities.js';
import type { LoginFault } from '../model/rules.js';
import { ADHOC_SERVER } from '../services.js';
import { MAC_SETTING, NICKNAME_SETTING, SERVER_SETTING } from './settings.js';
import type { Setup } from './setup.js';

const PROMPT_SECONDS = 1;
const SHORTEST_KEEPALIVE_SECONDS = 14;
const ONE_PER_ADDRESS = "PPSSPP's built-in server and PRO 2012 admit one player from each address.";

/** Whether the player logged in again later, and was answered. */
const gotInLater = (client: Client): boolean =>
  client.player?.client !== client && client.player?.client?.connection.lastFromServer !== undefined;

function loginCure({ field }: LoginFault, who: string): string {
  if (field === 'MAC') return `${who} must press Randomize beside ${MAC_SETTING}.`;
  return field === 'nickname'
    ? `${who} must set a short ${NICKNAME_SETTING}.`
    : `The code comes from the game. ${who} needs a copy of it that is not patched, or a server that takes any code.`;
}

function examineRefusal({ model, findings, steps }: Setup, client: Client, neighbour: Client | undefined): void {
  const { connection, login, label } = client;
  const { close, address, serverAddress } = connection;
  const player = model.playerOf(client);
  const common = {
    id: 'adhocctl.ip_already_connected',
    mustAct: [player],
    fails: [steps.of(player).at('log_in')],
    frames: [neighbour?.login?.frame, login?.frame, close?.frame],
  } as const;
  const other = neighbour?.player;
  if (other && other.self !== player.self) {
    findings.raise({
      ...common,
      // Getting in once the other has left is no cure.
      severity: gotInLater(client) && player.membership?.hadCompany ? 'note' : 'error',
      players: [player, other],
      because: `${other.label} was already connected from the same address`,
      message: `The adhoc server closed the connection of ${label} at once, while ${other.label} was connected from the same address, ${address}.`,
      advice:
        address === serverAddress
          ? `${ONE_PER_ADDRESS} To play on one machine, set ${SERVER_SETTING} to localhost in both copies of PPSSPP, which gives each an address of its own.`
          : `${ONE_PER_ADDRESS} Use an aemu_postoffice server, or give each player an address with a VPN.`,
      toBeSure: PROVED,
    });
    return;
  }
  const cause = other ? 'it still held their earlier login' : 'someone is already connected from the same address';
  findings.raise({
    ...common,
    severity: gotInLater(client) ? 'note' : 'warning',
    players: [player],
    because: `the server hung up at once, probably because ${cause}`,
    message: `The adhoc server closed the connection of ${label} at once, although the login was valid. Probably ${cause}.`,
    advice: `${ONE_PER_ADDRESS} Wait half a minute for an old login to time out. For two players in one home, use an aemu_postoffice server or a VPN.`,
    toBeSure: 'Capture at the server, to see whether another connection has the same address.',
  });
}

function examineClose(setup: Setup, client: Client, neighbour: Client | undefined): void {
  const { model, findings, steps } = setup;
  const { connection, login, breach, label } = client;
  const { close, lastFromClient, lastFromServer, hasGap } = connection;
  if (close?.by !== 'server' || !lastFromClient) return;
  const player = model.playerOf(client);
  const common = { players: [player], mustAct: [player], severity: gotInLater(client) ? 'note' : 'error' } as const;
  const silence = connection.closedByServerAfter(lastFromClient) ?? 0;
  const isPrompt = (seconds = PROMPT_SECONDS): boolean => seconds < PROMPT_SECONDS;
  if (login?.fault && !lastFromServer && silence < SHORTEST_KEEPALIVE_SECONDS) {
    findings.raise({
      ...common,
      id: 'adhocctl.invalid_login',
      fails: [steps.of(player).at('log_in')],
      detail: login.fault.reason,
      because: login.fault.reason,
      message: `The adhoc server refused the login of ${label}: ${login.fault.reason}.`,
      advice: loginCure(login.fault, label),
      frames: [login.frame, close.frame],
      toBeSure: PROVED,
    });
  } else if (breach && !hasGap && isPrompt(connection.closedByServerAfter(breach.frame))) {
    findings.raise({
      ...common,
      id: 'adhocctl.wrong_state',
      severity: 'error',
      fails: [steps.of(player).at(login ? 'join_group' : 'log_in')],
      detail: breach.what,
      headline: `The adhoc server dropped ${label}, who ${breach.what}.`,
      message: `The adhoc server closed the connection at once when ${label} ${breach.what}.`,
      advice: login
        ? `PRO and PPSSPP's built-in server allow no such request. Set ${SERVER_SETTING} to an aemu_postoffice server, which does.`
        : 'No server allows a request before the login. Restart the game; if it happens again, the fault is in the emulator or the plugin.',
      frames: [breach.frame, close.frame],
      toBeSure: PROVED,
    });
  } else if (login && !lastFromServer && !hasGap && isPrompt(connection.closedByServerAfter(login.frame))) {
    // Without a login it may be PPSSPP's probe for a running server, which is closed in the same way.
    examineRefusal(setup, client, neighbour);
  } else if (silence >= SHORTEST_KEEPALIVE_SECONDS && !hasGap && !gotInLater(client)) {
    findings.raise({
      ...common,
      id: 'adhocctl.keepalive_timeout',
      severity: 'warning',
      fails: [steps.of(player).at('keep_playing')],
      headline: `The adhoc server dropped ${label} after ${duration(silence)} of silence.`,
      message: `The adhoc server dropped ${label} after ${duration(silence)} without a ping. A client pings every 2 s.`,
      advice: `${label} must not pause the emulator or let the device sleep while online. If they did neither, their network connection broke.`,
      frames: [lastFromClient, close.frame],
      toBeSure: PROVED,
    });
  }
}

/** Finds why the adhoc server closed a connection. */
export function examineAdhocServer(setup: Setup): void {
  const { model } = setup;
  const neighbours = new WeakMap<object, Client>();
  const replaced = new WeakSet<Client>();
  model.connections.on('closed', (connection, { by }) => {
    const [neighbour] =
      connection.service === ADHOC_SERVER && by === 'server' ? model.clientsAt(connection.address) : [];
    if (neighbour) neighbours.set(connection, neighbour);
  });
  model.on('macReused', ({ older }) => replaced.add(older));
  model.on(
    'clientEnded',
    (client) => replaced.has(client) || examineClose(setup, client, neighbours.get(client.connection)),
  );
}
