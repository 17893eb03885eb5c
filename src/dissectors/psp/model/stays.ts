import type { Connection } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import { type Client, MOST_IN_A_SET, type Player, remember } from './entities.js';
import type { Lobbies, Report } from './lobbies.js';
import type { PspModel } from './model.js';
import type { Path, Paths } from './paths.js';

/** A player's time in one group, with each sign of how it ended. */
export class Stay {
  /** From this player, to each one with whom traffic has passed both ways. */
  readonly paths = new Set<Path>();
  /** Their connection to the adhoc server, if it is in the capture. */
  client: Client | undefined = undefined;
  /** Their own DISCONNECT. */
  left: Frame | undefined = undefined;
  /** The server's word to another player that they have gone, which does not say why. */
  gone: Frame | undefined = undefined;
  /** The host's word to another guest that they are out of the lobby, where no goodbye of theirs explains it. */
  report: Report | undefined = undefined;
  /** Their latest connection to the relay that carried datagrams. */
  relay: Connection | undefined = undefined;
  /** A later login with their MAC, after which a server may close theirs. */
  replaced: Frame | undefined = undefined;
  /** The server's notice that it is shutting down. Behind a hole in the capture, it is read after the close. */
  shutdown: Frame | undefined = undefined;
  isJudged = false;

  constructor(readonly player: Player) {}

  get lastHeard(): Frame | undefined {
    return latest([...this.paths].map(({ last }) => last));
  }

  /** When they were out of the group, for whatever reason. */
  get end(): Frame | undefined {
    return this.left ?? this.client?.connection.close?.frame ?? this.gone;
  }
}

export const latest = (frames: readonly (Frame | undefined)[]): Frame | undefined =>
  frames.reduce((most, each) => (each && (!most || each.number > most.number) ? each : most), undefined);

export interface Shutdown {
  readonly frame: Frame;
  readonly client: Client;
  /** The player whose emulator runs the server. */
  readonly host: Player | undefined;
  readonly members: readonly Player[];
  /** Those who were in a game or a lobby together. */
  readonly playing: readonly Player[];
}

interface StayEvents {
  /** `returned` is given if it ends because the player is back for another. */
  over: [Stay, returned: Frame | undefined];
  shutdown: [Shutdown];
}

export class Stays extends Emitter<StayEvents> {
  private readonly byPlayer: BoundedMap<Player, Stay>;

  constructor(
    private readonly psp: PspModel,
    paths: Paths,
    lobbies: Lobbies,
  ) {
    super();
    this.byPlayer = psp.tables.create((stay) => this.judge(stay, undefined));
    paths.on('worked', (path) => {
      if (!remember(this.of(path.from).paths, path)) psp.tables.capped('partners of one player', MOST_IN_A_SET);
    });
    lobbies.on('asked', ({ guest, toHost }, frame) => toHost.timeOut && this.renew(guest, frame));
    lobbies.on('reportedOut', (report) => {
      if (!report.hadGoodbye) this.of(report.guest).report ??= report;
    });
    psp.on('announced', (player, _, __, frame) => !player.client && this.of(player).gone && this.renew(player, frame));
    psp.on('memberGone', (player, _, frame) => {
      this.of(player).gone ??= frame;
    });
    psp.on('macReused', ({ older: { player }, frame }) => {
      if (player) this.of(player).replaced ??= frame;
    });
    psp.on('relay', (m, socket, _, connection) => {
      if (m.type === 'PDP_DATA' && socket) this.of(socket.owner).relay = connection;
    });
    psp.on('adhocctl', (m, client, frame) => {
      if (m.direction === 's2c') {
        if (m.type === 'CHAT' && m.nickname === '' && /SHUTTING DOWN/i.test(m.message)) this.shutDown(client, frame);
        return;
      }
      const player = psp.playerOf(client);
      if (m.type === 'CONNECT') this.renew(player, frame).client = client;
      else if (m.type === 'DISCONNECT') this.of(player).left ??= frame;
      // The capture began after this client had joined its group.
      else if (!client.connection.isFromStart) this.of(player).client ??= client;
    });
  }

  of(player: Player): Stay {
    return this.byPlayer.obtain(player, () => new Stay(player));
  }

  /** The player whose own machine is this client's server, as with PPSSPP's built-in one. */
  hostOf(client: Client): Player | undefined {
    const { serverAddress } = client.connection;
    const partners = [...this.of(this.psp.playerOf(client)).paths];
    return this.psp.roster.seenAt(serverAddress) ?? partners.find(({ direct }) => direct?.dst === serverAddress)?.to;
  }

  private judge(stay: Stay, returned: Frame | undefined): void {
    if (stay.isJudged) return;
    stay.isJudged = true;
    this.emit('over', stay, returned);
  }

  private renew(player: Player, frame: Frame): Stay {
    const earlier = this.of(player);
    this.judge(earlier, frame);
    for (const path of earlier.paths) path.restart();
    const stay = new Stay(player);
    if (!earlier.end) stay.client = earlier.client;
    this.byPlayer.set(player, stay);
    return stay;
  }

  /** What follows a shutdown is its doing, so the players are judged as they stood before it. */
  private shutDown(client: Client, frame: Frame): void {
    const players = new Set([this.psp.playerOf(client)]);
    for (const member of client.membership?.met ?? []) players.add(member);
    for (const player of [...players]) for (const { to } of this.of(player).paths) players.add(to);
    const stays = [...players].map((player) => this.of(player));
    const present = stays.filter(({ end }) => !end);
    const playing = present.filter(({ paths }) => [...paths].some((path) => path.isEngaged));
    const playersOf = (some: readonly Stay[]): Player[] => some.map(({ player }) => player);
    const host = this.hostOf(client);
    this.emit('shutdown', { frame, client, host, members: playersOf(present), playing: playersOf(playing) });
    for (const stay of stays) stay.shutdown = frame;
    for (const stay of stays) this.judge(stay, undefined);
  }
}
