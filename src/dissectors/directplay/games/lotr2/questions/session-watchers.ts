import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import type { Frame } from '../../../../../core/flow.js';
import type { SessionHistory } from '../../../model/history.js';
import { JOIN, type JoinStep } from '../../../model/join-steps.js';
import { descriptionIn } from '../../../wire/commands.js';
import { EVERYONE, type Machine, type Session } from '../../../wire/session.js';
import type { Description } from '../../../wire/structures.js';
import { isLotr2, LOBBY_STEPS, type Lotr2Model } from '../model.js';
import { COPY_BITS } from '../wire/header.js';
import { OPCODES } from '../wire/opcodes.js';
import { onCopyGroup } from './copy-groups.js';

const MOST_OBJECTIONS = 100;
const [JOIN_OPCODE] = OPCODES.JOIN;
const [ROSTER_OPCODE] = OPCODES.ROSTER;
const THIRD_COPY = 0x80;
/** How long a response is waited for before its absence counts. */
const DUE_SECONDS = { reply: 2, roster: 5, newHost: 60 };

/** Only a session's first description is judged, since the game may change it later. */
export function onFirstDescription(model: Lotr2Model, judge: (description: Description, frame: Frame) => void): void {
  const judged = new WeakSet<Session>();
  model.on('message', ({ dplay, session, frame }) => {
    const description = descriptionIn(dplay);
    if (!description || judged.has(session)) return;
    judged.add(session);
    judge(description, frame);
  });
}

/** Checks the order of each join that was captured whole. */
export function watchJoinOrder(model: Lotr2Model, evidence: Evidence): void {
  const order: JoinStep[] = [
    JOIN.offered,
    JOIN.idRequested,
    JOIN.requested,
    JOIN.playerCreated,
    LOBBY_STEPS.firstMessage,
  ];
  model.on('ended', (history) => {
    for (const machine of history.hasGap ? [] : history.session.machines) {
      const frames = order.flatMap((step) => history.stepsOf(machine).get(step) ?? []);
      if (frames.length < order.length) continue;
      const early = frames.findIndex((frame, index) => frame.number < (frames[index - 1]?.number ?? 0));
      const objection = `"${order[early]?.name}" came before "${order[early - 1]?.name}"`;
      evidence.check(early < 0, frames.at(early) as Frame, objection);
    }
  });
}

/** Checks that a joiner sends nothing but JOIN until a message is addressed to it. */
export function watchHandshake(model: Lotr2Model, evidence: Evidence): void {
  const joiners = new WeakMap<Machine, 'awaits the answer' | 'judged'>();
  model.on('rawMessage', ({ history, session, sender, to, bytes: [opcode], frame }) => {
    const receiver = session.announcedPlayer(to)?.machine;
    if (receiver && joiners.get(receiver) === 'awaits the answer') {
      joiners.set(receiver, 'judged');
      evidence.count(frame, opcode ?? 0);
      evidence.check(true, frame);
    }
    const isJoiner = sender !== session.host && history.stepsOf(sender).has(JOIN.playerCreated);
    if (history.hasGap || !isJoiner || joiners.get(sender) === 'judged') return;
    joiners.set(sender, opcode === JOIN_OPCODE ? 'awaits the answer' : 'judged');
    if (opcode !== JOIN_OPCODE) evidence.check(false, frame, `the joiner sends opcode ${opcode} before it is answered`);
  });
}

/** Checks both player ids of each message against the players that were announced. */
export function watchAddressing(model: Lotr2Model, evidence: Evidence): void {
  // An unknown id may have been announced in bytes that prove to be missing, so objections wait for the session's end.
  const objections = new WeakMap<SessionHistory, [Frame, string][]>();
  model.on('rawMessage', ({ history, session, sender, from, to, bytes, frame }) => {
    if (!session.hasPlayerList) return;
    const owner = session.announcedPlayer(from)?.machine;
    // Behind a NAT, a player is announced at an address that never appears in the capture.
    const isOwn = owner === sender || (owner !== undefined && history.stepsOf(owner).size === 0);
    const earlier = objections.get(history) ?? [];
    evidence.count(frame, bytes[0] ?? 0, to === EVERYONE ? 'everyone' : 'one player');
    if (isOwn && (to === EVERYONE || session.announcedPlayer(to))) evidence.check(true, frame);
    else if (earlier.length < MOST_OBJECTIONS) {
      const objection = isOwn ? `player ${to} is not known` : `${sender.label} sends as player ${from}`;
      objections.set(history, [...earlier, [frame, objection]]);
    }
  });
  model.on('ended', (history) => {
    for (const [frame, objection] of history.hasGap ? [] : (objections.get(history) ?? []))
      evidence.check(false, frame, objection);
  });
}

interface JoinExchange {
  readonly frame: Frame;
  readonly history: SessionHistory;
  requests: number;
  replyOpcode?: number;
  replies: number;
}

