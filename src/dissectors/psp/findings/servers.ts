import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { Client, Membership, Player } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { ADHOC_SERVER } from '../services.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import type { PspFindings } from './kinds.js';

const PROMPT_SECONDS = 1;
const SHORTEST_KEEPALIVE_SECONDS = 14;
const MOST_LONE_MEMBERS = 1000;
/** Players who are each alone for less than this may just be passing through. */
const LONELY_OVERLAP_SECONDS = 0.5;

function examineClose(client: Client, neighbour: Client | undefined, findings: PspFindings): void {
  const { connection, login, breach, label } = client;
  const { close, address } = connection;
  if (close?.by !== 'server') return;
  const isRefusal =
    !connection.lastFromServer &&
    (connection.closedByServerAfter(login?.frame ?? connection.accepted) ?? PROMPT_SECONDS) < PROMPT_SECONDS;
  const silence = connection.closedByServerAfter(connection.lastFromClient) ?? 0;
  if (login?.fault && !connection.lastFromServer && silence < SHORTEST_KEEPALIVE_SECONDS) {
    findings.raise({
      id: 'adhocctl.invalid_login',
      severity: 'error',
      players: [label],
      detail: login.fault,
      message: `The adhoc server refused the login of ${label}: ${login.fault}.`,
      advice:
        "Set a nickname and a real MAC address in the emulator's network settings. A wrong product code comes from a homebrew or patched game.",
      frames: [login.frame, close.frame],
    });
  } else if (breach && (connection.closedByServerAfter(breach.frame) ?? 0) < PROMPT_SECONDS) {
    findings.raise({
      id: 'adhocctl.wrong_state',
      severity: 'error',
      players: [label],
      detail: breach.what,
      message: `The adhoc server dropped ${label}, who ${breach.what}.`,
      advice: "PRO and PPSSPP's built-in server allow no such request. Use an aemu_postoffice server, which does.",
      frames: [breach.frame, close.frame],
    });
  } else if (isRefusal && neighbour) {
    findings.raise({
      id: 'adhocctl.ip_already_connected',
      severity: 'error',
      players: [label, neighbour.label],
      message: `The adhoc server closed the connection of ${label} at once, while ${neighbour.label} was connected from the same address, ${address}.`,
      advice:
        "PRO 2012 and PPSSPP's built-in server admit one client for each address. Use an aemu_postoffice server, or give each player an address with a VPN.",
      frames: [neighbour.login?.frame, connection.attempts?.first, close.frame],
    });
  } else if (isRefusal && login) {
    findings.raise({
      id: 'adhocctl.ip_already_connected',
      players: [label],
      message: `The adhoc server closed the connection of ${label} at once, although the login was valid. Most often another player behind the same router is already connected.`,
      advice:
        'Wait half a minute for an old connection to time out. For two players in one home, use an aemu_postoffice server or a VPN.',
      frames: [login.frame, close.frame],
      toBeSure: 'Capture at the server, to see whether another connection has the same address.',
    });
  } else if (silence >= SHORTEST_KEEPALIVE_SECONDS && !connection.hasGap) {
    findings.raise({
      id: 'adhocctl.keepalive_timeout',
      players: [label],
      message: `The adhoc server dropped ${label} after ${duration(silence)} without a ping.`,
      advice: 'A client pings every 2 s. Do not pause the emulator or let the device sleep while online.',
      frames: [connection.lastFromClient, close.frame],
    });
  }
}

interface LonelyMembership extends Membership {
  readonly player: Player;
  readonly product: string | undefined;
  readonly server: string;
}

