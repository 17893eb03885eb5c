// No adhoc server names itself, so it is told by signs. Only decisive ones are used.

import type { Connection } from '../../../analysis/connections.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { isZero } from '../../../core/bytes.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { Client } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { ADHOCCTL, isRelayId } from '../wire/adhocctl-layouts.js';

export const BUILT_IN = "PPSSPP's built-in server";
export const POSTOFFICE = 'aemu_postoffice';
const [PRO, PRO_2012] = ['PRO', 'PRO 2012'];

const SHOWN_BY = {
  relayId: [POSTOFFICE],
  builtInShutdown: [BUILT_IN],
  proShutdown: [PRO, PRO_2012],
  chatLeftovers: [PRO, PRO_2012],
  olderLoginClosed: [POSTOFFICE],
  answeredInGroup: [POSTOFFICE],
  secondRefused: [BUILT_IN, PRO_2012],
} satisfies Record<string, string[]>;
type Sign = keyof typeof SHOWN_BY;

const SHUTDOWN_NOTICES = new Map<string, Sign>([
  ['ADHOC SERVER HUB IS SHUTTING DOWN!', 'builtInShutdown'],
  ['PROMETHEUS HUB IS SHUTTING DOWN!', 'proShutdown'],
]);
const CHAT = { size: 193, textEnd: 65 };
const AT_ONCE_SECONDS = 1;
/** No server drops a client for a silence shorter than this. */
const SHORTEST_TIMEOUT_SECONDS = 13;

function hasLeftovers({ source: { bytes } }: Message): boolean {
  const nul = bytes.indexOf(0, 1);
  return bytes.length === CHAT.size && nul > 0 && nul < CHAT.textEnd && !isZero(bytes, nul, CHAT.textEnd);
}

export class Servers {
  /** For an older login: the later one with its MAC. */
  readonly replacedAt = new WeakMap<Client, Frame>();
  /** A client's first scan or join from inside a group, or chat from outside one. */
  readonly breaches = new WeakMap<Client, { readonly what: string; readonly frame: Frame }>();
  /** For a connection that was closed at once, for no fault of its own: the other logins from its address. */
  readonly refusedBeside = new WeakMap<Connection, number>();
  private readonly signs: BoundedMap<string, Set<Sign>>;

  constructor(private readonly model: PspModel) {
    this.signs = model.tables.create();
    model.on('framed', (message, connection) => {
      const m = message.fieldsOf(ADHOCCTL);
      if (m?.direction !== 's2c' || message.missing > 0) return;
      if (m.type === 'CONNECT' && isRelayId(m.ip) && !model.vantage.lastHeardFrom(m.ip))
        this.add(connection, 'relayId');
      if (m.type !== 'CHAT') return;
      const notice = m.nickname === '' ? SHUTDOWN_NOTICES.get(m.message) : undefined;
      if (notice) this.add(connection, notice);
      else if (!connection.hasGap && m.nickname !== '' && hasLeftovers(message)) this.add(connection, 'chatLeftovers');
    });
    this.watchStates();
    this.watchCloses();
  }

  /**
   * The servers that it may be; undefined if there is no sign, or the signs disagree. A question leaves out the sign
   * that is the very behaviour it tests, since it could otherwise never fail.
   */
  candidates({ server }: Connection, without?: Sign): string[] | undefined {
    const [first, ...rest] = [...(this.signs.get(server) ?? [])].flatMap((sign) =>
      sign === without ? [] : [SHOWN_BY[sign]],
    );
    const names = first?.filter((name) => rest.every((others) => others.includes(name)));
    return names?.length ? names : undefined;
  }

  on(evidence: Evidence, connection: Connection, without?: Sign): Evidence {
    return evidence.on(connection.server, () => this.candidates(connection, without));
  }

  private add({ server }: Connection, sign: Sign): void {
    this.signs.obtain(server, () => new Set()).add(sign);
  }

  private watchStates(): void {
    const [inGroup, asking] = [new WeakSet<Client>(), new WeakSet<Client>()];
    this.model.on('adhocctl', ({ type, direction }, client, frame) => {
      const { connection, breach, membership, state } = client;
      if (connection.hasGap) return;
      if (direction === 's2c') {
        if (asking.has(client) && (type === 'SCAN_COMPLETE' || type === 'CONNECT_BSSID'))
          this.add(connection, 'answeredInGroup');
        if (type === 'CONNECT_BSSID' && membership) inGroup.add(client);
        return;
      }
      if (type === 'DISCONNECT') inGroup.delete(client);
      const asksInGroup = (type === 'SCAN' || type === 'CONNECT') && inGroup.has(client);
      if (asksInGroup) asking.add(client);
      if (breach && !this.breaches.has(client) && (asksInGroup || (type === 'CHAT' && state === 'logged in')))
        this.breaches.set(client, { what: breach.what, frame });
    });
  }

  private watchCloses(): void {
    const { model } = this;
    const neighbours = new WeakMap<Connection, number>();
    model.on('macReused', ({ older, frame }) => this.replacedAt.has(older) || this.replacedAt.set(older, frame));
    model.connections.on('closed', (connection) => {
      const others = model.clientsAt(connection.address).filter((each) => each.connection.server === connection.server);
      if (others.length > 0) neighbours.set(connection, others.length);
    });
    model.on('clientEnded', (client) => {
      const { connection, login, breach } = client;
      const closedWithin = (seconds: number, frame: Frame | undefined): boolean =>
        (connection.closedByServerAfter(frame) ?? seconds) < seconds;
      if (connection.hasGap || breach || login?.fault) return;
      if (
        closedWithin(AT_ONCE_SECONDS, this.replacedAt.get(client)) &&
        closedWithin(SHORTEST_TIMEOUT_SECONDS, connection.lastFromClient)
      )
        this.add(connection, 'olderLoginClosed');
      const others = neighbours.get(connection);
      const isBlameless = !this.replacedAt.has(client) && (login !== undefined || connection.messages === 0);
      if (!others || !isBlameless || connection.lastFromServer || !closedWithin(AT_ONCE_SECONDS, connection.accepted))
        return;
      this.refusedBeside.set(connection, others);
      if (others === 1) this.add(connection, 'secondRefused');
    });
  }
}

const byModel = new WeakMap<PspModel, Servers>();

/** Call it before listening to the model, so that it hears each event first. */
export function serversOf(model: PspModel): Servers {
  const servers = byModel.get(model) ?? new Servers(model);
  byModel.set(model, servers);
  return servers;
}
