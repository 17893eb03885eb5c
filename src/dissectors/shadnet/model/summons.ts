import type { Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { ACCOUNT_SERVICE, SUMMON_BROKER, WEB_SERVICE } from '../services.js';
import type { SignState } from '../wire/broker.js';
import { nameOn } from '../wire/sign.js';
import { SUMMON, type SummonMessage } from '../wire/summon-fields.js';
import { WEB, type WebMessage } from '../wire/web/web.js';

/** A player at the summon broker, as a host or as a guest. */
export class Hunter {
  name: string | undefined = undefined;
  /** Known only if its own requests are in the capture. */
  address: string | undefined = undefined;
  state: SignState | undefined = undefined;
  /** When its sign entered that state. */
  since: Frame | undefined = undefined;
  host: Hunter | undefined = undefined;
  hasRemovedSince = false;

  constructor(readonly user: number) {}

  get label(): string {
    return this.name ?? `user ${this.user}`;
  }
}

interface SummonEvents {
  /** Every HTTP message of a game's service. */
  http: [Partial<WebMessage>, Message];
  /** With the player whose request it is or answers. */
  summon: [SummonMessage, Hunter | undefined, Message];
  /** The hunter still has the state that is ending. `next` is undefined at the end of the capture. */
  stateEnds: [Hunter, SignState | undefined, Frame];
}

export class SummonModel extends Emitter<SummonEvents> {
  private readonly connections: Connections;
  private readonly hunters: BoundedMap<number, Hunter>;

  constructor({ clock, tables, connections }: AnalysisContext) {
    super();
    this.connections = connections;
    this.hunters = tables.create((hunter) => this.emit('stateEnds', hunter, undefined, clock.now));
  }

  hunter(user: number): Hunter {
    return this.hunters.obtain(user, () => new Hunter(user));
  }

  message(message: Message): void {
    const http = message.partOf(WEB);
    const m = message.partOf(SUMMON);
    if (!http || !(http.service ?? m)) return;
    const isRequest = http.type === 'REQUEST';
    const service = m ? SUMMON_BROKER : http.service === 'bbsc' ? ACCOUNT_SERVICE : WEB_SERVICE;
    this.connections.of(message, service, isRequest);
    this.emit('http', http, message);
    if (!m) return;
    const hunter = m.user_id === undefined ? undefined : this.hunter(m.user_id);
    if (hunter && isRequest)
      Object.assign(hunter, { address: message.direction.src, name: nameOn(m.sign) ?? hunter.name });
    for (const result of m.results ?? [])
      if (result.user_id !== undefined) this.hunter(result.user_id).name ??= nameOn(result.sign);
    if (hunter) this.follow(m, hunter, message.frame);
    this.emit('summon', m, hunter, message);
  }

  private follow(m: SummonMessage, hunter: Hunter, frame: Frame): void {
    if (m.type === 'REMOVE') hunter.hasRemovedSince = true;
    for (const { user_id = 0, state } of m.unmatched ?? []) this.change(this.hunter(user_id), state, frame);
    const guest = m.type === 'CLAIM_REPLY' && m.target_user_id !== undefined ? this.hunter(m.target_user_id) : hunter;
    if (m.claim === 'ACCEPTED') guest.host = hunter;
    if (m.host_user_id !== undefined) guest.host = this.hunter(m.host_user_id);
    this.change(guest, m.state, frame);
  }

  private change(hunter: Hunter, state: SignState | undefined, frame: Frame): void {
    if (state === undefined || state === hunter.state) return;
    this.emit('stateEnds', hunter, state, frame);
    Object.assign(hunter, { state, since: frame, hasRemovedSince: false });
  }
}
