import type { Step } from '../../../analysis/steps.js';
import type { Player } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import type { PspSteps } from '../steps.js';
import type { PspFindings } from './kinds.js';

/** What each rule about the players' set-up works with. */
export class Setup {
  private readonly exchanged = new WeakSet<Player>();

  constructor(
    readonly model: PspModel,
    readonly findings: PspFindings,
    readonly steps: PspSteps,
  ) {}

  exchangeOf(one: Player, other: Player): Step {
    return this.steps.of(one, other).at('exchange_data');
  }

  noteExchange(...players: Player[]): void {
    for (const player of players) this.exchanged.add(player);
  }

  /** Whether datagrams of theirs passed both ways with anyone. It is known once the capture has ended. */
  hasExchanged(player: Player): boolean {
    return this.exchanged.has(player);
  }
}
