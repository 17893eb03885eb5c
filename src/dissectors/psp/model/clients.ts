import type { Tables } from '../../../analysis/clock.js';
import type { Connection, Connections } from '../../../analysis/connections.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import { classOf } from '../../../core/address-classes.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ADHOCCTL, type AdhocctlMessage, type Request } from '../wire/adhocctl-layouts.js';
import { sessionUpdates } from '../wire/published.js';
import { Client, MOST_IN_A_SET, type Player, remember } from './entities.js';
import type { MacReuse, PspEvents } from './events.js';
import type { Meetings } from './meetings.js';
import type { Roster } from './roster.js';
import { breachOf, loginFault } from './rules.js';

type Announcement = AdhocctlMessage & { type: 'CONNECT'; direction: 's2c' };

/** The connections to adhoc servers: who logs in on each, and whom they meet. */
export class Clients {
  private readonly connections: Connections;
  private readonly tables: Tables;
  private readonly byConnection: BoundedMap<number, Client>;
  private readonly liveByAddress: BoundedMap<string, Set<Client>>;
  /** By a server's address, the first member who was announced on its own machine. */
  private readonly hosts: BoundedMap<string, Player>;

  constructor(
    { clock, tables, connections }: AnalysisContext,
    private readonly roster: Roster,
    private readonly meetings: Meetings,
    private readonly emit: <Name extends keyof PspEvents>(name: Name, ...details: PspEvents[Name]) => void,
  ) {
    this.connections = connections;
    this.tables = tables;
    this.byConnection = tables.create((client) => this.endClient(client, clock.now));
    this.liveByAddress = tables.create();
    this.hosts = tables.create();
  }

  at(address: string): readonly Client[] {
    return [...(this.liveByAddress.get(address) ?? [])];
  }

  playerOf({ player, connection }: Client, otherMac?: string): Player {
    return player ?? this.roster.withAddress(connection.address, otherMac);
  }

  closed(connection: Connection, frame: Frame): void {
    const client = this.clientOn(connection);
    this.leave(client, frame);
    this.liveByAddress.get(connection.address)?.delete(client);
  }

  private clientOn(connection: Connection): Client {
    const known = this.byConnection.get(connection.key);
    if (known?.connection === connection) return known;
    if (known) this.endClient(known, connection.attempts?.first ?? known.connection.close?.frame);
    const client = new Client(connection);
    this.byConnection.set(connection.key, client);
    return client;
  }

  private announce({ mac, nickname, ip }: Announcement, client: Client, frame: Frame): void {
    const member = this.roster.announced(mac, nickname, ip, client.player);
    if (member !== client.player) {
      this.roster.announceAt(member, ip, client.connection.address);
      this.nameHost(member, ip, client.connection);
      this.meetings.begin(this.playerOf(client, mac), member, ip, client, frame);
      if (client.membership) {
        client.membership.hadCompany = true;
        if (!remember(client.membership.met, member))
          this.tables.capped('members whom one player meets in a group', MOST_IN_A_SET);
      }
    }
    this.emit('announced', member, ip, client, frame);
  }

  /** A guest's capture lacks the login of the player who runs the server, and knows them only as a member. */
  private nameHost(member: Player, ip: string, { serverAddress }: Connection): void {
    const isThere = ip === serverAddress || (classOf(ip) === 'loopback' && classOf(serverAddress) !== 'loopback');
    if (!isThere || !member.name || this.roster.at(serverAddress).length > 0) return;
    // Behind a proxy on the server's machine, every member is announced there.
    if (this.hosts.obtain(serverAddress, () => member) === member)
      this.connections.names.set(serverAddress, member.name);
    else this.connections.names.delete(serverAddress);
  }

  message(message: Message, connection: Connection): void {
    const client = this.clientOn(connection);
    const [m, update] = [message.fieldsOf(ADHOCCTL), sessionUpdates.get(message)];
    if (!m || !update) return;
    client.session = update.session;
    if (m.direction === 'c2s') this.request(m, client, message.frame);
    else if (m.type === 'CONNECT') this.announce(m, client, message.frame);
    else if (m.type === 'CONNECT_BSSID' && client.membership) client.membership.isConfirmed = true;
    else if (m.type === 'DISCONNECT' && update.removed) {
      const { identity, nickname, ip } = update.removed;
      const gone = this.roster.announced(identity.mac, nickname, ip, client.player);
      this.meetings.end(this.playerOf(client, gone.mac), gone, message.frame);
      this.emit('memberGone', gone, client, message.frame);
    }
    this.emit('adhocctl', m, client, message.frame, update);
  }

  private request(m: Request, client: Client, frame: Frame): void {
    if (client.connection.hasGap && client.state !== 'in a group') client.state = 'unknown';
    const what = breachOf(m, client.state);
    if (m.type !== 'PING') client.breach = what ? { what, frame } : undefined;
    if (m.type === 'LOGIN') this.logIn(m, client, frame);
    else if (m.type === 'CONNECT' || m.type === 'DISCONNECT') {
      this.leave(client, frame);
      client.state = m.type === 'CONNECT' ? 'in a group' : 'logged in';
      if (m.type === 'CONNECT')
        client.membership = {
          group: m.group,
          from: frame,
          until: undefined,
          hadCompany: false,
          isConfirmed: false,
          met: new Set(),
        };
      if (client.player && client.membership) client.player.membership = client.membership;
    }
  }

  private logIn(login: MacReuse['login'], client: Client, frame: Frame): void {
    const { connection } = client;
    const older = this.roster
      .holdersOf(login.mac)
      .findLast(
        ({ client: held }) => held?.connection.serverAddress === connection.serverAddress && !held.connection.close,
      )?.client;
    const player = this.roster.loggingIn(login.mac, login.nickname, connection.address, frame);
    player.product = login.product_code || undefined;
    player.client = client;
    client.player = player;
    client.login = { frame, fault: loginFault(login) };
    client.state = 'logged in';
    connection.owner = player;
    if (older && older !== client) this.emit('macReused', { login, frame, client, older });
    if (login.nickname) this.connections.names.set(connection.address, login.nickname);
    if (connection.close) return;
    const live = this.liveByAddress.obtain(connection.address, () => new Set());
    if (!remember(live, client)) this.tables.capped('logins from one address', MOST_IN_A_SET);
  }

  private leave(client: Client, frame: Frame | undefined): void {
    const { membership } = client;
    if (membership) {
      membership.until = frame;
      this.emit('left', client, membership);
    }
    client.membership = undefined;
  }

  private endClient(client: Client, frame: Frame | undefined): void {
    this.leave(client, frame);
    client.session = undefined;
    this.liveByAddress.get(client.connection.address)?.delete(client);
    this.emit('clientEnded', client);
  }
}