function examineLoneMembers(model: PspModel, findings: PspFindings): void {
  const lonely: LonelyMembership[] = [];
  const met = model.tables.create<string, true>();
  model.on(
    'adhocctl',
    (m, { player }) => m.type === 'CONNECT' && m.direction === 's2c' && met.set(`${player?.mac} ${m.mac}`, true),
  );
  model.on('left', ({ player, connection, breach }, membership) => {
    if (player && !membership.hadCompany && !connection.hasGap && !breach && lonely.length < MOST_LONE_MEMBERS)
      lonely.push({ ...membership, player, product: player.product, server: connection.server });
  });
  const end = ({ until }: Membership): Frame => until ?? model.clock.now;
  model.clock.atEnd(() => {
    for (const [index, a] of lonely.entries()) {
      for (const b of lonely.slice(index + 1)) {
        const overlap = Math.min(end(a).time, end(b).time) - Math.max(a.from.time, b.from.time);
        if (
          a.player === b.player ||
          a.server !== b.server ||
          overlap < LONELY_OVERLAP_SECONDS ||
          met.get(`${a.player.mac} ${b.player.mac}`)
        )
          continue;
        const common = { players: [a.player.label, b.player.label], frames: [a.from, b.from] };
        if (a.group === b.group && a.product !== b.product) {
          findings.raise({
            ...common,
            id: 'adhocctl.product_code_mismatch',
            message: `${a.player.label} and ${b.player.label} both joined group "${a.group}" and never saw each other: their games have different product codes, ${a.product} and ${b.product}.`,
            advice: "Use the same regional release, or ask the server's operator to crosslink the two codes.",
          });
        } else if (a.group !== b.group && a.product === b.product) {
          findings.raise({
            ...common,
            id: 'adhocctl.group_mismatch',
            message: `${a.player.label} and ${b.player.label} play ${a.product} at the same time, each alone in a different group: "${a.group}" and "${b.group}".`,
            advice: 'Choose the same room, lobby or mode in the game.',
          });
        }
      }
    }
  });
}

export function examineAdhocServer(model: PspModel, findings: PspFindings): void {
  const neighbours = new WeakMap<object, Client>();
  const replaced = new WeakSet<Client>();
  model.connections.on('closed', (connection, { by }) => {
    const [neighbour] =
      connection.service === ADHOC_SERVER && by === 'server' ? model.clientsAt(connection.address) : [];
    if (neighbour) neighbours.set(connection, neighbour);
  });
  model.on(
    'clientEnded',
    (client) => replaced.has(client) || examineClose(client, neighbours.get(client.connection), findings),
  );
  examineLoneMembers(model, findings);

  model.on('macReused', ({ login: { mac, nickname }, frame, client, older }) => {
    const olderLabel = older.session?.nickname || mac;
    // The same name from the same address is one player who has reconnected.
    if (older.connection.address === client.connection.address && olderLabel === nickname) return;
    replaced.add(older);
    findings.raise({
      id: 'adhocctl.duplicate_mac',
      severity: 'error',
      players: [olderLabel, nickname],
      message: `${nickname} at ${client.connection.address} logged in with the MAC ${mac}, which ${olderLabel} at ${older.connection.address} was using. The server takes them for one player.`,
      advice:
        "One of them must choose a new MAC address in the emulator's network settings. Copying a settings file copies the MAC.",
      frames: [older.login?.frame, frame],
    });
  });

  model.on('adhocctl', (m, client, frame, { session, removed }) => {
    if (m.type !== 'CONNECT' || m.direction !== 's2c') return;
    // The same MAC under another name and at another address is another player.
    const twin = removed && removed.nickname !== m.nickname && removed.ip !== m.ip ? removed : undefined;
    if (twin || m.mac === client.player?.mac) {
      const other = (twin ?? session).nickname || m.mac;
      findings.raise({
        id: 'adhocctl.duplicate_mac',
        severity: 'error',
        players: [other, m.nickname],
        message: `${m.nickname} and ${other} are in one group with the same MAC, ${m.mac}, so the game takes them for one player.`,
        advice: "One of them must choose a new MAC address in the emulator's network settings.",
        frames: [twin?.frame ?? client.login?.frame, frame],
      });
    }
    const housemate = isRelayId(m.ip)
      ? undefined
      : client.members.find(({ identity, ip }) => ip === m.ip && identity.mac !== m.mac);
    if (!housemate) return;
    const { label } = model.player(housemate.identity.mac);
    findings.raise({
      id: 'adhocctl.shared_ip',
      players: [label, m.nickname],
      message: `${label} and ${m.nickname} are both at ${m.ip}. Peer to peer, the others cannot tell them apart, and when one leaves both are reported gone.`,
      advice: 'Play through the relay, or give each player an address with a VPN.',
      frames: [housemate.frame, frame],
    });
  });
}
