import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, FlowEvent, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { DIRECTPLAY_PEER } from '../services.js';
import { descriptionIn } from '../wire/commands.js';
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

/** A description that comes from another address this soon is the same one, passed on. */
const PASSED_ON_SECONDS = 5;

/** Follows each session over time: the steps of each join, and the gaps in the capture. */
export class DirectPlayModel extends Emitter<DirectPlayEvents> {
  private readonly histories: BoundedMap<Session, SessionHistory>;
  /** The latest description of each instance GUID. */
  private readonly described: BoundedMap<string, { readonly history: SessionHistory; readonly frame: Frame }>;
  private sessionCount = 0;

  constructor(readonly context: AnalysisContext) {
    super();
    this.histories = context.tables.create((history) => this.emit('ended', history));
    this.described = context.tables.create();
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
    const description = descriptionIn(dplay);
    if (description) this.noteDescription(history, description.instance_guid, frame);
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

  private noteDescription(history: SessionHistory, guid: string, frame: Frame): void {
    const latest = this.described.get(guid);
    const isPassedOn = latest && Math.abs(frame.time - latest.frame.time) < PASSED_ON_SECONDS;
    if (isPassedOn && latest.history.number < history.number)
      history.original ??= latest.history.original ?? latest.history;
    this.described.set(guid, { history, frame });
  }

  private noteGap(direction: Direction): void {
    const session = linkOf(direction)?.likeliestSession;
    const history = session && this.histories.get(session);
    if (history) history.hasGap = true;
    this.emit('gap', direction);
  }
}
