import type { Connection } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { Message } from '../../../core/message.js';
import { BBSC_CHANNEL } from '../services.js';
import { MOD_VPORT } from '../wire/bbsc/mod.js';
import { BBSCMOD, type ModMessage } from '../wire/bbsc/mod-layouts.js';
import type { PeerModel } from './peers.js';
import type { Players } from './players.js';

/** BBSC's TCP channel, which has no login of its own. */
export class ChannelModel extends Emitter<{ said: [ModMessage, Connection, Message] }> {
  constructor(
    private readonly context: AnalysisContext,
    private readonly players: Players,
    peers: PeerModel,
  ) {
    super();
    const usesUdp = context.tables.create<string, true>();
    peers.on('mod', ({ dst_vport }, _, { direction }, leg) => {
      if (dst_vport !== MOD_VPORT) return;
      if (leg !== 'from relay') usesUdp.set(direction.src, true);
      if (leg !== 'to relay') usesUdp.set(direction.dst, true);
    });
    context.connections.on('ended', (connection) => {
      if (connection.service !== BBSC_CHANNEL) return;
      this.name(connection);
      if (usesUdp.get(connection.address))
        connection.fallback = "BBSC's packets went between the players over UDP instead.";
    });
  }

  message(message: Message): void {
    const isFromClient = message.partOf(BBSCMOD)?.direction === 'c2s';
    const connection = this.context.connections.of(message, BBSC_CHANNEL, isFromClient);
    this.name(connection);
    const m = message.fieldsOf(BBSCMOD);
    if (m) this.emit('said', m, connection, message);
  }

  private name(connection: Connection): void {
    connection.owner ??= this.players.soleAt(connection.address);
  }
}
