import type { FlowEvent, Frame } from '../core/flow.js';
import type { Message } from '../core/message.js';
import { type Notice, Notices } from '../core/notice.js';
import { Clock } from './clock.js';
import { Connections } from './connections.js';
import { DirectPlayModel } from './directplay/model.js';
import { PspModel } from './psp/model.js';
import { ShadnetModel } from './shadnet/model.js';
import { PeerModel } from './shadnet/peer-model.js';
import { SummonModel } from './shadnet/summon-model.js';

/** The players, sessions and events of one capture. The story, the findings and the questions all listen to it. */
export class Model {
  private readonly notices = new Notices();
  readonly clock = new Clock(this.notices);
  readonly connections = new Connections(this.clock);
  readonly directPlay = new DirectPlayModel(this.clock, this.connections);
  readonly psp = new PspModel(this.clock, this.connections);
  readonly shadnet = new ShadnetModel(this.clock, this.connections);
  readonly peers = new PeerModel(this.clock, this.shadnet);
  readonly summons = new SummonModel(this.clock, this.connections);
  private readonly byOutermostKey = new Map<string | undefined, { message(message: Message): void }>([
    ['dplay', this.directPlay],
    ['ipxwrapper', this.directPlay],
    ...['adhocctl', 'relay', 'enet', 'pdp', 'ptp'].map((key) => [key, this.psp] as const),
    ['shadnet', this.shadnet],
    ['shadp2p', this.peers],
    ['http', this.summons],
  ]);

  readonly message = (message: Message): void => {
    this.clock.now = message.frame;
    const model = message.builtIn?.key === 'adhocstatus' ? this.psp : this.byOutermostKey.get(message.layers[0]?.key);
    this.connections.meet(message);
    model?.message(message);
  };

  readonly event = (event: FlowEvent): void => {
    this.clock.now = event.frame;
    this.connections.event(event);
    if (event.kind === 'gap') this.directPlay.gap(event.direction);
  };

  /** Returns the engine's notices, and the model's own. */
  finish({ last, notices }: { readonly last: Frame; readonly notices: readonly Notice[] }): Notice[] {
    this.clock.finish(last);
    return [...notices, ...this.notices.list()];
  }
}
