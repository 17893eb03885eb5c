import type { FlowEvent, Frame } from '../core/flow.js';
import { groupBy } from '../core/group-by.js';
import type { Message } from '../core/message.js';
import { type Notice, Notices } from '../core/notice.js';
import type { Tunnel } from '../core/tunnel.js';
import { Clock, Tables } from './clock.js';
import { Connections, servicePortsOf } from './connections.js';
import type { AnalysisContext, Family, FamilyModel } from './family.js';
import { Tunnels } from './tunnels.js';
import { type SeenPacket, Vantage } from './vantage.js';

/** What the engine knows only at the end. */
export interface Ending {
  readonly first: Frame | undefined;
  readonly last: Frame;
  readonly notices: readonly Notice[];
  readonly tunnels: readonly Tunnel[];
}

/** Whose the messages with these innermost and outermost protocols are, and who hears them. */
interface Route {
  readonly inner: string | undefined;
  readonly outer: string | undefined;
  readonly owner: Family | undefined;
  readonly models: readonly FamilyModel[];
}

/** The models of all families for one capture. It hands each the messages that concern it. */
export class Model implements AnalysisContext {
  private readonly notices = new Notices();
  readonly clock = new Clock();
  readonly tables = new Tables(this.clock, this.notices);
  readonly wantsEachPacketOnce = true;
  readonly vantage: Vantage;
  readonly connections: Connections;
  readonly tunnels = new Tunnels();
  /** The families that have had a message of their own. */
  readonly familiesSeen = new Set<Family>();
  private readonly models: ReadonlyMap<Family, FamilyModel>;
  private readonly byProtocol: ReadonlyMap<string | undefined, readonly { family: Family; isCommon: boolean }[]>;
  private route: Route = { inner: undefined, outer: undefined, owner: undefined, models: [] };

  constructor(readonly families: readonly Family[]) {
    this.vantage = new Vantage(this.clock, this.tables, servicePortsOf(families));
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
    this.vantage.admit(message.direction.flow);
    const { owner, models } = this.routeOf(message);
    if (owner) this.connections.meet(message, owner.key);
    for (const model of models) model.message(message);
  };

  readonly sighted = (packet: SeenPacket): void => {
    this.vantage.packet(packet);
    const { direction, length, frame } = packet;
    if (length === undefined || direction?.flow.transport !== 'udp') return;
    for (const model of this.models.values()) model.packet?.(direction, frame);
  };

  readonly event = (event: FlowEvent): void => {
    this.clock.now = event.frame;
    this.vantage.event(event);
    this.connections.event(event);
    for (const model of this.models.values()) model.event?.(event);
  };

  /** A message mostly has the protocols of the one before it. */
  private routeOf({ builtIn, layers }: Message): Route {
    const inner = builtIn?.key;
    const outer = layers[0]?.key;
    if (inner === this.route.inner && outer === this.route.outer) return this.route;
    const first = this.byProtocol.get(inner)?.[0];
    const owner = first && !first.isCommon ? first.family : undefined;
    if (owner) this.familiesSeen.add(owner);
    this.route = {
      inner,
      outer,
      owner,
      models: (this.byProtocol.get(outer) ?? []).map(({ family }) => this.of(family)),
    };
    return this.route;
  }

  /** Returns the engine's notices, and the model's own. */
  finish({ first, last, notices, tunnels }: Ending): Notice[] {
    if (first && !this.vantage.start) throw new Error('a model must be the whole listener, and was given no packets');
    for (const tunnel of tunnels) this.tunnels.add(tunnel);
    this.clock.finish(last);
    return [...notices, ...this.notices.list()];
  }
}