/** Checks that the three copies of a JOIN draw one reply, not three. */
export function watchDedupe(model: Lotr2Model, evidence: Evidence): void {
  const joins = model.tables.create<string, JoinExchange>(({ frame, history, requests, replies }) => {
    if (replies === 0 || history.hasGap || model.clock.since(frame) < DUE_SECONDS.reply) return;
    evidence.check(replies <= requests, frame, `one join drew ${replies} replies`);
  });
  // A request is counted at its third copy. Its copy group would come only with the sender's next message, after the reply.
  model.on('rawMessage', ({ history, from, bytes, frame }) => {
    if (bytes[0] === JOIN_OPCODE && ((bytes[3] ?? 0) & COPY_BITS) === THIRD_COPY)
      joins.obtain(`${history.number} ${from}`, () => ({ frame, history, requests: 0, replies: 0 })).requests++;
  });
  onCopyGroup(model, ({ first: { history, to, frame }, opcode }) => {
    const join = joins.get(`${history.number} ${to}`);
    if (!join || frame.time - join.frame.time > DUE_SECONDS.reply) return;
    join.replyOpcode ??= opcode;
    if (opcode === join.replyOpcode) join.replies++;
  });
}

/** Checks that a roster follows when a player leaves a lobby in which two others stay. */
export function watchLeaving(model: Lotr2Model, evidence: Evidence): void {
  const departures = new WeakMap<SessionHistory, Frame>();
  const settle = (history: SessionHistory, isAnswered: boolean): void => {
    const frame = departures.get(history);
    if (!frame || !(isAnswered || model.clock.since(frame) > DUE_SECONDS.roster)) return;
    if (isAnswered || !history.hasGap) evidence.check(isAnswered, frame, 'no roster followed');
    departures.delete(history);
  };
  model.on('message', ({ dplay, history, session, frame }) => {
    if (dplay.type !== 'DELETE_PLAYER' || session.announcedPlayer(dplay.player_id)?.isSystem !== false) return;
    if (model.progressOf(session).isInLobby && session.playersPresent >= 2) departures.set(history, frame);
  });
  model.on('rawMessage', ({ history, bytes }) => settle(history, bytes[0] === ROSTER_OPCODE));
  model.on('ended', (history) => settle(history, false));
}

class Migration {
  hostLeft: Frame | undefined = undefined;
  /** The first machine to send I_AM_NAME_SERVER. */
  successor: Machine | undefined = undefined;
  /** The opcodes that were sent before there was a successor. */
  readonly sentByHost = new Set<number | undefined>();
  readonly sentByGuests = new Set<number | undefined>();
}

/**
 * Checks that a guest announces itself as host after the host has left. That is DirectPlay's doing; the game has
 * followed only if the successor then sends an opcode that until then only the host had sent.
 */
export function watchMigration(model: Lotr2Model, evidence: Evidence): void {
  const migrations = new WeakMap<Session, Migration>();
  const migrationOf = (session: Session): Migration => {
    if (!migrations.has(session)) migrations.set(session, new Migration());
    return migrations.get(session) as Migration;
  };
  model.on('message', ({ dplay, session, sender, frame }) => {
    const migration = migrationOf(session);
    if (dplay.type === 'DELETE_PLAYER') {
      const isHost = session.host !== undefined && session.announcedPlayer(dplay.player_id)?.machine === session.host;
      if (isHost && session.playersPresent >= 2) migration.hostLeft ??= frame;
    } else if (dplay.type === 'I_AM_NAME_SERVER' && !migration.successor) {
      migration.successor = sender;
      evidence.check(true, frame);
    }
  });
  model.on('rawMessage', ({ session, sender, bytes: [opcode] }) => {
    const { successor, sentByHost, sentByGuests } = migrationOf(session);
    if (!successor) (sender === session.host ? sentByHost : sentByGuests).add(opcode);
    else if (sender === successor && sentByHost.has(opcode) && !sentByGuests.has(opcode))
      evidence.facts.add('acts as host');
  });
  model.on('ended', ({ session, hasGap }) => {
    const { hostLeft, successor } = migrationOf(session);
    if (hostLeft && !successor && !hasGap && model.clock.since(hostLeft) > DUE_SECONDS.newHost)
      evidence.check(false, hostLeft, 'nobody took over');
  });
}

/** Checks that a joiner ends up in the session that it was offered, even if the later GUID is another game's. */
export function watchGuids(model: Lotr2Model, evidence: Evidence): void {
  const offers = model.tables.create<string, string>();
  model.directPlay.on('message', ({ dplay, session, sender, receiver, frame }) => {
    const description = descriptionIn(dplay);
    if (!description) return;
    const { application_guid, instance_guid } = description;
    const [pair, guids] = [`${sender.address} ${receiver.address}`, `${application_guid} ${instance_guid}`];
    const [offered, isOffer] = [offers.get(pair), dplay.type === 'ENUM_SESSIONS_REPLY'];
    if (isOffer) offers.set(pair, isLotr2(session) ? guids : '');
    if (!isLotr2(session) && !offered) return;
    evidence.count(frame, application_guid, instance_guid);
    evidence.check(isOffer || (offered ?? guids) === guids, frame, 'the GUIDs changed between the offer and the join');
  });
}
