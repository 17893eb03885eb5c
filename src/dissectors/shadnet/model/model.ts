import type { Clock, Tables } from '../../../analysis/clock.js';
import type { Connections } from '../../../analysis/connections.js';
import type { AnalysisContext, FamilyModel } from '../../../analysis/family.js';
import type { Message } from '../../../core/message.js';
import { HTTP } from '../../common/http/fields.js';
import { SHADNET } from '../wire/messages.js';
import { PeerModel } from './peers.js';
import { ServerModel } from './server.js';
import { SummonModel } from './summons.js';

/** A player speaks to the server, to the web services and to the other emulators, and each of the three has its own model. */
export class ShadnetModel implements FamilyModel {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  readonly server: ServerModel;
  readonly peers: PeerModel;
  readonly summons: SummonModel;

  constructor(context: AnalysisContext) {
    ({ clock: this.clock, tables: this.tables, connections: this.connections } = context);
    this.server = new ServerModel(context);
    this.peers = new PeerModel(context, this.server);
    this.summons = new SummonModel(context);
  }

  message(message: Message): void {
    const outermost = message.layers[0]?.key;
    (outermost === SHADNET.key ? this.server : outermost === HTTP.key ? this.summons : this.peers).message(message);
  }
}
