import type { BoundedMap } from '../../../core/bounded-map.js';
import { endpoint } from '../../../core/flow.js';
import type { NoticeKind } from '../../../core/notice.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { GameInfo } from './titles.js';

/** A session has at least four flows, and takes about 25 KB in all, so past this many the tables are shrunk. */
export const MANY_SESSIONS = 1000;
const MOST_MACHINES = 256;
const MOST_PLAYERS_ON_A_MACHINE = 16;
const MOST_PLAYERS = 1024;
const TOO_MANY_MACHINES: NoticeKind = {
  id: 'limit.table',
  severity: 'note',
  describe: () => `at most ${MOST_MACHINES} machines of one DirectPlay session are followed, and this capture has more`,
};
/** The id that addresses all players. */
export const EVERYONE = 0;

export class Player {
  /** DirectPlay's short name, until the game or the player gives another. */
  name: string | undefined = undefined;
  /** Known only once a system message has announced the player. */
  machine: Machine | undefined = undefined;
  /** Each machine has a system player, which stands for no person. */
  isSystem = false;
  hasLeft = false;

  constructor(readonly id: number) {}
}

/** One running copy of the game. Two can share an address, on one computer or behind one router, so compare them as objects. */
export class Machine {
  /** Its ordinary players, oldest first: those that were announced on it, or else the first to send from it. */
  players: readonly Player[] = [];
  /** Its TCP listening port, which tells it from others at its address. Over IPX it has none. */
  replyPort: number | undefined = undefined;
  /** As announced, and as seen on its datagrams, which a router may have rewritten. */
  udpPort: number | undefined = undefined;
  seenUdpPort: number | undefined = undefined;
  sharesAddress = false;
  /** The capture has a message from it. */
  isHeard = false;

  constructor(
    private readonly session: Session,
    readonly address: string,
  ) {}

  /** That of its first player who is still there, or of the last who left. */
  get name(): string | undefined {
    let lastToLeave: string | undefined;
    for (const { name, hasLeft } of this.players) {
      if (name === undefined || name === this.session.game?.placeholderName) continue;
      if (!hasLeft) return name;
      lastToLeave = name;
    }
    return lastToLeave;
  }

  /** Its address, with its port if another machine has that address too. */
  get location(): string {
    return this.sharesAddress && this.replyPort ? endpoint(this.address, this.replyPort) : this.address;
  }

  get label(): string {
    return this.name ?? this.location;
  }

  add(player: Player): void {
    if (player.isSystem) return;
    if (this.players.length === MOST_PLAYERS_ON_A_MACHINE) this.session.context.reportForgotten(1);
    this.players = this.players.slice(1 - MOST_PLAYERS_ON_A_MACHINE).concat(player);
  }
}

/** One DirectPlay session. In a capture that starts after the join it has no description, so no GUIDs, name or host. */
export class Session {
  instanceGuid: string | undefined = undefined;
  applicationGuid: string | undefined = undefined;
  name: string | undefined = undefined;
  flags = 0;
  /** The machine that last described it. */
  host: Machine | undefined = undefined;
  /** The game that its GUID names, or that its player messages are decoded as. */
  game: GameInfo | undefined = undefined;
  /** Whether the host's list was captured, so that every player should be known. */
  hasPlayerList = false;
  /** The packets of the messages that described it and its players. */
  requiredPackets: readonly number[] = [];
  /** Its datagrams are wrapped in the reliable protocol. */
  isReliable = false;
  /** In the order in which they appeared. */
  readonly machines: Machine[] = [];
  /** Groups have ids and names as players do, but are nobody. A nameless one has an empty name. */
  private groupNames: BoundedMap<number, string> | undefined = undefined;
  private readonly playersById: BoundedMap<number, Player>;

  constructor(readonly context: DissectionContext) {
    this.playersById = context.table(MOST_PLAYERS);
  }

  /** How many ordinary players were announced and have not left. */
  get playersPresent(): number {
    return this.playersById.values().filter(({ machine, isSystem, hasLeft }) => machine && !isSystem && !hasLeft)
      .length;
  }

  /** Without a port, the first at the address. `other` is known to be another machine. */
  obtainMachine(address: string, replyPort?: number, other?: Machine): Machine {
    const neighbours = this.machines.filter((machine) => machine.address === address);
    const known =
      (replyPort === undefined ? undefined : neighbours.find((machine) => machine.replyPort === replyPort)) ??
      neighbours.find((machine) => machine !== other && (replyPort === undefined || machine.replyPort === undefined));
    const machine = known ?? new Machine(this, address);
    machine.replyPort ??= replyPort;
    if (known) return machine;
    if (this.machines.length >= MOST_MACHINES) {
      this.context.notice(TOO_MANY_MACHINES, undefined);
      return machine;
    }
    this.machines.push(machine);
    if (neighbours.length > 0) for (const each of [...neighbours, machine]) each.sharesAddress = true;
    return machine;
  }

  /** The machine that is known to use a UDP endpoint. */
  machineAtUdp(address: string, port: number): Machine | undefined {
    return (
      this.machines.find((machine) => machine.seenUdpPort === port && machine.address === address) ??
      this.machines.find((machine) => machine.udpPort === port && machine.address === address)
    );
  }

  /** A machine that was announced at one address has turned out to speak from another. */
  replaceMachine(announced: Machine, heard: Machine): void {
    for (const player of this.playersById.values()) {
      if (player.machine !== announced) continue;
      player.machine = heard;
      heard.add(player);
    }
    const index = this.machines.indexOf(announced);
    if (index >= 0) this.machines.splice(index, 1);
  }

  noteGroup(id: number, name?: string): void {
    if (id === EVERYONE) return;
    this.groupNames ??= this.context.table(MOST_PLAYERS);
    this.groupNames.set(id, name ?? this.groupNames.get(id) ?? '');
  }

  isGroup(id: number): boolean {
    return this.groupNames?.get(id) !== undefined;
  }

  obtainPlayer(id: number): Player {
    return this.playersById.obtain(id, () => new Player(id));
  }

  /** The player with this id, if a system message has announced one. */
  announcedPlayer(id: number): Player | undefined {
    const player = this.playersById.get(id);
    return player?.machine && player;
  }

  /** A player or a group, as it stands in a sentence. */
  nameOf(id: number): string {
    if (id === EVERYONE) return 'everyone';
    const player = this.playersById.get(id);
    if (player?.name !== undefined) return player.name;
    const group = this.groupNames?.get(id);
    if (group !== undefined) return group === '' ? `group ${id}` : `group "${group}"`;
    return `${player?.isSystem ? 'system player' : 'player'} ${id}`;
  }
}
