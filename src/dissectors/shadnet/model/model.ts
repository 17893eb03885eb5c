import type { Clock, Tables } from '../../../analysis/clock.js';
import type { Connections } from '../../../analysis/connections.js';
import type { AnalysisContext, FamilyModel } from '../../../analysis/family.js';
import type { Vantage } from '../../../analysis/vantage.js';
import type { FlowEvent } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { HTTP } from '../../common/http/fields.js';
import { BBSCMOD } from '../wire/bbsc/mod-layouts.js';
import { SHADNET } from '../wire/messages.js';
import { ChannelModel } from './channel.js';
import { PeerModel } from './peers.js';
import { Players } from './players.js';
import { ServerModel } from './server.js';
import { SummonModel } from './summons.js';

/** A player speaks to the server, the web services, the other emulators and BBSC's channel. Each has its own model. */
export class ShadnetModel implements FamilyModel {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  readonly vantage: Vantage;
  readonly players: Players;
  readonly server: ServerModel;
  readonly peers: PeerModel;
  readonly summons: SummonModel;
  readonly channel: ChannelModel;

  constructor(context: AnalysisContext) {
    ({ clock: this.clock, tables: this.tables, connections: this.connections, vantage: this.vantage } = context);
    this.players = new Players(context.tables);
    this.server = new ServerModel(context, this.players);
    this.summons = new SummonModel(context, this.players, this.server);
    this.peers = new PeerModel(context, this.players, this.server);
    this.channel = new ChannelModel(context, this.players, this.peers);
  }

  event(event: FlowEvent): void {
    this.summons.event(event);
  }

  message(message: Message): void {
    const outermost = message.layers[0]?.key;
    if (outermost === SHADNET.key) this.server.message(message);
    else if (outermost === HTTP.key) this.summons.message(message);
    else if (outermost === BBSCMOD.key) this.channel.message(message);
    else this.peers.message(message);
  }
}
