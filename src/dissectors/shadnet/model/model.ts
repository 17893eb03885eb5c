import type { Clock, Tables } from '../../../analysis/clock.js';
import type { Connections } from '../../../analysis/connections.js';
import type { AnalysisContext, FamilyModel } from '../../../analysis/family.js';
import type { Message } from '../../../core/message.js';
import { HTTP } from '../../common/http/fields.js';
import { BBSCMOD } from '../wire/bbsc/mod-layouts.js';
import { SHADNET } from '../wire/messages.js';
import { ChannelModel } from './channel.js';
import { PeerModel } from './peers.js';
import { ServerModel } from './server.js';
import { SummonModel } from './summons.js';

/** A player speaks to the server, the web services, the other emulators and BBSC's channel. Each has its own model. */
export class ShadnetModel implements FamilyModel {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  readonly server: ServerModel;
  readonly peers: PeerModel;
  readonly summons: SummonModel;
  readonly channel: ChannelModel;

  constructor(context: AnalysisContext) {
    ({ clock: this.clock, tables: this.tables, connections: this.connections } = context);
    this.server = new ServerModel(context);
    this.peers = new PeerModel(context, this.server);
    this.summons = new SummonModel(context);
    this.channel = new ChannelModel(context, this.server, this.peers);
  }

  message(message: Message): void {
    const outermost = message.layers[0]?.key;
    if (outermost === SHADNET.key) this.server.message(message);
    else if (outermost === HTTP.key) this.summons.message(message);
    else if (outermost === BBSCMOD.key) this.channel.message(message);
    else this.peers.message(message);
  }
}
