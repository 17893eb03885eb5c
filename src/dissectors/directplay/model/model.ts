import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, FlowEvent, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { DIRECTPLAY_PEER } from '../services.js';
import { IPXWRAPPER } from '../wire/ipxwrapper.js';
import { DPLAY, type DplayMessage } from '../wire/layers.js';
import type { Session } from '../wire/session.js';
import { linkOf, type Route } from '../wire/sessions.js';
import { SessionHistory } from './history.js';
import { joinStepOf } from './join-steps.js';

/** A message whose DirectPlay layer was read whole, with the session and the machines that it belongs to. */
export interface SessionMessage extends Route {
  readonly dplay: DplayMessage;
  readonly message: Message;
  readonly frame: Frame;
  readonly history: SessionHistory;
}

interface DirectPlayEvents {
  message: [SessionMessage];
  /** The capture lacks bytes of this direction. */
  gap: [Direction];
  /** The sender turns down the receiver's join. */
  refused: [SessionMessage, hresult: number | undefined];
  /** Nothing more will be learnt of the session. */
  ended: [SessionHistory];
}

/** Follows each session over time: the steps of each join, and the gaps in the capture. */
export class DirectPlayModel extends Emitter<DirectPlayEvents> {
  private readonly histories: BoundedMap<Session, SessionHistory>;
  private sessionCount = 0;

  constructor(readonly context: AnalysisContext) {
    super();
    this.histories = context.tables.create((history) => this.emit('ended', history));
  }

  event({ kind, direction }: FlowEvent): void {
    if (kind === 'gap') this.noteGap(direction);
  }

  message(message: Message): void {
    const { ends: direction, frame } = message;
    if (message.missing > 0) this.noteGap(direction);
    const dplay = message.fieldsOf(DPLAY);
    const route = linkOf(direction)?.route;
    if (!dplay || !route || dplay.type === 'ENUM_SESSIONS') return;
    const { session, sender, receiver } = route;
    const history = this.histories.obtain(session, () => new SessionHistory(session, ++this.sessionCount));
    if (direction.flow.transport === 'tcp')
      this.context.connections.of(message, DIRECTPLAY_PEER, true).owner = sender.label;
    const step = joinStepOf(dplay);
    if (step) history.reach(step.isReceived ? receiver : sender, step, frame);
    history.isOverIpx ||= direction.flow.transport === 'ipx' || message.layers[0]?.key === IPXWRAPPER.key;
    const seen = { dplay, message, frame, history, session, sender, receiver };
    this.emit('message', seen);
    if ((dplay.type === 'REQUEST_PLAYER_REPLY' || dplay.type === 'ADD_FORWARD_REPLY') && dplay.result !== 0)
      this.refuse(seen, dplay.result);
  }

  /** A game calls this when one of its own messages turns down a join. */
  refuse(seen: SessionMessage, hresult?: number): void {
    this.emit('refused', seen, hresult);
  }

  private noteGap(direction: Direction): void {
    const session = linkOf(direction)?.likeliestSession;
    const history = session && this.histories.get(session);
    if (history) history.hasGap = true;
    this.emit('gap', direction);
  }
}
