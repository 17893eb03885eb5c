import type { BoundedMap } from '../../../core/bounded-map.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { GameInfo } from './titles.js';

const MOST_MACHINES = 256;
const MOST_PLAYERS_ON_A_MACHINE = 16;
const MOST_PLAYERS = 1024;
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

/** One running copy of the game. Compare machines as objects: only `Session` knows what tells them apart. */
export class Machine {
  /** Its ordinary players, oldest first: those that were announced on it, or else the first to send from it. */
  readonly players: Player[] = [];

  constructor(
    private readonly session: Session,
    readonly address: string,
  ) {}

  /** The name of its first player who is still there, or of the last who left, or else its address. */
  get label(): string {
    let label = this.address;
    for (const { name, hasLeft } of this.players) {
      if (name === undefined || name === this.session.game?.placeholderName) continue;
      if (!hasLeft) return name;
      label = name;
    }
    return label;
  }

  add(player: Player): void {
    if (!player.isSystem && this.players.push(player) > MOST_PLAYERS_ON_A_MACHINE) this.players.shift();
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
  /** The game that its player messages are decoded as. */
  game: GameInfo | undefined = undefined;
  /** Whether the host's list was captured, so that every player should be known. */
  hasPlayerList = false;
  /** The packets of the messages that described it and its players. */
  requiredPackets: readonly number[] = [];
  readonly groupNames: BoundedMap<number, string>;
  private readonly playersById: BoundedMap<number, Player>;
  private readonly machinesByKey = new Map<string, Machine>();

  constructor(context: DissectionContext) {
    this.playersById = context.table(MOST_PLAYERS);
    this.groupNames = context.table(MOST_PLAYERS);
  }

  /** In the order in which they appeared. */
  get machines(): Machine[] {
    return [...this.machinesByKey.values()];
  }

  /** How many ordinary players were announced and have not left. */
  get playersPresent(): number {
    return this.playersById.values().filter(({ machine, isSystem, hasLeft }) => machine && !isSystem && !hasLeft)
      .length;
  }

  obtainMachine(address: string): Machine {
    const machine = this.machinesByKey.get(address) ?? new Machine(this, address);
    if (this.machinesByKey.size < MOST_MACHINES) this.machinesByKey.set(address, machine);
    return machine;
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
    return id === EVERYONE ? 'everyone' : (this.playersById.get(id)?.name ?? this.groupNames.get(id) ?? `player ${id}`);
  }
}
