import { extended } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { Attempt } from '../../../analysis/vantage.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, type FlowEvent, type Frame, reverse } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { DIRECTPLAY_PEER } from '../services.js';
import { descriptionIn } from '../wire/commands.js';
import { DPLAY, type DplayMessage } from '../wire/layers.js';
import { MANY_SESSIONS, type Session } from '../wire/session.js';
import { linkOf, type Route } from '../wire/sessions.js';
import { Attempts } from './attempts.js';
import { carrierOf } from './carrier.js';
import { SessionHistory } from './history.js';
import { IpxModel } from './ipx.js';
import { JOIN, joinStepOf } from './join-steps.js';
import type { Member } from './member.js';
import { Pairs } from './pairs.js';
import { Roster } from './roster.js';
import { Searches } from './searches.js';

/** A message whose DirectPlay layer was read whole, with the session and the machines that it belongs to. */
export interface SessionMessage extends Route {
  readonly dplay: DplayMessage;
  readonly message: Message;
  readonly frame: Frame;
  readonly history: SessionHistory;
  /** The members at `sender` and `receiver`. */
  readonly from: Member;
  readonly to: Member;
}

interface DirectPlayEvents {
  message: [SessionMessage];
  /** The capture lacks bytes of this direction. */
  gap: [Direction];
  /** Nothing more will be learnt of the session. */
  ended: [SessionHistory];
}

/** A description that comes from another address this soon is the same one, passed on. */
const PASSED_ON_SECONDS = 5;

/** Follows the searches, each session's members and their joins, and what each two of them send each other. */
export class DirectPlayModel extends Emitter<DirectPlayEvents> {
  readonly roster: Roster;
  readonly ipx: IpxModel;
  readonly attempts: Attempts;
  readonly searches: Searches;
  readonly pairs: Pairs;
  private readonly histories: BoundedMap<Session, SessionHistory>;
  /** The latest description of each instance GUID. */
  private readonly described: BoundedMap<string, { readonly history: SessionHistory; readonly frame: Frame }>;
  private sessionCount = 0;

  constructor(readonly context: AnalysisContext) {
    super();
    const { tables, clock, vantage } = context;
    this.roster = new Roster(tables);
    // At the end these are judged in the order in which they are made here: names first, then causes before effects.
    clock.atEnd(() => {
      for (const history of this.histories.values()) this.roster.updateAll(history);
    });
    this.ipx = new IpxModel(tables);
    this.attempts = new Attempts(tables);
    this.searches = new Searches(tables);
    this.pairs = new Pairs(tables);
    this.histories = tables.create((history) => {
      this.roster.updateAll(history);
      this.emit('ended', history);
    });
    this.described = tables.create();
    vantage.on('attempt', (attempt) => this.noteAttempt(attempt));
  }

  event({ kind, direction, frame }: FlowEvent): void {
    if (kind === 'gap') this.noteGap(direction);
    else if (kind === 'close' || kind === 'reset') this.noteClose(direction, frame, kind === 'reset');
    else if (kind === 'connect') {
      const searcher = this.searches.at(direction.dst, direction.dstport);
      if (searcher) searcher.calledBack ??= frame;
    } else if (kind === 'accept') {
      const searcher = this.searches.at(direction.src, direction.srcport);
      if (searcher) searcher.accepted ??= frame;
    }
  }

  message(message: Message): void {
    this.ipx.message(message);
    const { ends: direction, frame } = message;
    if (message.missing > 0) this.noteGap(direction);
    const dplay = message.fieldsOf(DPLAY);
    if (dplay?.type === 'ENUM_SESSIONS') this.searches.search(message, dplay);
    const route = linkOf(direction)?.route;
    if (!dplay || !route || dplay.type === 'ENUM_SESSIONS') return;
    const { session, sender, receiver } = route;
    const history = this.histories.get(session) ?? this.beginHistory(session, message);
    const from = this.roster.memberOf(history, sender);
    const to = this.roster.memberOf(history, receiver);
    const seen = { dplay, message, frame, history, session, sender, receiver, from, to };
    if (direction.flow.transport === 'tcp') this.context.connections.of(message, DIRECTPLAY_PEER, true).owner = from;
    if (dplay.type === 'PLAYER_MESSAGE') this.followGame(seen);
    else this.followSystem(seen);
    if (from !== to && dplay.type !== 'ENUM_SESSIONS_REPLY') this.followPair(seen);
    this.emit('message', seen);
  }

