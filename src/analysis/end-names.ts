import { BoundedMap } from '../core/bounded-map.js';
import { type Direction, reverse } from '../core/flow.js';
import type { Message } from '../core/message.js';
import type { Connection } from './connections.js';
import type { Family } from './family.js';
import { Model } from './model.js';
import { endOf } from './owners.js';
import { labelOf, type Party } from './people.js';

/** Who is at each end of a flow, as far as the messages so far tell. `Owners` knows more, but only at the end. */
export class EndNames {
  private readonly model: Model;
  private readonly claims = new BoundedMap<number, Party | 'server'>();
  private readonly clients = new BoundedMap<number, Connection>();

  constructor(families: readonly Family[]) {
    const model = new Model(families);
    this.model = model;
    for (const family of families)
      family.attribute?.(model.of(family), {
        sentBy: (direction, who) => this.claims.set(endOf(direction), who),
        relayed() {},
        isReliable() {},
        asked() {},
        answered() {},
      });
  }

  /** Takes every message, shown or not, before it is named. */
  learn(message: Message): void {
    if (message.isPacket) return;
    this.model.message(message);
    const connection = this.model.connections.find(message.direction);
    if (connection && connection.service.use !== 'peer') this.clients.set(endOf(connection.client), connection);
  }

  /** The player or the server that sends in this direction, if that is known. */
  senderOf(direction: Direction): string | undefined {
    if (this.clients.get(endOf(reverse(direction)))) return 'server';
    const who = this.clients.get(endOf(direction))?.owner ?? this.claims.get(endOf(direction));
    return who && labelOf(who);
  }
}
