import type { Frame } from '../../../core/flow.js';
import type { Lotr2Message } from '../games/lotr2/wire/lotr2.js';
import type { DplayMessage } from '../wire/layers.js';
import type { Description } from './model.js';

/** In the order of a join. The last two are Lords of the Realm 2's own. */
export const JOIN_STEPS = [
  'session offered',
  'id requested',
  'id granted',
  'join requested',
  'player list',
  'player created',
  'first frame',
  'welcomed',
] as const;
export type JoinStep = (typeof JOIN_STEPS)[number];

const MOST_MACHINES = 256;
const MOST_PLAYERS = 1024;
const SYSTEM_PLAYER = 1;

export class Machine {
  name: string | undefined = undefined;
  playerId: number | undefined = undefined;
  readonly steps = new Map<JoinStep, Frame>();

  constructor(readonly address: string) {}

  get label(): string {
    return this.name ?? this.address;
  }

  reach(step: JoinStep, frame: Frame): void {
    if (!this.steps.has(step)) this.steps.set(step, frame);
  }
}

interface Player {
  readonly address: string;
  readonly isSystem: boolean;
  hasLeft: boolean;
}

/** One DirectPlay session. */
export class Game {
  name: string | undefined = undefined;
  instanceGuid: string | undefined = undefined;
  applicationGuid: string | undefined = undefined;
  host: string | undefined = undefined;
  isLotr2 = false;
  isOverIpx = false;
  hasGap = false;
  hasPlayerList = false;
  isInLobby = false;
  turns = 0;
  last: Frame;
  readonly machines = new Map<string, Machine>();
  readonly players = new Map<number, Player>();

  constructor(
    readonly number: number,
    readonly first: Frame,
  ) {
    this.last = first;
  }

  get label(): string {
    return this.name === undefined ? `session ${this.number}` : `"${this.name}"`;
  }

  /** Ordinary players who have not left. */
  get playersPresent(): number {
    return [...this.players.values()].filter(({ isSystem, hasLeft }) => !isSystem && !hasLeft).length;
  }

  machine(address: string): Machine {
    const machine = this.machines.get(address) ?? new Machine(address);
    if (this.machines.size < MOST_MACHINES) this.machines.set(address, machine);
    return machine;
  }

  machineOf(player: number): Machine | undefined {
    return this.machines.get(this.players.get(player)?.address ?? '');
  }

  describe({ name, instance_guid, application_guid }: Description, host: string): void {
    this.isInLobby ||= this.instanceGuid === undefined;
    Object.assign(this, { name, host, instanceGuid: instance_guid, applicationGuid: application_guid });
  }

  learn(m: DplayMessage, sender: Machine): void {
    const announced =
      'players' in m ? m.players : 'player' in m && m.player && m.type !== 'CREATE_GROUP' ? [m.player] : [];
    this.hasPlayerList ||= 'players' in m;
    for (const { id, flags, tcp_ip = '0.0.0.0', short_name } of announced) {
      if (this.players.has(id) || this.players.size === MOST_PLAYERS) continue;
      const machine = tcp_ip === '0.0.0.0' ? sender : this.machine(tcp_ip);
      const isSystem = (flags & SYSTEM_PLAYER) !== 0;
      this.players.set(id, { address: machine.address, isSystem, hasLeft: false });
      if (!isSystem) machine.playerId = id;
      // Lords of the Realm 2 calls every player Nobleman.
      if (!this.isLotr2) machine.name ??= short_name;
    }
    const leaver = m.type === 'DELETE_PLAYER' ? this.players.get(m.player_id) : undefined;
    if (leaver) leaver.hasLeft = true;
    if (m.type === 'PLAYER_MESSAGE') sender.playerId ??= m.from_player;
  }

  follow(order: Lotr2Message, sender: Machine, to: number, frame: Frame): void {
    if (order.type === 'JOIN' || order.type === 'WELCOME' || order.type === 'CHOOSE_SHIELD')
      sender.name = order.name.trim() || sender.name;
    if (order.type === 'WELCOME') this.machineOf(to)?.reach('welcomed', frame);
    if (order.type === 'ROSTER') {
      for (const machine of this.machines.values())
        machine.name =
          order.players.find(({ player_id }) => player_id === machine.playerId)?.name.trim() || machine.name;
    }
    if (order.type === 'ROSTER_HEARTBEAT') this.isInLobby = true;
    else if (order.type === 'START_GAME' || order.type === 'TICK') this.isInLobby = false;
    else if (order.type === 'TURN_RESULT' && order.proceed) this.turns++;
  }
}