  /** The sender turns down the receiver's join. A game calls this for a refusal in its own messages. */
  refuse({ from, to, frame }: SessionMessage, hresult?: number): void {
    const step = to.waiting?.step ?? (hresult === undefined ? 'lobby' : 'join');
    const earlier = to.refusal?.hresult === hresult ? to.refusal?.times : undefined;
    to.refusal = { by: from, step, hresult, times: extended(earlier, frame) };
    to.waiting = undefined;
  }

  private beginHistory(session: Session, message: Message): SessionHistory {
    if (++this.sessionCount === MANY_SESSIONS) this.context.tables.share.shrink();
    return this.histories.obtain(session, () => new SessionHistory(session, this.sessionCount, carrierOf(message)));
  }

  private followGame({ history, from, to }: SessionMessage): void {
    // A game's own messages can name its players.
    if (!from.isActive || isRenamed(from)) this.roster.update(history, from);
    if (isRenamed(to)) this.roster.update(history, to);
    from.showActivity();
    if (from.waiting?.step === 'player') from.waiting = undefined;
  }

  private followSystem(seen: SessionMessage): void {
    const { dplay, message, frame, history, from, to } = seen;
    const description = descriptionIn(dplay);
    if (description) this.noteDescription(history, description.instance_guid, frame);
    const step = joinStepOf(dplay, to.waiting?.step);
    if (step === JOIN.idRequested && from.isIn && from.waiting?.step !== 'join')
      this.pairs.retire(history, from, frame);
    if (step) (step.isReceived ? to : from).reach(step, message);
    if (step === JOIN.offered) this.searches.offer(message, from, to);
    else if (dplay.type === 'PING' || dplay.type === 'PING_REPLY') from.showActivity();
    else if ((dplay.type === 'REQUEST_PLAYER_REPLY' || dplay.type === 'ADD_FORWARD_REPLY') && dplay.result !== 0)
      this.refuse(seen, dplay.result);
    if ('players' in dplay || 'player' in dplay) this.roster.updateAll(history);
    else for (const member of [from, to]) this.roster.update(history, member);
  }

  private followPair({ dplay, message, frame, history, session, from, to }: SessionMessage): void {
    const pair = this.pairs.obtain(history, from, to);
    pair.send(from, to, dplay, message);
    if (dplay.type === 'YOU_ARE_DEAD' && !to.hasGone) pair.parting ??= { kind: 'thrown out', who: to, frame };
    else if (dplay.type === 'CREATE_PLAYER' && pair.parting?.who === from) pair.parting = undefined;
    else if (dplay.type === 'DELETE_PLAYER') {
      const player = session.announcedPlayer(dplay.player_id);
      const owner = player?.machine ? this.roster.memberOf(history, player.machine) : from;
      if (player && !player.isSystem && owner.machine.players.some(({ hasLeft }) => !hasLeft)) return;
      if (owner === from) from.left ??= frame;
      else owner.removed ??= { by: from, frame };
    }
    if (from.left) pair.parting ??= { kind: 'left', who: from, frame: from.left };
    else if (to.removed?.by === from) pair.parting ??= { kind: 'removed', who: to, frame: to.removed.frame };
  }

  private noteAttempt(attempt: Attempt): void {
    const { dst, dstport } = attempt.direction;
    if (this.searches.at(dst, dstport) || this.roster.at(dst, dstport)) this.attempts.add(attempt);
  }

  /** Only the machine that opened a connection writes on it, so only that direction has a route. */
  private noteClose(direction: Direction, frame: Frame, isReset: boolean): void {
    const own = linkOf(direction)?.route;
    const route = own ?? linkOf(reverse(direction))?.route;
    const history = route && this.histories.get(route.session);
    if (!history) return;
    const [opener, other] = [
      this.roster.memberOf(history, route.sender),
      this.roster.memberOf(history, route.receiver),
    ];
    this.pairs.get(opener, other)?.noteClose(own ? opener : other, frame, isReset);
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

function isRenamed({ machine: { name }, person }: Member): boolean {
  return name !== undefined && name !== person.name;
}
