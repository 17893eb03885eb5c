import type { Direction, FlowEvent, Frame } from '../core/flow.js';
import { groupBy } from '../core/group-by.js';
import type { Message } from '../core/message.js';
import { type Notice, Notices } from '../core/notice.js';
import type { Tunnel } from '../core/tunnel.js';
import { Clock, Tables } from './clock.js';
import { Connections } from './connections.js';
import type { AnalysisContext, Family, FamilyModel } from './family.js';
import { Tunnels } from './tunnels.js';
import { Vantage } from './vantage.js';

/** What the engine knows only at the end. */
export interface Ending {
  readonly last: Frame;
  readonly notices: readonly Notice[];
  readonly tunnels: readonly Tunnel[];
}

/** The models of all families for one capture. It hands each the messages that concern it. */
export class Model implements AnalysisContext {
  private readonly notices = new Notices();
  readonly clock = new Clock();
  readonly tables = new Tables(this.clock, this.notices);
  readonly vantage = new Vantage(this.tables);
  readonly connections: Connections;
  readonly tunnels = new Tunnels();
  /** The families that have had a message of their own. */
  readonly familiesSeen = new Set<Family>();
  private readonly models: ReadonlyMap<Family, FamilyModel>;
  private readonly byProtocol: ReadonlyMap<string | undefined, readonly { family: Family; isCommon: boolean }[]>;

  constructor(readonly families: readonly Family[]) {
    this.connections = new Connections(this.tables, families);
    this.models = new Map(families.map((family) => [family, family.createModel(this)]));
    this.byProtocol = groupBy(
      families.flatMap((family) => family.protocols.map(({ key, isCommon = false }) => ({ key, family, isCommon }))),
      ({ key }) => key,
    );
  }

  of(family: Family): FamilyModel {
    return this.models.get(family) as FamilyModel;
  }

  readonly message = (message: Message): void => {
    this.clock.now = message.frame;
    const owner = this.byProtocol.get(message.builtIn?.key)?.[0];
    if (owner && !owner.isCommon) {
      this.familiesSeen.add(owner.family);
      this.connections.meet(message, owner.family.key);
    }
    for (const { family } of this.byProtocol.get(message.layers[0]?.key) ?? []) this.of(family).message(message);
  };

  readonly transported = (direction: Direction, frame: Frame): void => this.vantage.packet(direction, frame);

  readonly event = (event: FlowEvent): void => {
    this.clock.now = event.frame;
    if (event.kind === 'gap') this.vantage.noteLoss(event.frame);
    this.connections.event(event);
    for (const model of this.models.values()) model.event?.(event);
  };

  /** Returns the engine's notices, and the model's own. */
  finish({ last, notices, tunnels }: Ending): Notice[] {
    for (const tunnel of tunnels) this.tunnels.add(tunnel);
    this.clock.finish(last);
    return [...notices, ...this.notices.list()];
  }
}
